// Makes the boxes, top down, in rounds of several levels each: keys, atomic counts, scans, boxes.
//
// When the keys are used up, a round makes new ones from the caller's coordinates relative to each open box,
// so depth is not bounded by the length of a key. The host launches rounds without knowing how many are
// needed; spare ones do nothing.
#pragma once

#include <utility>

#include "kernels/backend.hpp"
#include "tree/root.hpp"
#include "tree/round.hpp"
#include "tree/status.hpp"

namespace farfield::FARFIELD_BACKEND {

/// What the steps of a build hand on to each other, on the device.
struct BuildState {
  TreeStatus status;
  Root root;
  Round round;
  int level_begin[max_level + max_span + 2];   ///< Bookmarks into the boxes.
  int branch_begin[max_level + max_span + 2];  ///< Bookmarks into the list of branches.
};

/// The device arrays of the subdivision. With one kind of point, both entries of a pair are the same array.
struct Subdivision {
  Clouds clouds;
  int leaf_size;
  int cell_budget;
  int box_room;
  BuildState* state;
  Box* boxes;
  Centre* centres;
  int* open_boxes;
  int* next_open_boxes;
  Sameness* sameness[2];
  int* counts;
  int* bookmarks[2];
  int* box_ranks;          ///< For each node, the new boxes before it.
  int* open_ranks;         ///< For each cell, the open boxes of the next round before it.
  int* fates;              ///< For each cell, its rank among those, or `~leaf`.
  std::uint64_t* keys[2];  ///< For each point of an open box.
  int* homes[2];           ///< For each point, its cell in the latest round, or `~leaf`.

  [[nodiscard]] FARFIELD_INLINE CellCounts cell_counts() const {
    return {{bookmarks[0], bookmarks[1]}, {sameness[0], sameness[1]}, leaf_size};
  }

  [[nodiscard]] FARFIELD_INLINE int box_of(const Round& round, Node node) const {
    return node.depth == 0 ? open_boxes[node.code] : state->status.boxes + box_ranks[round.number(node)];
  }

  [[nodiscard]] FARFIELD_INLINE bool fits(const Round& round) const {
    return box_ranks[round.nodes] <= box_room - state->status.boxes;
  }

