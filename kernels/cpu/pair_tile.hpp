// The CPU's inner P2P loop: a few targets against a tile of sources that fits the L1 cache.
//
// Lanes run over the sources, so a small leaf wastes none, and the sources' own sums need no shuffles when a
// pair is computed once for both ends.
#pragma once

#include <algorithm>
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

/// The steps of the work on one pack of sources.
template <class Pair, Accuracy Grade, bool Mutual, class Real>
struct TileLoop {
  using P = Pack<Real>;
  static constexpr int targets = TargetGroup<Real, Pair::outputs>::size;

  SourceTile<Real, Pair::outputs>& tile;
  const TargetGroup<Real, Pair::outputs>& group;
  P close_square;
  ClosePack* close;
  P sum[targets][Pair::outputs] = {};

  [[nodiscard]] FARFIELD_INLINE P apart(int t, int axis, int first) const {
    return group.position[axis][t] - load<Real>(tile.position[axis] + first);
  }

  /// Sets `r^2` and an estimate of `1 / r`, which is 0 for a close pair. Those it lists.
  FARFIELD_INLINE void estimate_inverses(int first, P (&squares_out)[targets], P (&estimates_out)[targets]) {
    P squares[targets];
    P estimates[targets];
    P nearest{};
    FARFIELD_UNROLL
    for (int t = 0; t < targets; ++t) {
      const P d[] = {apart(t, 0, first), apart(t, 1, first), apart(t, 2, first)};
      squares[t] = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
      estimates[t] = InverseSqrt<Grade>::start(squares[t]);
      nearest = t == 0 ? squares[t] : rough_minimum(nearest, squares[t]);
    }
    if (lanes_above(close_square, nearest) != 0) [[unlikely]] {
      std::uint64_t bits = 0;
      FARFIELD_UNROLL
      for (int t = 0; t < targets; ++t) {
        bits |= std::uint64_t{lanes_above(close_square, squares[t])} << (t * lanes<Real>);
        estimates[t] = close_square > squares[t] ? P{} : estimates[t];
      }
      *close++ = {bits, first};
    }
    FARFIELD_UNROLL
    for (int t = 0; t < targets; ++t) {
      squares_out[t] = squares[t];
      estimates_out[t] = estimates[t];
    }
  }

  FARFIELD_INLINE static void refine(const P (&squares)[targets], const P (&estimates)[targets],
                                     P (&inverse)[targets]) {
    FARFIELD_UNROLL
    for (int t = 0; t < targets; ++t) inverse[t] = InverseSqrt<Grade>::refine(squares[t], estimates[t]);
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

/// Sets `group.field`, and with `Mutual` adds to `tile.field`, both with `InverseSqrt`'s excess in `1 / r`.
/// Pairs whose `r^2` is below `close_square` are listed at `close` instead; returns the end of that list.
template <class Pair, Accuracy Grade, bool Mutual, class Real>
__attribute__((noinline)) ClosePack* sum_tile(SourceTile<Real, Pair::outputs>& tile,
                                              TargetGroup<Real, Pair::outputs>& group, Real close_square,
                                              ClosePack* close) {
  TileLoop<Pair, Grade, Mutual, Real> loop{tile, group, broadcast(close_square), close};
  using Packs = Pack<Real>[loop.targets];
  constexpr int width = lanes<Real>;
  constexpr int most_packs = SourceTile<Real, Pair::outputs>::capacity / width;
  const int packs = divide_up(tile.count, width);
  // A core cannot overlap one long chain of dependent steps with the next, so those are cut in the middle.
  if constexpr (Pair::outputs > 1) {
    Packs inverse[most_packs];
    for (int pack = 0; pack < packs; ++pack) {
      Packs squares;
      Packs estimates;
      loop.estimate_inverses(pack * width, squares, estimates);
      loop.refine(squares, estimates, inverse[pack]);
    }
    for (int pack = 0; pack < packs; ++pack) loop.add_fields(pack * width, inverse[pack]);
  } else {
    constexpr int stride = is_single(Grade) ? 1 : most_packs / 2;
    for (int first = 0; first < packs; first += stride) {
      const int count = stride == 1 ? 1 : std::min(stride, packs - first);
      Packs squares[stride];
      Packs estimates[stride];
      for (int pack = 0; pack < count; ++pack)
        loop.estimate_inverses((first + pack) * width, squares[pack], estimates[pack]);
      for (int pack = 0; pack < count; ++pack) {
        Packs inverse;
        loop.refine(squares[pack], estimates[pack], inverse);
        loop.add_fields((first + pack) * width, inverse);
      }
    }
  }
  FARFIELD_UNROLL
  for (int t = 0; t < loop.targets; ++t) {
    FARFIELD_UNROLL
    for (int k = 0; k < Pair::outputs; ++k) group.field[k][t] = sum_lanes<Real>(loop.sum[t][k]);
  }
  return loop.close;
}

template <class Real, int Outputs>
struct TileLoops {
  using Loop = ClosePack* (*)(SourceTile<Real, Outputs>&, TargetGroup<Real, Outputs>&, Real, ClosePack*);
  Loop one_way;
  Loop mutual;
  double excess;
};

template <class Pair, class Real>
TileLoops<Real, Pair::outputs> tile_loops_for(Accuracy accuracy) {
  const auto of = []<Accuracy Grade> {
    return TileLoops<Real, Pair::outputs>{sum_tile<Pair, Grade, false, Real>,
                                          sum_tile<Pair, Grade, true, Real>, InverseSqrt<Grade>::excess};
  };
  if constexpr (std::is_same_v<Real, float>) {
    return accuracy == Accuracy::rough ? of.template operator()<Accuracy::rough>()
                                       : of.template operator()<Accuracy::single>();
  } else {
    if (accuracy == Accuracy::extended) return of.template operator()<Accuracy::extended>();
    return accuracy == Accuracy::full ? of.template operator()<Accuracy::full>()
                                      : of.template operator()<Accuracy::unbounded>();
  }
}

}  // namespace farfield::FARFIELD_BACKEND
