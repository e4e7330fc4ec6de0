// A boundary value problem, checked, and the field that its solution makes.
//
// With `s` = 1 outside and -1 inside, the field in the domain is `u = incident + s (K u - V q)`.
#pragma once

#include "fmm/bem/conditions.hpp"
#include "fmm/bem/forms/form.hpp"

namespace farfield::bem {

/// A connected part of the domain.
struct Region {
  std::size_t triangles = 0;
  bool only_fluxes = true;
  bool has_data = false;
  /// A constant of Laplace's equation that is solved without, since it could dwarf the rest, as 293 K does.
  Complex level = 0;
};

struct Problem {
  /// Refuses all that can be seen to be wrong without a sum.
  Problem(const Kernel& its_kernel, const Mesh& its_mesh, const Conditions& conditions, Side side,
          std::span<const Incident> incidents, const Options& options);

  [[nodiscard]] bool is_closed_at(int triangle) const {
    return mesh.pieces()[mesh.piece_of()[triangle]].closed;
  }
  /// The region that a triangle borders: the index of the piece around it, or `unbounded()`.
  [[nodiscard]] int region_of(int triangle) const;
  [[nodiscard]] int unbounded() const { return static_cast<int>(mesh.pieces().size()); }
  [[nodiscard]] std::vector<std::vector<int>> triangles_by_piece() const;
  /// Its field is decided only up to a constant.
  [[nodiscard]] bool floats(int region) const {
    return wavenumber == 0.0 && region != unbounded() && regions[region].only_fluxes;
  }
  /// Where a uniform field is taken to be 0. That adds a level, which only fluxes leave free.
  [[nodiscard]] Point middle() const {
    return regions.back().only_fluxes ? 0.5 * (mesh.report().lower + mesh.report().upper) : Point{};
  }
  /// The most that a body is wider than it is thick.
  [[nodiscard]] double thinness() const;
  /// The frequency over the least at which the equations could resonate though the problem does not.
  [[nodiscard]] double resonance() const { return resonance_; }
  /// From 0 to 1: how much of Burton and Miller's coupling that calls for.
  [[nodiscard]] double coupling() const { return std::clamp((resonance() - 0.5) / 0.3, 0.0, 1.0); }
  /// The length in the coupling on a closed triangle, in the surface's unit. It has the wavenumber's sign.
  [[nodiscard]] double coupling_length(const Surface& surface, int triangle) const;
  [[nodiscard]] bool is_maxwell() const { return std::holds_alternative<Maxwell>(kernel); }
  /// Whether a piece encloses what is not the domain.
  [[nodiscard]] bool is_body(int piece) const {
    return mesh.pieces()[piece].closed && mesh.pieces()[piece].cavity == (sign < 0);
  }
  /// The layers of a value and a flux on a triangle, in the caller's units. An open sheet has no double
  /// layer.
  [[nodiscard]] Column column_of(const Surface& surface, int triangle, Complex value, Complex flux) const;

  Kernel kernel;
  Mesh mesh;
  Complex wavenumber;
  double sign;
  int components;  ///< Of the conditions.
  bool galerkin;
  Point body_force;
  Boundary boundary;  ///< Without the levels, and without the field of the body force.
  std::vector<Region> regions;
  std::vector<bool> combined;  ///< For each piece of a conductor, whether it has the magnetic equation too.

 private:
  void check_scheme(const Options& options) const;
  void take_out_levels();
  void take_out_weight();
  [[nodiscard]] double find_resonance() const;

  double resonance_;
};

/// A solid's or a fluid's field of even strain.
struct EvenField {
  Point origin = {};
  std::array<Complex, 9> value = {};  ///< At the origin.
  std::array<Complex, 9> gradient = {};
  std::array<Complex, 9> stress = {};
};

struct Solution::State {
  std::shared_ptr<const Problem> problem;
  std::shared_ptr<const Surface> surface;
  Options options;  ///< Without the callbacks.
  std::optional<Incident> incident;
  std::vector<Complex> levels;  ///< Of each region.
  std::vector<bool> driven;     ///< The field is exactly 0 in any other.
  int iterations;
  double residual;
  Stats stats;
  std::vector<Complex> value = {};
  std::vector<Complex> flux = {};
  // These are Galerkin's.
  std::vector<Complex> vertex_value = {};
  std::vector<Complex> coefficients = {};   ///< Without the even fields.
  std::vector<EvenField> even_fields = {};  ///< Of each region, for solids and flows.
};

}  // namespace farfield::bem
