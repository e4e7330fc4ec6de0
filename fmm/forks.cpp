#include "fmm/forks.hpp"

#include <dlfcn.h>
#include <omp.h>
#include <pthread.h>

namespace farfield {
namespace {

int depth = 0;

/// `omp_pause_resource_all`, or null. Some Python packages load an OpenMP runtime from before it existed.
const auto pause_threads =
    reinterpret_cast<int (*)(omp_pause_resource_t)>(dlsym(RTLD_DEFAULT, "omp_pause_resource_all"));

/// GNU OpenMP keeps a pool for each calling thread, and in a child would wait for ever on threads that were
/// not copied. A dismissed pool starts again at the next parallel region, in parent and child alike.
void before_fork() {
  if (pause_threads != nullptr) pause_threads(omp_pause_soft);
}

void in_child() {
  ++depth;
  if (pause_threads == nullptr) omp_set_max_active_levels(0);
}

[[maybe_unused]] const int registered = pthread_atfork(before_fork, nullptr, in_child);

}  // namespace

int fork_depth() { return depth; }

}  // namespace farfield
