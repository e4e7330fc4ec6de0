// The primitives on the CPU. Each loop has a name, for the back ends whose profilers show one.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstring>
#include <utility>

#include "kernels/buffer.hpp"
#include "kernels/cpu/simd.hpp"
#include "kernels/cpu/workers.hpp"
#include "kernels/range.hpp"
#include "kernels/tuning.hpp"

namespace farfield::FARFIELD_BACKEND {

inline constexpr Tuning tuning = {.flops_for_pair = {7.5, 12},
                                  .double_flops_for_pair = {12, 19},
                                  .flops_for_upkeep = 3e5,
                                  .pairs_for_start = 1e6,
                                  .pairs_for_second = 2e9,
                                  .pairs_once = true,
                                  .sources_for_proxies = 0,
                                  .always_dense = 0,
                                  .spare_levels = 256,
                                  .spare_rounds = 256,
                                  .direct_targets = 128,
                                  .direct_blocks = 64,
                                  .most_slices = 64,
                                  .least_slice = 4096,
                                  .pairs_between_waits = 1e18};

inline int atomic_load(int* address) { return std::atomic_ref(*address).load(std::memory_order_relaxed); }

inline void atomic_store(int* address, int value) {
  std::atomic_ref(*address).store(value, std::memory_order_relaxed);
}

inline int atomic_exchange(int* address, int value) {
  return std::atomic_ref(*address).exchange(value, std::memory_order_relaxed);
}

inline int atomic_add(int* address, int value) {
  return std::atomic_ref(*address).fetch_add(value, std::memory_order_relaxed);
}

inline void atomic_max(int* address, int value) {
  int seen = atomic_load(address);
  while (seen < value && !std::atomic_ref(*address).compare_exchange_weak(seen, value)) {
  }
}

class Device : public Ledger {
 public:
  /// Whether the host gets ahead of the device, so that each `wait` costs time.
  static constexpr bool runs_behind = false;

  /// A moment in the device's stream of work. It is known after the next `wait`.
  struct Event {
    std::chrono::steady_clock::time_point time;
  };

  /// One call of the library's, which a profiler shows by its name. The device is then the calling thread's.
  struct Scope {
    explicit Scope(Device& /*device*/, const char* /*name*/ = nullptr) {}
  };

  explicit Device(DeviceSettings settings) : workers_(std::move(settings)) {}

  [[nodiscard]] Workers& workers() { return workers_; }

  /// Calls `body(index)` for each index, in any order.
  template <class Body>
  void for_each(const char* /*name*/, Range range, const Body& body, Weight weight = Weight::light) {
    const int begin = range.begin();
    const int count = range.end() - begin;
    const int parts = parts_for(count, weight);
    workers_.run(parts, [&](int part, int /*worker*/) {
      const Body local = body;  // The compiler can keep a copy's captures in registers.
      const Run run = part_of(count, part, parts);
      for (int index = begin + run.begin; index < begin + run.end; ++index) local(index);
    });
  }

  /// Sets `bookmarks[i]` to the sum of `size_of` below `i`, up to and including the range's end.
  /// The range starts at 0.
  template <class T, class SizeOf>
  void scan(const char* /*name*/, Range range, const SizeOf& size_of, T* bookmarks,
            Weight weight = Weight::light) {
    const int count = range.end();
    const int parts = workers_.count() == 1 ? 1 : parts_for(count, weight);
    T* totals = scratch<T>(parts);
    bookmarks[0] = 0;
    workers_.run(parts, [&](int part, int /*worker*/) {
      const SizeOf local = size_of;
      const Run run = part_of(count, part, parts);
      T sum = 0;
      for (int index = run.begin; index < run.end; ++index) bookmarks[index + 1] = sum += local(index);
      totals[part] = sum;
    });
    for (int part = 1; part < parts; ++part) totals[part] += totals[part - 1];
    workers_.run(parts - 1, [&](int part, int /*worker*/) {
      const Run run = part_of(count, part + 1, parts);
      const T before = totals[part];
      for (int index = run.begin; index < run.end; ++index) bookmarks[index + 1] += before;
    });
  }

