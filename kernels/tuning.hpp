// What a device's operations cost relative to each other. Leaf size and the choice of method follow from it.
#pragma once

namespace farfield {

/// A box splits above the leaf size. This many times fewer points make the cheapest leaf.
inline constexpr double leaf_size_over_best = 2.3;

struct Tuning {
  /// Floating-point operations of a translation that take as long as one directed pair, both in single
  /// precision, for the potential alone and with the gradient.
  double flops_for_pair[2];
  /// The same where the pair is in double precision, and so is the translation.
  double double_flops_for_pair[2];
  /// What a box costs whatever the degree (its lists, staging its neighbours), in those operations.
  double flops_for_upkeep;
  /// What the multipole method costs however few the points, in pairs.
  double pairs_for_start;
  /// Laplace pairs in double precision that take as long as a second of the host's work on operators.
  double pairs_for_second;
  /// Whether a pair is computed once for both its ends, where the targets are the sources.
  bool pairs_once;
  /// What a leaf's meeting with one box's proxy points costs besides its pairs, in sources.
  int sources_for_proxies;
  /// Expansions up to this long have a dense M2L on every level, since thin factors take many small steps.
  int always_dense;
  /// Tree levels and subdivision rounds launched before the tree's depth is known.
  int spare_levels;
  int spare_rounds;
  /// The direct sum's blocks: targets in each, and how many blocks keep the device busy.
  int direct_targets;
  int direct_blocks;
  /// To make that many, the sources are cut into slices, each of which has a field of its own.
  int most_slices;
  int least_slice;
  /// The pairs of a direct sum after which the host waits for the device, to see whether it should stop.
  double pairs_between_waits;
};

}  // namespace farfield
