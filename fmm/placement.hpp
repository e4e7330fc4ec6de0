// From `Options::device` to a back end.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "fmm/engine.hpp"

namespace farfield {

/// Where a plan runs.
struct Place {
  const Backend* backend = nullptr;
  int gpu = -1;                 ///< -1 on the CPU.
  std::string instruction_set;  ///< Empty on a GPU.

  [[nodiscard]] std::string name() const { return gpu < 0 ? "cpu" : "cuda:" + std::to_string(gpu); }

  /// The most memory that a plan can have there.
  [[nodiscard]] std::size_t memory() const;

  bool operator==(const Place&) const = default;
};

/// Empty for "auto". Refuses a name that is unknown, or a device that is not there.
std::optional<Place> named_place(const std::string& name);

Place fastest_cpu_place();

/// Refuses a GPU that is not there.
Place usable_gpu_place(int ordinal);

/// The GPU that holds the caller's points, if any; else the first GPU unless the sum is small; else the CPU.
Place automatic_place(const Size& size, int gpu_with_points);

}  // namespace farfield