  /// Merges `value_of(index)` for each index into `*result`. `T{}` is the identity of `T::merge`, which is
  /// commutative. The order of merging is the same from run to run.
  template <class T, class ValueOf>
  void reduce(const char* /*name*/, int count, const ValueOf& value_of, T* result,
              Weight weight = Weight::light) {
    const int parts = parts_for(count, weight);
    T* totals = scratch<T>(parts);
    workers_.run(parts, [&](int part, int /*worker*/) {
      const ValueOf local = value_of;
      const Run run = part_of(count, part, parts);
      T total{};
      for (int index = run.begin; index < run.end; ++index) total = T::merge(total, local(index));
      totals[part] = total;
    });
    *result = T{};
    for (int part = 0; part < parts; ++part) *result = T::merge(*result, totals[part]);
  }

  /// Lists, row after row, the entries that `row(index, add)` passes to `add`, and sets their bookmarks and
  /// `*total`. With too little room it sets the total to a room that will do, and the entries are undefined.
  /// Each thread fills a share of the room, which saves counting first, and the gaps are then closed.
  template <class Row, class Entry>
  void list(const char* /*name*/, Range rows, const Row& row, int64_t* bookmarks, Entry* entries,
            int64_t room, int64_t* total) {
    const int count = rows.end();
    const int parts = std::clamp(count / 32, 1, workers_.count());
    const int64_t share = room / parts;
    workers_.run(parts, [&](int part, int /*worker*/) {
      const Row local = row;
      const Run run = part_of(count, part, parts);
      int64_t used = 0;
      for (int index = run.begin; index < run.end; ++index) {
        local(index, [&](const Entry& entry) {
          if (used < share) entries[part * share + used] = entry;
          ++used;
        });
        bookmarks[index + 1] = used;
      }
    });
    bookmarks[0] = 0;
    int64_t most = 0;
    for (int part = 0; part < parts; ++part) {
      const Run run = part_of(count, part, parts);
      const int64_t before = bookmarks[run.begin];
      const int64_t used = bookmarks[run.end];
      most = std::max(most, used);
      if (part > 0 && most <= share)
        std::memmove(entries + before, entries + part * share, used * sizeof(Entry));
      for (int index = run.begin; index < run.end && part > 0; ++index) bookmarks[index + 1] += before;
    }
    *total = most <= share ? bookmarks[count] : most * parts;
  }

  /// Sets `counts[bin]` to the number of keys equal to `bin`. Negative keys are passed over.
  /// Threads count apart and then add up, since atomic counts would fight over cache lines.
  void count_keys(const char* name, Range range, const int* keys, Range bins, int* counts) {
    const int count = range.end();
    const int bin_count = bins.end();
    if (bin_count == 0) return;
    const int parts = histograms_for(count, bin_count);
    int* others = scratch<int>(int64_t{parts - 1} * bin_count);
    workers_.run(parts, [&](int part, int /*worker*/) {
      int* own = part == 0 ? counts : others + int64_t{part - 1} * bin_count;
      std::fill_n(own, bin_count, 0);
      const Run run = part_of(count, part, parts);
      for (int index = run.begin; index < run.end; ++index) own[std::max(keys[index], 0)] += keys[index] >= 0;
    });
    for_each(name, {parts > 1 ? bin_count : 0}, [=](int bin) {
      for (int part = 1; part < parts; ++part) counts[bin] += others[int64_t{part - 1} * bin_count + bin];
    });
  }

