// The primitives on a GPU; cpu/device.hpp says what each does. All run in one stream and wait for nothing.
#pragma once

#include <cuda_runtime.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <algorithm>
#include <cstddef>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <utility>

#include "kernels/buffer.hpp"
#include "kernels/cuda/lists.cuh"
#include "kernels/cuda/threads.cuh"
#include "kernels/device_settings.hpp"
#include "kernels/tuning.hpp"

namespace farfield::FARFIELD_BACKEND {

/// From instruction counts and the H100's published rates. It has not been measured on a GPU.
inline constexpr Tuning tuning = {.flops_for_pair = {4, 6},
                                  .double_flops_for_pair = {6, 8},
                                  .flops_for_upkeep = 1e5,
                                  .pairs_for_start = 5e8,
                                  .spare_levels = 12,
                                  .spare_rounds = 3,
                                  .direct_targets = 256,
                                  .direct_blocks = 2048,
                                  .pairs_between_waits = 1e11};

/// Gives a device lambda a result type that host code may ask for.
template <class T, class Function>
struct Returning {
  Function function;
  FARFIELD_INLINE T operator()(int index) const { return function(index); }
};

template <class T>
struct Merge {
  FARFIELD_INLINE T operator()(const T& a, const T& b) const { return T::merge(a, b); }
};

/// The input of a scan: each size within the range, and zeros from there to its limit.
template <class T, class SizeOf>
struct WriteSize {
  Range range;
  SizeOf size_of;
  T* sizes;
  FARFIELD_INLINE void operator()(int index) const {
    sizes[index] = index < range.end() ? size_of(index) : 0;
  }
};

class Device : public Ledger {
 public:
  struct Event {
    Event() = default;
    Event(const Event&) = delete;
    Event& operator=(const Event&) = delete;
    ~Event() {
      if (handle != nullptr) cudaEventDestroy(handle);
    }
    cudaEvent_t handle = nullptr;
  };

  class Scope {
   public:
    explicit Scope(const Device& device) : Scope(device.settings_.ordinal) {}
    explicit Scope(int ordinal) {
      check(cudaGetDevice(&outer_), "cudaGetDevice");
      changed_ = outer_ != ordinal;
      if (changed_) check(cudaSetDevice(ordinal), "cudaSetDevice");
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() {
      if (changed_) cudaSetDevice(outer_);
    }

   private:
    int outer_ = 0;
    bool changed_ = false;
  };

  explicit Device(DeviceSettings settings) : settings_(std::move(settings)) {
    const Scope scope(*this);
    check(cudaDeviceGetAttribute(&multiprocessors_, cudaDevAttrMultiProcessorCount, settings_.ordinal),
          "cudaDeviceGetAttribute");
    // A blocking stream, so that it runs after whatever the caller has put in the default stream.
    check(cudaStreamCreate(&stream_), "cudaStreamCreate");
  }
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device() { cudaStreamDestroy(stream_); }

  /// Launches nothing for an empty grid.
  template <class... Parameters, class... Arguments>
  void launch(const char* name, void (*kernel)(Parameters...), dim3 blocks, int threads,
              std::size_t shared_bytes, const Arguments&... arguments) {
    if (blocks.x == 0) return;
    cudaLaunchConfig_t config{};
    config.gridDim = blocks;
    config.blockDim = dim3(threads);
    config.dynamicSmemBytes = shared_bytes;
    config.stream = stream_;
    check(cudaLaunchKernelEx(&config, kernel, arguments...), name);
  }

  /// For kernels whose blocks loop over the work: enough blocks to fill the card a few times.
  [[nodiscard]] int looping_blocks(int64_t wanted) const {
    return static_cast<int>(std::min<int64_t>(wanted, 32 * multiprocessors_));
  }

  template <class Body>
  void for_each(const char* name, Range range, const Body& body, Weight /*weight*/ = Weight::light) {
    launch(name, for_each_kernel<Body>, blocks_for(range), loop_threads, 0, range, body);
  }

