// Boundary value problems on a mesh: from conditions to the field anywhere, and capacitance matrices.
//
// A solve that does not converge throws `std::runtime_error`.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <variant>

#include "farfield/bem_operators.hpp"

namespace farfield::bem {

/// A constant, a number for each triangle of a group in ascending order, or a function of their centroids.
/// Galerkin's scheme takes a Dirichlet condition's function at the vertices too.
///
/// `Stokes` and `Kelvin` take three numbers in place of each, or 0. Robin's `a` and `b` may have one or
/// three.
struct Values {
  using Function = std::function<std::vector<Complex>(std::span<const Point>)>;
  std::variant<Complex, std::vector<Complex>, Function> given;

  Values(double constant = 0) : given(Complex(constant)) {}
  Values(Complex constant) : given(constant) {}
  Values(std::vector<Complex> numbers) : given(std::move(numbers)) {}
  Values(const std::vector<double>& numbers) : given(std::vector<Complex>(numbers.begin(), numbers.end())) {}
  Values(const Point& vector) : given(std::vector<Complex>(vector.begin(), vector.end())) {}
  template <std::convertible_to<Function> Callable>
  Values(Callable function) : given(Function(std::move(function))) {}
};

/// `a u + b q = g`, on the total field `u` and its flux `q = du/dn`. For `Stokes` and `Kelvin` it holds for
/// each component of the velocity or displacement, and of the traction `q = stress . n`.
struct Robin {
  Values a;
  Values b;
  Values g;
  bool against_normal = false;  ///< `g` is one number, which stands for `-g n`.
};

struct Dirichlet : Robin {
  explicit Dirichlet(Values u) : Robin{1.0, 0.0, std::move(u)} {}
};

struct Neumann : Robin {
  explicit Neumann(Values q) : Robin{0.0, 1.0, std::move(q)} {}
};

/// The traction `-p n`, for `Stokes` and `Kelvin`.
struct Pressure : Robin {
  explicit Pressure(Values p) : Robin{0.0, 1.0, std::move(p), true} {}
};

/// A perfect conductor, for `Maxwell`: no tangential electric field.
struct Conductor : Dirichlet {
  Conductor() : Dirichlet(0.0) {}
};

/// By the name of a group, and "*" for the other triangles.
using Conditions = std::map<std::string, Robin>;

/// `exp(i k d . x)`, with `d` the direction made a unit vector.
struct PlaneWave {
  Point direction;
  /// `Maxwell`'s electric field, which is made a unit vector. It is at right angles to the direction.
  std::array<Complex, 3> polarization = {};
};

enum class Polarization { vertical, horizontal };

/// From a radar that is `theta` radians from +z, and `phi` from +x towards +y.
[[nodiscard]] FARFIELD_API PlaneWave radar_wave(double theta, double phi, Polarization polarization);

/// The kernel's `G`.
struct PointSource {
  Point position;
  std::array<Complex, 3> strength = {};  ///< What a vector kernel is applied to.
};

/// `g . x`, for Laplace's equation. For `Stokes`, a stream whose velocity is `g`.
struct UniformField {
  Point gradient;
};

using Incident = std::variant<PlaneWave, PointSource, UniformField>;

enum class Side { exterior, interior };

/// Immutable. Its numbers are complex, with imaginary parts of 0 unless `is_complex()`.
class FARFIELD_API Solution {
 public:
  struct State;
  explicit Solution(std::shared_ptr<const State> state);

  /// Whether the kernel or a condition is.
  [[nodiscard]] bool is_complex() const;
  [[nodiscard]] const Kernel& kernel() const;
  /// The total field and its flux at the centroids, with three numbers each for a vector kernel. On an open
  /// sheet, the flux is that out of both its faces. `Maxwell`'s flux is the surface current, times the
  /// medium's impedance.
  [[nodiscard]] const std::vector<Complex>& value() const;
  [[nodiscard]] const std::vector<Complex>& flux() const;
  /// The total field at the vertices, where Galerkin's scheme has found it there. Otherwise it is empty.
  [[nodiscard]] const std::vector<Complex>& vertex_value() const;
  /// Any quantity at the centroids, from the flux and the values on the surface.
  [[nodiscard]] std::vector<Complex> on_surface(Quantity quantity) const;
  [[nodiscard]] std::vector<Complex> surface_gradient() const { return on_surface(Quantity::gradient); }

  /// For `Stokes` and `Kelvin`: the integral of the traction over a group or, with "*", the mesh. That is
  /// what a flow does to a body, or what a support does to a solid.
  [[nodiscard]] std::array<Complex, 3> force(const std::string& group = "*") const;
  [[nodiscard]] std::array<Complex, 3> torque(const std::string& group = "*", const Point& about = {}) const;

