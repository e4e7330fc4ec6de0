// Batched matrix products on the CPU.
//
// A thread takes a patch of neighbouring targets, whose rows stay in cache, and goes through the terms. For
// each it lists the rows that meet, and multiplies them where they lie: lanes run along a row, and the
// source's coefficients are broadcast, so nothing is gathered or transposed.
#pragma once

#include <algorithm>

#include "kernels/cpu/device.hpp"
#include "kernels/cpu/simd.hpp"
#include "kernels/product_work.hpp"

namespace farfield::FARFIELD_BACKEND {

/// One factor with its signs applied, cut into panels of columns that are each contiguous.
template <class Real>
class PackedFactor {
 public:
  /// Rows multiplied at a time: a multiple of each panel shape's rows.
  static constexpr int row_step = 12;

  /// Either list of signs may be null.
  PackedFactor(Pack<Real>* room, const Real* values, int depth, int columns, const Real* row_signs,
               const Real* column_signs)
      : panels_(room), depth_(depth), packs_(divide_up(columns, lanes<Real>)) {
    for (int first = 0, packs = 0; first < packs_; first += packs) {
      packs = panel_packs(first);
      for (int pack = 0; pack < packs; ++pack) {
        const int column = (first + pack) * lanes<Real>;
        Pack<Real> signs = column_signs != nullptr ? load<Real>(column_signs + column) : broadcast(Real{1});
        signs =
            lane_numbers<Real, lanes<Real>>() < static_cast<Real>(columns - column) ? signs : Pack<Real>{};
        Pack<Real>* panel = room + first * depth + pack;
        for (int row = 0; row < depth; ++row) {
          const Pack<Real> value = load<Real>(values + row * columns + column) * signs;
          panel[row * packs] = row_signs != nullptr ? value * row_signs[row] : value;
        }
      }
    }
  }

  /// `to[i] = from[i] * factor`, or with `Add` adds it. The lists are padded to a multiple of `row_step`.
  template <bool Add>
  void multiply(const Real* const* from, Real* const* to, int count) const {
    for (int first = 0, packs = 0; first < packs_; first += packs) {
      packs = panel_packs(first);
      if (packs == 3) multiply_panel<Add, 4, 3>(first, from, to, count);
      if (packs == 2) multiply_panel<Add, 6, 2>(first, from, to, count);
      if (packs == 1) multiply_panel<Add, 6, 1>(first, from, to, count);
    }
  }

 private:
  /// Three packs wide where possible, and one only where there is no more.
  [[nodiscard]] int panel_packs(int first) const {
    return packs_ - first == 4 ? 2 : std::min(3, packs_ - first);
  }

  template <bool Add, int Rows, int Packs>
  __attribute__((noinline)) void multiply_panel(int first, const Real* const* from, Real* const* to,
                                                int count) const {
    const int64_t depth = depth_;
    const Pack<Real>* panel = panels_ + first * depth;
    for (int row = 0; row < count; row += Rows) {
      Pack<Real> sum[Rows][Packs] = {};
      for (int64_t k = depth - 1; k >= 0; --k) {
        FARFIELD_UNROLL
        for (int r = 0; r < Rows; ++r) {
          const Pack<Real> coefficient = broadcast(from[row + r][k]);
          FARFIELD_UNROLL
          for (int p = 0; p < Packs; ++p) sum[r][p] += coefficient * panel[k * Packs + p];
        }
      }
      FARFIELD_UNROLL
      for (int r = 0; r < Rows; ++r) {
        Real* result = to[row + r] + first * lanes<Real>;
        FARFIELD_UNROLL
        for (int p = 0; p < Packs; ++p, result += lanes<Real>) {
          store(result, Add ? load<Real>(result) + sum[r][p] : sum[r][p]);
        }
      }
    }
  }

  const Pack<Real>* panels_;
  int depth_;
  int packs_;
};

/// Applies one term to listed rows, in one thread's scratch room.
template <class Real>
class TermMultiplier {
 public:
  /// Rows that go through both factors together, so that the intermediate ones stay in L1.
  static constexpr int batch_rows = 4 * PackedFactor<Real>::row_step;

  explicit TermMultiplier(const TableView<Real>& table) : table_(table) {
    for (int index = 0; index < table.term_count; ++index) {
      const Matrix& matrix = table.matrices[table.terms[index].matrix];
      first_size_ = std::max(first_size_, matrix.inputs * round_up(matrix.width, row_alignment));
      second_size_ = std::max(second_size_, matrix.width * round_up(matrix.outputs, row_alignment));
      if (matrix.outputs > 0) {
        middle_stride_ = std::max(middle_stride_, round_up(matrix.width, row_alignment));
      }
    }
  }

  [[nodiscard]] int64_t room_size() const {
    return int64_t{first_size_} + second_size_ + batch_rows * middle_stride_ + table_.sign_stride;
  }

