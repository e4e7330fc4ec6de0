// P2M and L2P, for a team of lanes. Both work in the plain harmonics, on a few of the sum's rows at once.
#pragma once

#include "fmm/engine/rows.hpp"
#include "fmm/engine/sum.hpp"
#include "kernels/wave_harmonics.hpp"
#include "tree/boxes.hpp"

namespace farfield::FARFIELD_BACKEND {

/// A leaf's rows are those of the strengths, or of the field, side by side.
template <class Real, class Harmonics>
struct LeafPass {
  Sum sum;
  TreeView tree;
  const int* leaves;
  Harmonics harmonics;
  Rows<Real> rows;
  int first_row = 0;

  /// Whether the leaf is among the boxes that have these rows.
  [[nodiscard]] FARFIELD_INLINE bool has(int leaf) const {
    return leaf >= rows.first && leaf - rows.first < rows.count - 1;
  }

  [[nodiscard]] FARFIELD_INLINE Real* rows_of(int leaf) const {
    return rows.data + int64_t{leaf - rows.first} * rows.stride() + first_row * rows.length;
  }

  /// The frame in which the leaf is [-1, 1]^3.
  [[nodiscard]] FARFIELD_INLINE Frame unit_frame(int leaf) const {
    Frame frame = tree.frame(leaf);
    frame.scale /= tree.root.mantissa;
    return frame;
  }
};

struct Times {
  double factor;

  template <class T>
  FARFIELD_INLINE T operator()(T value) const {
    return value * factor;
  }
};

template <class Real, class Harmonics, int Count>
struct SumMoments : LeafPass<Real, Harmonics> {
  FARFIELD_INLINE void operator()(int rank, Team<Real>& team) const {
    using Values = typename Team<Real>::Values;
    // A GPU thread has little room for radial factors.
    constexpr int packs = Device::runs_behind && !Harmonics::scale_free ? 8 / sizeof(Real)
                          : Device::runs_behind && Count > 1            ? 2
                          : Count > 1                                   ? 4
                                                                        : Team<Real>::packs;
    const Sum& own = this->sum;
    const int leaf = this->leaves[rank];
    const Run sources = this->has(leaf) ? this->tree.boxes[leaf].points[source_kind] : Run{};
    if (!team.any_team(sources.size() > 0)) return;
    const Frame frame = this->unit_frame(leaf);
    const int length = this->rows.length;
    Real* row = this->has(leaf) ? this->rows_of(leaf) : nullptr;
    team.start_row(row, Count * length);
    for (int first = sources.begin; team.any_team(first < sources.end); first += packs * team.width) {
      Values position[3][packs];
      Values weights[Count][packs];
      FARFIELD_UNROLL
      for (int pack = 0; pack < packs; ++pack) {
        const Run run{first + pack * team.width, sources.end};
        FARFIELD_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
          position[axis][pack] = team.read(own.sources.points.axis[axis], run, frame.along(axis));
        }
        FARFIELD_UNROLL
        for (int step = 0; step < Count; ++step) {
          // With dipoles, the rows come four at a time.
          const Times in_frame{step > 0 && own.layout.dipoles ? own.gain(frame) : 1};
          weights[step][pack] = team.read(own.strength_row(this->first_row + step), run, in_frame);
        }
      }
      this->harmonics.moments(position, weights, [&](int step, int index, Values moment) {
        team.add_to_row(row, step * length + index, moment);
      });
    }
    team.finish_row(row, Count * length);
  }
};

/// With `Gradient`, each row of coefficients gives four of the field.
template <class Real, class Harmonics, int Count, bool Gradient = false>
struct SumSeries : LeafPass<Real, Harmonics> {
  [[nodiscard]] FARFIELD_INLINE Run points_of(int rank) const {
    return this->tree.boxes[this->leaves[rank]].points[target_kind];
  }

  template <class AnyTeam>
  FARFIELD_INLINE void operator()(int rank, Run targets, const AnyTeam& team) const {
    using Values = typename AnyTeam::Values;
    constexpr int outputs = Gradient ? 4 * Count : Count;
    const Sum& own = this->sum;
    const int leaf = this->leaves[rank];
    if (!this->has(leaf)) return;
    const Frame frame = this->unit_frame(leaf);
    const int first = (Gradient ? 4 : 1) * this->first_row;
    double gains[outputs];
    FARFIELD_UNROLL
    for (int step = 0; step < outputs; ++step) {
      const int output = Gradient                ? step % 4
                         : own.layout.order == 0 ? 0
                                                 : (first + step) % own.layout.outputs();
      gains[step] = output_gain(own.gain(frame), output);
    }
    const PointArrays& points = own.targets.points;
    for (Run run = targets; run.size() > 0; run.begin += team.width) {
      const Values x = team.read(points.axis[0], run, frame.along(0));
      const Values y = team.read(points.axis[1], run, frame.along(1));
      const Values z = team.read(points.axis[2], run, frame.along(2));
      Values field[outputs] = {};
      if constexpr (Gradient) {
        this->harmonics.series_and_gradient(this->rows_of(leaf), x, y, z, field, this->rows.length);
      } else {
        this->harmonics.series(this->rows_of(leaf), this->rows.length, x, y, z, field);
      }
      team.add(own.field_row(first), own.targets.count, run, field, gains);
    }
  }
};

/// Calls `take.operator()<Count>(pass)` for all the rows, as many at once as can be.
template <class Pass, class Take>
void in_bundles(Pass pass, const Take& take) {
  const int rows = pass.rows.parts;
  for (; pass.first_row + 4 <= rows; pass.first_row += 4) take.template operator()<4>(pass);
  for (; pass.first_row + 2 <= rows; pass.first_row += 2) take.template operator()<2>(pass);
  if (pass.first_row < rows) take.template operator()<1>(pass);
}

/// Sets the rows, which are zero.
template <class Real, class Harmonics>
void sum_moments(Device& device, Range leaves, const LeafPass<Real, Harmonics>& all) {
  in_bundles(all, [&]<int Count>(const LeafPass<Real, Harmonics>& pass) {
    for_each_team<Real>(device, "P2M", leaves, Count * pass.rows.length,
                        SumMoments<Real, Harmonics, Count>{pass});
  });
}

/// Adds to the field.
template <class Real, class Harmonics>
void sum_series(Device& device, Range leaves, LeafPass<Real, Harmonics> all) {
  if constexpr (Harmonics::scale_free) {
    if constexpr (!Device::runs_behind) {
      for (; all.sum.layout.order == 1 && all.first_row + 4 <= all.rows.parts; all.first_row += 4)
        for_points_of_each<Real>(device, "L2P", leaves, SumSeries<Real, Harmonics, 4, true>{all});
    }
    for (; all.sum.layout.order == 1 && all.first_row < all.rows.parts; ++all.first_row)
      for_points_of_each<Real>(device, "L2P", leaves, SumSeries<Real, Harmonics, 1, true>{all});
  }
  in_bundles(all, [&]<int Count>(const LeafPass<Real, Harmonics>& pass) {
    for_points_of_each<Real>(device, "L2P", leaves, SumSeries<Real, Harmonics, Count>{pass});
  });
}

}  // namespace farfield::FARFIELD_BACKEND
