// A parallel loop whose body may throw.
#pragma once

#include <cstddef>
#include <functional>

namespace farfield::io {

/// Runs `body(0)` to `body(count - 1)`; 0 threads takes OpenMP's default. Where several throw, the lowest
/// index's exception comes out, so that a message does not depend on timing.
void run_in_parallel(std::size_t count, int threads, const std::function<void(std::size_t)>& body);

}  // namespace farfield::io
