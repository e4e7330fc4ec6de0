// Sums one block of pairs on one thread: stages its sources into tiles, and runs its targets over each.
#pragma once

#include <algorithm>
#include <bit>

#include "kernels/cpu/team.hpp"
#include "kernels/cpu/tile_loops.hpp"

namespace farfield::FARFIELD_BACKEND {

template <class Real>
class BlockSummer {
 public:
  using Tile = PairTile<Real>;
  using Row = Real[Tile::length];

  /// Mutual runs lie in a stretch that this thread alone writes, up to `owned_end`. `rows` is room for the
  /// tile's strengths and field.
  BlockSummer(const PairArrays& arrays, const TileLoops<Real>& loops, Row* rows, int owned_end,
              Workers& workers, int worker)
      : arrays_(arrays),
        loops_(loops),
        inputs_(arrays.sets * loops.inputs),
        outputs_(arrays.sets * loops.outputs),
        owned_end_(owned_end),
        workers_(workers),
        worker_(worker) {
    tile_.strengths = rows;
    tile_.field = rows + inputs_;
    tile_.close_square = static_cast<Real>(arrays.close_distance * arrays.close_distance);
  }

  void start(const PairBlock& block) {
    const bool new_units = block.zoom != block_.zoom || block.gain != block_.gain || !started_;
    block_ = block;
    started_ = true;
    tile_.count = mutual_count_ = mutual_run_count_ = 0;
    if (!new_units) return;
    for (int k = 0; k < inputs_; ++k)
      input_gain_[k] = block.input_gain(k % loops_.channel_inputs, loops_.family);
    for (int k = 0; k < outputs_; ++k) {
      const int output = k % loops_.channel_outputs;
      gain_[k] = output_gain(block.gain, output, loops_.family);
      loop_gain_[k] = gain_[k] / integer_power(loops_.excess, output == 0 ? 1 : 3);
    }
    const Scales scales = arrays_.scales.zoomed(block.zoom);
    exact_wave_ = Wave<double>::of(scales);
    softening_ = scales.softening;
    tile_.wave = Wave<Real>::of(scales);
    tile_.added_square = static_cast<Real>(loops_.adds_softening ? softening_ * softening_ : 0);
    // The margin is for `rough_minimum`.
    tile_.doubtful_square =
        tile_.close_square > 0 ? (tile_.close_square + tile_.added_square) * Real{1.00001F} : 0;
  }

  /// With `mutual` the targets' field is added at these sources too. Such runs come before the others.
  void add_sources(Run run, bool mutual) {
    while (run.size() > 0 && !stopped_) {
      const Run piece{run.begin, run.begin + std::min(run.size(), loops_.capacity - tile_.count)};
      stage(piece);
      if (mutual) {
        mutual_runs_[mutual_run_count_++] = piece;
        mutual_count_ = tile_.count;
      }
      if (tile_.count == loops_.capacity) finish();
      run.begin = piece.end;
    }
  }

  /// Sums what is staged.
  void finish() {
    if (tile_.count == 0) return;
    pad_tile();
    const int groups = divide_up(block_.targets.size(), group_targets);
    const int stretches = divide_up(block_.targets.size(), targets_between_returns);
    for (int stretch = 0; stretch < stretches; ++stretch) {
      for (int k = 0; k < outputs_ && mutual_count_ > 0; ++k)
        std::fill_n(tile_.field[k], round_up(tile_.count, lanes<Real>), Real{0});
      const Run part = part_of(groups, stretch, stretches);
      for (int group = part.begin; group < part.end; ++group) {
        sum_group(block_.targets.begin + group * group_targets);
      }
      return_mutual_field();
    }
    tile_.count = mutual_count_ = mutual_run_count_ = 0;
    stopped_ = workers_.stopping(worker_);
  }

  [[nodiscard]] bool stopped() const { return stopped_; }

 private:
  /// The sources' sums move to double precision after this many targets, before their rounding builds up.
  static constexpr int targets_between_returns = std::is_same_v<Real, float> ? 80 : 1024;
  using Group = Vector<double, group_targets>;

  [[nodiscard]] double* field(int row) const {
    return arrays_.field + row * arrays_.field_stride + block_.field_shift;
  }

  [[nodiscard]] const double* strengths(int row) const {
    return arrays_.strengths + row * arrays_.strength_stride + block_.strength_shift;
  }

