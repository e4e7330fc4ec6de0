// The CPU's inner P2P loops: a few targets against a tile of sources that fits the L1 cache.
//
// Lanes run over the sources, so a small leaf wastes none, and the sources' own sums need no shuffles when a
// pair is computed once for both ends. A core cannot overlap one long chain of dependent steps with the next,
// so a tile goes through up to three short loops: distances, the kernel's factors, and each set's terms.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/cpu/simd.hpp"
#include "kernels/laplace.hpp"
#include "kernels/pair_terms.hpp"
#include "kernels/range.hpp"

namespace farfield::FARFIELD_BACKEND {

inline constexpr int group_targets = 4;

/// Pairs that the loop left out: bit `target * lanes + lane` for the pack at `first_source`.
struct ClosePack {
  std::uint64_t bits;
  int first_source;
};

/// Sources, a group of targets, and what lies between the loops.
template <class Real>
struct alignas(64) PairTile {
  /// A longer tile spreads the cost of summing a target's lanes; a shorter one stays in L1.
  static constexpr int most_sources = 3072 / sizeof(Real);
  /// Staging writes whole packs. The odd length also keeps the rows from sharing cache sets.
  static constexpr int length = most_sources + 16;
  static constexpr int most_packs = most_sources / lanes<Real>;
  /// Room for two packs for each pair, and more in a shorter tile.
  static constexpr int between_packs = 2 * group_targets * most_packs;

  Real position[3][length];
  int index[length];  ///< In the stored arrays; -1 for padding.
  Pack<Real> between[between_packs];
  ClosePack close[most_packs];
  Real (*strengths)[length];
  Real (*field)[length];  ///< What the targets add at the sources.
  int count;

  Real target_position[3][group_targets];
  Real target_strengths[Layout::most_rows][group_targets];
  Real target_field[Layout::most_rows][group_targets];
  int targets;

  Real close_square;
  Real added_square;     ///< Of a softening that is part of the distance.
  Real doubtful_square;  ///< With that added, no close pair has a larger square.
  Wave<Real> wave;

  [[nodiscard]] FARFIELD_INLINE int packs() const { return divide_up(count, lanes<Real>); }

  [[nodiscard]] FARFIELD_INLINE Pack<Real> apart(int target, int axis, int first) const {
    return target_position[axis][target] - load<Real>(position[axis] + first);
  }
};

/// The first loop's steps on one pack of sources.
template <Accuracy Grade, class Real>
struct DistanceLoop {
  using P = Pack<Real>;
  using Packs = P[group_targets];

  const PairTile<Real>& tile;
  ClosePack* close;
  P added_square = broadcast(tile.added_square);
  P doubtful_square = broadcast(tile.doubtful_square);

  [[nodiscard]] FARFIELD_INLINE static P square_at(const PairTile<Real>& from, int target, int first,
                                                   P added) {
    const P d[] = {from.apart(target, 0, first), from.apart(target, 1, first), from.apart(target, 2, first)};
    return d[0] * d[0] + added + d[1] * d[1] + d[2] * d[2];
  }

  /// Sets `r^2` and an estimate of `1 / r`, which is 0 for a close pair. Those it lists.
  FARFIELD_INLINE void estimate(int first, Packs& squares_out, Packs& estimates_out) {
    Packs squares;
    Packs estimates;
    P nearest{};
    FARFIELD_UNROLL
    for (int t = 0; t < group_targets; ++t) {
      squares[t] = square_at(tile, t, first, added_square);
      estimates[t] = InverseSqrt<Grade>::start(squares[t]);
      nearest = t == 0 ? squares[t] : rough_minimum(nearest, squares[t]);
    }
    if (lanes_above(doubtful_square, nearest) != 0) [[unlikely]] {
      // Or GCC would keep every coordinate from above for this rare branch.
      const PairTile<Real>* again = &tile;
      asm("" : "+r"(again));
      const P close_square = broadcast(tile.close_square);
      std::uint64_t bits = 0;
      FARFIELD_UNROLL
      for (int t = 0; t < group_targets; ++t) {
        const P square = square_at(*again, t, first, P{});
        bits |= std::uint64_t{lanes_above(close_square, square)} << (t * lanes<Real>);
        estimates[t] = close_square > square ? P{} : estimates[t];
      }
      *close++ = {bits, first};
    }
    FARFIELD_UNROLL
    for (int t = 0; t < group_targets; ++t) {
      squares_out[t] = squares[t];
      estimates_out[t] = estimates[t];
    }
  }
};

/// Gives each pair a record of `stride` packs, the first of them `1 / r` with `InverseSqrt`'s excess. With
/// `Squares` the second is `r^2`. Returns the end of the list of close pairs.
template <Accuracy Grade, bool Squares, class Real>
__attribute__((noinline)) ClosePack* find_distances(PairTile<Real>& tile, int stride) {
  DistanceLoop<Grade, Real> loop{tile, tile.close};
  Pack<Real>* record = tile.between;
  for (int first = 0, count = tile.count; first < count; first += lanes<Real>) {
    Pack<Real> squares[group_targets];
    Pack<Real> estimates[group_targets];
    loop.estimate(first, squares, estimates);
    FARFIELD_UNROLL
    for (int t = 0; t < group_targets; ++t, record += Squares ? stride : 1) {
      record[0] = InverseSqrt<Grade>::refine(squares[t], estimates[t]);
      if constexpr (Squares) record[1] = squares[t];
    }
  }
  return loop.close;
}

/// A pair's record once the second loop has run. Without a scale, the factors cost less than to store them.
template <class Kernel, int Derivatives, class Real>
struct PairRecord {
  using Own = Factors<Kernel, Derivatives, Pack<Real>>;
  static constexpr int factor_packs = Kernel::scale_free ? 0 : sizeof(Own) / sizeof(Pack<Real>);
  /// Where `1 / r` is, if it is needed.
  static constexpr int inverse_place = factor_packs;
  static constexpr int stride =
      Kernel::scale_free ? 1 : std::max(2, factor_packs + (Derivatives >= 2 ? 1 : 0));

