// The CPU's threads. Every parallel region of the engine is `Workers::run`.
#pragma once

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <utility>

#include "kernels/device_settings.hpp"
#include "kernels/standard_arithmetic.hpp"

namespace farfield::FARFIELD_BACKEND {

class Workers {
 public:
  explicit Workers(DeviceSettings settings) : settings_(std::move(settings)) {}

  [[nodiscard]] int count() const { return settings_.threads; }

  /// OpenMP ends the process when the system refuses it a thread. Results follow `count()`, not this.
  [[nodiscard]] int team_size() const {
    static const int most = 4 * omp_get_num_procs();
    return std::min(count(), most);
  }

  /// Calls `body(part, worker)` for each part. Which worker gets a part varies, so no result may depend on
  /// it. An exception ends the loop, and is thrown again on the calling thread.
  template <class Body>
  void run(int parts, const Body& body) {
    const auto call = [](const void* erased, int part, int worker) {
      (*static_cast<const Body*>(erased))(part, worker);
    };
    run_erased(parts, call, &body);
  }

  /// Whether to give up. A part that runs for long asks now and then.
  bool stopping(int worker) {
    if (worker == 0 && settings_.stop_requested && !stop_.load(std::memory_order_relaxed)) poll();
    return stop_.load(std::memory_order_relaxed);
  }

  /// Asks at once, outside any loop.
  void throw_if_stopped() const {
    if (settings_.stop_requested && settings_.stop_requested()) throw Stopped();
  }

 private:
  using Clock = std::chrono::steady_clock;

  __attribute__((noinline)) void run_erased(int parts, void (*call)(const void*, int, int),
                                            const void* body) {
    int first = 0;
    for (; first < parts && (parts - first == 1 || count() == 1 || is_crowded()) && !stopping(0); ++first)
      call(body, first, 0);
    if (first < parts && !stopping(0)) run_in_team({first, parts}, call, body);
    if (stop_.exchange(false)) std::rethrow_exception(std::exchange(reason_, nullptr));
  }

  void run_in_team(std::pair<int, int> parts, void (*call)(const void*, int, int), const void* body) {
    // Worker 0 starts with a part of its own, since only it can ask whether to stop.
    std::atomic<int> next{parts.first + 1};
    std::atomic<Clock::time_point> work_done{Clock::now()};
#pragma omp parallel num_threads(team_size())
    {
      const StandardArithmetic arithmetic;
      const int worker = omp_get_thread_num();
      bool worked = false;
      for (int part = worker == 0 ? parts.first : next++; part < parts.second && !stopping(worker);
           part = next++) {
        worked = true;
        try {
          call(body, part, worker);
        } catch (...) {
          give_up();
        }
      }
      if (worked) work_done.store(Clock::now(), std::memory_order_relaxed);
    }
    note_wait(work_done);
  }

  /// A team waits for every thread, even one that has no core while other programs run. After two such waits
  /// in a short time, the caller works alone for a while.
  void note_wait(Clock::time_point since) {
    const Clock::time_point now = Clock::now();
    const Clock::duration wait = std::min<Clock::duration>(now - since, std::chrono::milliseconds(10));
    if (wait < std::chrono::microseconds(500)) return;
    alone_until_ = now < alone_until_ + 10 * wait ? now + 10 * wait : now;
  }

  [[nodiscard]] bool is_crowded() const { return Clock::now() < alone_until_; }

  void poll() {
    // The caller's function may take a lock, so it is not asked at every turn.
    const Clock::time_point now = Clock::now();
    if (now < next_poll_) return;
    next_poll_ = now + std::chrono::milliseconds(20);
    try {
      throw_if_stopped();
    } catch (...) {
      give_up();
    }
  }

  /// Keeps the exception being handled, if it is the first.
  void give_up() {
    if (!stop_.exchange(true)) reason_ = std::current_exception();
  }

  DeviceSettings settings_;
  std::atomic<bool> stop_{false};
  std::exception_ptr reason_;
  Clock::time_point next_poll_;
  Clock::time_point alone_until_;
};

}  // namespace farfield::FARFIELD_BACKEND
