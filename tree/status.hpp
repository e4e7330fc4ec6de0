// The one record that the host reads of a build, and the room that it gives the build.
#pragma once

#include <cmath>

#include "tree/boxes.hpp"

namespace farfield::FARFIELD_BACKEND {

struct TreeShape {
  int leaf_size = 0;    ///< A box with more points of one kind is split.
  int proxy_limit = 0;  ///< A box with more is heavy: it meets distant larger leaves through proxy points.
  double widest_proxies =
      HUGE_VAL;                  ///< A leaf whose children would have a larger half width meets no proxies.
  bool smallest_root = false;    ///< In place of the one that fills the leaves best.
  double narrowest_proxies = 0;  ///< A box with a smaller half width is never heavy.
};

/// The host launches a build before it knows the tree, with this much to spare. A build that runs out says so
/// and does nothing more; the host gives it more and repeats it. The tree never depends on the room.
struct TreeRoom {
  int rounds = 0;
  int levels = 0;
  int boxes = 0;
  int leaves = 0;
  int64_t entries[3] = {};  ///< Of each list in near_lists.hpp.
};

enum class Outcome : int { complete, needs_rounds, needs_levels, needs_boxes, too_deep, bad_points };

struct TreeStatus {
  Outcome outcome = Outcome::complete;
  RootSize root;
  int rounds = 0;
  int levels = 0;
  int boxes = 0;
  int leaves = 0;
  int branches = 0;  ///< Boxes that are not leaves.
  int heavy_boxes = 0;
  int points[2] = {};         ///< Of each kind, with copies merged.
  int widest_gap = 0;         ///< The most levels between two boxes that interact.
  int first_proxy_level = 0;  ///< Where boxes are within the shape's `widest_proxies`.
  int64_t entries[3] = {};    ///< For a list that does not fit, the room to try next.
};

}  // namespace farfield::FARFIELD_BACKEND