  // Pack by pack, or GCC would copy in pieces that the loads then wait for.

  FARFIELD_INLINE static void write(const Own& factors, Pack<Real>* record) {
    FARFIELD_UNROLL
    for (int n = 0; n <= Derivatives; ++n) {
      if constexpr (Kernel::complex) {
        record[2 * n] = factors.f[n].real;
        record[2 * n + 1] = factors.f[n].imaginary;
      } else {
        record[n] = factors.f[n];
      }
    }
  }

  FARFIELD_INLINE static void read(const Pack<Real>* record, Own& factors) {
    FARFIELD_UNROLL
    for (int n = 0; n <= Derivatives; ++n) {
      if constexpr (Kernel::complex) {
        factors.f[n] = {record[2 * n], record[2 * n + 1]};
      } else {
        factors.f[n] = record[n];
      }
    }
  }
};

template <class Kernel, int Derivatives, Accuracy Grade, class Real>
FARFIELD_INLINE Factors<Kernel, Derivatives, Pack<Real>> factors_of(const Wave<Real>& wave, Pack<Real> square,
                                                                    Pack<Real> inverse) {
  if constexpr (requires { Kernel::plain_from; }) {
    if (lanes_above(inverse, broadcast(wave.over_softening / Kernel::plain_from)) == 0) {
      const auto plain =
          Factors<LaplaceKernel, Derivatives, Pack<Real>>::template at<Grade>(wave, square, inverse);
      Factors<Kernel, Derivatives, Pack<Real>> factors;
      FARFIELD_UNROLL
      for (int n = 0; n <= Derivatives; ++n) factors.f[n] = plain.f[n];
      return factors;
    }
  }
  return Factors<Kernel, Derivatives, Pack<Real>>::template at<Grade>(wave, square, inverse);
}

template <class Kernel, int Derivatives, Accuracy Grade, class Real>
FARFIELD_INLINE void fill_records(PairTile<Real>& tile, const Wave<Real> wave) {
  using Record = PairRecord<Kernel, Derivatives, Real>;
  constexpr int together = Derivatives == 0 ? 4 : 2;
  Pack<Real>* record = tile.between;
  const Pack<Real>* end = record + tile.packs() * group_targets * Record::stride;
  while (record != end) {
    FARFIELD_UNROLL
    for (int step = 0; step < together; ++step, record += Record::stride) {
      const Pack<Real> inverse = record[0] * static_cast<Real>(1 / InverseSqrt<Grade>::excess);
      if constexpr (Kernel::scale_free) {
        record[0] = inverse;
      } else {
        Record::write(factors_of<Kernel, Derivatives, Grade>(wave, record[1], inverse), record);
        if constexpr (Derivatives >= 2) record[Record::inverse_place] = inverse;
      }
    }
  }
}

template <class Kernel, int Derivatives, Accuracy Grade, class Real>
__attribute__((noinline)) void find_factors(PairTile<Real>& tile) {
  if (Wave<Real> wave = tile.wave; Kernel::complex && Derivatives < 2 && wave.decay == 0) {
    // Told so, the compiler leaves the loop without a branch, and interleaves its chains.
    wave.decay = 0;
    return fill_records<Kernel, Derivatives, Grade>(tile, wave);
  }
  fill_records<Kernel, Derivatives, Grade>(tile, tile.wave);
}

/// The last loop's steps, for one set and as many targets as 16 registers hold.
template <class Pair, bool Mutual, class Real>
struct TermLoop {
  using P = Pack<Real>;
  using Record = PairRecord<typename Pair::Kernel, Pair::derivatives, Real>;
  static constexpr int targets = Pair::derivatives == 0 ? 4 : Pair::outputs <= 4 ? 2 : 1;

