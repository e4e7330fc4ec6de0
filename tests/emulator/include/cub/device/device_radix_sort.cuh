// Stands in for CUB's stable radix sort, for integer keys. Which buffer ends up current depends on the
// count and on the bits sorted, and the other is left as garbage.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstddef>
#include <emulator/algorithm.hpp>
#include <iterator>
#include <numeric>
#include <type_traits>

namespace cub {

template <class T>
struct DoubleBuffer {
  T* d_buffers[2]{};
  int selector = 0;

  DoubleBuffer() = default;
  DoubleBuffer(T* current, T* alternate) : d_buffers{current, alternate} {}
  T* Current() { return d_buffers[selector]; }
  T* Alternate() { return d_buffers[selector ^ 1]; }
};

class DeviceRadixSort {
 public:
  template <class Key, class Value, class Count>
  static cudaError_t SortPairs(void* storage, std::size_t& storage_bytes, DoubleBuffer<Key>& keys,
                               DoubleBuffer<Value>& values, Count count, int begin_bit = 0,
                               int end_bit = sizeof(Key) * 8, cudaStream_t stream = nullptr) {
    static_assert(std::is_integral_v<Key>, "only integer keys are emulated");
    if (begin_bit < 0 || begin_bit > end_bit || end_bit > int{sizeof(Key) * 8}) return cudaErrorInvalidValue;
    // An odd count takes one more pass, over no bits, which only changes buffers.
    const int passes = (end_bit - begin_bit + digit_bits - 1) / digit_bits + static_cast<int>(count % 2);
    const cudaError_t error = emulator::detail::run_algorithm(storage, storage_bytes, count, stream, [=] {
      sort(keys, values, count, begin_bit, end_bit, passes);
    });
    if (storage != nullptr && error == cudaSuccess) {
      keys.selector ^= passes % 2;
      values.selector ^= passes % 2;
    }
    return error;
  }

 private:
  static constexpr int digit_bits = 8;

  template <class Key>
  static unsigned digit(Key key, int first_bit, int end_bit) {
    if (first_bit >= end_bit) return 0;
    auto bits = static_cast<unsigned long long>(key);
    if constexpr (std::is_signed_v<Key>) bits ^= 1ULL << (sizeof(Key) * 8 - 1);
    return (bits >> first_bit) & ((1U << std::min(digit_bits, end_bit - first_bit)) - 1);
  }

  template <class Key, class Value>
  static void sort(DoubleBuffer<Key> keys, DoubleBuffer<Value> values, std::size_t count, int begin_bit,
                   int end_bit, int passes) {
    for (int pass = 0; pass < passes; ++pass) {
      const int first_bit = begin_bit + pass * digit_bits;
      const Key* from = keys.Current();
      std::size_t next[1 << digit_bits] = {};
      for (std::size_t index = 0; index < count; ++index) ++next[digit(from[index], first_bit, end_bit)];
      std::exclusive_scan(std::begin(next), std::end(next), std::begin(next), std::size_t{0});
      for (std::size_t index = 0; index < count; ++index) {
        const std::size_t place = next[digit(from[index], first_bit, end_bit)]++;
        keys.Alternate()[place] = from[index];
        values.Alternate()[place] = values.Current()[index];
      }
      keys.selector ^= 1;
      values.selector ^= 1;
    }
    emulator::detail::fill_with_garbage(keys.Alternate(), count * sizeof(Key));
    emulator::detail::fill_with_garbage(values.Alternate(), count * sizeof(Value));
  }
};

}  // namespace cub
