// P2M and L2P, for a team of lanes. Both work in the plain harmonics.
#pragma once

#include "fmm/engine/sum.hpp"
#include "tree/boxes.hpp"

namespace farfield::FARFIELD_BACKEND {

template <class Real, class Basis>
struct LeafPass {
  Sum sum;
  TreeView tree;
  const int* leaves;
  Basis basis;
  Real* rows;
  int row_length;

  /// The frame in which the leaf is [-1, 1]^3.
  [[nodiscard]] FARFIELD_INLINE Frame unit_frame(int leaf) const {
    Frame frame = tree.frame(leaf);
    frame.scale /= tree.root.mantissa;
    return frame;
  }
};

struct Unchanged {
  template <class T>
  FARFIELD_INLINE T operator()(T value) const {
    return value;
  }
};

template <class Real, class Basis>
struct SumMoments : LeafPass<Real, Basis> {
  FARFIELD_INLINE void operator()(int rank, Team<Real>& team) const {
    using Values = typename Team<Real>::Values;
    constexpr int packs = Team<Real>::packs;
    const int leaf = this->leaves[rank];
    const Run sources = this->tree.boxes[leaf].points[source_kind];
    if (!team.any_team(sources.size() > 0)) return;
    const Frame frame = this->unit_frame(leaf);
    Real* row = this->rows + int64_t{leaf} * this->row_length;
    team.start_row(row, this->row_length);
    for (int first = sources.begin; team.any_team(first < sources.end); first += packs * team.width) {
      Values position[3][packs];
      Values charge[packs];
      FARFIELD_UNROLL
      for (int pack = 0; pack < packs; ++pack) {
        const Run run{first + pack * team.width, sources.end};
        FARFIELD_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
          position[axis][pack] = team.read(this->sum.sources.points.axis[axis], run, frame.along(axis));
        }
        charge[pack] = team.read(this->sum.charges, run, Unchanged{});
      }
      this->basis.moments(position, charge,
                          [&](int index, Values moment) { team.add_to_row(row, index, moment); });
    }
    team.finish_row(row, this->row_length);
  }
};

template <class Real, class Basis, class Pair>
struct SumSeries : LeafPass<Real, Basis> {
  [[nodiscard]] FARFIELD_INLINE Run points_of(int rank) const {
    return this->tree.boxes[this->leaves[rank]].points[target_kind];
  }

  template <class AnyTeam>
  FARFIELD_INLINE void operator()(int rank, Run targets, const AnyTeam& team) const {
    using Values = typename AnyTeam::Values;
    const int leaf = this->leaves[rank];
    const Frame frame = this->unit_frame(leaf);
    double gains[Pair::outputs];
    FARFIELD_UNROLL
    for (int output = 0; output < Pair::outputs; ++output) {
      gains[output] = integer_power(this->sum.gain(frame), Pair::length_power(output));
    }
    const PointArrays& points = this->sum.targets.points;
    for (Run run = targets; run.size() > 0; run.begin += team.width) {
      Values field[Pair::outputs];
      this->basis.series(this->rows + int64_t{leaf} * this->row_length,
                         team.read(points.axis[0], run, frame.along(0)),
                         team.read(points.axis[1], run, frame.along(1)),
                         team.read(points.axis[2], run, frame.along(2)), field);
      team.add(this->sum.field, this->sum.targets.count, run, field, gains);
    }
  }
};

}  // namespace farfield::FARFIELD_BACKEND
