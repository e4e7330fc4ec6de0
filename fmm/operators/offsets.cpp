#include "fmm/operators/offsets.hpp"

#include <algorithm>

#include "tree/boxes.hpp"

namespace farfield {

std::vector<Offset> distinct_offsets() {
  std::vector<Offset> offsets;
  for (int x = 2; x <= 3; ++x) {
    for (int y = 0; y <= x; ++y) {
      for (int z = 0; z <= y; ++z) offsets.push_back({x, y, z});
    }
  }
  std::ranges::stable_sort(offsets, {},
                           [](const Offset& t) { return t[0] * t[0] + t[1] * t[1] + t[2] * t[2]; });
  return offsets;
}

std::map<Offset, Turn> turns_of(const Offset& offset) {
  std::map<Offset, Turn> turns;
  Turn turn{0, 1, 2};
  do {
    turns.emplace(Offset{offset[turn[0]], offset[turn[1]], offset[turn[2]]}, turn);
  } while (std::ranges::next_permutation(turn).found);
  return turns;
}

// Three widths away is beyond the parent's neighbours except on its other side, so it has no mirror image.
Images images_of(const Offset& offset) {
  Images images;
  for (int axis = 0; axis < 3; ++axis) images.mirrors |= (offset[axis] % 3 != 0 ? 1 : 0) << axis;
  for (int octant = 0; octant < 8; ++octant) {
    for (int reflection = 0; reflection < 8; ++reflection) {
      const auto along = [&](int axis) {
        return offset[axis] * reflection_sign(1 << axis, (reflection & images.mirrors) ^ octant);
      };
      images.cells[octant][reflection] =
          static_cast<std::uint8_t>(host::relative_to_parent(octant, along(0), along(1), along(2)).cell());
    }
  }
  return images;
}

}  // namespace farfield
