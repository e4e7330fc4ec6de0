// What a plan asks of a back end. engine/ implements it once, and is compiled for each.
//
// The plan has checked everything that can be checked without reading the arrays.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "farfield/device_array.hpp"
#include "farfield/devices.hpp"
#include "farfield/plan.hpp"
#include "fmm/recipe.hpp"
#include "kernels/device_settings.hpp"

namespace farfield {

/// Of one set.
inline Layout layout_of(const Job& job, const Strengths& strengths, const FieldNumbers& field) {
  const Family family = job.kernel.family;
  const bool has_no_pressure = family == Family::elastic && job.kernel.pressure_factor == 0;
  return {job.order,
          strengths.dipoles.size + strengths.stresslets.size > 0,
          field[0].complex ? 2 : 1,
          1,
          family,
          family != Family::scalar && field[2].size > 0 && !has_no_pressure};
}

class Engine {
 public:
  virtual ~Engine() = default;

  /// Bad coordinates are refused before anything changes. After any other failure there are no points.
  virtual void set_points(Numbers sources, std::optional<Numbers> targets) = 0;
  /// There is at least one set. The arrays of `field` are written to.
  virtual void evaluate(const Strengths& strengths, const FieldNumbers& field) = 0;
  virtual void step(Numbers sources, std::optional<Numbers> targets, const Strengths& strengths,
                    const FieldNumbers& field) = 0;
  virtual double check(const FieldNumbers& field, const Strengths& strengths, int samples) = 0;

  /// The sources' or the targets' coordinates, on the host and in the caller's order.
  [[nodiscard]] virtual std::vector<double> positions(bool of_targets) = 0;

  /// Empty while there are no points.
  [[nodiscard]] virtual std::optional<Size> size() const = 0;

  /// All but the fields that name the device.
  [[nodiscard]] virtual Stats stats() const = 0;
};

namespace nbody {
class Stepper;
struct Bodies;
}  // namespace nbody

struct Backend {
  std::unique_ptr<Engine> (*make_engine)(const Job&, const DeviceSettings&);
  std::unique_ptr<nbody::Stepper> (*make_stepper)(const DeviceSettings&, const nbody::Bodies&);
  std::shared_ptr<void> (*allocate)(std::size_t bytes, int ordinal);
  void (*copy)(void* to, const void* from, std::size_t bytes, int ordinal);
  void (*convert)(const StridedArray& from, void* to, bool single, std::size_t step, int ordinal);
  Tuning tuning;
};

// Data, so that no code of an instruction set runs before the CPU is known to have it.
// clang-format off
namespace cpu_baseline { extern const Backend backend; }
namespace cpu_avx2 { extern const Backend backend; }
namespace cpu_avx512 { extern const Backend backend; }
namespace cuda_gpu { extern const Backend backend; }
// clang-format on

}  // namespace farfield
