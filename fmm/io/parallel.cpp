#include "fmm/io/parallel.hpp"

#include <omp.h>

#include <algorithm>
#include <exception>
#include <vector>

namespace farfield::io {

void run_in_parallel(std::size_t count, int threads, const std::function<void(std::size_t)>& body) {
  std::vector<std::exception_ptr> failures(count);
  const auto share_the_loop = [&] {
#pragma omp for schedule(dynamic)
    for (std::size_t index = 0; index < count; ++index) {
      try {
        body(index);
      } catch (...) {
        failures[index] = std::current_exception();
      }
    }
  };
  if (threads > 0 || count <= 1) {
    // OpenMP ends the process when the system refuses it a thread.
    const std::size_t team =
        std::max<std::size_t>(1, std::min<std::size_t>(std::min(threads, omp_get_num_procs()), count));
#pragma omp parallel num_threads(team)
    share_the_loop();
  } else {
#pragma omp parallel
    share_the_loop();
  }
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace farfield::io
