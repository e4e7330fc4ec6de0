// A product of sparse matrices, for sums over many triangles that would otherwise make long rows.
//
// The first factor sets entries of a work vector, each of the next sets others from those, and the last adds
// to the result.
#pragma once

#include "fmm/bem/sparse_rows.hpp"

namespace farfield::bem {

class Chain {
 public:
  Chain() = default;
  Chain(const Machine& machine, const std::vector<SparseRows>& factors) {
    for (const SparseRows& factor : factors) factors_.push_back(machine.upload(factor.matrix()));
  }

  /// `y += A x`. They may be the same vector.
  void add(const Machine& machine, const double* x, double* y, Batch batch) {
    if (factors_.empty()) return;
    if (const std::size_t size = batch.doubles(factors_[0].rows); work_.size < size)
      work_ = machine.allocate<double>(size);
    for (const Sparse& factor : factors_) {
      const bool last = &factor == &factors_.back();
      machine.algebra->multiply(factor, &factor == factors_.data() ? x : work_.data(),
                                last ? y : work_.data(), batch, 1, last);
    }
  }

 private:
  std::vector<Sparse> factors_;
  Array<double> work_;
};

}  // namespace farfield::bem
