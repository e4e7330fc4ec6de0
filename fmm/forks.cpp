#include "fmm/forks.hpp"

#include <omp.h>
#include <pthread.h>

namespace farfield {
namespace {

int depth = 0;

/// GNU OpenMP keeps a pool for each calling thread, and in a child would wait for ever on threads that were
/// not copied. A dismissed pool starts again at the next parallel region, in parent and child alike.
void dismiss_threads() { omp_pause_resource_all(omp_pause_soft); }

[[maybe_unused]] const int registered = pthread_atfork(dismiss_threads, nullptr, [] { ++depth; });

}  // namespace

int fork_depth() { return depth; }

}  // namespace farfield
