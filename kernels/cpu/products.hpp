// Batched matrix products on the CPU.
//
// A thread takes a patch of neighbouring targets, whose sums and sources stay in cache, and goes through the
// terms. For each it mixes the sources of a batch of targets, and runs every strip over the batch: lanes run
// along the strip's columns, and the mixed coefficients are broadcast.
#pragma once

#include <algorithm>

#include "kernels/cpu/device.hpp"
#include "kernels/cpu/simd.hpp"
#include "kernels/product_work.hpp"

namespace farfield::FARFIELD_BACKEND {

/// Longer terms add to the sums less often; shorter ones keep a batch in cache.
template <class Real>
inline constexpr TableShape table_shape{std::max(8, lanes<Real>), 128};

/// Applies terms to the targets of one patch, in one thread's scratch room.
template <class Real>
class PatchMultiplier {
 public:
  static constexpr int strip_width = table_shape<Real>.strip_width;
  /// A larger patch reads the table less often; a smaller one keeps its sums and sources in L2.
  static constexpr int patch_rows = 192;

  static int64_t room_size(const TableView<Real>& table) {
    return 8 * variant_stride + mixed_stride + round_up<int64_t>((patch_rows + 1) * table.column_count, 16);
  }

  PatchMultiplier(const ProductArrays<Real>& arrays, Real* room, int rows)
      : arrays_(arrays),
        mixed_(room),
        zeros_(room + 8 * variant_stride),
        sums_(zeros_ + mixed_stride),
        discarded_(sums_ + rows * arrays.table.column_count) {
    std::fill(zeros_, discarded_ + arrays.table.column_count, Real{0});
  }

  /// Queues the term for the patch's target `row`, whose group has `sources` in its cells.
  template <int Images>
  FARFIELD_INLINE void add(int term_index, int row, int octant, const int* sources) {
    const TableView<Real>& table = arrays_.table;
    const Term& term = table.terms[term_index];
    const Real* from[Images];
    const Real* signs[Images];
    int none = -1;
    FARFIELD_UNROLL
    for (int image = 0; image < Images; ++image) {
      const int source = sources[term.cells[octant][image]];
      none &= source;
      from[image] =
          source < 0 ? zeros_ : arrays_.sources + int64_t{source} * arrays_.source_stride + term.first_input;
      signs[image] = table.signs + (term.reflections[image] ^ octant) * table.sign_stride + term.first_input;
    }
    if (none < 0) return;
    Real* mixed = mixed_ + queued_ * mixed_stride;
    for (int input = 0, inputs = term.inputs; input < inputs; input += lanes<Real>) {
      Pack<Real> values[Images];
      FARFIELD_UNROLL
      for (int image = 0; image < Images; ++image) {
        values[image] = load<Real>(from[image] + input) * load<Real>(signs[image] + input);
      }
      mix_images(values);
      FARFIELD_UNROLL
      for (int variant = 0; variant < Images; ++variant)
        store(mixed + variant * variant_stride + input, values[variant]);
    }
    queue_[queued_] = sums_ + row * table.column_count;
    if (++queued_ == batch_rows) flush(term_index);
  }

  /// Multiplies what is queued.
  __attribute__((noinline)) void flush(int term_index) {
    const TableView<Real>& table = arrays_.table;
    const int rows = round_up(queued_, block_rows / 3);
    for (int row = queued_; row < rows; ++row) {
      queue_[row] = discarded_;
      // Whatever the room held before might be subnormal, and so slow.
      for (int variant = 0; variant < table.terms[term_index].images; ++variant) {
        std::fill_n(mixed_ + variant * variant_stride + row * mixed_stride, table.terms[term_index].inputs,
                    Real{0});
      }
    }
    const Strip* strip = table.strips + term_index * (table.column_count / strip_width);
    for (int column = 0; column < table.column_count && rows > 0; column += strip_width, ++strip) {
      if (strip->rows == 0) continue;
      int row = 0;
      for (; row + block_rows <= rows; row += block_rows) multiply<block_rows>(*strip, column, row);
      if (rows - row == block_rows / 3) multiply<block_rows / 3>(*strip, column, row);
      if (rows - row == 2 * block_rows / 3) multiply<2 * block_rows / 3>(*strip, column, row);
    }
    queued_ = 0;
  }

