// The work that `sum_pairs` takes: blocks of targets, each with runs of sources.
//
// Points are stored in the caller's own coordinates. The loops work in a frame: relative to an origin nearby,
// scaled by a power of two, and rounded to the working precision. That rounding spoils the closest pairs, so
// pairs under `close_distance` are taken again from the stored coordinates, where `r = 0` can be decided.
//
// A work type derives from `PairArrays` and adds
//
//   static constexpr bool even             whether all items cost about the same
//   int parts(int item)                    blocks of one item, which run in order and have the same targets
//   PairBlock block(int item, int part)
//   SourceRun run(const PairBlock&, int64_t index)
//
// No two items write the same results, so nothing is added atomically.
#pragma once

#include <cmath>

#include "kernels/accuracy.hpp"
#include "kernels/arithmetic.hpp"
#include "kernels/range.hpp"

namespace farfield::FARFIELD_BACKEND {

/// Coordinates as a structure of arrays.
struct PointArrays {
  double* axis[3] = {};
};

/// Maps one coordinate, or a pack of them, into a frame.
struct Placement {
  DoubleDouble origin;
  double scale = 1;

  template <class T>
  FARFIELD_INLINE T operator()(T coordinate) const {
    return (coordinate - origin.high) * scale - origin.low * scale;
  }
};

struct Frame {
  DoubleDouble origin[3] = {};
  double scale = 1;

  [[nodiscard]] FARFIELD_INLINE Placement along(int axis) const { return {origin[axis], scale}; }
};

/// Where the targets are the sources, every pair of points is listed from both ends. A back end may compute
/// it once, from the end that leads. A run that is the block's own is computed for this end alone.
enum class Role : int { leads, follows, own };

struct SourceRun {
  Run points;
  Role role = Role::own;
};

struct PairBlock {
  Frame target_frame;
  Frame source_frame;
  Run targets;
  int64_t first_run = 0;
  int64_t last_run = 0;
  int64_t charge_shift = 0;  ///< Source `j` has the charge at `j + charge_shift`.
  int64_t field_shift = 0;   ///< Target `i` has its results at `i + field_shift`.
  double gain = 1;           ///< The results' unit of length, in the frame's units.
};

template <class Charge, class Result>
struct PairArrays {
  PointArrays sources;
  PointArrays targets;
  const Charge* charges = nullptr;
  Result* field = nullptr;  ///< Added to. Output `k` starts at `k * field_stride`.
  int64_t field_stride = 0;
  Range items;
  /// In the frame's units. Unless it is 0, the two frames of each block are the same.
  double close_distance = 0;
  /// No target lies farther from the origin of its frame, along any axis.
  double target_reach = HUGE_VAL;
  /// The targets are the sources, the items are in the order of their points, and each has one block.
  bool mutual = false;
};

/// The separation of a close pair in the frame's units, without the frame's rounding.
struct ExactSeparation {
  double dx;
  double dy;
  double dz;
  double inverse_distance;
};

FARFIELD_INLINE ExactSeparation exact_separation(const PointArrays& targets, int target,
                                                 const PointArrays& sources, int source, double scale) {
  const double dx = targets.axis[0][target] - sources.axis[0][source];
  const double dy = targets.axis[1][target] - sources.axis[1][source];
  const double dz = targets.axis[2][target] - sources.axis[2][source];
  ExactSeparation separation{dx * scale, dy * scale, dz * scale, 0};
  if (dx != 0 || dy != 0 || dz != 0) {
    const double distance2 =
        separation.dx * separation.dx + separation.dy * separation.dy + separation.dz * separation.dz;
    // A square that has lost bits to underflow must end as an overflow, which is reported.
    separation.inverse_distance = distance2 > 1e-305 ? 1 / std::sqrt(distance2) : HUGE_VAL;
  }
  return separation;
}

}  // namespace farfield::FARFIELD_BACKEND
