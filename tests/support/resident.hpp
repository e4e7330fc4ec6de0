// Problems whose arrays live on a GPU.
#pragma once

#include <cuda_runtime.h>

#include "tests/support/devices.hpp"

#ifdef FARFIELD_EMULATED_CUDA
#include <emulator.hpp>
#endif

namespace farfield::testing {

inline doctest::skip without_gpu() { return doctest::skip(devices().size() < 2); }

template <class T>
class GpuArray {
 public:
  explicit GpuArray(const std::vector<T>& values) : size_(values.size()) {
    REQUIRE(cudaMalloc(&data_, size_ * sizeof(T)) == cudaSuccess);
    assign(values);
  }
  GpuArray(const GpuArray&) = delete;
  GpuArray& operator=(const GpuArray&) = delete;
  ~GpuArray() { cudaFree(data_); }

  void assign(const std::vector<T>& values) const {
    REQUIRE(cudaMemcpy(data_, values.data(), size_ * sizeof(T), cudaMemcpyHostToDevice) == cudaSuccess);
  }

  [[nodiscard]] std::span<T> span() const { return {static_cast<T*>(data_), size_}; }

  [[nodiscard]] std::vector<T> to_host() const {
    std::vector<T> values(size_);
    REQUIRE(cudaMemcpy(values.data(), data_, size_ * sizeof(T), cudaMemcpyDeviceToHost) == cudaSuccess);
    return values;
  }

 private:
  void* data_ = nullptr;
  std::size_t size_;
};

/// A problem and room for its field, on the GPU.
struct Resident {
  explicit Resident(const Problem& problem)
      : sources(problem.sources),
        charges(problem.charges),
        potential(std::vector<double>(problem.charges.size())),
        gradient(std::vector<double>(3 * problem.charges.size())) {}

  /// Sets the plan's points, and evaluates.
  void step(Plan& plan) const { plan.set_points(sources.span()).evaluate(charges.span(), field()); }

  /// Takes another problem of the same size.
  void assign(const Problem& problem) const {
    sources.assign(problem.sources);
    charges.assign(problem.charges);
  }

  [[nodiscard]] Field<double> results() const { return {potential.to_host(), gradient.to_host()}; }
  [[nodiscard]] FieldView<double> field() const { return {potential.span(), gradient.span()}; }

  GpuArray<Point> sources;
  GpuArray<double> charges;
  GpuArray<double> potential;
  GpuArray<double> gradient;
};

inline const Options loose{.gradient = true, .tolerance = 1e-2, .method = "fmm"};

}  // namespace farfield::testing
