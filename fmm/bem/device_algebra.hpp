// Sparse products and the Krylov vectors' arithmetic, over the primitives of any back end.
#pragma once

#include "fmm/bem/back_end.hpp"
#include "kernels/complex.hpp"
#include "kernels/transfer.hpp"

namespace farfield::FARFIELD_BACKEND {

struct SparseProduct {
  const int64_t* bookmarks;
  const int* column_of;
  const void* values;
  const int* row_of;
  const double* x;
  double* y;
  int64_t x_stride;  ///< From set to set.
  int64_t y_stride;
  int sets;
  double gain;
  bool add;
};

/// A CPU thread takes a whole band in its lanes. On a GPU, neighbouring threads read neighbouring values.
template <class Value, int Height, int ValueParts, int Parts>
struct MultiplyRows : SparseProduct {
  static constexpr int together = Device::runs_behind ? 1 : Height;

  FARFIELD_INLINE void operator()(int index) const {
    const int band = index / (Height / together);
    const int64_t first = bookmarks != nullptr ? bookmarks[band] : band;
    const int64_t last = bookmarks != nullptr ? bookmarks[band + 1] : band + 1;
    const Value* own = static_cast<const Value*>(values) + index % (Height / together);
    for (int set = 0; set < sets; ++set) {
      double sums[Parts][together] = {};
      for (int64_t entry = first; entry < last; ++entry)
        add_entry(own + entry * Height * ValueParts, x + set * x_stride + int64_t{column_of[entry]} * Parts,
                  sums);
      for (int lane = 0; lane < together; ++lane) {
        const int row = row_of != nullptr ? row_of[index * together + lane] : index * together + lane;
        FARFIELD_UNROLL
        for (int part = 0; part < Parts && row >= 0; ++part) {
          double& result = y[set * y_stride + int64_t{row} * Parts + part];
          result = (add ? result : 0) + gain * sums[part][lane];
        }
      }
    }
  }

 private:
  FARFIELD_INLINE static void add_entry(const Value* entry, const double* factor,
                                        double (&sums)[Parts][together]) {
    const double real = factor[0];
    const double imaginary = factor[Parts - 1];
    FARFIELD_LANES
    for (int lane = 0; lane < together; ++lane) {
      sums[0][lane] += entry[lane] * real;
      if constexpr (Parts == 2) sums[1][lane] += entry[lane] * imaginary;
      if constexpr (ValueParts == 2) {
        sums[0][lane] -= entry[Height + lane] * imaginary;
        sums[1][lane] += entry[Height + lane] * real;
      }
    }
  }
};

template <class Value, int Height>
void multiply_sparse(Device& device, const bem::Sparse& matrix, const SparseProduct& product, int parts) {
  const Range range{matrix.bands * (Device::runs_behind ? Height : 1)};
  const Weight weight = Height > 1 ? Weight::heavy : Weight::light;
  if (matrix.complex)
    return device.for_each("sparse product", range, MultiplyRows<Value, Height, 2, 2>{product}, weight);
  if (parts == 2)
    return device.for_each("sparse product", range, MultiplyRows<Value, Height, 1, 2>{product}, weight);
  device.for_each("sparse product", range, MultiplyRows<Value, Height, 1, 1>{product}, weight);
}

struct InnerProduct {
  Complex<double> value = {};