  /// Adds the sums of the patch's `row` to its target.
  void deliver(int row, int octant, int target) const {
    const TableView<Real>& table = arrays_.table;
    const Real* sums = sums_ + row * table.column_count;
    Real* outputs = arrays_.targets + int64_t{target} * arrays_.target_stride;
    for (int first = 0; first < table.column_count; first += strip_width) {
      const auto sign = static_cast<Real>(reflection_sign(table.columns[first].parity, octant));
      for (int column = first; column < first + strip_width && table.columns[column].output >= 0; ++column) {
        outputs[table.columns[column].output] += sign * sums[column];
      }
    }
  }

 private:
  static constexpr int strip_packs = strip_width / lanes<Real>;
  /// Twelve sums fill the registers.
  static constexpr int block_rows = 12 / strip_packs;
  static constexpr int batch_rows = 24;
  /// Odd numbers of cache lines, so that neither rows nor variants share cache sets.
  static constexpr int mixed_stride = table_shape<Real>.term_inputs + 64 / sizeof(Real);
  static constexpr int variant_stride = (batch_rows + 1) * mixed_stride;

  template <int Rows>
  FARFIELD_INLINE void multiply(const Strip& strip, int column, int first_row) const {
    const Real* mixed = mixed_ + strip.variant * variant_stride + first_row * mixed_stride;
    const Real* values = arrays_.table.values + int64_t{strip.first_row} * strip_width;
    const std::uint8_t* input = arrays_.table.inputs + strip.first_row;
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

  ProductArrays<Real> arrays_;
  Real* mixed_;
  Real* zeros_;
  Real* sums_;
  Real* discarded_;
  Real* queue_[batch_rows] = {};
  int queued_ = 0;
};

template <class Real, class Work>
void add_patch_products(const Work& work, Run groups, Real* room, Workers& workers, int worker) {
  constexpr int patch_rows = PatchMultiplier<Real>::patch_rows;
  const TableView<Real>& table = work.table;
  struct Target {
    int row;
    int octant;
    const int* sources;
  } targets[patch_rows];
  int sources[patch_rows * 27];
  int count = 0;
  for (int group = groups.begin; group < groups.end; ++group) {
    int* own = sources + (group - groups.begin) * table.cells;
    for (int cell = 0; cell < table.cells; ++cell) own[cell] = work.source(group, cell);
    for (int octant = 0; octant < table.octants; ++octant) {
      if (const int row = work.target(group, octant); row >= 0) targets[count++] = {row, octant, own};
    }
  }

  PatchMultiplier<Real> multiplier(work, room, count);
  for (int term = 0; term < table.term_count && !workers.stopping(worker); ++term) {
    const auto add_all = [&]<int Images> {
      for (int row = 0; row < count; ++row)
        multiplier.template add<Images>(term, row, targets[row].octant, targets[row].sources);
    };
    switch (table.terms[term].images) {
      case 1:
        add_all.template operator()<1>();
        break;
      case 2:
        add_all.template operator()<2>();
        break;
      case 4:
        add_all.template operator()<4>();
        break;
      default:
        add_all.template operator()<8>();
    }
    multiplier.flush(term);
  }
  for (int row = 0; row < count; ++row) multiplier.deliver(row, targets[row].octant, targets[row].row);
}

template <class Real, class Work>
void add_products(Device& device, const char* /*name*/, const Work& work) {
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
    add_patch_products(Work(work), {begin + part.begin, begin + part.end}, rooms + worker * room_size,
                       workers, worker);
  });
}

}  // namespace farfield::FARFIELD_BACKEND
