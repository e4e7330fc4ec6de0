// Sums one block of pairs on one thread: stages its sources into tiles, and runs its targets over each.
#pragma once

#include <algorithm>
#include <bit>

#include "kernels/cpu/pair_tile.hpp"
#include "kernels/cpu/team.hpp"
#include "kernels/pair_work.hpp"

namespace farfield::FARFIELD_BACKEND {

template <class Pair, class Real, class Charge, class Result>
class BlockSummer {
 public:
  /// Mutual runs lie in a stretch that this thread alone writes, up to `owned_end`.
  BlockSummer(const PairArrays<Charge, Result>& arrays, Accuracy accuracy, int owned_end, Workers& workers,
              int worker)
      : arrays_(arrays),
        loops_(tile_loops_for<Pair, Real>(accuracy)),
        close_square_(static_cast<Real>(arrays.close_distance * arrays.close_distance)),
        owned_end_(owned_end),
        workers_(workers),
        worker_(worker) {}

  void start(const PairBlock& block) {
    block_ = block;
    for (int k = 0; k < outputs; ++k) {
      gain_[k] = integer_power(block.gain, Pair::length_power(k));
      loop_gain_[k] = gain_[k] / integer_power(loops_.excess, Pair::inverse_power(k));
    }
    tile_.count = mutual_count_ = mutual_run_count_ = 0;
  }

  /// With `mutual` the targets' field is added at these sources too. Such runs come before the others.
  void add_sources(Run run, bool mutual) {
    while (run.size() > 0 && !stopped_) {
      const Run piece{run.begin, run.begin + std::min(run.size(), Tile::capacity - tile_.count)};
      stage(piece);
      if (mutual) {
        mutual_runs_[mutual_run_count_++] = piece;
        mutual_count_ = tile_.count;
      }
      if (tile_.count == Tile::capacity) finish();
      run.begin = piece.end;
    }
  }

  /// Sums what is staged.
  void finish() {
    if (tile_.count == 0) return;
    pad_tile();
    const int groups = divide_up(block_.targets.size(), Group::size);
    const int stretches = divide_up(block_.targets.size(), targets_between_returns);
    for (int stretch = 0; stretch < stretches; ++stretch) {
      if (mutual_count_ > 0) {
        for (auto& row : tile_.field) std::fill_n(row, round_up(tile_.count, lanes<Real>), Real{0});
      }
      const Run part = part_of(groups, stretch, stretches);
      for (int group = part.begin; group < part.end; ++group) {
        sum_group(block_.targets.begin + group * Group::size);
      }
      if constexpr (std::is_same_v<Result, double>) return_mutual_field();
    }
    tile_.count = mutual_count_ = mutual_run_count_ = 0;
    stopped_ = workers_.stopping(worker_);
  }

  [[nodiscard]] bool stopped() const { return stopped_; }

 private:
  static constexpr int outputs = Pair::outputs;
  /// The sources' sums move to double precision after this many targets, before their rounding builds up.
  static constexpr int targets_between_returns = std::is_same_v<Real, float> ? 80 : 1024;
  using Tile = SourceTile<Real, outputs>;
  using Group = TargetGroup<Real, outputs>;

  [[nodiscard]] Result* field(int output) const {
    return arrays_.field + output * arrays_.field_stride + block_.field_shift;
  }

  [[nodiscard]] double charge(int source) const { return arrays_.charges[source + block_.charge_shift]; }

  void stage(Run run) {
    const Frame frame = block_.source_frame;
    const PointArrays sources = arrays_.sources;
    const Charge* charges = arrays_.charges + block_.charge_shift;
    for (int source = run.begin, slot = tile_.count; source < run.end;
         source += lanes<Real>, slot += lanes<Real>) {
      FARFIELD_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        store(tile_.position[axis] + slot, load_mapped<Real>(sources.axis[axis] + source, frame.along(axis)));
      }
      store(tile_.charge + slot, convert<Real>(load<Real>(charges + source)));
      store(tile_.index + slot, lane_numbers<int, lanes<Real>>() + source);
    }
    tile_.count += run.size();
  }

