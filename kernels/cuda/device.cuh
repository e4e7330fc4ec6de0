// The primitives on a GPU; cpu/device.hpp says what each does. They are queued, and run in one stream, in
// order, from the next `flush`, copy, sort or `wait`.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstddef>
#include <cub/device/device_radix_sort.cuh>
#include <exception>
#include <utility>

#include "kernels/buffer.hpp"
#include "kernels/cuda/collectives.cuh"
#include "kernels/cuda/host_copies.cuh"
#include "kernels/cuda/launch_queue.cuh"
#include "kernels/cuda/lists.cuh"
#include "kernels/cuda/loops.cuh"
#include "kernels/cuda/mailbox.cuh"
#include "kernels/cuda/tiles.cuh"
#include "kernels/device_settings.hpp"

namespace farfield::FARFIELD_BACKEND {

class Device : public Ledger {
 public:
  static constexpr bool runs_behind = true;

  struct Event {
    std::uint64_t nanoseconds = 0;
  };

  /// An exception that leaves it also drops the queued work, and waits for the rest.
  class Scope {
   public:
    explicit Scope(Device& device, const char* name = "farfield")
        : device_(device), current_(device.settings_.ordinal), range_(name) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() {
      if (std::uncaught_exceptions() > exceptions_) device_.abandon();
    }

   private:
    Device& device_;
    CurrentGpu current_;
    ProfilerRange range_;
    int exceptions_ = std::uncaught_exceptions();
  };

  explicit Device(DeviceSettings settings) : settings_(std::move(settings)), host_copies_(settings_.threads) {
    const CurrentGpu current(settings_.ordinal);
    multiprocessors_ = attribute_of(settings_.ordinal, cudaDevAttrMultiProcessorCount);
    if (settings_.stream == nullptr) {
      // A blocking stream, so that it runs after whatever the caller has put in the default stream.
      check(cudaStreamCreate(own_stream_.out()), "cudaStreamCreate");
    }
    stream_ = settings_.stream != nullptr ? static_cast<cudaStream_t>(settings_.stream) : own_stream_.get();
  }

  [[nodiscard]] int multiprocessors() const { return multiprocessors_; }

  /// As on data-centre cards. The others have a thirty-second or less of their single-precision rate.
  [[nodiscard]] bool has_fast_doubles() const {
    return attribute_of(settings_.ordinal, cudaDevAttrSingleToDoublePrecisionPerfRatio) <= 4;
  }

  /// Launches nothing for an empty grid.
  template <class Task>
  void launch(const char* name, dim3 blocks, const Task& task) {
    if (blocks.x == 0 || blocks.y == 0) return;
    std::uint64_t* start_time =
        mailbox_.wants_time() ? workspace()->readings + mailbox_.take_reading() : nullptr;
    queue_.add(name, blocks, Stamped<Task>{task, start_time, gate_});
    busy_ = true;
  }

  template <class Body>
  void for_each(const char* name, Range range, const Body& body, Weight /*weight*/ = Weight::light) {
    launch(name, looping_blocks(range.limit), Loop<Body>{{}, range, body});
  }

  template <class T, class SizeOf>
  void scan(const char* name, Range range, const SizeOf& size_of, T* bookmarks,
            Weight /*weight*/ = Weight::light) {
    const int blocks = std::min(range.limit / collective_threads + 1, collective_blocks);
    launch(name, blocks, Scan<T, SizeOf>{{}, range, size_of, bookmarks, &workspace()->meeting});
  }

  template <class T, class ValueOf>
  void reduce(const char* name, int count, const ValueOf& value_of, T* result,
              Weight weight = Weight::light) {
    const int for_block = (weight == Weight::light ? 4 : 1) * collective_threads;
    const int blocks = std::clamp(count / for_block, 1, collective_blocks);
    launch(name, blocks, Reduce<T, ValueOf>{{}, count, value_of, result, &workspace()->meeting});
  }

  template <class Row, class Entry>
  void list(const char* name, Range rows, const Row& row, int64_t* bookmarks, Entry* entries, int64_t room,
            int64_t* total) {
    scan(name, rows, CountRow<Row>{row}, bookmarks);
    launch(name, std::min(divide_up(rows.limit, warp_size), 32 * multiprocessors_),
           FillRows<Row, Entry>{row, rows, bookmarks, entries, room, total});
  }

  void count_keys(const char* name, Range range, const int* keys, Range bins, int* counts) {
    clear(counts, bins.limit);
    launch(name, std::min(divide_up(range.limit, 2 * CountKeys::threads), 4 * multiprocessors_),
           CountKeys{{}, range, keys, counts});
  }

  /// A template, so that CUB's kernels are compiled only where it is called.
  template <class Arrays>
  void sort(const char* name, Arrays& arrays, int count, int bits) {
    if (count == 0 || bits == 0) return;
    // As unsigned numbers the keys keep their order, and CUB leaves their bits as they are.
    cub::DoubleBuffer<unsigned> keys(reinterpret_cast<unsigned*>(arrays.keys),
                                     reinterpret_cast<unsigned*>(arrays.spare_keys));
    cub::DoubleBuffer<std::remove_pointer_t<decltype(arrays.values)>> values(arrays.values,
                                                                             arrays.spare_values);
    std::size_t size = 0;
    check(cub::DeviceRadixSort::SortPairs(nullptr, size, keys, values, count, 0, bits, stream_), name);
    void* storage = sort_storage_.reserve(*this, size);
    check(cub::DeviceRadixSort::SortPairs(storage, size, keys, values, count, 0, bits, stream_now()), name);
    if (keys.selector != 0) std::swap(arrays.keys, arrays.spare_keys);
    if (values.selector != 0) std::swap(arrays.values, arrays.spare_values);
  }

