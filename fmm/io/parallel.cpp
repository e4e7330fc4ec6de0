#include "fmm/io/parallel.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <vector>

#include "farfield/errors.hpp"

namespace farfield::io {

void run_in_parallel(std::size_t count, const Crew& crew, const std::function<void(std::size_t)>& body) {
  // OpenMP ends the process when the system refuses it a thread.
  const int most = crew.threads > 0 ? std::min(crew.threads, omp_get_num_procs()) : omp_get_max_threads();
  // A stop comes first.
  std::vector<std::exception_ptr> failures(1 + count);
  std::atomic<bool> stopped = false;
#pragma omp parallel for schedule(dynamic) num_threads(std::clamp<std::size_t>(count, 1, most))
  for (std::size_t index = 0; index < count; ++index) {
    if (stopped) continue;
    bool started = false;
    try {
      if (omp_get_thread_num() == 0 && crew.stop_requested && crew.stop_requested()) throw Interrupted();
      started = true;
      body(index);
    } catch (...) {
      failures[started ? 1 + index : 0] = std::current_exception();
      if (!started) stopped = true;
    }
  }
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace farfield::io
