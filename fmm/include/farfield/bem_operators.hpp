// Layer potentials of a density that is constant on each triangle, as matrices that are applied but not
// stored.
//
// An operator keeps what it needs of its mesh. Copies of one share their state, and take turns on it.
#pragma once

#include <complex>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "farfield/mesh.hpp"
#include "farfield/plan.hpp"

namespace farfield::bem {

using Complex = std::complex<double>;

struct Progress {
  std::string stage;  ///< "preconditioner", "operator" or "iterating".
  int iteration = 0;
  double residual = 1;
};

struct Options {
  /// From 1e-1 to 1e-8. An operator holds `|A x - A_exact x| <= tolerance |A| |x|`, and a solve that relative
  /// error against the exact solution on its mesh.
  double tolerance = 1e-4;
  std::string scheme = "auto";  ///< Or "collocation".
  /// 1, 3 or 7 Gauss points on each triangle, or 0 for the cheapest. The tolerance holds with any.
  int quadrature = 0;
  /// These three are as for a `Plan`.
  std::string device = "auto";
  int threads = 0;
  std::function<bool()> stop_requested = {};

  // The rest is for solves.
  int max_iterations = 1000;
  /// Without it, waves outside a body go wrong near the frequencies at which its inside resonates.
  bool burton_miller = true;
  /// Called on the calling thread.
  std::function<void(const Progress&)> progress = {};
};

struct Stats {
  std::string device;
  std::size_t sources = 0;      ///< Gauss points.
  std::size_t corrections = 0;  ///< Entries of the matrix that are integrated exactly.
  std::size_t bytes = 0;        ///< Held on the device.
  int products = 0;
  /// "search", "corrections" and "tree" for the set-up; "sum" and "near" for all products so far. A solve
  /// adds "preconditioner", "data" and "gmres".
  std::vector<Phase> seconds;
};

class FARFIELD_API Operator {
 public:
  struct State;
  explicit Operator(std::shared_ptr<State> state, bool adjoint = false);

  [[nodiscard]] std::size_t rows() const;
  [[nodiscard]] std::size_t columns() const;
  [[nodiscard]] bool is_complex() const;

  /// `y = A x`, on the host or on the operator's GPU, for one vector or for several that lie end to end. `y`
  /// is written to, is in double precision, and is complex if the operator or `x` is.
  void apply_into(Numbers x, Numbers y) const;

  /// The same into a new host vector of `double` or `Complex`.
  template <Value T>
  [[nodiscard]] std::vector<T> apply(Numbers x) const {
    std::vector<T> y(vectors_in(x) * rows());
    apply_into(x, y);
    return y;
  }

  /// The conjugate transpose. Its first product sets it up.
  [[nodiscard]] Operator adjoint() const;

  /// Every entry integrated exactly, row after row. `matrix` is on the host, and otherwise like `y`.
  void dense_into(Numbers matrix) const;

  template <Value T>
  [[nodiscard]] std::vector<T> to_dense() const {
    std::vector<T> matrix(dense_size());
    dense_into(matrix);
    return matrix;
  }

  /// `rows() * columns()`. Throws `MemoryError` where the host has no room for so many.
  [[nodiscard]] std::size_t dense_size() const;

  [[nodiscard]] Stats stats() const;

 private:
  [[nodiscard]] std::size_t vectors_in(Numbers x) const;

  std::shared_ptr<State> state_;
  bool adjoint_;
};

// From densities to values at the centroids. None has the half identity.

/// The integral of `G`.
[[nodiscard]] FARFIELD_API Operator single_layer(const Kernel& kernel, const Mesh& mesh,
                                                 const Options& options = {});
/// Of `dG/dn_y`.
[[nodiscard]] FARFIELD_API Operator double_layer(const Kernel& kernel, const Mesh& mesh,
                                                 const Options& options = {});
/// Of `dG/dn_x`.
[[nodiscard]] FARFIELD_API Operator adjoint_double_layer(const Kernel& kernel, const Mesh& mesh,
                                                         const Options& options = {});
/// Minus the normal derivative of the double layer.
[[nodiscard]] FARFIELD_API Operator hypersingular(const Kernel& kernel, const Mesh& mesh,
                                                  const Options& options = {});

/// A gradient has three rows for each point.
enum class Quantity { potential, gradient };

// From densities to values at points anywhere. On the surface itself, they are principal values.

[[nodiscard]] FARFIELD_API Operator single_layer_potential(const Kernel& kernel, const Mesh& mesh,
                                                           std::span<const Point> points,
                                                           Quantity quantity = Quantity::potential,
                                                           const Options& options = {});
[[nodiscard]] FARFIELD_API Operator double_layer_potential(const Kernel& kernel, const Mesh& mesh,
                                                           std::span<const Point> points,
                                                           Quantity quantity = Quantity::potential,
                                                           const Options& options = {});

}  // namespace farfield::bem