  [[nodiscard]] FARFIELD_INLINE Round planned(int level, int key_end, int open) const {
    return plan_round(state->root.size, level, key_end, open, cell_budget, clouds.of[0].count,
                      clouds.of[1].count);
  }
};

/// The most boxes that can be open at once.
constexpr int most_open_boxes(int points, int leaf_size) { return points / leaf_size + 1; }

/// More cells save rounds on clustered points, and cost time where the points are even.
constexpr int cell_budget_for(int points, int leaf_size) {
  return static_cast<int>(std::min<int64_t>(int64_t{64} * most_open_boxes(points, leaf_size), 1 << 30));
}

constexpr int most_nodes(int cells) { return cells + cells / 7 + 1; }

/// The root is always open in the first round, even where it stays a leaf. With a bad point there is no round
/// and no box, and so the build changes nothing of the tree before it.
inline void open_root(Device& device, const Subdivision& work, const Bounds* bounds, const RootWork* roots) {
  device.for_each("open root", {1}, [=] FARFIELD_DEVICE(int /*index*/) {
    BuildState& state = *work.state;
    if (!bounds->are_good()) {
      state.status.outcome = Outcome::bad_points;
      state.round = {};
      return;
    }
    state.root = roots->best();
    state.status = {};
    state.status.root = state.root.size;
    state.status.boxes = state.status.levels = 1;
    state.level_begin[0] = 0;
    state.round = work.planned(0, 0, 1);
    work.boxes[0] = {{{0, work.clouds.of[0].count}, {0, work.clouds.of[1].count}}};
    work.centres[0] = state.root.centre;
    work.open_boxes[0] = 0;
    work.sameness[0][0] = work.sameness[1][0] = {};
  });
}

/// Finds out whether an open box whose points share a cell holds two different ones. Each is compared with a
/// witness, and each witness with the one before it.
inline void compare_suspects(Device& device, const Subdivision& work, int kind) {
  const Cloud cloud = work.clouds.of[kind];
  const Round* round = &work.state->round;
  Sameness* all = work.sameness[kind];
  const int* homes = work.homes[kind];
  device.for_each("compare suspects", {cloud.count, &round->suspects[0] + kind},
                  [=] FARFIELD_DEVICE(int point) {
                    if (homes[point] < 0) return;
                    Sameness& sameness = all[homes[point] >> 3 * round->span];
                    if (atomic_load(&sameness.differ) != 0) return;
                    int other = atomic_load(&sameness.witness);
                    if (other < 0) other = atomic_exchange(&sameness.witness, point);
                    for (int axis = 0; axis < 3 && other >= 0; ++axis) {
                      if (cloud(point, axis) != cloud(other, axis)) atomic_store(&sameness.differ, 1);
                    }
                  });
}

/// Gives each point of an open box its cell, and the cells their bookmarks.
inline void count_points(Device& device, const Subdivision& work, int kind, bool first_round) {
  const Cloud cloud = work.clouds.of[kind];
  BuildState* state = work.state;
  Sameness* sameness = work.sameness[kind];
  std::uint64_t* keys = work.keys[kind];
  int* homes = work.homes[kind];
  const int* fates = work.fates;
  const int* open_boxes = work.open_boxes;
  const Centre* centres = work.centres;
  int* counts = work.counts;
  const Range points{cloud.count, &state->round.points[0] + kind};
  const Range cells{work.cell_budget, &state->round.cells};

  device.for_each("keys", points, [=] FARFIELD_DEVICE(int point) {
    const Round& round = state->round;
    // Whether a point is still in an open box is hard to predict, so most rounds do not branch on it.
    const int home = first_round ? 0 : homes[point];
    const int fate = first_round ? 0 : fates[std::max(home, 0)];
    const int settled = (home | fate) >> 31;
    const int open = fate & ~settled;
    if (round.makes_keys() && settled == 0) {
      const Centre& centre = centres[open_boxes[open]];
      std::uint64_t key = 0;
      FARFIELD_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        key |= spread_bits(place_along(cloud(point, axis), centre.axis[axis], round)) << axis;
      }
      keys[point] = key;
    }
    const int cell = open << 3 * round.span | round.cell_of(keys[point]);
    homes[point] = (cell & ~settled) | ((home < 0 ? home : fate) & settled);
  });
  device.count_keys("count points", points, homes, cells, counts);
  const Box* boxes = work.boxes;
  const int leaf_size = work.leaf_size;
  const auto count_in = [=] FARFIELD_DEVICE(int cell) {
    const int count = counts[cell];
    if (count <= leaf_size) return count;
    const int open = cell >> 3 * state->round.span;
    if (count == boxes[open_boxes[open]].points[kind].size()) {
      sameness[open].differ = 0;
      atomic_store(&state->round.suspects[kind], cloud.count);
    }
    return count;
  };
  device.scan("cell bookmarks", cells, count_in, work.bookmarks[kind]);
  compare_suspects(device, work, kind);
}

/// Writes a new box, less its children.
FARFIELD_INLINE void write_box(const Subdivision& work, const Round& round, Node node, int index) {
  const CellCounts counts = work.cell_counts();
  const Node open{0, node.code >> 3 * node.depth};
  const int ancestor = work.open_boxes[open.code];
  Box box;
  FARFIELD_UNROLL
  for (int kind = 0; kind < 2; ++kind) {
    const int shift = work.boxes[ancestor].points[kind].begin - counts.points(round, kind, open).begin;
    const Run points = counts.points(round, kind, node);
    box.points[kind] = {points.begin + shift, points.end + shift};
  }
  box.parent = work.box_of(round, {node.depth - 1, node.code >> 3});
  box.level = static_cast<std::uint8_t>(round.level + node.depth);
  box.octant = static_cast<std::uint8_t>(node.code & 7);
  work.boxes[index] = box;
  for (int axis = 0; axis < 3; ++axis) {
    int steps = 0;  // In the box's half widths.
    for (int up = 0; up < node.depth; ++up) steps += (2 * (node.code >> (3 * up + axis) & 1) - 1) * (1 << up);
    work.centres[index].axis[axis] =
        work.centres[ancestor].axis[axis] + steps * work.state->root.size.half_width(box.level);
  }
}

FARFIELD_INLINE void link_children(const Subdivision& work, const Round& round, Node node, Box& box) {
  box.first_child = work.box_of(round, {node.depth + 1, 8 * node.code});
  FARFIELD_UNROLL
  for (int kind = 0; kind < 2; ++kind) {
    unsigned octants = 0;
    for (int octant = 0; octant < 8; ++octant) {
      if (work.cell_counts().points(round, kind, {node.depth + 1, 8 * node.code + octant}).size() > 0) {
        octants |= 1U << octant;
      }
    }
    box.children_with[kind] = static_cast<std::uint8_t>(octants);
  }
}

