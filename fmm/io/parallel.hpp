// A parallel loop whose body may throw.
#pragma once

#include <cstddef>
#include <functional>

namespace farfield::io {

struct Crew {
  int threads = 0;  ///< 0 takes OpenMP's default.
  std::function<bool()> stop_requested = {};
};

/// Runs `body(0)` to `body(count - 1)`. Where several throw, the lowest index's exception comes out, so that
/// a message does not depend on timing. A request to stop throws `Interrupted`.
void run_in_parallel(std::size_t count, const Crew& crew, const std::function<void(std::size_t)>& body);

}  // namespace farfield::io
