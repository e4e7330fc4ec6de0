// The offsets from a target box to the boxes of its far list, in box widths, and their symmetries.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "fmm/operators/box_samples.hpp"
#include "fmm/operators/table_builder.hpp"

namespace farfield {

using Offset = std::array<int, 3>;

/// The 16 offsets with `3 >= x >= y >= z >= 0` that do not touch, the nearest first.
std::vector<Offset> distinct_offsets();

/// The offsets that this one turns into, each with the first turn that gives it.
std::map<Offset, Turn> turns_of(const Offset& offset);

/// The mirror images of an offset with no negative part.
Images images_of(const Offset& offset);

}  // namespace farfield