  PairTile<Real>& tile;
  int set;
  int first_target;
  const Real (*strengths)[PairTile<Real>::length] = tile.strengths + set * Pair::inputs;
  Real (*field)[PairTile<Real>::length] = tile.field + set * Pair::outputs;
  Wave<Real> wave = tile.wave;
  P sum[targets][Pair::outputs] = {};
  P own[targets][Pair::inputs] = {};  ///< Or they would be read again after each store to the sources' field.

  FARFIELD_INLINE TermLoop(PairTile<Real>& its_tile, int its_set, int its_first_target)
      : tile(its_tile), set(its_set), first_target(its_first_target) {
    FARFIELD_UNROLL
    for (int t = 0; t < targets && Mutual; ++t) {
      FARFIELD_UNROLL
      for (int k = 0; k < Pair::inputs; ++k)
        own[t][k] = broadcast(tile.target_strengths[set * Pair::inputs + k][first_target + t]);
    }
  }

  /// `records` are those of these targets and the pack at `first`.
  FARFIELD_INLINE void add(int first, const P* records) {
    P given[Pair::inputs];
    FARFIELD_UNROLL
    for (int k = 0; k < Pair::inputs; ++k) given[k] = load<Real>(strengths[k] + first);
    P back[Pair::outputs] = {};
    FARFIELD_UNROLL
    for (int k = 0; k < Pair::outputs && Mutual; ++k) back[k] = load<Real>(field[k] + first);
    FARFIELD_UNROLL
    for (int t = 0; t < targets; ++t, records += Record::stride) {
      const int target = first_target + t;
      const P d[] = {tile.apart(target, 0, first), tile.apart(target, 1, first),
                     tile.apart(target, 2, first)};
      const P inverse = Record::inverse_place < Record::stride ? records[Record::inverse_place] : P{};
      typename Record::Own factors;
      if constexpr (Pair::Kernel::scale_free) {
        factors = Record::Own::template at<Accuracy::unbounded>({}, P{}, inverse);
      } else {
        Record::read(records, factors);
      }
      Pair::add(sum[t], d, factors, inverse, given, wave);
      if constexpr (Mutual) Pair::add(back, {-d[0], -d[1], -d[2]}, factors, inverse, own[t], wave);
    }
    FARFIELD_UNROLL
    for (int k = 0; k < Pair::outputs && Mutual; ++k) store(field[k] + first, back[k]);
  }

  FARFIELD_INLINE void finish() {
    FARFIELD_UNROLL
    for (int k = 0; k < Pair::outputs; ++k) {
      Real* totals = tile.target_field[set * Pair::outputs + k] + first_target;
      if constexpr (targets == 4) {
        store(totals, sum_lanes_of_four<Real>(sum[0][k], sum[1][k], sum[2][k], sum[3][k]));
      } else {
        FARFIELD_UNROLL
        for (int t = 0; t < targets; ++t) totals[t] = sum_lanes<Real>(sum[t][k]);
      }
    }
  }
};

/// Sets the targets' field, and with `Mutual` adds to the sources'.
template <class Pair, bool Mutual, class Real>
__attribute__((noinline)) void add_terms(PairTile<Real>& tile, int sets) {
  using Loop = TermLoop<Pair, Mutual, Real>;
  constexpr int stride = Loop::Record::stride;
  for (int set = 0; set < sets; ++set) {
    for (int target = 0; target < tile.targets; target += Loop::targets) {
      Loop loop{tile, set, Loop::targets == group_targets ? 0 : target};
      const Pack<Real>* records = tile.between + target * stride;
      for (int first = 0, count = tile.count; first < count;
           first += lanes<Real>, records += group_targets * stride)
        loop.add(first, records);
      loop.finish();
    }
  }
}

/// One set's plain potential, whose chain is short enough for all the steps in one loop, or in two.
template <class Pair, Accuracy Grade, bool Mutual, class Real>
__attribute__((noinline)) ClosePack* sum_in_one(PairTile<Real>& tile) {
  using Packs = Pack<Real>[group_targets];
  DistanceLoop<Grade, Real> distances{tile, tile.close};
  TermLoop<Pair, Mutual, Real> terms{tile, 0, 0};
  constexpr int stride = is_single(Grade) ? 1 : PairTile<Real>::most_packs / 2;
  for (int first = 0, packs = tile.packs(); first < packs; first += stride) {
    const int count = stride == 1 ? 1 : std::min(stride, packs - first);
    Packs squares[stride];
    Packs estimates[stride];
    for (int pack = 0; pack < count; ++pack)
      distances.estimate((first + pack) * lanes<Real>, squares[pack], estimates[pack]);
    for (int pack = 0; pack < count; ++pack) {
      Packs inverse;
      FARFIELD_UNROLL
      for (int t = 0; t < group_targets; ++t)
        inverse[t] = InverseSqrt<Grade>::refine(squares[pack][t], estimates[pack][t]);
      terms.add((first + pack) * lanes<Real>, inverse);
    }
  }
  terms.finish();
  return distances.close;
}

}  // namespace farfield::FARFIELD_BACKEND
