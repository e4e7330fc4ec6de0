#include "farfield/device_array.hpp"

#include <fmt/format.h>

#include <climits>
#include <new>
#include <stdexcept>

#include "fmm/placement.hpp"

namespace farfield {
namespace {

Place place_of(int gpu) { return gpu < 0 ? fastest_cpu_place() : usable_gpu_place(gpu); }

void convert_to(const StridedArray& from, void* to, bool single, std::size_t step, int gpu) {
  if (from.shape[0] > INT_MAX) {
    throw std::invalid_argument(fmt::format("an array has {} rows; the limit is {}", from.shape[0], INT_MAX));
  }
  place_of(gpu).backend->convert(from, to, single, step, gpu);
}

}  // namespace

std::shared_ptr<void> allocate(std::size_t bytes, int gpu) {
  const Place place = place_of(gpu);
  try {
    if (bytes > place.memory()) throw std::bad_alloc();
    return place.backend->allocate(bytes, gpu);
  } catch (const std::bad_alloc&) {
    throw MemoryError(fmt::format("{} has no room for an array of {} bytes", place.name(), bytes), bytes);
  }
}

void copy(void* to, const void* from, std::size_t bytes, int gpu) {
  if (bytes > 0) place_of(gpu).backend->copy(to, from, bytes, gpu);
}

void convert(const StridedArray& from, float* to, std::size_t step, int gpu) {
  convert_to(from, to, true, step, gpu);
}

void convert(const StridedArray& from, double* to, std::size_t step, int gpu) {
  convert_to(from, to, false, step, gpu);
}

}  // namespace farfield