  /// A quantity of the total field at each point. It is NaN outside the solved domain.
  /// `stop_requested` is as in `Options`.
  [[nodiscard]] std::vector<Complex> at(std::span<const Point> points,
                                        Quantity quantity = Quantity::potential,
                                        const std::function<bool()>& stop_requested = {}) const;
  /// `f` in `scattered = f exp(i k r) / r`, for an exterior problem. The directions need not be unit vectors.
  [[nodiscard]] std::vector<Complex> far_field(std::span<const Point> directions,
                                               const std::function<bool()>& stop_requested = {}) const;

  /// `4 pi |f|^2`.
  [[nodiscard]] std::vector<double> cross_section(std::span<const Point> directions,
                                                  const std::function<bool()>& stop_requested = {}) const;

  [[nodiscard]] int iterations() const;
  /// The preconditioned residual, over the size of the solution.
  [[nodiscard]] double residual() const;
  /// Of all the solutions that were found together.
  [[nodiscard]] const Stats& stats() const;
  [[nodiscard]] const Mesh& mesh() const;

  /// What `save` writes, by name.
  [[nodiscard]] std::vector<std::pair<std::string, std::vector<Complex>>> surface_fields() const;
  /// Writes a .vtu file for ParaView, with `value`, `flux` and `gradient` on each triangle; or `displacement`
  /// or `velocity`, `traction`, `stress` and `von_mises`; or `electric_field` and `current`.
  void save(const std::filesystem::path& path) const;

 private:
  std::shared_ptr<const State> state_;
};

[[nodiscard]] FARFIELD_API Solution solve(const Kernel& kernel, const Mesh& mesh,
                                          const Conditions& conditions, Side side = Side::exterior,
                                          const std::optional<Incident>& incident = {},
                                          const Options& options = {});

/// A solution for each incident field, from one set-up.
[[nodiscard]] FARFIELD_API std::vector<Solution> solve_each(const Kernel& kernel, const Mesh& mesh,
                                                            const Conditions& conditions, Side side,
                                                            std::span<const Incident> incidents,
                                                            const Options& options = {});

/// Von Mises's equivalent stress, for each nine numbers.
[[nodiscard]] FARFIELD_API std::vector<Complex> von_mises(std::span<const Complex> stresses);

/// For each wave, the radar cross-section of a perfect conductor: back the way it came, and in its own
/// polarization. Many waves are made up of a few solutions.
[[nodiscard]] FARFIELD_API std::vector<double> monostatic(const Kernel& kernel, const Mesh& mesh,
                                                          std::span<const PlaneWave> waves,
                                                          const Options& options = {});

/// Relative permittivities. Inside is what a closed piece encloses, or behind an open sheet's normal.
struct Permittivities {
  double inside = 1;
  double outside = 1;
};

/// By the name of a group: an interface, or a conductor that is also listed as one and lies between these
/// media.
using Dielectrics = std::map<std::string, Permittivities>;

struct Capacitance {
  std::vector<std::string> names;
  /// Row `i`, column `j` is the charge on conductor `i` with `j` at one volt and the others at none: in
  /// farads, for a mesh in metres.
  std::vector<double> matrix;
  /// For each conductor at one volt, a number for each triangle: the free charge in C/m^2, which is 0 on an
  /// interface, and the potential.
  std::vector<double> charge_density;
  std::vector<double> potential;
  int iterations = 0;  ///< The most for one conductor.
  double residual = 0;
  Stats stats;
};

/// Without `conductors`, each group that is no dielectric is one, or each connected part where there are no
/// groups.
[[nodiscard]] FARFIELD_API Capacitance capacitance(const Mesh& mesh,
                                                   const std::vector<std::string>& conductors = {},
                                                   const Dielectrics& dielectrics = {},
                                                   const Options& options = {});

/// What a job would do. The two functions below refuse all that it would, but for where its sources lie.
struct Outline {
  std::string device;
  std::string equation;             ///< In words, such as "Burton-Miller".
  std::size_t bytes = 0;            ///< Roughly, at the peak.
  double edges_for_wavelength = 0;  ///< Of the median length; 0 without waves.
  /// The triangles under each condition, or of each conductor.
  std::vector<std::pair<std::string, std::size_t>> triangles;
};

[[nodiscard]] FARFIELD_API Outline outline_solve(const Kernel& kernel, const Mesh& mesh,
                                                 const Conditions& conditions, Side side,
                                                 std::span<const Incident> incidents = {},
                                                 const Options& options = {});
[[nodiscard]] FARFIELD_API Outline outline_capacitance(const Mesh& mesh,
                                                       const std::vector<std::string>& conductors = {},
                                                       const Dielectrics& dielectrics = {},
                                                       const Options& options = {});

}  // namespace farfield::bem
