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
  int points[2] = {};  ///< How many of each kind the round looks at.
  double cell_width = 0;
  double inverse_cell_width = 0;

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
FARFIELD_INLINE Round plan_round(RootSize root, int level, int open, int cell_budget, int sources,
                                 int targets) {
  if (open == 0) return {};
  int span = 1;
  while (span < max_span && level + span < max_level && (int64_t{open} << 3 * (span + 1)) <= cell_budget) {
    ++span;
  }
  Round round{level, span, open, open << 3 * span, 0, {sources, targets}};
  round.nodes = round.first_node(span) + round.cells;
  round.cell_width = root.half_width(level + span - 1);
  round.inverse_cell_width = 1 / round.cell_width;
  return round;
}

/// Moves bit `i` of a 10-bit number to bit `3 i`.
FARFIELD_INLINE int spread_bits(int bits) {
  bits = (bits | bits << 16) & 0x030000FF;
  bits = (bits | bits << 8) & 0x0300F00F;
  bits = (bits | bits << 4) & 0x030C30C3;
  return (bits | bits << 2) & 0x09249249;
}

/// Which of a round's cells, laid about `centre`, holds `coordinate`. The answer is exact: a
/// point put in the wrong cell by a rounding would lie far outside its box some levels further down.
FARFIELD_INLINE int cell_along(double coordinate, DoubleDouble centre, const Round& round) {
  constexpr int unit = 1 << 20;
  const int half = 1 << (round.span - 1);
  const double estimate = (coordinate - centre.high - centre.low) * round.inverse_cell_width;
  // In fixed point, and raised by its own error at least: the estimate is in doubt only just above a face.
  const int place = static_cast<int>(estimate * unit + (half * unit + 2));
  int cell = place >> 20;
  if ((place & (unit - 1)) < 4) {
    const DoubleDouble face = centre + (cell - half) * round.cell_width;
    if (coordinate - face.high < face.low) --cell;
  }
  return std::min(cell, 2 * half - 1);
}

/// What is known of an open box's points of one kind.
struct Sameness {
  int witness = -1;  ///< Any one of them.
  int differ = 0;    ///< Whether two have been seen apart.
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
