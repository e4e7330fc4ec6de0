// Batched matrix products on the CPU.
//
// A thread takes a patch of neighbouring targets, whose sums and sources stay in cache, and goes through the
// terms. For each it mixes the sources of a batch of targets, and runs every strip over the batch: lanes run
// along the strip's columns, and the mixed coefficients are broadcast.
#pragma once

#include <algorithm>
#include <utility>

#include "kernels/accuracy.hpp"
#include "kernels/cpu/device.hpp"
#include "kernels/cpu/simd.hpp"
#include "kernels/product_work.hpp"

namespace farfield::FARFIELD_BACKEND {

/// Longer terms add to the sums less often; shorter ones keep a batch in cache.
template <class Real>
inline constexpr TableShape table_shape{std::max(8, lanes<Real>), 128};

/// From images to variants, in place: a Walsh-Hadamard transform.
template <int Images, class T>
FARFIELD_INLINE void mix_images(T (&values)[Images]) {
  FARFIELD_UNROLL
  for (int apart = 1; apart < Images; apart *= 2) {
    FARFIELD_UNROLL
    for (int index = 0; index < Images; ++index) {
      if ((index & apart) != 0) continue;
      const T mirrored = values[index + apart];
      values[index + apart] = values[index] - mirrored;
      values[index] += mirrored;
    }
  }
}

/// Applies a table to the targets of one patch, in one thread's scratch room.
template <class Real>
class PatchMultiplier {
 public:
  /// A larger patch reads the table less often; a smaller one keeps its sums and sources in L2.
  static constexpr int patch_rows = sizeof(Real) == 4 ? 96 : 192;

  static int64_t room_size(const TableView<Real>& table) {
    return 8 * variant_stride + table.input_length +
           round_up<int64_t>((patch_rows + 1) * table.column_count, row_alignment);
  }

  template <class Work>
  PatchMultiplier(const Work& work, Run groups, Real* room)
      : table_(work.table),
        mixed_(room),
        zeros_(room + 8 * variant_stride),
        sums_(zeros_ + table_.input_length) {
    for (int group = 0; group < groups.size(); ++group) {
      for (int cell = 0; cell < table_.cells; ++cell) {
        const int source = work.source(groups.begin + group, cell);
        sources_[group * table_.cells + cell] =
            source < 0 ? zeros_ : work.sources + int64_t{source} * work.source_stride;
      }
    }
    int count = 0;
    for (int octant = 0; octant < table_.octants; ++octant) {
      rows_in_[octant].begin = count;
      for (int group = 0; group < groups.size(); ++group) {
        const int target = work.target(groups.begin + group, octant);
        if (target >= 0)
          targets_[count++] = {work.targets + int64_t{target} * work.target_stride,
                               sources_ + group * table_.cells};
      }
      rows_in_[octant].end = count;
    }
    discarded_ = sums_ + count * table_.column_count;
    std::fill(zeros_, discarded_ + table_.column_count, Real{0});
  }

  void add_term(int term) {
    const int images = table_.terms[term].images;
    if (images == 1) add_images<1>(term);
    if (images == 2) add_images<2>(term);
    if (images == 4) add_images<4>(term);
    if (images == 8) add_images<8>(term);
  }

  /// Adds the sums to their targets.
  void deliver() const {
    for (int octant = 0; octant < table_.octants; ++octant) {
      for (int row = rows_in_[octant].begin; row < rows_in_[octant].end; ++row) {
        const Real* sums = sums_ + row * table_.column_count;
        Real* __restrict outputs = targets_[row].outputs;
        const Real* signs = table_.output_signs + octant * table_.output_count;
        for (int output = 0; output < table_.output_count; ++output)
          outputs[output] += signs[output] * sums[table_.column_of[output]];
      }
    }
  }

 private:
  static constexpr int strip_width = table_shape<Real>.strip_width;
  static constexpr int strip_packs = strip_width / lanes<Real>;
  /// Twelve sums fill the registers.
  static constexpr int block_rows = 12 / strip_packs;
  static constexpr int batch_rows = 12;
  /// Odd numbers of cache lines, so that neither rows nor variants share cache sets.
  static constexpr int mixed_stride = table_shape<Real>.term_inputs + 64 / sizeof(Real);
  static constexpr int variant_stride = (batch_rows + 1) * mixed_stride;

  struct Target {
    Real* outputs;
    const Real* const* sources;  ///< For each cell.
  };

  template <int Images>
  void add_images(int term_index) {
    const Term term = table_.terms[term_index];
    const Real* zeros = zeros_;
    int queued = 0;
    for (int octant = 0; octant < table_.octants; ++octant) {
      const Real* signs[Images];
      for (int image = 0; image < Images; ++image) {
        signs[image] = table_.input_signs + (term.reflections[image] ^ octant) * table_.input_length;
      }
      for (int row = rows_in_[octant].begin, end = rows_in_[octant].end; row < end; ++row) {
        const Real* from[Images];
        bool any = false;
        FARFIELD_UNROLL
        for (int image = 0; image < Images; ++image) {
          from[image] = targets_[row].sources[term.cells[octant][image]];
          any |= from[image] != zeros;
        }
        if (!any) continue;
        mix(term, from, signs, mixed_ + queued * mixed_stride);
        queue_[queued++] = sums_ + row * table_.column_count;
        if (queued == batch_rows) multiply_queued(term_index, std::exchange(queued, 0));
      }
    }
    if (queued > 0) multiply_queued(term_index, queued);
  }

