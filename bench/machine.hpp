// What Linux and the processor say about time, memory and speed.
#pragma once

#include <chrono>
#include <cstddef>
#include <string>

namespace farfield::bench {

template <class Work>
double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The processor's model name, or its architecture where it gives none.
std::string cpu_model();

/// One core's measured rate of multiplications and additions, fused where `instruction_set` can. That is one
/// of `instruction_sets()`.
double peak_flops(const std::string& instruction_set, bool single);

/// Of this process; 0 where the system does not say.
std::size_t resident_bytes();
std::size_t peak_resident_bytes();

/// Lowers the peak to what is resident now, where the system allows it.
void forget_peak_resident_bytes();

}  // namespace farfield::bench
