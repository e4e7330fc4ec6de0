// What boundary elements ask of a back end. back_end.cpp implements it once, and is compiled for each.
#pragma once

#include <complex>
#include <span>
#include <vector>

#include "fmm/bem/forms/pair_job.hpp"
#include "fmm/bem/integrand.hpp"
#include "fmm/bem/sparse.hpp"
#include "kernels/device_settings.hpp"

namespace farfield::bem {

/// Vectors on one device. Work is done in order, and is complete after `wait`.
class Algebra {
 public:
  virtual ~Algebra() = default;

  [[nodiscard]] virtual std::shared_ptr<void> allocate(std::size_t bytes) = 0;
  [[nodiscard]] virtual bool reaches(const void* address) const = 0;
  /// Between any two places. It waits.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  virtual void clear(double* y, std::size_t doubles) = 0;
  virtual void wait() = 0;

  /// `y += gain A x`. Without `add`, the rows that `A` has are set instead.
  virtual void multiply(const Sparse& matrix, const double* x, double* y, Batch batch, double gain,
                        bool add) = 0;

  /// `y = kept y + factor x`.
  virtual void combine(double* y, double kept, std::complex<double> factor, const double* x, int length,
                       int parts) = 0;

  /// Takes each vector of an orthonormal basis out of `y` in turn. Returns how much of each there was, and
  /// then the norm of the rest.
  virtual std::vector<std::complex<double>> orthogonalise(double* y, std::span<const double* const> basis,
                                                          int length, int parts) = 0;
};

struct BackEnd {
  std::unique_ptr<Algebra> (*make_algebra)(const DeviceSettings&);
  void (*sum_dense_rows)(const DeviceSettings&, const DenseJob&);
  // Null on a GPU.
  HostLoops loops;
  FormLoops form_loops;
};

}  // namespace farfield::bem

// clang-format off
namespace farfield::cpu_baseline { extern const bem::BackEnd bem_back_end; }
namespace farfield::cpu_avx2 { extern const bem::BackEnd bem_back_end; }
namespace farfield::cpu_avx512 { extern const bem::BackEnd bem_back_end; }
namespace farfield::cuda_gpu { extern const bem::BackEnd bem_back_end; }
// clang-format on