  template <class T, class SizeOf>
  void scan(const char* name, Range range, const SizeOf& size_of, T* bookmarks,
            Weight /*weight*/ = Weight::light) {
    for_each(name, {range.limit + 1}, WriteSize<T, SizeOf>{range, size_of, bookmarks});
    with_storage(name, [&](void* storage, std::size_t& size) {
      return cub::DeviceScan::ExclusiveSum(storage, size, bookmarks, bookmarks, range.limit + 1, stream_);
    });
  }

  template <class T, class ValueOf>
  void reduce(const char* name, int count, const ValueOf& value_of, T* result) {
    const auto values =
        thrust::make_transform_iterator(thrust::counting_iterator<int>(0), Returning<T, ValueOf>{value_of});
    with_storage(name, [&](void* storage, std::size_t& size) {
      return cub::DeviceReduce::Reduce(storage, size, values, result, count, Merge<T>{}, T{}, stream_);
    });
  }

  template <class Row, class Entry>
  void list(const char* name, Range rows, const Row& row, int64_t* bookmarks, Entry* entries, int64_t room,
            int64_t* total) {
    scan(name, rows, CountRow<Row>{row}, bookmarks);
    for_each(name, rows, FillRow<Row, Entry>{row, rows, bookmarks, entries, room, total});
  }

  void count_keys(const char* name, Range range, const int* keys, Range bins, int* counts) {
    clear(counts, bins.limit);
    launch(name, count_keys_kernel<int>, blocks_for(range), loop_threads, 0, range, keys, counts);
  }

  void sort(const char* name, SortArrays& arrays, int count, int bits) {
    if (count == 0 || bits == 0) return;
    // As unsigned numbers the keys keep their order, and CUB leaves their bits as they are.
    cub::DoubleBuffer<unsigned> keys(reinterpret_cast<unsigned*>(arrays.keys),
                                     reinterpret_cast<unsigned*>(arrays.spare_keys));
    cub::DoubleBuffer<int> values(arrays.values, arrays.spare_values);
    with_storage(name, [&](void* storage, std::size_t& size) {
      return cub::DeviceRadixSort::SortPairs(storage, size, keys, values, count, 0, bits, stream_);
    });
    if (keys.selector != 0) std::swap(arrays.keys, arrays.spare_keys);
    if (values.selector != 0) std::swap(arrays.values, arrays.spare_values);
  }

  template <class T>
  void clear(T* data, std::size_t count) {
    if (count > 0) check(cudaMemsetAsync(data, 0, count * sizeof(T), stream_), "cudaMemsetAsync");
  }

  [[nodiscard]] bool reaches(const void* address) const { return gpu_holding(address) == settings_.ordinal; }

  void copy(void* to, const void* from, std::size_t size) {
    check(cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, stream_), "cudaMemcpyAsync");
  }

  void wait() {
    check(cudaStreamSynchronize(stream_), "cudaStreamSynchronize");
    if (settings_.stop_requested && settings_.stop_requested()) throw Stopped();
  }

  void record(Event& event) {
    if (event.handle == nullptr) check(cudaEventCreate(&event.handle), "cudaEventCreate");
    check(cudaEventRecord(event.handle, stream_), "cudaEventRecord");
  }

  static double seconds_between(const Event& from, const Event& to) {
    float milliseconds = 0;
    check(cudaEventSynchronize(to.handle), "cudaEventSynchronize");
    check(cudaEventElapsedTime(&milliseconds, from.handle, to.handle), "cudaEventElapsedTime");
    return 1e-3 * milliseconds;
  }

 private:
  static constexpr int loop_threads = 128;

  [[nodiscard]] int blocks_for(Range range) const {
    return looping_blocks(divide_up<int64_t>(range.limit, loop_threads));
  }

  /// CUB's two calls: one for the size of its storage, one to run.
  template <class Call>
  void with_storage(const char* name, const Call& call) {
    std::size_t size = 0;
    check(call(nullptr, size), name);
    check(call(storage_.reserve(*this, size), size), name);
  }

  DeviceSettings settings_;
  int multiprocessors_ = 0;
  cudaStream_t stream_ = nullptr;
  Buffer<std::byte> storage_;
};

}  // namespace farfield::FARFIELD_BACKEND
