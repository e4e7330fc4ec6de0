// Layer potentials of a density on a mesh, as matrices that are applied but not stored. With a vector kernel,
// the three components of each triangle, vertex or point are adjacent.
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
  /// "collocation" or "galerkin". "auto" is Galerkin's for `Maxwell` and for solves with any vector kernel.
  std::string scheme = "auto";
  /// 1, 3 or 7 Gauss points on each triangle, or 0 for the cheapest. The tolerance holds with any.
  int quadrature = 0;
  /// These three are as for a `Plan`.
  std::string device = "auto";
  int threads = 0;
  std::function<bool()> stop_requested = {};

  // These three are for solves.
  int max_iterations = 1000;
  /// Without it, waves outside a body go wrong near the frequencies at which its inside resonates.
  bool burton_miller = true;
  /// Called on the calling thread.
  std::function<void(const Progress&)> progress = {};

  /// An operator's spaces: "p0", constant on each triangle, or "p1", linear with a value at each vertex.
  /// `Maxwell` has "rwg". "auto" is the first that the operator takes.
  std::string trial = "auto";
  std::string test = "auto";
  /// For a solve inside a solid or a fluid: the force on a unit of volume, such as its weight.
  Point body_force = {};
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

// From densities to values at the centroids or, in Galerkin's scheme, to integrals against the test
// functions. None has the half identity. For `Stokes` and `Kelvin` a normal derivative is a traction.
// `Maxwell`'s double layer is the curl of its single layer.

/// The integral of `G`.
[[nodiscard]] FARFIELD_API Operator single_layer(const Kernel& kernel, const Mesh& mesh,
                                                 const Options& options = {});
/// Of `dG/dn_y`.
[[nodiscard]] FARFIELD_API Operator double_layer(const Kernel& kernel, const Mesh& mesh,
                                                 const Options& options = {});
/// Of `dG/dn_x`.
[[nodiscard]] FARFIELD_API Operator adjoint_double_layer(const Kernel& kernel, const Mesh& mesh,
                                                         const Options& options = {});
/// Minus the normal derivative of the double layer. In Galerkin's scheme it takes "p1" and a scalar kernel.
[[nodiscard]] FARFIELD_API Operator hypersingular(const Kernel& kernel, const Mesh& mesh,
                                                  const Options& options = {});

/// The integrals of the test functions times the trial functions. The test space may also be "n x rwg".
[[nodiscard]] FARFIELD_API Operator mass_matrix(const Mesh& mesh, const Options& options = {});

/// What an "rwg" function is: a current of unit density across an edge, from the first triangle into the
/// second.
struct CurrentEdge {
  std::array<int, 2> vertices;
  std::array<int, 2> triangles;
};

/// In the order of the functions. An edge has one fewer than it has triangles.
[[nodiscard]] FARFIELD_API std::vector<CurrentEdge> current_edges(const Mesh& mesh);

enum class Quantity {
  potential,
  gradient,  ///< Three numbers for each component of the potential. Not for `Maxwell`.
  stress,    ///< Nine numbers, for `Stokes` and `Kelvin`.
  magnetic   ///< `Maxwell`'s curl over `i k`: the magnetic field times the medium's impedance.
};

// From densities to values at points anywhere. On the surface itself, they are principal values.

[[nodiscard]] FARFIELD_API Operator single_layer_potential(const Kernel& kernel, const Mesh& mesh,
                                                           std::span<const Point> points,
                                                           Quantity quantity = Quantity::potential,
                                                           const Options& options = {});
[[nodiscard]] FARFIELD_API Operator double_layer_potential(const Kernel& kernel, const Mesh& mesh,
                                                           std::span<const Point> points,
                                                           Quantity quantity = Quantity::potential,
                                                           const Options& options = {});

// `f` in `layer = f exp(i k r) / r`, far away in directions that need not be unit vectors.

[[nodiscard]] FARFIELD_API std::vector<Complex> single_layer_far_field(const Kernel& kernel, const Mesh& mesh,
                                                                       std::span<const Complex> density,
                                                                       std::span<const Point> directions,
                                                                       const Options& options = {});
[[nodiscard]] FARFIELD_API std::vector<Complex> double_layer_far_field(const Kernel& kernel, const Mesh& mesh,
                                                                       std::span<const Complex> density,
                                                                       std::span<const Point> directions,
                                                                       const Options& options = {});

}  // namespace farfield::bem