  template <class T>
  void clear(T* data, std::size_t count) {
    static_assert(alignof(T) >= sizeof(int));
    const auto words = static_cast<int64_t>(count * sizeof(T) / sizeof(int));
    launch("clear", looping_blocks(divide_up<int64_t>(words, 4)),
           Clear{{}, reinterpret_cast<int*>(data), words});
  }

  [[nodiscard]] bool reaches(const void* address) const { return gpu_holding(address) == settings_.ordinal; }

  void copy(void* to, const void* from, std::size_t size) {
    cudaStream_t stream = stream_now();
    const bool large = size >= HostCopies::piece_bytes && settings_.threads > 1;
    const int to_gpu = gpu_holding(to);
    const int from_gpu = gpu_holding(from);
    if (large && to_gpu >= 0 && is_pageable(from)) {
      host_copies_.upload(static_cast<std::byte*>(to), static_cast<const std::byte*>(from), size, stream);
    } else if (large && from_gpu >= 0 && is_pageable(to)) {
      host_copies_.download(static_cast<std::byte*>(to), static_cast<const std::byte*>(from), size, stream);
    } else if (to_gpu >= 0 && from_gpu >= 0 && to_gpu != from_gpu) {
      check(cudaMemcpyPeerAsync(to, to_gpu, from, from_gpu, size, stream), "cudaMemcpyPeerAsync");
    } else {
      check(cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, stream), "cudaMemcpyAsync");
    }
  }

  template <class T>
  void fetch(T* to, const T* record, std::size_t count = 1) {
    static_assert(alignof(T) >= sizeof(int));
    if (!mailbox_.order(to, record, count * sizeof(T))) copy(to, record, count * sizeof(T));
  }

  void flush() { queue_.submit(stream_); }

  void gate_on(const int* flag) { gate_ = flag; }

  void wait() {
    gate_ = nullptr;
    if (busy_ ? !mailbox_.is_empty() : mailbox_.wants_records()) {
      launch("post", mailbox_.letters(), mailbox_.post(workspace()->readings));
    }
    flush();
    if (std::exchange(busy_, false)) check(cudaStreamSynchronize(stream_), "cudaStreamSynchronize");
    mailbox_.deliver();
    if (settings_.stop_requested && settings_.stop_requested()) throw Stopped();
  }

  void record(Event& event) {
    if (!mailbox_.has_room_for_time()) wait();
    mailbox_.order_time(&event.nanoseconds);
  }

  static double seconds_between(const Event& from, const Event& to) {
    return 1e-9 * static_cast<double>(to.nanoseconds - from.nanoseconds);
  }

  /// A count that starts at 0, and that each task leaves so.
  [[nodiscard]] int* counter() { return &workspace()->counter; }

  /// For `sum_pairs`.
  Buffer<int> pair_shares;

 private:
  struct Workspace {
    Meeting meeting;
    std::uint64_t readings[Mailbox::most_times];
    int counter;
  };

  Workspace* workspace() {
    if (!workspace_cleared_) {
      check(cudaMemsetAsync(workspace_.reserve(*this, 1), 0, sizeof(Workspace), stream_), "cudaMemsetAsync");
      workspace_cleared_ = true;
    }
    return workspace_.data();
  }

  /// The stream, for work that is not queued: everything before it has gone in.
  cudaStream_t stream_now() {
    if (mailbox_.wants_time()) launch("clock", 1, Nothing{});
    flush();
    busy_ = true;
    return stream_;
  }

  /// The caller's arrays must not be in use once a call has ended.
  void abandon() {
    gate_ = nullptr;
    queue_.drop();
    mailbox_.drop();
    if (cudaStreamSynchronize(stream_) != cudaSuccess) cudaGetLastError();
    busy_ = false;
  }

  /// Threads loop over the indices, in as many blocks as the card holds at once. More would only take longer
  /// to start.
  [[nodiscard]] int looping_blocks(int64_t indices) const {
    return static_cast<int>(
        std::min<int64_t>(divide_up<int64_t>(indices, TaskShape::threads), 16 * multiprocessors_));
  }

  DeviceSettings settings_;
  int multiprocessors_ = 0;
  Handle<cudaStream_t, cudaStreamDestroy> own_stream_;
  cudaStream_t stream_ = nullptr;
  bool busy_ = false;  ///< Something has been asked of the stream since it was last waited for.
  const int* gate_ = nullptr;
  LaunchQueue queue_;
  Mailbox mailbox_;
  HostCopies host_copies_;
  Buffer<Workspace> workspace_;
  bool workspace_cleared_ = false;
  Buffer<std::byte> sort_storage_;
};

}  // namespace farfield::FARFIELD_BACKEND
