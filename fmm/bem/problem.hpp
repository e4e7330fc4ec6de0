// A boundary value problem, checked, and the field that its solution makes.
//
// With `s` = 1 outside and -1 inside, the field in the domain is `u = incident + s (K u - V q)`.
#pragma once

#include "fmm/bem/conditions.hpp"
#include "fmm/bem/layer_matrix.hpp"

namespace farfield::bem {

struct Problem {
  /// Refuses all that can be seen to be wrong without a sum.
  Problem(const Kernel& its_kernel, const Mesh& its_mesh, const Conditions& conditions, Side side,
          std::span<const Incident> incidents);

  [[nodiscard]] bool is_closed_at(int triangle) const {
    return mesh.pieces()[mesh.piece_of()[triangle]].closed;
  }
  /// The piece whose inside is the region of the domain that this piece borders, or -1 for the unbounded one.
  [[nodiscard]] int region_of(int piece) const;
  /// The frequency over the least at which the equations could resonate though the problem does not.
  [[nodiscard]] double resonance() const;
  /// From 0 to 1: how much of Burton and Miller's coupling that calls for.
  [[nodiscard]] double coupling() const { return std::clamp((resonance() - 0.5) / 0.3, 0.0, 1.0); }
  /// The layers of a value and a flux on a triangle, in the caller's units. An open sheet has no double
  /// layer.
  [[nodiscard]] Column column_of(const Surface& surface, int triangle, Complex value, Complex flux) const;

  Kernel kernel;
  Mesh mesh;
  Complex wavenumber;
  double sign;
  Boundary boundary;
  /// As in `System`. Only Laplace's equation has such regions.
  std::vector<int> floating;
};

/// How much of a small ball about each point is in the domain: 0, 1, or on the surface something between.
std::vector<double> domain_shares(const Machine& machine, const Problem& problem, const Surface& surface,
                                  std::span<const Point> points);

/// Refuses fluxes and sources that do not balance in a floating region.
void check_balance(const Machine& machine, const Problem& problem, const Surface& surface,
                   const std::optional<Incident>& incident);

struct FieldAtPoint {
  Complex value;
  std::array<Complex, 3> gradient;
};

FieldAtPoint incident_at(const std::optional<Incident>& incident, Complex wavenumber, const Point& point);

struct Solution::State {
  std::shared_ptr<const Problem> problem;
  std::shared_ptr<const Surface> surface;
  Options options;  ///< Without the callbacks.
  std::optional<Incident> incident;
  std::vector<Complex> value;
  std::vector<Complex> flux;
  int iterations;
  double residual;
  Stats stats;
};

}  // namespace farfield::bem
