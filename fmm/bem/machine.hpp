// Where one job runs: the device that holds its vectors, and the host's threads and SIMD loops.
#pragma once

#include <chrono>
#include <new>
#include <string_view>

#include "farfield/bem_operators.hpp"
#include "fmm/bem/back_end.hpp"
#include "fmm/placement.hpp"
#include "kernels/cpu/workers.hpp"

namespace farfield::bem {

/// Refuses what is wrong with the options or the kernel, and says where a matrix of this size would be.
Place checked_place(const Kernel& kernel, const Options& options, std::size_t rows, std::size_t columns);

/// Throws `MemoryError` unless so many bytes fit.
void check_room(const Place& place, double bytes, std::string_view what);

template <class T>
Array<T> host_array(std::size_t size) {
  return {size > 0 ? allocate(size * sizeof(T), -1) : nullptr, size};
}

/// What a matrix will be asked for, which decides the balance between its set-up and its products.
struct Use {
  int products = 20;
  int sets = 1;
};

class Machine {
 public:
  Machine(const Place& its_place, const Options& its_options);

  template <class T>
  [[nodiscard]] Array<T> allocate(std::size_t size) const {
    return {size > 0 ? algebra->allocate(size * sizeof(T)) : nullptr, size};
  }

  /// Where the device is the host, these two return the same arrays.
  [[nodiscard]] Sparse upload(const Sparse& matrix) const { return moved(matrix, true); }
  [[nodiscard]] Sparse download(const Sparse& matrix) const { return moved(matrix, false); }

  /// `values` are real unless there are two `parts`.
  [[nodiscard]] Array<double> upload(std::span<const Complex> values, int parts) const;
  [[nodiscard]] std::vector<Complex> download(const double* vector, std::size_t size, int parts) const;

  /// Calls `body(index)` for each index, on the host's threads.
  template <class Body>
  void for_each(std::size_t count, int in_part, const Body& body) const {
    workers.run(static_cast<int>((count + in_part - 1) / in_part), [&](int part, int /*worker*/) {
      const std::size_t first = std::size_t{1} * part * in_part;
      for (std::size_t index = first; index < std::min(first + in_part, count); ++index)
        body(static_cast<int>(index));
    });
  }

  /// For a plan on this device.
  [[nodiscard]] farfield::Options plan_options(double tolerance, bool gradient, Use use) const;

  void report(const char* stage, int iteration = 0, double residual = 1) const;

  const Place place;
  const Options options;
  mutable host::Workers workers;
  const HostLoops loops;
  const FormLoops form_loops;
  const decltype(BackEnd::sum_dense_rows) sum_dense_rows;
  const std::unique_ptr<Algebra> algebra;

 private:
  [[nodiscard]] Sparse moved(Sparse matrix, bool to_device) const;
};

/// Runs one call of the user's, and turns the back ends' exceptions into the public ones.
template <class Call>
auto guarded(const Call& call) {
  const host::StandardArithmetic arithmetic;
  try {
    return call();
  } catch (const Stopped&) {
    throw Interrupted();
  } catch (const std::bad_alloc&) {
    throw MemoryError("the boundary element job ran out of memory", 0);
  }
}

void add_seconds(std::vector<Phase>& phases, std::string_view name, double seconds);

/// Books the time since its last reading.
class Stopwatch {
 public:
  void book(std::vector<Phase>& phases, std::string_view name) {
    const auto now = std::chrono::steady_clock::now();
    add_seconds(phases, name, std::chrono::duration<double>(now - std::exchange(last_, now)).count());
  }

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

}  // namespace farfield::bem
