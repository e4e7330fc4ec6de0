// An array on the device that grows when asked and never shrinks, so a repeated call allocates nothing.
#pragma once

#include <cstddef>
#include <utility>

#include "kernels/portability.hpp"

#ifdef FARFIELD_ON_CUDA
#include "kernels/cuda/memory.cuh"
#else
#include "kernels/cpu/memory.hpp"
#endif

namespace farfield::FARFIELD_BACKEND {

/// Counts the bytes that one plan's buffers hold. It outlives them.
struct Ledger {
  std::size_t bytes = 0;
};

template <class T>
class Buffer {
 public:
  Buffer() = default;
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { release(); }

  /// Makes room for `count` elements. After growth their values are undefined.
  template <class Owner>
  T* reserve(Owner& device, std::size_t count) {
    if (count > capacity_) {
      if (data_ != nullptr) device.flush();  // Work that is still queued may use the old memory.
      // A buffer that has had to grow once will be asked again, as the points move.
      const std::size_t capacity = capacity_ == 0 ? count : count + count / 8;
      release();
      data_ = static_cast<T*>(allocate_bytes(capacity * sizeof(T)));
      capacity_ = capacity;
      ledger_ = &device;
      ledger_->bytes += capacity * sizeof(T);
    }
    return data_;
  }

  /// Room for elements that the host will fetch. They start as zeros, so that their padding has a value too.
  template <class Owner>
  T* records(Owner& device, std::size_t count = 1) {
    if (count > capacity_) {
      reserve(device, count);
      device.clear(data_, capacity_);
    }
    return data_;
  }

  [[nodiscard]] T* data() const { return data_; }

 private:
  void release() {
    if (data_ == nullptr) return;
    free_bytes(std::exchange(data_, nullptr));
    ledger_->bytes -= std::exchange(capacity_, 0) * sizeof(T);
  }

  T* data_ = nullptr;
  std::size_t capacity_ = 0;
  Ledger* ledger_ = nullptr;
};

/// Keys and values to sort, with as much room again. The sort may swap either array with its spare.
struct SortArrays {
  int* keys;
  int* values;
  int* spare_keys;
  int* spare_values;
};

}  // namespace farfield::FARFIELD_BACKEND