  /// Sorts by key, keeping the order of equal keys. The keys are below `2^bits`.
  void sort(const char* /*name*/, SortArrays& arrays, int count, int bits) {
    // More bins save passes, but each bin keeps two cache lines open.
    const int passes = divide_up(bits, count > (1 << 14) ? 11 : 8);
    for (int pass = 0; pass < passes; ++pass) {
      const Run digit = part_of(bits, pass, passes);
      sort_by_digit(arrays, count, digit);
      std::swap(arrays.keys, arrays.spare_keys);
      std::swap(arrays.values, arrays.spare_values);
    }
  }

  template <class T>
  void clear(T* data, std::size_t count) {
    constexpr std::size_t step = (std::size_t{1} << 20) / sizeof(T);
    workers_.run(static_cast<int>(divide_up(count, step)), [=](int part, int /*worker*/) {
      std::fill_n(data + part * step, std::min(step, count - part * step), T{});
    });
  }

  /// Whether the device's loops can use memory at `address`.
  static bool reaches(const void* /*address*/) { return true; }

  /// Copies between any two places. A copy to the host is complete after `wait`.
  static void copy(void* to, const void* from, std::size_t size) { std::memcpy(to, from, size); }

  /// Asks for a small record, which is on the host after the next `wait`. It must not change until then.
  template <class T>
  static void fetch(T* to, const T* record, std::size_t count = 1) {
    std::copy_n(record, count, to);
  }

  /// Starts all work given so far.
  static void flush() {}

  /// Loops given from here to the next `wait` run only if `*flag` is then not 0. Only a device that runs
  /// behind has a use for this.
  static void gate_on(const int* /*flag*/) {}

  /// Returns when all work given so far is done, unless the caller has asked to stop.
  void wait() const { workers_.throw_if_stopped(); }

  static void record(Event& event) { event.time = std::chrono::steady_clock::now(); }

  static double seconds_between(const Event& from, const Event& to) {
    return std::chrono::duration<double>(to.time - from.time).count();
  }

  /// For `sum_pairs`, which needs it while other primitives run.
  Buffer<int64_t> pair_totals;

  /// Room that lasts until the next primitive.
  template <class T>
  T* scratch(std::size_t count) {
    return reinterpret_cast<T*>(scratch_.reserve(*this, count * sizeof(T)));
  }

 private:
  /// Parts long enough to repay waking a thread, and enough of them to even out the load.
  [[nodiscard]] int parts_for(int count, Weight weight) const {
    const int least = weight == Weight::light ? 2048 : 16;
    return std::min(divide_up(count, least), std::max(8 * workers_.count(), count >> 20));
  }

  /// As many as there are threads, while they take less room than the keys.
  [[nodiscard]] int histograms_for(int count, int bins) const {
    return std::clamp(count / std::max(bins, 8192), 1, workers_.count());
  }

  void sort_by_digit(const SortArrays& arrays, int count, Run digit) {
    const int bins = 1 << digit.size();
    const int parts = histograms_for(count, bins);
    int* cursors = scratch<int>(int64_t{parts} * bins);
    const auto bin_of = [=](int key) { return (key >> digit.begin) & (bins - 1); };
    workers_.run(parts, [=](int part, int /*worker*/) {
      int* own = cursors + part * bins;
      std::fill_n(own, bins, 0);
      const Run run = part_of(count, part, parts);
      for (int index = run.begin; index < run.end; ++index) ++own[bin_of(arrays.keys[index])];
    });
    int sum = 0;
    for (int bin = 0; bin < bins; ++bin) {
      for (int part = 0; part < parts; ++part) sum += std::exchange(cursors[part * bins + bin], sum);
    }
    workers_.run(parts, [=](int part, int /*worker*/) {
      int* own = cursors + part * bins;
      const Run run = part_of(count, part, parts);
      for (int index = run.begin; index < run.end; ++index) {
        const int key = arrays.keys[index];
        const int place = own[bin_of(key)]++;
        arrays.spare_keys[place] = key;
        arrays.spare_values[place] = arrays.values[index];
      }
    });
  }

  Workers workers_;
  Buffer<std::byte> scratch_;
};

}  // namespace farfield::FARFIELD_BACKEND
