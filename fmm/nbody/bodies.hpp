// The caller's bodies: checked, and in the order that a simulation keeps them.
#pragma once

#include "fmm/nbody/stepper.hpp"

namespace farfield::nbody {

/// How many there are. Refuses arrays whose lengths differ, without reading them.
std::size_t count_bodies(Numbers positions, Numbers velocities, Numbers masses);

/// In double precision on the host.
Bodies copy_bodies(Numbers positions, Numbers velocities, Numbers masses);

/// Refuses a number that is not finite, and a negative mass.
void check_bodies(const Bodies& bodies);

/// The bodies with mass and then the tracers, each in the caller's order.
class BodyOrder {
 public:
  /// Puts the bodies in that order.
  explicit BodyOrder(Bodies& bodies);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t massive() const { return massive_; }

  /// An array with the same count of numbers for each body, back in the caller's order.
  [[nodiscard]] std::vector<double> restored(std::vector<double> numbers) const;

 private:
  std::size_t size_;
  std::size_t massive_;
  std::vector<int> origins_;  ///< Empty where the two orders are the same.
};

}  // namespace farfield::nbody
