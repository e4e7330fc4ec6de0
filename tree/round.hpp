// One round of subdivision, as device code sees it.
//
// The boxes still to be split are open. They share a level, and each is covered by a grid of cells `span`
// levels deeper. Cells are numbered by open box and then in Morton order, so once their counts are scanned
// into bookmarks, every box between the two levels has its count as a difference. These possible boxes are
// the nodes: the open boxes at depth 0, and eight times as many at each depth down to the cells.
#pragma once

#include <algorithm>
#include <cmath>

#include "tree/boxes.hpp"

namespace farfield::FARFIELD_BACKEND {

/// Morton codes within an open box have 30 bits.
inline constexpr int max_span = 10;

/// A point's key is its Morton code over this many levels, and serves the rounds within them.
inline constexpr int key_levels = 20;

struct Node {
  int depth;
  int code;  ///< The open box's rank, followed by three bits for each level.
};

struct Round {
  int level = 0;
  int span = 0;
  int open = 0;  ///< 0 once the tree is finished, and then so are all the counts below.
  int cells = 0;
  int nodes = 0;
  int points[2] = {};    ///< How many of each kind the round looks at.
  int suspects[2] = {};  ///< The same, if some open box has them all in one cell; else 0.
  int key_end = 0;       ///< The deepest level that the keys tell apart.
  double key_width = 0;  ///< Of a box on that level.
  double inverse_key_width = 0;

  [[nodiscard]] FARFIELD_INLINE bool makes_keys() const { return key_end == level + key_levels; }

  /// The cell within its open box of a point with this key.
  [[nodiscard]] FARFIELD_INLINE int cell_of(std::uint64_t key) const {
    return static_cast<int>(key >> 3 * (key_end - level - span)) & ((1 << 3 * span) - 1);
  }

  /// The number of the first node at `depth`.
  [[nodiscard]] FARFIELD_INLINE int first_node(int depth) const {
    return open * (01111111111 & ((1 << 3 * depth) - 1));
  }

  [[nodiscard]] FARFIELD_INLINE int number(Node node) const { return first_node(node.depth) + node.code; }

  [[nodiscard]] FARFIELD_INLINE Node node(int number) const {
    int depth = span;
    while (number < first_node(depth)) --depth;
    return {depth, number - first_node(depth)};
  }
};

/// The deepest grid on `open` boxes that has at most `cell_budget` cells, which is at least `8 * open`.
FARFIELD_INLINE Round plan_round(RootSize root, int level, int key_end, int open, int cell_budget,
                                 int sources, int targets) {
  if (open == 0) return {};
  int span = 1;
  while (span < max_span && level + span < max_level && (int64_t{open} << 3 * (span + 1)) <= cell_budget) {
    ++span;
  }
  Round round{level, span, open, open << 3 * span, 0, {sources, targets}};
  round.nodes = round.first_node(span) + round.cells;
  round.key_end = level + span <= key_end ? key_end : level + key_levels;
  round.key_width = root.half_width(round.key_end - 1);
  round.inverse_key_width = 1 / round.key_width;
  return round;
}

/// Moves bit `i` of a 21-bit number to bit `3 i`.
FARFIELD_INLINE std::uint64_t spread_bits(std::uint64_t bits) {
  bits = (bits | bits << 32) & 0x001F00000000FFFF;
  bits = (bits | bits << 16) & 0x001F0000FF0000FF;
  bits = (bits | bits << 8) & 0x100F00F00F00F00F;
  bits = (bits | bits << 4) & 0x10C30C30C30C30C3;
  return (bits | bits << 2) & 0x1249249249249249;
}

/// Which box of the keys' deepest level, in the open box about `centre`, holds `coordinate`. The answer is
/// exact: a point put in the wrong one by a rounding would lie far outside its box some levels further down.
FARFIELD_INLINE int64_t place_along(double coordinate, DoubleDouble centre, const Round& round) {
  constexpr int64_t unit = 1 << 20;
  constexpr int64_t half = 1 << (key_levels - 1);
  const double estimate = (coordinate - centre.high - centre.low) * round.inverse_key_width;
  // In fixed point, and raised by its own error at least: the estimate is in doubt only just above a face.
  const auto fixed = static_cast<int64_t>(estimate * unit + (half * unit + 2));
  int64_t place = fixed >> 20;
  if ((fixed & (unit - 1)) < 4) [[unlikely]] {
    const DoubleDouble face = centre + static_cast<double>(place - half) * round.key_width;
    if (coordinate - face.high < face.low) --place;
  }
  return std::min(place, 2 * half - 1);
}

/// What is known of an open box's points of one kind.
struct Sameness {
  int witness = -1;  ///< Any one of them.
  int differ = 1;    ///< Whether two are in different cells, or have been seen apart.
};

/// The counts of a round.
struct CellCounts {
  const int* bookmarks[2];
  const Sameness* sameness[2];
  int leaf_size;

  /// A node's points, counted from the first of the first open box.
  [[nodiscard]] FARFIELD_INLINE Run points(const Round& round, int kind, Node node) const {
    const int shift = 3 * (round.span - node.depth);
    const int* cells = kind == 0 ? bookmarks[0] : bookmarks[1];
    return {cells[node.code << shift], cells[(node.code + 1) << shift]};
  }

  [[nodiscard]] FARFIELD_INLINE int most_points(const Round& round, Node node) const {
    return std::max(points(round, 0, node).size(), points(round, 1, node).size());
  }

  /// An open box stays a leaf where all it has too many of are copies of one point.
  [[nodiscard]] FARFIELD_INLINE bool splits(const Round& round, Node node) const {
    if (most_points(round, node) <= leaf_size) return false;
    const Node open{0, node.code >> 3 * node.depth};
    return (sameness[0][open.code].differ != 0 && points(round, 0, open).size() > leaf_size) ||
           (sameness[1][open.code].differ != 0 && points(round, 1, open).size() > leaf_size);
  }

  /// Whether a node below the open boxes becomes a box. Counts only fall with depth, so if its parent
  /// splits, so do all its ancestors.
  [[nodiscard]] FARFIELD_INLINE bool is_new_box(const Round& round, Node node) const {
    return node.depth > 0 && splits(round, {node.depth - 1, node.code >> 3}) && most_points(round, node) > 0;
  }
};

}  // namespace farfield::FARFIELD_BACKEND