  /// Fills the last pack with uncharged sources. They sit on a real one so that no distance leaves the range.
  void pad_tile() {
    const int last = tile_.count - 1;
    for (auto& row : tile_.position) store(row + tile_.count, broadcast(row[last]));
    store(tile_.charge + tile_.count, Pack<Real>{});
    store(tile_.index + tile_.count, Vector<int, lanes<Real>>{} - 1);
  }

  void sum_group(int first) {
    const int count = std::min(Group::size, block_.targets.end - first);
    Group group;
    for (int axis = 0; axis < 3; ++axis) {
      Vector<double, Group::size> position;
      std::memcpy(&position, arrays_.targets.axis[axis] + first, sizeof(position));
      // A short group repeats its first target.
      const auto inside = lane_numbers<double, Group::size>() < static_cast<double>(count);
      position = inside ? position : position[0] - decltype(position){};
      store(group.position[axis], convert<Real>(block_.target_frame.along(axis)(position)));
    }
    for (int t = 0; t < Group::size; ++t)
      group.charge[t] = mutual_count_ > 0 && t < count ? static_cast<Real>(charge(first + t)) : 0;
    const ClosePack* end =
        (mutual_count_ > 0 ? loops_.mutual : loops_.one_way)(tile_, group, close_square_, close_);
    for (const ClosePack* pack = close_; pack != end; ++pack) {
      for (std::uint64_t bits = pack->bits; bits != 0; bits &= bits - 1) {
        const int t = std::countr_zero(bits) / lanes<Real>;
        const int slot = pack->first_source + std::countr_zero(bits) % lanes<Real>;
        const bool itself = arrays_.mutual && tile_.index[slot] == first + t;
        if (t < count && tile_.index[slot] >= 0 && !itself) {
          add_close_pair(first + t, tile_.index[slot], slot < mutual_count_);
        }
      }
    }
    for (int k = 0; k < outputs; ++k) {
      for (int t = 0; t < count; ++t) {
        field(k)[first + t] += static_cast<Result>(group.field[k][t] * loop_gain_[k]);
      }
    }
  }

  void add_close_pair(int target, int source, bool mutual) {
    const auto [dx, dy, dz, inverse] =
        exact_separation(arrays_.targets, target, arrays_.sources, source, block_.target_frame.scale);
    if (inverse == 0) return;
    double forth[outputs] = {};
    Pair::add(forth, dx, dy, dz, inverse, charge(source));
    for (int k = 0; k < outputs; ++k) field(k)[target] += static_cast<Result>(forth[k] * gain_[k]);
    if (!mutual) return;
    double back[outputs] = {};
    Pair::add(back, -dx, -dy, -dz, inverse, charge(target));
    for (int k = 0; k < outputs; ++k) field(k)[source] += static_cast<Result>(back[k] * gain_[k]);
  }

  void return_mutual_field() {
    constexpr int width = lanes<Real>;
    for (int k = 0; k < outputs; ++k) {
      double* results = field(k);
      const double gain = loop_gain_[k];
      const Real* sums = tile_.field[k];
      for (int index = 0; index < mutual_run_count_; ++index) {
        const Run run = mutual_runs_[index];
        // Adding zeros past the run's end is faster than stopping there.
        const int end = std::min(run.begin + round_up(run.size(), width), owned_end_);
        for (int source = run.begin; source < end; source += width) {
          const auto inside = lane_numbers<Real, width>() < static_cast<Real>(run.end - source);
          add_lanes<Real>(results + source, end - source,
                          inside ? load<Real>(sums + source - run.begin) : Pack<Real>{}, gain);
        }
        sums += run.size();
      }
    }
  }

  Tile tile_;
  PairArrays<Charge, Result> arrays_;
  TileLoops<Real, outputs> loops_;
  Real close_square_;
  int owned_end_;
  Workers& workers_;
  int worker_;
  bool stopped_ = false;
  PairBlock block_;
  double gain_[outputs];
  double loop_gain_[outputs];
  int mutual_count_ = 0;
  int mutual_run_count_ = 0;
  Run mutual_runs_[Tile::capacity];
  ClosePack close_[Tile::capacity / lanes<Real>];
};

}  // namespace farfield::FARFIELD_BACKEND