  /// The lists have space for `row_step` more rows than `count`.
  void apply(const Term& term, const Real** from, Real** to, int count, Real* room) const {
    Real* middle_rows = room + first_size_ + second_size_;
    Real* discarded = middle_rows + batch_rows * middle_stride_;
    std::fill_n(from + count, PackedFactor<Real>::row_step, from[0]);
    std::fill_n(to + count, PackedFactor<Real>::row_step, discarded);
    std::fill_n(discarded, table_.sign_stride, Real{0});

    const Matrix& matrix = table_.matrices[term.matrix];
    const bool dense = matrix.outputs == 0;
    const Real* signs = table_.signs + term.reflection * table_.sign_stride;
    const PackedFactor<Real> first(reinterpret_cast<Pack<Real>*>(room), table_.values + matrix.first,
                                   matrix.inputs, matrix.width, signs, dense ? signs : nullptr);
    const PackedFactor<Real> second(reinterpret_cast<Pack<Real>*>(room + first_size_),
                                    table_.values + matrix.second, matrix.width, matrix.outputs, nullptr,
                                    signs);
    Real* middle[batch_rows];
    for (int row = 0; row < batch_rows; ++row) {
      middle[row] = middle_rows + row * round_up(matrix.width, lanes<Real>) * !dense;
    }
    for (int row = 0; row < count; row += batch_rows) {
      const int rows = std::min(batch_rows, count - row);
      if (dense) {
        first.template multiply<true>(from + row, to + row, rows);
      } else {
        first.template multiply<false>(from + row, middle, round_up(rows, PackedFactor<Real>::row_step));
        second.template multiply<true>(middle, to + row, rows);
      }
    }
  }

 private:
  TableView<Real> table_;
  int first_size_ = 0;
  int second_size_ = 0;
  int middle_stride_ = 0;
};

/// The leading coefficients of a patch's targets, in double precision. They are the largest, and 189
/// additions to one single-precision number would round away more than the tightest tolerance allows.
template <class Real, int Rows>
class LeadingSums {
 public:
  LeadingSums(Real* rows, int stride, const int* targets, int count)
      : rows_(rows), stride_(stride), targets_(targets), count_(count) {
    std::fill_n(&sums_[0][0], count * strip_width, 0.0);
  }

  /// Moves what the rows hold into the sums, or with `back` the other way.
  void move(bool back) {
    for (int slot = 0; slot < count_; ++slot) {
      if (targets_[slot] < 0) continue;
      Real* row = rows_ + int64_t{targets_[slot]} * stride_;
      for (int k = 0; k < strip_width; ++k) {
        sums_[slot][k] += row[k];
        row[k] = back ? static_cast<Real>(sums_[slot][k]) : Real{0};
      }
    }
  }

 private:
  double sums_[Rows][strip_width];
  Real* rows_;
  int stride_;
  const int* targets_;
  int count_;
};

template <class Real, class Work>
void add_products(Device& device, const char* /*name*/, const Work& work) {
  // A larger patch spreads the cost of packing a matrix; a smaller one stays in L2.
  constexpr int patch_rows = 512;
  constexpr int list_rows = patch_rows + PackedFactor<Real>::row_step;
  constexpr int terms_between_moves = 12;
  const int begin = work.groups.begin();
  const int count = work.groups.end() - begin;
  if (count == 0) return;
  Workers& workers = device.workers();
  const TableView<Real>& table = work.table;
  const TermMultiplier<Real> multiplier(table);
  Real* rooms = device.scratch<Real>(workers.count() * multiplier.room_size());
  const int full_patches = divide_up(count, patch_rows / table.octants);
  const int patches = std::max(full_patches, std::min(round_up(full_patches, workers.count()), count / 4));

  workers.run(patches, [&](int patch, int worker) {
    const Work local = work;
    const Run groups = part_of(count, patch, patches);
    int targets[patch_rows];
    for (int octant = 0, slot = 0; octant < table.octants; ++octant) {
      for (int group = groups.begin; group < groups.end; ++group) {
        targets[slot++] = local.target(begin + group, octant);
      }
    }
    LeadingSums<Real, patch_rows> leading(local.targets, local.target_stride, targets,
                                          groups.size() * table.octants);
    const Real* from[list_rows];
    Real* to[list_rows];
    for (int index = 0; index < table.term_count && !workers.stopping(worker); ++index) {
      const Term term = table.terms[index];
      int rows = 0;
      for (int octant = 0; octant < table.octants; ++octant) {
        if ((term.octants >> octant & 1) == 0) continue;
        for (int group = groups.begin; group < groups.end; ++group) {
          const int target = targets[octant * groups.size() + group - groups.begin];
          const int source = target < 0 ? -1 : local.source(begin + group, octant, term);
          if (source < 0) continue;
          from[rows] = local.sources + int64_t{source} * local.source_stride;
          to[rows++] = local.targets + int64_t{target} * local.target_stride;
        }
      }
      if (rows > 0) multiplier.apply(term, from, to, rows, rooms + worker * multiplier.room_size());
      if (index % terms_between_moves == terms_between_moves - 1) leading.move(false);
    }
    if (table.term_count >= terms_between_moves) leading.move(true);
  });
}

}  // namespace farfield::FARFIELD_BACKEND
