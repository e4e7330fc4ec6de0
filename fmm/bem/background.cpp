#include "fmm/bem/background.hpp"

#include <numbers>

#include "fmm/arguments.hpp"
#include "kernels/elastic_terms.hpp"

namespace farfield::bem {
namespace {

Complex part_along(const ComplexVector& vector, const Point& direction) {
  return vector[0] * direction[0] + vector[1] * direction[1] + vector[2] * direction[2];
}

double size_of(const ComplexVector& vector) {
  return std::hypot(std::abs(vector[0]), std::abs(vector[1]), std::abs(vector[2]));
}

Sample scalar_field(Quantity quantity, Complex value, Complex slope, const Point& along) {
  return quantity == Quantity::potential ? Sample{value}
                                         : Sample{slope * along[0], slope * along[1], slope * along[2]};
}

/// A scalar wave has no vector, and any other needs one.
void check_vector(const Problem& problem, const char* name, const ComplexVector& vector) {
  if (!std::isfinite(size_of(vector))) refuse("{} is not finite", name);
  if (components_of(problem.kernel) == 1 && size_of(vector) > 0)
    refuse("{} is given, but the kernel is scalar", name);
  if (components_of(problem.kernel) > 1 && size_of(vector) == 0)
    refuse("{} is missing or 0, and a vector kernel needs it", name);
}

Sample plane_wave_at(const Problem& problem, const PlaneWave& wave, const Point& point, Quantity quantity) {
  const Complex ik = Complex(0, 1) * problem.wavenumber;
  const Point direction = direction_of(wave.direction);
  const Complex value = std::exp(ik * dot(direction, point));
  if (!problem.is_maxwell()) return scalar_field(quantity, value, ik * value, direction);
  const Complex amplitude = value / size_of(wave.polarization);
  if (quantity == Quantity::magnetic) return crossed(direction, wave.polarization, amplitude);
  const Complex along = part_along(wave.polarization, direction);
  Sample field{};
  for (int axis = 0; axis < 3; ++axis)
    field[axis] = amplitude * (wave.polarization[axis] - along * direction[axis]);
  return field;
}

Sample point_force_at(const Problem& problem, const ComplexVector& force, const Point& e, double r,
                      Quantity quantity) {
  const double softness = softness_of(problem.kernel);
  Sample field{};
  for (const Complex part : {Complex(1), Complex(0, 1)}) {
    host::ElasticField<double> own{};
    host::add_force<true>(own, softness, {e[0], e[1], e[2]}, 1 / r,
                          {(force[0] / part).real(), (force[1] / part).real(), (force[2] / part).real()});
    const Complex unit = part / (8 * std::numbers::pi * (1 + softness));
    for (int place = 0; place < (quantity == Quantity::potential ? 3 : 9); ++place) {
      const int row = place / 3;
      const int column = place % 3;
      const double stress = own.gradient[row][column] + own.gradient[column][row] -
                            (row == column ? 2 * (1 - softness) * own.squeeze : 0);
      field[place] +=
          unit * (quantity == Quantity::stress ? stress
                                               : (quantity == Quantity::gradient ? own.gradient[row][column]
                                                                                 : own.displacement[column]) /
                                                     modulus_of(problem.kernel));
    }
  }
  return field;
}

Sample point_source_at(const Problem& problem, const PointSource& source, const Point& point,
                       Quantity quantity) {
  const double r = length(point - source.position);
  if (r == 0) return {};
  const Point e = 1 / r * (point - source.position);
  if (is_elastic(problem.kernel)) return point_force_at(problem, source.strength, e, r, quantity);
  const Complex ikr = Complex(0, r) * problem.wavenumber;
  const Complex value = std::exp(ikr) / (4 * std::numbers::pi * r);
  if (!problem.is_maxwell()) return scalar_field(quantity, value, (ikr - 1.0) / r * value, e);
  if (quantity == Quantity::magnetic) return crossed(e, source.strength, value * (1.0 - 1.0 / ikr));
  const Complex near = (1.0 - ikr) / (ikr * ikr);
  Sample field{};
  for (int axis = 0; axis < 3; ++axis)
    field[axis] = value * ((1.0 + near) * source.strength[axis] -
                           (1.0 + 3.0 * near) * part_along(source.strength, e) * e[axis]);
  return field;
}

}  // namespace

Sample crossed(const Point& direction, const ComplexVector& vector, Complex factor) {
  Sample product{};
  for (int axis = 0; axis < 3; ++axis)
    product[axis] = factor * (direction[(axis + 1) % 3] * vector[(axis + 2) % 3] -
                              direction[(axis + 2) % 3] * vector[(axis + 1) % 3]);
  return product;
}

Sample times_normal(const Sample& matrix, const Point& normal) {
  Sample product{};
  for (int place = 0; place < 9; ++place) product[place / 3] += matrix[place] * normal[place % 3];
  return product;
}

PlaneWave radar_wave(double theta, double phi, Polarization polarization) {
  const Point level = {std::cos(phi), std::sin(phi), 0};
  const Point toward = std::sin(theta) * level + Point{0, 0, std::cos(theta)};
  const Point field = polarization == Polarization::vertical
                          ? std::cos(theta) * level - Point{0, 0, std::sin(theta)}
                          : Point{-level[1], level[0], 0};
  return {-1 * toward, {field[0], field[1], field[2]}};
}

void check_incident(const Problem& problem, const Incident& incident) {
  if (const auto* source = std::get_if<PointSource>(&incident)) {
    check_vector(problem, "the source's strength", source->strength);
    return check_points("the source's position", {&source->position, 1});
  }
  if (problem.sign < 0) refuse("only a point source can be incident on an interior problem");
  if (const auto* wave = std::get_if<PlaneWave>(&incident)) {
    check_points("the plane wave's direction", {&wave->direction, 1});
    if (meshing::magnitude(wave->direction) == 0) refuse("the plane wave's direction is 0");
    if (!is_elastic(problem.kernel)) check_vector(problem, "the polarization", wave->polarization);
    if (!is_complex(problem.kernel)) refuse("a plane wave needs the Helmholtz or the Maxwell kernel");
    if (std::abs(part_along(wave->polarization, direction_of(wave->direction))) >
        1e-3 * size_of(wave->polarization))
      refuse("the polarization is not at right angles to the plane wave's direction");
  } else {
    check_points("the uniform field", {&std::get<UniformField>(incident).gradient, 1});
    if (problem.wavenumber != 0.0 || std::holds_alternative<Kelvin>(problem.kernel))
      refuse("a uniform field needs the Laplace kernel, or Stokes");
  }
}

bool has_complex_strength(const std::optional<Incident>& incident) {
  const auto* source = incident ? std::get_if<PointSource>(&*incident) : nullptr;
  return source != nullptr &&
         std::ranges::any_of(source->strength, [](Complex part) { return part.imag() != 0; });
}

std::optional<Point> singularity_of(const Incident& incident, const Surface& surface) {
  const auto* source = std::get_if<PointSource>(&incident);
  return source != nullptr ? std::optional(surface.local(source->position)) : std::nullopt;
}

Sample incident_at(const Problem& problem, const std::optional<Incident>& incident, const Point& point,
                   Quantity quantity) {
  if (!incident) return {};
  if (const auto* wave = std::get_if<PlaneWave>(&*incident))
    return plane_wave_at(problem, *wave, point, quantity);
  if (const auto* source = std::get_if<PointSource>(&*incident))
    return point_source_at(problem, *source, point, quantity);
  const Point& g = std::get<UniformField>(*incident).gradient;
  if (is_elastic(problem.kernel))
    return quantity == Quantity::potential ? Sample{g[0], g[1], g[2]} : Sample{};
  return scalar_field(quantity, dot(g, point - problem.middle()), 1, g);
}

Sample weight_at(const Problem& problem, const Point& point, Quantity quantity) {
  if (problem.body_force == Point{}) return {};
  const Point down = direction_of(problem.body_force);
  const double depth = dot(down, point - 0.5 * (problem.mesh.report().lower + problem.mesh.report().upper));
  const double softness = softness_of(problem.kernel);
  const double stress = -dot(problem.body_force, down) * depth / (1 + softness);
  const double strain = stress * softness / modulus_of(problem.kernel);
  Sample field{};
  for (int place = 0; place < (quantity == Quantity::potential ? 3 : 9); ++place) {
    const double along = down[place / 3] * down[place % 3];
    field[place] = quantity == Quantity::potential ? strain * depth / 2 * down[place]
                   : quantity == Quantity::gradient
                       ? strain * along
                       : stress * (2 * softness * along + (place % 4 == 0 ? 1 - softness : 0));
  }
  return field;
}

}  // namespace farfield::bem
