// What a simulation asks of a back end. device_stepper.hpp implements it once for all.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "farfield/nbody.hpp"

namespace farfield::nbody {

/// On the host. `x0, y0, z0, x1, ...`, and likewise.
struct Bodies {
  std::vector<double> positions;
  std::vector<double> velocities;
  std::vector<double> masses;
};

/// Positions, and the field at them.
struct Placing {
  double* positions;
  double* potential;
  double* gradient;
};

/// On the device, where they never move. The forces of a step are summed into `next`, so `now` survives a
/// failure.
struct BodyArrays {
  double* masses;
  double* velocities;
  Placing now;
  Placing next;

  static constexpr std::size_t bytes_for_body = 18 * sizeof(double);
};

/// What limits a time step.
struct Pace {
  double acceleration = 0;  ///< The greatest.
  double passing =
      0;  ///< Likewise, of the speed over `|potential / a|`, which is about the distance of what pulls.
  double tide = 0;         ///< Likewise, of the Hessian's norm.
  double offsets[3] = {};  ///< From the first body, summed.
  double squares = 0;      ///< Likewise.
};

/// Every call is complete when it returns.
class Stepper {
 public:
  virtual ~Stepper() = default;

  [[nodiscard]] virtual const BodyArrays& arrays() const = 0;

  /// With `finished`, ends the step of that length which led to `next`, and makes that `now`. With `begun`,
  /// then sets the positions of `next` for a step of that length.
  virtual void advance(std::optional<double> finished, std::optional<double> begun) = 0;

  [[nodiscard]] virtual std::vector<double> download(const double* array, std::size_t count) = 0;
  [[nodiscard]] virtual Totals totals() = 0;
  /// Speeds are relative to the body `reference`. The `hessian` may be null.
  [[nodiscard]] virtual Pace pace(std::size_t reference, const double* hessian) = 0;
};

}  // namespace farfield::nbody
