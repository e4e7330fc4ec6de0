// The CPU's inner P2P loop: a few targets against a tile of sources that fits the L1 cache.
//
// Lanes run over the sources, so a small leaf wastes none, and the sources' own sums need no shuffles when a
// pair is computed once for both ends.
#pragma once

#include <cstdint>

#include "kernels/cpu/simd.hpp"
#include "kernels/range.hpp"

namespace farfield::FARFIELD_BACKEND {

template <class Real, int Outputs>
struct alignas(64) SourceTile {
  /// A longer tile spreads the cost of summing a target's lanes; a shorter one stays in L1.
  static constexpr int capacity = (Outputs == 1 ? 3072 : 2048) / sizeof(Real);
  /// Staging writes whole packs. The odd length also keeps the rows from sharing cache sets.
  static constexpr int length = capacity + 16;

  Real position[3][length];
  Real charge[length];
  Real field[Outputs][length];  ///< What the targets add at the sources.
  int index[length];            ///< In the stored arrays; -1 for padding.
  int count;
};

template <class Real, int Outputs>
struct TargetGroup {
  /// As many as 16 registers hold.
  static constexpr int size = Outputs == 1 ? 4 : 2;

  Real position[3][size];
  Real charge[size];
  double field[Outputs][size];
};

/// Pairs that the loop left out: bit `target * lanes + lane` for the pack at `first_source`.
struct ClosePack {
  std::uint64_t bits;
  int first_source;
};

/// The two halves of the work on one pack of sources.
template <class Pair, Accuracy Grade, bool Mutual, class Real>
struct TileLoop {
  using P = Pack<Real>;
  static constexpr int targets = TargetGroup<Real, Pair::outputs>::size;

  SourceTile<Real, Pair::outputs>& tile;
  const TargetGroup<Real, Pair::outputs>& group;
  P closeness;
  ClosePack* close;
  P sum[targets][Pair::outputs] = {};

  [[nodiscard]] FARFIELD_INLINE P apart(int t, int axis, int first) const {
    return group.position[axis][t] - load<Real>(tile.position[axis] + first);
  }

  /// Sets `1 / r`, or 0 for a close pair, which it lists.
  FARFIELD_INLINE void invert_distances(int first, P (&inverse)[targets]) {
    P distance2[targets];
    P estimates[targets];
    P nearest{};
    FARFIELD_UNROLL
    for (int t = 0; t < targets; ++t) {
      const P d[] = {apart(t, 0, first), apart(t, 1, first), apart(t, 2, first)};
      distance2[t] = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
      estimates[t] = InverseSqrt<Grade>::start(distance2[t]);
      nearest = t == 0 ? estimates[t] : (nearest > estimates[t] ? nearest : estimates[t]);
    }
    if (lanes_above(nearest, closeness) != 0) [[unlikely]] {
      std::uint64_t bits = 0;
      FARFIELD_UNROLL
      for (int t = 0; t < targets; ++t) {
        bits |= std::uint64_t{lanes_above(estimates[t], closeness)} << (t * lanes<Real>);
        estimates[t] = estimates[t] > closeness ? P{} : estimates[t];
      }
      *close++ = {bits, first};
    }
    FARFIELD_UNROLL
    for (int t = 0; t < targets; ++t) inverse[t] = InverseSqrt<Grade>::refine(distance2[t], estimates[t]);
  }

  FARFIELD_INLINE void add_fields(int first, const P (&inverse)[targets]) {
    const P charge = load<Real>(tile.charge + first);
    P back[Pair::outputs] = {};
    if constexpr (Mutual) {
      FARFIELD_UNROLL
      for (int k = 0; k < Pair::outputs; ++k) back[k] = load<Real>(tile.field[k] + first);
    }
    FARFIELD_UNROLL
    for (int t = 0; t < targets; ++t) {
      const P d[] = {apart(t, 0, first), apart(t, 1, first), apart(t, 2, first)};
      Pair::add(sum[t], d[0], d[1], d[2], inverse[t], charge);
      if constexpr (Mutual) Pair::add(back, -d[0], -d[1], -d[2], inverse[t], broadcast(group.charge[t]));
    }
    if constexpr (Mutual) {
      FARFIELD_UNROLL
      for (int k = 0; k < Pair::outputs; ++k) store(tile.field[k] + first, back[k]);
    }
  }
};

/// Sets `group.field`, and with `Mutual` adds to `tile.field`. Pairs whose `1 / r` is above `closeness` are
/// listed at `close` instead; returns the end of that list.
template <class Pair, Accuracy Grade, bool Mutual, class Real>
__attribute__((noinline)) ClosePack* sum_tile(SourceTile<Real, Pair::outputs>& tile,
                                              TargetGroup<Real, Pair::outputs>& group, Real closeness,
                                              ClosePack* close) {
  TileLoop<Pair, Grade, Mutual, Real> loop{tile, group, broadcast(closeness), close};
  const int packs = divide_up(tile.count, lanes<Real>);
  if constexpr (Pair::outputs == 1) {
    for (int pack = 0; pack < packs; ++pack) {
      Pack<Real> inverse[loop.targets];
      loop.invert_distances(pack * lanes<Real>, inverse);
      loop.add_fields(pack * lanes<Real>, inverse);
    }
  } else {
    // With more outputs one chain of dependent steps is too long for a core to overlap with the next.
    Pack<Real> inverse[SourceTile<Real, Pair::outputs>::capacity / lanes<Real>][loop.targets];
    for (int pack = 0; pack < packs; ++pack) loop.invert_distances(pack * lanes<Real>, inverse[pack]);
    for (int pack = 0; pack < packs; ++pack) loop.add_fields(pack * lanes<Real>, inverse[pack]);
  }
  FARFIELD_UNROLL
  for (int t = 0; t < loop.targets; ++t) {
    FARFIELD_UNROLL
    for (int k = 0; k < Pair::outputs; ++k) group.field[k][t] = sum_lanes<Real>(loop.sum[t][k]);
  }
  return loop.close;
}

template <class Pair, bool Mutual, class Real>
auto tile_loop_for(Accuracy accuracy) {
  if constexpr (std::is_same_v<Real, float>) {
    return accuracy == Accuracy::rough ? sum_tile<Pair, Accuracy::rough, Mutual, float>
                                       : sum_tile<Pair, Accuracy::single, Mutual, float>;
  } else {
    if (accuracy == Accuracy::extended) return sum_tile<Pair, Accuracy::extended, Mutual, double>;
    return accuracy == Accuracy::full ? sum_tile<Pair, Accuracy::full, Mutual, double>
                                      : sum_tile<Pair, Accuracy::unbounded, Mutual, double>;
  }
}

}  // namespace farfield::FARFIELD_BACKEND