/// Turns the nodes that hold points, under a box that splits, into boxes.
inline void make_boxes(Device& device, const Subdivision& work) {
  const BuildState* state = work.state;
  const Range nodes{most_nodes(work.cell_budget), &state->round.nodes};
  const auto is_new = [=] FARFIELD_DEVICE(int number) {
    return work.cell_counts().is_new_box(state->round, state->round.node(number)) ? 1 : 0;
  };
  device.scan("rank boxes", nodes, is_new, work.box_ranks);
  device.for_each("make boxes", nodes, [=] FARFIELD_DEVICE(int number) {
    const Round& round = state->round;
    if (number >= round.open && work.box_ranks[number + 1] == work.box_ranks[number]) return;
    if (!work.fits(round)) return;
    const Node node = round.node(number);
    const int index = work.box_of(round, node);
    if (node.depth > 0) write_box(work, round, node, index);
    if (node.depth < round.span && work.cell_counts().splits(round, node)) {
      link_children(work, round, node, work.boxes[index]);
    }
  });
}

/// Sends each cell to a leaf or to an open box of the next round.
inline void settle_cells(Device& device, const Subdivision& work) {
  const BuildState* state = work.state;
  const Range cells{work.cell_budget, &state->round.cells};
  const auto stays_open = [=] FARFIELD_DEVICE(int cell) {
    return work.cell_counts().splits(state->round, {state->round.span, cell}) ? 1 : 0;
  };
  device.scan("rank open boxes", cells, stays_open, work.open_ranks);
  device.for_each("settle cells", cells, [=] FARFIELD_DEVICE(int cell) {
    const Round& round = state->round;
    Node node{round.span, cell};
    if (cell == 0) work.fates[0] = 0;  // Points that have settled read it, and ignore it.
    if (work.cell_counts().most_points(round, node) == 0) return;
    while (node.depth > 0 && work.box_ranks[round.number(node) + 1] == work.box_ranks[round.number(node)]) {
      node = {node.depth - 1, node.code >> 3};
    }
    const int box = work.box_of(round, node);
    const int rank = work.open_ranks[cell];
    const bool open = work.open_ranks[cell + 1] > rank;
    work.fates[cell] = open ? rank : ~box;
    if (!open) return;
    work.next_open_boxes[rank] = box;
    work.sameness[0][rank] = work.sameness[1][rank] = {};
  });
}

inline void finish_round(Device& device, const Subdivision& work) {
  device.for_each("finish round", {1}, [=] FARFIELD_DEVICE(int /*index*/) {
    BuildState& state = *work.state;
    const Round round = state.round;
    if (round.open == 0) return;
    const int made = work.box_ranks[round.nodes];
    if (!work.fits(round)) state.status.outcome = Outcome::needs_boxes;
    if (made > 0 && round.level >= max_level) state.status.outcome = Outcome::too_deep;
    for (int depth = 1; depth <= round.span; ++depth) {
      const int before = work.box_ranks[round.first_node(depth)];
      state.level_begin[round.level + depth] = state.status.boxes + before;
      if (before < made) state.status.levels = round.level + depth + 1;
    }
    state.status.boxes += made;
    ++state.status.rounds;
    const bool goes_on = state.status.outcome == Outcome::complete;
    state.round =
        work.planned(round.level + round.span, round.key_end, goes_on ? work.open_ranks[round.cells] : 0);
  });
}

/// From an open root. Afterwards the status has the boxes and levels, or an outcome that says what was
/// lacking and no boxes.
inline void subdivide(Device& device, Subdivision work, const TreeRoom& room) {
  for (int round = 0; round < room.rounds; ++round) {
    for (int kind = 0; kind < work.clouds.kinds; ++kind) count_points(device, work, kind, round == 0);
    make_boxes(device, work);
    settle_cells(device, work);
    finish_round(device, work);
    std::swap(work.open_boxes, work.next_open_boxes);
  }
  BuildState* state = work.state;
  const int level_room = room.levels;
  device.for_each("finish levels", {1}, [=] FARFIELD_DEVICE(int /*index*/) {
    TreeStatus& status = state->status;
    if (status.outcome == Outcome::complete && status.levels > level_room) {
      status.outcome = Outcome::needs_levels;
    }
    if (state->round.open > 0) status.outcome = Outcome::needs_rounds;
    const bool complete = status.outcome == Outcome::complete;
    if (!complete) status.boxes = 0;
    for (int level = complete ? status.levels : 0; level <= level_room; ++level) {
      state->level_begin[level] = status.boxes;
    }
  });
}

}  // namespace farfield::FARFIELD_BACKEND
