// The work that `sum_pairs` takes: blocks of targets, each with runs of sources.
//
// Points are stored in the caller's own coordinates. The loops work in a frame: relative to an origin nearby,
// scaled by a power of two, and rounded to the working precision. That rounding spoils the closest pairs, so
// pairs under `close_distance` are taken again from the stored coordinates, where `r = 0` can be decided.
//
// A work type derives from `PairArrays` and adds
//
//   bool is_even()                         whether all items cost about the same
//   int parts(int item)                    blocks of one item, which run in order and have the same targets
//   PairBlock block(int item, int part)
//   SourceRun run(const PairBlock&, int64_t index)
//
// No two items write the same results, so nothing is added atomically.
#pragma once

#include <cmath>

#include "kernels/accuracy.hpp"
#include "kernels/arithmetic.hpp"
#include "kernels/layout.hpp"
#include "kernels/range.hpp"
#include "kernels/wave.hpp"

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

/// What an output is multiplied by on its way out of a frame, in whose units the results' is `gain`.
FARFIELD_INLINE double output_gain(double gain, int output, Family family = Family::scalar) {
  const int lengths = lengths_in(quantity_of(output, family), family);
  const double square = gain * gain;
  return lengths == 1 ? gain : lengths == 2 ? square : square * (lengths == 3 ? gain : square);
}

struct PairBlock {
  Frame target_frame;
  Frame source_frame;
  Run targets;
  int64_t first_run = 0;
  int64_t last_run = 0;
  int64_t strength_shift = 0;  ///< Source `j` has its strengths at `j + strength_shift` in their rows.
  int64_t field_shift = 0;     ///< Target `i` has its results at `i + field_shift`.
  double zoom = 1;             ///< The unit of length of the dipoles and the scales, in the frame's units.
  double gain = 1;             ///< Likewise that of the results.

  /// What an input of a channel is multiplied by on its way into the frame.
  [[nodiscard]] FARFIELD_INLINE double input_gain(int input, Family family) const {
    return input < components_of(family) ? 1 : zoom;
  }
};

struct PairArrays {
  PointArrays sources;
  PointArrays targets;
  const double* strengths = nullptr;
  int64_t strength_stride = 0;  ///< From row to row.
  double* field = nullptr;      ///< Added to.
  int64_t field_stride = 0;
  int sets = 1;  ///< As the pair type counts them: to a real kernel, each part of a complex set is one.
  Scales scales;
  Range items;
  /// In the frame's units. Unless it is 0, the two frames of each block are the same.
  double close_distance = 0;
  /// No target lies farther from the origin of its frame, along any axis.
  double target_reach = HUGE_VAL;
  /// The targets are the sources, the items are in the order of their points, and each has one block.
  bool mutual = false;
  /// Each target is the source of its number, or else of its entry in `own_sources`. That pair adds nothing.
  bool targets_are_sources = false;
  const int* own_sources = nullptr;

  [[nodiscard]] FARFIELD_INLINE int own_source(int target) const {
    return targets_are_sources ? target : own_sources != nullptr ? own_sources[target] : -1;
  }
};

}  // namespace farfield::FARFIELD_BACKEND
