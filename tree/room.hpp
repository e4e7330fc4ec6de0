// How much room the host gives a build, before and after it has seen the status.
#pragma once

#include <algorithm>
#include <new>
#include <stdexcept>

#include "kernels/tuning.hpp"
#include "tree/status.hpp"

namespace farfield::FARFIELD_BACKEND {

/// Room that most trees fit in.
inline TreeRoom first_room(int points, int leaf_size, const Tuning& costs) {
  const auto boxes = static_cast<int>(std::min<int64_t>(int64_t{7} * points / leaf_size + 64, 1 << 30));
  return {costs.spare_rounds,
          std::min(costs.spare_levels, max_level + 1),
          boxes,
          boxes,
          {int64_t{20} * boxes, boxes, boxes}};
}

/// Gives more of whatever a build lacked. Returns false if it lacked nothing.
inline bool grow(TreeRoom& room, const TreeStatus& status) {
  if (status.outcome == Outcome::too_deep) {
    throw std::invalid_argument(
        "the points span more than 60 decades of distance, from the whole cloud to its densest cluster, "
        "or that cluster is under 1e-290 across, which are the limits of the tree; use the direct method");
  }
  if (status.outcome == Outcome::needs_rounds) room.rounds *= 2;
  if (status.outcome == Outcome::needs_boxes) {
    if (room.boxes > 1 << 29) throw std::bad_alloc();
    room.leaves = room.boxes *= 2;
  }
  if (status.levels > room.levels) room.levels = std::min(status.levels + 4, max_level + 1);
  bool again = status.outcome != Outcome::complete;
  if (status.leaves > room.leaves) {
    room.leaves = room.boxes;
    again = true;
  }
  for (int list = 0; list < 3; ++list) {
    if (status.entries[list] <= room.entries[list]) continue;
    room.entries[list] = status.entries[list] + status.entries[list] / 8;
    again = true;
  }
  return again;
}

/// Without the launches that this tree had no use for: spare rounds and levels, and passes of the sort.
inline TreeRoom trimmed(TreeRoom room, const TreeStatus& status) {
  room.rounds = status.rounds;
  room.levels = std::min(room.levels, status.levels + 1);
  room.leaves = std::min(room.leaves, status.leaves + status.leaves / 16);
  return room;
}

}  // namespace farfield::FARFIELD_BACKEND
