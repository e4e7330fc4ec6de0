// What this build of the library can run on, on this machine.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "farfield/export.hpp"

namespace farfield {

struct DeviceInfo {
  std::string name;         ///< As `Options::device` takes it.
  std::string description;  ///< A GPU's model, or the CPU's instruction set and threads.
  std::size_t bytes = 0;    ///< The memory that a plan may use.
};

/// `{"cpu"}`, or `{"cpu", "cuda:0", ...}`.
FARFIELD_API std::vector<std::string> devices();

/// The same devices, described.
FARFIELD_API std::vector<DeviceInfo> describe_devices();

/// Why `devices()` lists no GPU; empty where it lists one.
FARFIELD_API std::string why_no_gpu();

/// Those of "avx512", "avx2" and "baseline" that this CPU runs, the fastest first.
FARFIELD_API std::vector<std::string> instruction_sets();

/// The library's version, such as "0.1.0".
FARFIELD_API std::string version();

}  // namespace farfield