  template <int Images>
  FARFIELD_INLINE static void mix(const Term& term, const Real* (&from)[Images], const Real* (&signs)[Images],
                                  Real* mixed) {
    for (int64_t input = term.first_input; input < term.first_input + term.inputs;
         input += lanes<Real>, mixed += lanes<Real>) {
      Pack<Real> values[Images];
      FARFIELD_UNROLL
      for (int image = 0; image < Images; ++image)
        values[image] = load<Real>(from[image] + input) * load<Real>(signs[image] + input);
      mix_images(values);
      FARFIELD_UNROLL
      for (int variant = 0; variant < Images; ++variant)
        store(mixed + variant * variant_stride, values[variant]);
    }
  }

  __attribute__((noinline)) void multiply_queued(int term_index, int queued) {
    const Term& term = table_.terms[term_index];
    constexpr int third = block_rows / 3;
    const int rows = round_up(queued, third);
    for (int row = queued; row < rows; ++row) {
      queue_[row] = discarded_;
      // Whatever the room held before might be subnormal, and so slow.
      for (int variant = 0; variant < term.images; ++variant) {
        std::fill_n(mixed_ + variant * variant_stride + row * mixed_stride, term.inputs, Real{0});
      }
    }
    const Strip* strip = table_.strips + term_index * (table_.column_count / strip_width);
    for (int column = 0; column < table_.column_count; column += strip_width, ++strip) {
      if (strip->rows == 0) continue;
      int row = 0;
      for (; row + block_rows <= rows; row += block_rows) multiply<block_rows>(*strip, column, row);
      if (rows - row == third) multiply<third>(*strip, column, row);
      if (rows - row == 2 * third) multiply<2 * third>(*strip, column, row);
    }
  }

  template <int Rows>
  FARFIELD_INLINE void multiply(const Strip& strip, int column, int first_row) const {
    const Real* mixed = mixed_ + strip.variant * variant_stride + first_row * mixed_stride;
    const Real* values = table_.values + int64_t{strip.first_row} * strip_width;
    const std::uint8_t* input = table_.inputs + strip.first_row;
    Pack<Real> sum[Rows][strip_packs] = {};
    for (const std::uint8_t* end = input + strip.rows; input != end; ++input, values += strip_width) {
      const Real* coefficients = mixed + *input;
      FARFIELD_UNROLL
      for (int row = 0; row < Rows; ++row) {
        const Pack<Real> coefficient = broadcast(coefficients[row * mixed_stride]);
        FARFIELD_UNROLL
        for (int pack = 0; pack < strip_packs; ++pack)
          sum[row][pack] += coefficient * load<Real>(values + pack * lanes<Real>);
      }
    }
    FARFIELD_UNROLL
    for (int row = 0; row < Rows; ++row) {
      Real* result = queue_[first_row + row] + column;
      FARFIELD_UNROLL
      for (int pack = 0; pack < strip_packs; ++pack, result += lanes<Real>)
        store(result, load<Real>(result) + sum[row][pack]);
    }
  }

  TableView<Real> table_;
  Real* mixed_;
  Real* zeros_;
  Real* sums_;
  Real* discarded_ = nullptr;
  Real* queue_[batch_rows];
  Run rows_in_[8];
  Target targets_[patch_rows];
  const Real* sources_[patch_rows * 27];  ///< No table has more cells for each target.
};

template <class Real, class Work>
void add_products(Device& device, const char* /*name*/, const Work& work, Accuracy /*accuracy*/) {
  const int begin = work.groups.begin();
  const int count = work.groups.end() - begin;
  if (count == 0) return;
  Workers& workers = device.workers();
  const int64_t room_size = PatchMultiplier<Real>::room_size(work.table);
  Real* rooms = device.scratch<Real>(workers.team_size() * room_size);
  const int full_patches = divide_up(count, PatchMultiplier<Real>::patch_rows / work.table.octants);
  const int patches = std::max(full_patches, std::min(round_up(full_patches, workers.count()), count / 3));
  workers.run(patches, [&](int patch, int worker) {
    const Run part = part_of(count, patch, patches);
    PatchMultiplier<Real> multiplier(work, {begin + part.begin, begin + part.end},
                                     rooms + worker * room_size);
    for (int term = 0; term < work.table.term_count && !workers.stopping(worker); ++term)
      multiplier.add_term(term);
    multiplier.deliver();
  });
}

}  // namespace farfield::FARFIELD_BACKEND
