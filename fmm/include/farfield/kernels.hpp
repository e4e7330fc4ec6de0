// The Green's functions that a plan can sum. `r` is the distance from the source to the target.
#pragma once

#include <variant>

namespace farfield {

/// `1 / (4 pi r)`. A pair at `r = 0` adds nothing.
struct Laplace {};

using Kernel = std::variant<Laplace>;

}  // namespace farfield
