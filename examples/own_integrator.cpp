// One plan serves every force of your own integrator. Here that is of fourth order, and adds a galaxy's pull
// to the gravity of a star cluster.
#include <cmath>
#include <cstdio>
#include <farfield/farfield.hpp>

namespace {

class OrbitingCluster {
 public:
  OrbitingCluster() {
    for (std::size_t star = 0; star < stars_.size(); ++star) {
      stars_.positions[3 * star] += orbit_radius;
      stars_.velocities[3 * star + 1] += circular_speed;
    }
    sum_forces();
  }

  /// Yoshida's three leapfrog steps, of which the second runs backwards.
  void step(double dt) {
    const double outer = 1 / (2 - std::cbrt(2));
    for (const double share : {outer, 1 - 2 * outer, outer}) {
      kick(share * dt / 2);
      for (std::size_t at = 0; at < stars_.positions.size(); ++at)
        stars_.positions[at] += share * dt * stars_.velocities[at];
      sum_forces();
      kick(share * dt / 2);
    }
  }

  [[nodiscard]] double energy() const {
    double total = 0;
    for (std::size_t star = 0; star < stars_.size(); ++star) {
      const double galaxy = circular_speed * circular_speed / 2 *
                            std::log(square(stars_.positions, star) / (orbit_radius * orbit_radius));
      total += stars_.charges[star] * (square(stars_.velocities, star) / 2 + potential_[star] / 2 + galaxy);
    }
    return total;
  }

 private:
  static constexpr double orbit_radius = 50;
  static constexpr double circular_speed = 2;

  static double square(const std::vector<double>& vectors, std::size_t star) {
    return std::pow(std::hypot(vectors[3 * star], vectors[3 * star + 1], vectors[3 * star + 2]), 2);
  }

  /// The arrays could as well be on the GPU.
  void sum_forces() {
    plan_.step(stars_.positions, stars_.charges, farfield::FieldView<double>{potential_, gradient_});
  }

  void kick(double dt) {
    for (std::size_t at = 0; at < gradient_.size(); ++at) {
      const double galaxy =
          circular_speed * circular_speed * stars_.positions[at] / square(stars_.positions, at / 3);
      stars_.velocities[at] -= dt * (gradient_[at] + galaxy);
    }
  }

  farfield::Particles stars_ = farfield::nbody::plummer({.count = 5000});
  std::vector<double> potential_ = std::vector<double>(stars_.size());
  std::vector<double> gradient_ = std::vector<double>(3 * stars_.size());
  farfield::Plan plan_{farfield::Gravity{.softening = 0.05},
                       {.gradient = true, .tolerance = 1e-4, .usual_sums = 60}};
};

}  // namespace

int main() {
  OrbitingCluster cluster;
  const double before = cluster.energy();
  for (int step = 0; step < 20; ++step) cluster.step(0.05);
  const double change = cluster.energy() / before - 1;
  std::printf("energy %.6f, changed by %.1e of itself\n", before, change);
  return std::fabs(change) < 1e-5 ? 0 : 1;
}
