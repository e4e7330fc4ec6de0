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
    if (parts <= 1 || count() == 1) {
      for (int part = 0; part < parts && !stopping(0); ++part) call(body, part, 0);
    } else {
      // Worker 0 starts with a part of its own, since only it can ask whether to stop.
      std::atomic<int> next{1};
#pragma omp parallel num_threads(team_size())
      {
        const StandardArithmetic arithmetic;
        const int worker = omp_get_thread_num();
        for (int part = worker == 0 ? 0 : next++; part < parts && !stopping(worker); part = next++) {
          try {
            call(body, part, worker);
          } catch (...) {
            give_up();
          }
        }
      }
    }
    if (stop_.exchange(false)) std::rethrow_exception(std::exchange(reason_, nullptr));
  }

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
};

}  // namespace farfield::FARFIELD_BACKEND
