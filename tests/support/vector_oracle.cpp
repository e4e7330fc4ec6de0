#include "tests/support/vector_oracle.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace farfield::testing {
namespace {

using Long = long double;
using Wide = std::complex<Long>;
using Offset = std::array<Long, 3>;
using Triple = std::array<Wide, 3>;

constexpr Long pi = std::numbers::pi_v<Long>;

struct VectorSource {
  Triple charge = {};
  Triple stresslet = {};
  Offset normal = {};
};

template <class First, class Second>
auto inner(const First& a, const Second& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

Triple displacement(const Kelvin& solid, const VectorSource& source, const Offset& d) {
  const auto& [f, s, n] = source;
  const Long nu = solid.poisson_ratio;
  const Long r2 = inner(d, d);
  const Long r = std::sqrt(r2);
  Triple u;
  for (int i = 0; i < 3; ++i) {
    const Wide traction = (1 - 2 * nu) * (inner(d, n) * s[i] + inner(d, s) * n[i] - inner(n, s) * d[i]) +
                          3 * d[i] * inner(d, n) / r2 * inner(d, s);
    u[i] = ((3 - 4 * nu) * f[i] + d[i] / r2 * inner(d, f)) / (16 * pi * solid.shear_modulus * (1 - nu) * r) +
           traction / (8 * pi * (1 - nu) * r2 * r);
  }
  return u;
}

Wide fluid_pressure(Long viscosity, const VectorSource& source, const Offset& d) {
  const auto& [f, s, n] = source;
  const Long r2 = inner(d, d);
  return (inner(d, f) + 2 * viscosity * (3 * inner(d, n) / r2 * inner(d, s) - inner(n, s))) /
         (4 * pi * r2 * std::sqrt(r2));
}

Triple times(const Triple& vector, Wide factor) {
  return {vector[0] * factor, vector[1] * factor, vector[2] * factor};
}

Triple vector_potential(Wide k, const Triple& current, const Offset& d) {
  const Long r = std::sqrt(inner(d, d));
  return times(current, std::exp(Wide(0, r) * k) / (4 * pi * r));
}

Triple electric_field(Wide k, const Triple& current, const Offset& d) {
  const Triple potential = vector_potential(k, current, d);
  const Wide q = Wide(0, 1) / (k * std::sqrt(inner(d, d)));
  const Wide radial = (Long{1} + Long{3} * (q + q * q)) * inner(d, potential) / inner(d, d);
  Triple field = times(potential, Long{1} + q + q * q);
  for (int i = 0; i < 3; ++i) field[i] -= radial * d[i];
  return field;
}

/// The component, and then the derivative's axis.
template <class Function>
std::array<Triple, 3> jacobian(const Function& function, const Offset& d) {
  const Long step = 5e-7L * std::sqrt(inner(d, d));
  std::array<Triple, 3> slopes;
  for (int axis = 0; axis < 3; ++axis) {
    Offset moved = d;
    moved[axis] = d[axis] + step;
    const Triple ahead = function(moved);
    moved[axis] = d[axis] - step;
    const Triple behind = function(moved);
    for (int i = 0; i < 3; ++i) slopes[i][axis] = (ahead[i] - behind[i]) / (2 * step);
  }
  return slopes;
}

/// `field` is that of one target.
void add_source(const Kernel& kernel, const VectorSource& source, const Offset& d,
                const FieldView<Complex>& field) {
  const auto add = [&](const auto& function) {
    const Triple value = function(d);
    const auto slopes = jacobian(function, d);
    for (int i = 0; i < 3; ++i) {
      field.potential[i] += Complex(value[i]);
      for (int k = 0; k < 3; ++k) field.gradient[3 * i + k] += Complex(slopes[i][k]);
    }
    return slopes[0][0] + slopes[1][1] + slopes[2][2];
  };
  if (const auto* light = std::get_if<Maxwell>(&kernel)) {
    add([&](const Offset& at) { return electric_field(light->k, source.charge, at); });
    const auto slopes =
        jacobian([&](const Offset& at) { return vector_potential(light->k, source.charge, at); }, d);
    for (int i = 0; i < 3; ++i)
      field.curl[i] += Complex(slopes[(i + 2) % 3][(i + 1) % 3] - slopes[(i + 1) % 3][(i + 2) % 3]);
    return;
  }
  const auto* fluid = std::get_if<Stokes>(&kernel);
  const Kelvin solid = fluid != nullptr ? Kelvin{fluid->viscosity, 0.5} : std::get<Kelvin>(kernel);
  const Wide divergence = add([&](const Offset& at) { return displacement(solid, source, at); });
  const Long nu = solid.poisson_ratio;
  field.pressure[0] += Complex(fluid != nullptr ? fluid_pressure(fluid->viscosity, source, d)
                                                : -2 * solid.shear_modulus * nu / (1 - 2 * nu) * divergence);
}

}  // namespace

VectorOracle::VectorOracle(const VectorProblem& problem, std::size_t samples)
    : exact_{std::vector<Complex>(3 * samples),
             std::vector<Complex>(9 * samples),
             {},
             std::vector<Complex>(samples),
             std::vector<Complex>(3 * samples)} {
  const Points& targets = problem.targets ? *problem.targets : problem.sources;
  for (std::size_t sample = 0; sample < samples; ++sample) {
    targets_.push_back(sample * targets.size() / samples);
    const auto own = [&](std::vector<Complex>& all, std::size_t width) {
      return std::span(all).subspan(width * sample, width);
    };
    const FieldView<Complex> field{
        own(exact_.potential, 3), own(exact_.gradient, 9), {}, own(exact_.pressure, 1), own(exact_.curl, 3)};
    for (std::size_t index = 0; index < problem.sources.size(); ++index) {
      VectorSource source;
      Offset d;
      for (std::size_t axis = 0; axis < 3; ++axis) {
        d[axis] = Long{targets[targets_.back()][axis]} - problem.sources[index][axis];
        if (!problem.charges.empty()) source.charge[axis] = problem.charges[3 * index + axis];
        if (problem.stresslets.empty()) continue;
        source.stresslet[axis] = problem.stresslets[3 * index + axis];
        source.normal[axis] = problem.normals[index][axis];
      }
      if (inner(d, d) > 0) add_source(problem.kernel, source, d, field);
    }
  }
}

double VectorOracle::error(const Field<Complex>& field) const {
  using Whole = Field<Complex>;
  double worst = 0;
  for (const auto output : {&Whole::potential, &Whole::gradient, &Whole::pressure, &Whole::curl}) {
    const std::vector<Complex>& exact = exact_.*output;
    const std::size_t width = exact.size() / targets_.size();
    double error = 0;
    double size = 0;
    for (std::size_t index = 0; index < exact.size() && !(field.*output).empty(); ++index) {
      const Complex found = (field.*output).at(targets_[index / width] * width + index % width);
      error = std::hypot(error, std::abs(found - exact[index]));
      size = std::hypot(size, std::abs(exact[index]));
    }
    if (error != 0) worst = std::isnan(error) ? HUGE_VAL : std::max(worst, error / size);
  }
  return worst;
}

}  // namespace farfield::testing
