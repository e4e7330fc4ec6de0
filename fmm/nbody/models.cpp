// Initial conditions. The standard fixes this generator's bits, but not those of its distributions.
#include <cmath>
#include <numbers>
#include <random>

#include "farfield/nbody.hpp"
#include "fmm/arguments.hpp"
#include "fmm/placement.hpp"

namespace farfield::nbody {
namespace {

void check_positive(const char* name, double value) {
  if (!(value >= 1e-100) || value > 1e100) refuse("{} is {}; it must be from 1e-100 to 1e100", name, value);
}

class ModelMaker {
 public:
  ModelMaker(const Cluster& cluster, std::size_t least) : bits_(cluster.seed), constant_(cluster.G) {
    const std::size_t count = cluster.count;
    if (count < least || count > max_points)
      refuse("count is {}; it must be from {} to {}", count, least, max_points);
    check_positive("mass", cluster.mass);
    check_positive("radius", cluster.radius);
    check_positive("G", cluster.G);
    if (const std::size_t bytes = 7 * sizeof(double) * count; bytes > fastest_cpu_place().memory())
      throw MemoryError(fmt::format("{} bodies need {} bytes, and the host has {}", count, bytes,
                                    fastest_cpu_place().memory()),
                        bytes);
    body_mass_ = cluster.mass / static_cast<double>(count);
    bodies.charges.assign(count, body_mass_);
    bodies.positions.reserve(3 * count);
    bodies.velocities.reserve(3 * count);
  }

  /// Radii by inverting the enclosed mass, and speeds by rejection from the distribution function.
  void add_plummer(std::size_t count, double radius) {
    const double central_escape = std::sqrt(2 * constant_ * body_mass_ * static_cast<double>(count) / radius);
    for (std::size_t body = 0; body < count; ++body) {
      const double r = 1 / std::sqrt(std::pow(0.999 * uniform(), -2.0 / 3) - 1);
      double share = uniform();  // Of the speed of escape.
      while (0.1 * uniform() > share * share * std::pow(1 - share * share, 3.5)) share = uniform();
      add_body(radius * r, share * central_escape * std::pow(1 + r * r, -0.25));
    }
  }

  void add_ball(std::size_t count, double radius, double virial_ratio) {
    const double speed =
        std::sqrt(virial_ratio * 0.6 * constant_ * body_mass_ * static_cast<double>(count) / radius);
    for (std::size_t body = 0; body < count; ++body) add_body(radius * std::cbrt(uniform()), speed);
  }

  /// Gives the centre of mass of the last `count` bodies this position and velocity.
  void place_last(std::size_t count, const Vector& position = {}, const Vector& velocity = {}) {
    for (const auto& [array, wanted] :
         {std::pair{&bodies.positions, position}, {&bodies.velocities, velocity}}) {
      const std::span numbers = std::span(*array).last(3 * count);
      Vector mean{};
      for (std::size_t at = 0; at < numbers.size(); ++at)
        mean[at % 3] += numbers[at] / static_cast<double>(count);
      for (std::size_t at = 0; at < numbers.size(); ++at) numbers[at] += wanted[at % 3] - mean[at % 3];
    }
  }

  Particles bodies;

 private:
  /// Between 0 and 1, and neither.
  double uniform() { return (static_cast<double>(bits_() >> 12) + 0.5) * 0x1p-52; }

  void add_body(double distance, double speed) {
    for (const auto& [array, length] :
         {std::pair{&bodies.positions, distance}, {&bodies.velocities, speed}}) {
      const double z = 2 * uniform() - 1;
      const double angle = 2 * std::numbers::pi * uniform();
      const double across = length * std::sqrt(1 - z * z);
      array->insert(array->end(), {across * std::cos(angle), across * std::sin(angle), length * z});
    }
  }

  std::mt19937_64 bits_;
  double constant_;
  double body_mass_ = 0;
};

}  // namespace

Particles plummer(const Cluster& cluster) {
  ModelMaker maker(cluster, 1);
  maker.add_plummer(cluster.count, cluster.radius);
  maker.place_last(cluster.count);
  return std::move(maker.bodies);
}

Particles cold_collapse(const Cluster& cluster, double virial_ratio) {
  if (!(virial_ratio >= 0) || virial_ratio > 1e6)
    refuse("virial_ratio is {}; it must be from 0 to 1e6", virial_ratio);
  ModelMaker maker(cluster, 1);
  maker.add_ball(cluster.count, cluster.radius, virial_ratio);
  maker.place_last(cluster.count);
  return std::move(maker.bodies);
}

Particles collision(const Cluster& cluster, const Encounter& encounter) {
  const auto [separation, pericentre, mass_ratio] = encounter;
  check_positive("separation", separation);
  check_positive("mass_ratio", mass_ratio);
  if (!(pericentre >= 0) || pericentre > separation)
    refuse("pericentre is {}; it must be from 0 to the separation, {}", pericentre, separation);
  ModelMaker maker(cluster, 2);
  const auto all = static_cast<double>(cluster.count);
  const double first = std::round(all / (1 + mass_ratio));
  if (first == 0 || first == all)
    refuse("mass_ratio is {}, which leaves one cluster none of the {} bodies", mass_ratio, cluster.count);

  const double distance = separation * cluster.radius;
  const double speed = std::sqrt(2 * cluster.G * cluster.mass / distance);
  const double inwards = speed * std::sqrt(1 - pericentre / separation);
  const double across = speed * std::sqrt(pericentre / separation);
  // Each lies from the centre of mass by the other's share of the mass.
  for (const auto& [count, lever] : {std::pair{first, first / all - 1}, {all - first, first / all}}) {
    maker.add_plummer(static_cast<std::size_t>(count), cluster.radius * std::cbrt(count / first));
    maker.place_last(static_cast<std::size_t>(count), {lever * distance, 0, 0},
                     {-lever * inwards, lever * across, 0});
  }
  return std::move(maker.bodies);
}

}  // namespace farfield::nbody
