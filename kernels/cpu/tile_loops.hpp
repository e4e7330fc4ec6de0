// The inner loops for one kind of pair and one grade, as data, so that all the rest is compiled once.
#pragma once

#include <algorithm>

#include "kernels/close_pair.hpp"
#include "kernels/cpu/pair_tile.hpp"

namespace farfield::FARFIELD_BACKEND {

template <class Real>
struct TileLoops {
  using Tile = PairTile<Real>;

  int inputs = 0;  ///< Of one set.
  int outputs = 0;
  int channel_inputs = 0;
  int channel_outputs = 0;
  int stride = 0;
  int capacity = 0;   ///< Sources in a tile.
  double excess = 1;  ///< In each power of `1 / r` that the results hold.
  Family family = Family::scalar;
  bool adds_softening = false;
  ClosePack* (*distances)(Tile&, int stride) = nullptr;
  void (*factors)(Tile&) = nullptr;
  void (*terms[2])(Tile&, int sets) = {};  ///< One way, and mutual where that repays its registers.
  ClosePack* (*in_one[2])(Tile&) = {};
  void (*exact)(const ExactSeparation&, const Wave<double>&, double softening, const double* strengths,
                double* sums) = nullptr;

  /// Returns the end of the list of close pairs.
  const ClosePack* run(Tile& tile, int sets, bool mutual) const {
    if (sets == 1 && in_one[0] != nullptr) return in_one[mutual ? 1 : 0](tile);
    const ClosePack* end = distances(tile, stride);
    if (factors != nullptr) factors(tile);
    terms[mutual ? 1 : 0](tile, sets);
    return end;
  }
};

template <class Pair, Accuracy Grade, class Real>
TileLoops<Real> tile_loops_at() {
  using Kernel = typename Pair::Kernel;
  using Tile = PairTile<Real>;
  constexpr int stride = PairRecord<Kernel, Pair::derivatives, Real>::stride;
  constexpr int packs =
      std::min(Pair::plain && Pair::outputs == 1 ? Tile::most_packs : Tile::most_packs * 2 / 3,
               Tile::between_packs * 2 / 3 / (stride * group_targets));
  TileLoops<Real> loops{Pair::inputs,          Pair::outputs, Pair::channel_inputs,
                        Pair::channel_outputs, stride,        packs * lanes<Real>};
  loops.family = Pair::family;
  loops.adds_softening = Kernel::scale_free;
  loops.distances = find_distances<Grade, !Kernel::scale_free, Real>;
  loops.terms[0] = add_terms<Pair, false, Real>;
  if constexpr (Pair::derivatives < 2) loops.terms[1] = add_terms<Pair, true, Real>;
  if constexpr (Pair::plain) {
    loops.excess = InverseSqrt<Grade>::excess;
  } else {
    loops.factors = find_factors < Kernel, Kernel::scale_free ? 0 : Pair::derivatives, Grade, Real > ;
  }
  if constexpr (Pair::plain && Pair::outputs == 1) {
    loops.in_one[0] = sum_in_one<Pair, Grade, false, Real>;
    loops.in_one[1] = sum_in_one<Pair, Grade, true, Real>;
  }
  loops.exact = [](const ExactSeparation& separation, const Wave<double>& wave, double softening,
                   const double* strengths, double* sums) {
    double terms[Pair::outputs] = {};
    add_exactly<Pair>(separation, wave, softening, strengths, terms);
    std::ranges::copy(terms, sums);
  };
  return loops;
}

template <class Pair, class Real>
TileLoops<Real> tile_loops_for(Accuracy accuracy) {
  if constexpr (std::is_same_v<Real, float>) {
    if constexpr (Pair::derivatives < 2) {
      if (accuracy == Accuracy::rough) return tile_loops_at<Pair, Accuracy::rough, Real>();
    }
    return tile_loops_at<Pair, Accuracy::single, Real>();
  } else {
    if (accuracy == Accuracy::extended) return tile_loops_at<Pair, Accuracy::extended, Real>();
    return accuracy == Accuracy::full ? tile_loops_at<Pair, Accuracy::full, Real>()
                                      : tile_loops_at<Pair, Accuracy::unbounded, Real>();
  }
}

}  // namespace farfield::FARFIELD_BACKEND