  FARFIELD_INLINE static InnerProduct merge(InnerProduct a, InnerProduct b) { return {a.value + b.value}; }
};

FARFIELD_INLINE Complex<double> element_of(const double* vector, int index, int parts) {
  return {vector[int64_t{index} * parts], parts == 2 ? vector[int64_t{index} * 2 + 1] : 0};
}

FARFIELD_INLINE void set_element(double* vector, int index, int parts, Complex<double> value) {
  vector[int64_t{index} * parts] = value.real;
  if (parts == 2) vector[int64_t{index} * 2 + 1] = value.imaginary;
}

/// Takes `result[-1]` times `last` out of `y`, unless that is null, and finds how much of `next` is then in
/// it.
inline void gram_schmidt_step(Device& device, double* y, const double* last, const double* next, int length,
                              int parts, InnerProduct* result) {
  const auto term = [=] FARFIELD_DEVICE(int index) {
    Complex<double> own = element_of(y, index, parts);
    if (last != nullptr) {
      own = own - result[-1].value * element_of(last, index, parts);
      set_element(y, index, parts, own);
    }
    const Complex<double> other = element_of(next, index, parts);
    return InnerProduct{Complex<double>{other.real, -other.imaginary} * own};
  };
  device.reduce("orthogonalise", length, term, result);
}

inline void combine_vectors(Device& device, double* y, double kept, Complex<double> factor, const double* x,
                            int length, int parts) {
  device.for_each("combine vectors", {length}, [=] FARFIELD_DEVICE(int index) {
    const Complex<double> own = kept != 0 ? element_of(y, index, parts) * kept : Complex<double>{};
    set_element(y, index, parts, own + factor * element_of(x, index, parts));
  });
}

/// Work that is still queued may use the memory.
inline void release(Device& device, void* memory) noexcept {
  try {
    const Device::Scope scope(device);
    device.flush();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next call on the device reports it.
  }
  free_bytes(memory);
}

class DeviceAlgebra final : public bem::Algebra {
 public:
  explicit DeviceAlgebra(const DeviceSettings& settings) : shared_(std::make_shared<Device>(settings)) {}

  [[nodiscard]] std::shared_ptr<void> allocate(std::size_t bytes) override {
    const Device::Scope scope(device_);
    return {allocate_bytes(std::max<std::size_t>(bytes, 1)),
            [device = shared_](void* memory) { release(*device, memory); }};
  }

  [[nodiscard]] bool reaches(const void* address) const override { return device_.reaches(address); }

  void copy(void* to, const void* from, std::size_t bytes) override {
    const Device::Scope scope(device_);
    if (bytes > 0) device_.copy(to, from, bytes);
    device_.wait();
  }

  void clear(double* y, std::size_t doubles) override {
    const Device::Scope scope(device_);
    device_.clear(y, doubles);
  }

  void wait() override {
    const Device::Scope scope(device_);
    device_.wait();
  }

  void multiply(const bem::Sparse& matrix, const double* x, double* y, bem::Batch batch, double gain,
                bool add) override {
    const Device::Scope scope(device_);
    const SparseProduct product{matrix.bookmarks.data(),
                                matrix.column_of.data(),
                                matrix.values.data(),
                                matrix.row_of.data(),
                                x,
                                y,
                                int64_t{matrix.columns} * batch.parts,
                                int64_t{matrix.rows} * batch.parts,
                                batch.sets,
                                gain,
                                add};
    const auto in_form = matrix.height == 1 ? multiply_sparse<double, 1>
                         : matrix.single    ? multiply_sparse<float, bem::band_height>
                                            : multiply_sparse<double, bem::band_height>;
    in_form(device_, matrix, product, batch.parts);
  }

  void combine(double* y, double kept, std::complex<double> factor, const double* x, int length,
               int parts) override {
    const Device::Scope scope(device_);
    combine_vectors(device_, y, kept, {factor.real(), factor.imag()}, x, length, parts);
  }

  std::vector<std::complex<double>> orthogonalise(double* y, std::span<const double* const> basis, int length,
                                                  int parts) override {
    const Device::Scope scope(device_);
    const std::size_t count = basis.size() + 1;
    InnerProduct* products = products_.reserve(device_, round_up<std::size_t>(count, 256));
    for (std::size_t step = 0; step < count; ++step) {
      gram_schmidt_step(device_, y, step > 0 ? basis[step - 1] : nullptr,
                        step < basis.size() ? basis[step] : y, length, parts, products + step);
    }
    std::vector<std::complex<double>> results(count);
    copy(results.data(), products, count * sizeof(InnerProduct));
    results.back() = std::sqrt(results.back().real());
    return results;
  }

 private:
  std::shared_ptr<Device> shared_;
  Device& device_ = *shared_;
  Buffer<InnerProduct> products_;
};

}  // namespace farfield::FARFIELD_BACKEND
