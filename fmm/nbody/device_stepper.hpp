// Kicks, drifts and sums over the bodies, over the primitives of any back end.
#pragma once

#include "fmm/nbody/stepper.hpp"
#include "kernels/transfer.hpp"

namespace farfield::FARFIELD_BACKEND {

struct BodySums {
  static constexpr int count = 8;
  double of[count] = {};  ///< Kinetic and potential energy, momentum, and angular momentum.

  FARFIELD_INLINE static BodySums merge(BodySums a, const BodySums& b) {
    FARFIELD_UNROLL
    for (int entry = 0; entry < count; ++entry) a.of[entry] += b.of[entry];
    return a;
  }
};

struct BodyPace : nbody::Pace {
  FARFIELD_INLINE static BodyPace merge(BodyPace a, const BodyPace& b) {
    a.acceleration = std::max(a.acceleration, b.acceleration);
    a.passing = std::max(a.passing, b.passing);
    a.tide = std::max(a.tide, b.tide);
    FARFIELD_UNROLL
    for (int axis = 0; axis < 3; ++axis) a.offsets[axis] += b.offsets[axis];
    a.squares += b.squares;
    return a;
  }
};

/// One kernel for a step's end and the next one's start, so that both have the same bits together as apart.
struct Advance {
  nbody::BodyArrays bodies;
  bool finishes;
  bool begins;
  double finished;
  double begun;

  FARFIELD_INLINE void operator()(int body) const {
    const auto& [masses, velocities, now, next] = bodies;
    if (finishes) now.potential[body] = next.potential[body];
    FARFIELD_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int64_t at = 3 * int64_t{body} + axis;
      if (finishes) {
        velocities[at] = velocities[at] - finished / 2 * now.gradient[at] - finished / 2 * next.gradient[at];
        now.positions[at] = next.positions[at];
        now.gradient[at] = next.gradient[at];
      }
      if (begins)
        next.positions[at] = now.positions[at] + begun * (velocities[at] - begun / 2 * now.gradient[at]);
    }
  }
};

inline void sum_bodies(Device& device, const nbody::BodyArrays& bodies, int count, BodySums* total) {
  const auto sums_of = [=] FARFIELD_DEVICE(int body) {
    const double mass = bodies.masses[body];
    const double* x = bodies.now.positions + 3 * int64_t{body};
    const double* v = bodies.velocities + 3 * int64_t{body};
    const double p[] = {mass * v[0], mass * v[1], mass * v[2]};
    return BodySums{{(p[0] * v[0] + p[1] * v[1] + p[2] * v[2]) / 2, mass * bodies.now.potential[body] / 2,
                     p[0], p[1], p[2], x[1] * p[2] - x[2] * p[1], x[2] * p[0] - x[0] * p[2],
                     x[0] * p[1] - x[1] * p[0]}};
  };
  device.reduce("sum bodies", count, sums_of, total);
}

/// The squares themselves may be out of range.
template <int Count>
FARFIELD_INLINE double norm_of(const double* numbers) {
  double size = 1e-300;
  FARFIELD_UNROLL
  for (int at = 0; at < Count; ++at) size = std::max(size, std::fabs(numbers[at]));
  double squares = 0;
  FARFIELD_UNROLL
  for (int at = 0; at < Count; ++at) squares += (numbers[at] * (1 / size)) * (numbers[at] * (1 / size));
  return size * std::sqrt(squares);
}

inline void find_pace(Device& device, const nbody::BodyArrays& bodies, int count, int64_t reference,
                      const double* hessian, BodyPace* total) {
  const auto pace_of = [=] FARFIELD_DEVICE(int body) {
    const nbody::Placing& now = bodies.now;
    const double* v = bodies.velocities + 3 * int64_t{body};
    const double* other = bodies.velocities + 3 * reference;
    const double relative[] = {v[0] - other[0], v[1] - other[1], v[2] - other[2]};
    BodyPace pace{{norm_of<3>(now.gradient + 3 * int64_t{body})}};
    if (now.potential[body] != 0)
      pace.passing = pace.acceleration / std::fabs(now.potential[body]) * norm_of<3>(relative);
    if (hessian != nullptr) pace.tide = norm_of<9>(hessian + 9 * int64_t{body});
    FARFIELD_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      pace.offsets[axis] = now.positions[3 * int64_t{body} + axis] - now.positions[axis];
      pace.squares += pace.offsets[axis] * pace.offsets[axis];
    }
    return pace;
  };
  device.reduce("find pace", count, pace_of, total);
}

class DeviceStepper final : public nbody::Stepper {
 public:
  DeviceStepper(const DeviceSettings& settings, const nbody::Bodies& bodies)
      : device_(settings), count_(static_cast<int>(bodies.masses.size())) {
    const Device::Scope scope(device_);
    const std::size_t count = count_;
    double* unused = numbers_.reserve(device_, count * nbody::BodyArrays::bytes_for_body / sizeof(double));
    const auto take = [&](int width) { return std::exchange(unused, unused + width * count); };
    arrays_ = {take(1), take(3), {take(3), take(1), take(3)}, {take(3), take(1), take(3)}};
    if (count == 0) return;
    device_.copy(arrays_.masses, bodies.masses.data(), count * sizeof(double));
    device_.copy(arrays_.velocities, bodies.velocities.data(), 3 * count * sizeof(double));
    device_.copy(arrays_.now.positions, bodies.positions.data(), 3 * count * sizeof(double));
    device_.wait();
  }

  [[nodiscard]] const nbody::BodyArrays& arrays() const override { return arrays_; }

  void advance(std::optional<double> finished, std::optional<double> begun) override {
    const Device::Scope scope(device_, "farfield advance");
    device_.for_each(
        "kick and drift", {count_},
        Advance{arrays_, finished.has_value(), begun.has_value(), finished.value_or(0), begun.value_or(0)});
    device_.wait();
  }

  [[nodiscard]] std::vector<double> download(const double* array, std::size_t count) override {
    const Device::Scope scope(device_);
    return FARFIELD_BACKEND::download(device_, array, count);
  }

  [[nodiscard]] nbody::Totals totals() override {
    const Device::Scope scope(device_);
    sum_bodies(device_, arrays_, count_, sums_.reserve(device_, 1));
    const auto [kinetic, potential, px, py, pz, lx, ly, lz] = read(device_, sums_.data()).of;
    return {{kinetic, potential, kinetic + potential}, {px, py, pz}, {lx, ly, lz}};
  }

  [[nodiscard]] nbody::Pace pace(std::size_t reference, const double* hessian) override {
    const Device::Scope scope(device_);
    find_pace(device_, arrays_, count_, static_cast<int64_t>(reference), hessian, pace_.reserve(device_, 1));
    return read(device_, pace_.data());
  }

 private:
  Device device_;  // Before everything that holds its memory.
  int count_;
  Buffer<double> numbers_;
  Buffer<BodySums> sums_;
  Buffer<BodyPace> pace_;
  nbody::BodyArrays arrays_{};
};

inline std::unique_ptr<nbody::Stepper> make_stepper(const DeviceSettings& settings,
                                                    const nbody::Bodies& bodies) {
  return std::make_unique<DeviceStepper>(settings, bodies);
}

}  // namespace farfield::FARFIELD_BACKEND
