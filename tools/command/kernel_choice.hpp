// The kernel that flags or a job ask for: a name, or an object with a "name" and the kernel's parameter.
#pragma once

#include <complex>
#include <optional>
#include <string>
#include <vector>

#include "farfield/kernels.hpp"
#include "farfield/particles.hpp"

namespace farfield::command {

class Job;
class Row;

/// What is empty was not given.
struct KernelFlags {
  std::optional<std::string> name;
  std::optional<std::complex<double>> k;
  std::optional<double> kappa;
  std::optional<double> softening;
  std::optional<std::string> shape;
  std::optional<double> G;
};

struct KernelChoice {
  std::string name;
  std::string parameter = {};  ///< The key that gave `value`, such as "k" or "k_diameter". Laplace has none.
  std::complex<double> value = {};
  Gravity gravity = {};  ///< Its shape and constant. Its softening is the parameter, if one is given.
  std::optional<Kernel> vector = {};  ///< The whole kernel, where it is a vector kernel.

  [[nodiscard]] Kernel kernel() const;
  /// Whether `value` is the parameter times the cloud's diameter.
  [[nodiscard]] bool per_diameter() const;
  /// The name under "kernel", and the parameter, with any imaginary part under a key of its own.
  [[nodiscard]] Row row() const;
  /// "helmholtz (k = 5)".
  [[nodiscard]] std::string description() const;

  /// Gravity without a softening of its own takes the file's, which must then be one length. Returns what
  /// became of the file's, or nothing where that does not matter.
  std::string settle_softening(const Particles& bodies, const std::filesystem::path& file);
};

/// The flags, laid over the job's "kernel". The default is Laplace.
KernelChoice choose_kernel(const KernelFlags& flags, const Job& job);

/// For a job whose "kernel" is gravity, and so needs no name.
KernelChoice choose_gravity(const Job& job);

/// For a study, whose "kernel" and whose parameters may be lists.
std::vector<KernelChoice> each_kernel(const Job& job);

/// Reads back what `KernelChoice::row` wrote.
KernelChoice kernel_in_row(const Job& row);

}  // namespace farfield::command