  void stage(Run run) {
    const Frame frame = block_.source_frame;
    const PointArrays sources = arrays_.sources;
    const double* charges = strengths(0);
    for (int source = run.begin, slot = tile_.count; source < run.end;
         source += lanes<Real>, slot += lanes<Real>) {
      FARFIELD_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        store(tile_.position[axis] + slot, load_mapped<Real>(sources.axis[axis] + source, frame.along(axis)));
      }
      store(tile_.strengths[0] + slot, convert<Real>(load<Real>(charges + source)));
      store(tile_.index + slot, lane_numbers<int, lanes<Real>>() + source);
    }
    for (int k = 1; k < inputs_; ++k) {
      const double* from = strengths(k) + run.begin;
      Real* to = tile_.strengths[k] + tile_.count;
      const auto in_frame = [gain = input_gain_[k]](auto value) { return value * gain; };
      for (int step = 0; step < run.size(); step += lanes<Real>)
        store(to + step, load_mapped<Real>(from + step, in_frame));
    }
    tile_.count += run.size();
  }

  /// Fills the last pack with uncharged sources. They sit on a real one so that no distance leaves the range.
  void pad_tile() {
    const int last = tile_.count - 1;
    for (auto& row : tile_.position) store(row + tile_.count, broadcast(row[last]));
    for (int k = 0; k < inputs_; ++k) store(tile_.strengths[k] + tile_.count, Pack<Real>{});
    store(tile_.index + tile_.count, Vector<int, lanes<Real>>{} - 1);
  }

  FARFIELD_INLINE static Group load_group(const double* address) {
    Group values;
    std::memcpy(&values, address, sizeof(values));
    return values;
  }

  void sum_group(int first) {
    const int count = tile_.targets = std::min(group_targets, block_.targets.end - first);
    const auto inside = lane_numbers<double, group_targets>() < static_cast<double>(count);
    for (int axis = 0; axis < 3; ++axis) {
      const Group position = load_group(arrays_.targets.axis[axis] + first);
      // A short group repeats its first target.
      store(tile_.target_position[axis],
            convert<Real>(block_.target_frame.along(axis)(inside ? position : position[0] - Group{})));
    }
    for (int k = 0; k < inputs_ && mutual_count_ > 0; ++k) {
      store(tile_.target_strengths[k],
            convert<Real>(inside ? load_group(strengths(k) + first) * input_gain_[k] : Group{}));
    }
    const ClosePack* end = loops_.run(tile_, arrays_.sets, mutual_count_ > 0);
    for (const ClosePack* pack = tile_.close; pack != end; ++pack) {
      for (std::uint64_t bits = pack->bits; bits != 0; bits &= bits - 1) {
        const int t = std::countr_zero(bits) / lanes<Real>;
        const int slot = pack->first_source + std::countr_zero(bits) % lanes<Real>;
        if (t < count && tile_.index[slot] >= 0 && tile_.index[slot] != arrays_.own_source(first + t)) {
          add_close_pair(first + t, tile_.index[slot], slot < mutual_count_);
        }
      }
    }
    for (int k = 0; k < outputs_; ++k) {
      double* results = field(k) + first;
      Vector<Real, group_targets> sums;
      std::memcpy(&sums, tile_.target_field[k], sizeof(sums));
      if (count == group_targets) {
        store(results, load_group(results) + convert<double>(sums) * loop_gain_[k]);
      } else {
        for (int t = 0; t < count; ++t) results[t] += tile_.target_field[k][t] * loop_gain_[k];
      }
    }
  }

  void add_close_pair(int target, int source, bool mutual) {
    ExactSeparation separation =
        exact_separation(arrays_.targets, target, arrays_.sources, source, block_.target_frame.scale);
    if (separation.coincide && softening_ == 0) return;
    add_one_way(separation, target, source);
    if (!mutual) return;
    for (double& along : separation.apart) along = -along;
    add_one_way(separation, source, target);
  }

  void add_one_way(const ExactSeparation& separation, int to, int from) {
    for (int input = 0, output = 0; input < inputs_; input += loops_.inputs, output += loops_.outputs) {
      double given[Layout::most_rows];
      double sums[Layout::most_rows];
      for (int k = 0; k < loops_.inputs; ++k) given[k] = strengths(input + k)[from] * input_gain_[k];
      loops_.exact(separation, exact_wave_, softening_, given, sums);
      for (int k = 0; k < loops_.outputs; ++k) field(output + k)[to] += sums[k] * gain_[k];
    }
  }

  void return_mutual_field() {
    constexpr int width = lanes<Real>;
    for (int k = 0; k < outputs_; ++k) {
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
  PairArrays arrays_;
  TileLoops<Real> loops_;
  int inputs_;
  int outputs_;
  int owned_end_;
  Workers& workers_;
  int worker_;
  bool started_ = false;
  bool stopped_ = false;
  PairBlock block_;
  Wave<double> exact_wave_;
  double softening_ = 0;
  double input_gain_[Layout::most_rows];
  double gain_[Layout::most_rows];
  double loop_gain_[Layout::most_rows];
  int mutual_count_ = 0;
  int mutual_run_count_ = 0;
  Run mutual_runs_[Tile::most_sources];
};

}  // namespace farfield::FARFIELD_BACKEND
