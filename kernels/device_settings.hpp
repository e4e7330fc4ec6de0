// What a back end is told when it starts, and how it reports that it was stopped.
#pragma once

#include <exception>
#include <functional>

namespace farfield {

struct DeviceSettings {
  int ordinal = 0;  ///< Which GPU.
  int threads = 1;  ///< How many CPU threads.
  std::function<bool()> stop_requested = {};
  void* stream = nullptr;  ///< The caller's `cudaStream_t`, if any.
};

/// Thrown from a primitive once `stop_requested` has returned true.
struct Stopped : std::exception {};

}  // namespace farfield
