// Measures a field's error against a direct sum at a few of its targets, in the measure of the tolerance:
// the relative L2 error of each quantity, against the field or a tenth of its uncancelled size.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "fmm/engine/charges.hpp"
#include "fmm/engine/direct_sum.hpp"
#include "fmm/engine/results.hpp"
#include "kernels/transfer.hpp"

namespace farfield::FARFIELD_BACKEND {

/// Reads the sum's own field at a slot.
struct StoredField {
  SortedPoints targets;
  const double* field;

  FARFIELD_INLINE double operator()(int slot, int output) const {
    return field[int64_t{output} * targets.count + targets.point(slot)];
  }
};

/// Reads a field of the caller's at a slot, in the sum's units.
struct CallerField {
  SortedPoints targets;
  InputArray of[2];
  Rescaling rescale[2];

  FARFIELD_INLINE double operator()(int slot, int output) const {
    const int64_t index = caller_index(targets.member(slot), output);
    return output == 0 ? rescale[0](of[0][index]) : rescale[1](of[1][index]);
  }
};

/// The samples are spread evenly over the slots, and so over every part of the tree that holds many targets.
inline void gather_probes(Device& device, const SortedPoints& targets, const SortedPoints& probes) {
  device.for_each("gather probes", {probes.count}, [=] FARFIELD_DEVICE(int probe) {
    const int point = targets.point(sample_index(targets.members, probe, probes.count));
    FARFIELD_UNROLL
    for (int axis = 0; axis < 3; ++axis) probes.points.axis[axis][probe] = targets.points.axis[axis][point];
  });
}

template <class AnyField>
void sample_field(Device& device, const AnyField& field, int probes, int outputs, double* values) {
  device.for_each("sample field", {probes}, [=] FARFIELD_DEVICE(int probe) {
    const int slot = sample_index(field.targets.members, probe, probes);
    for (int output = 0; output < outputs; ++output)
      values[int64_t{output} * probes + probe] = field(slot, output);
  });
}

struct ChargeTotal {
  double sum = 0;

  FARFIELD_INLINE static ChargeTotal merge(ChargeTotal a, ChargeTotal b) { return {a.sum + b.sum}; }
};

/// Lists every source with its own charge, which is what the uncancelled size is defined on.
inline void list_members(Device& device, const SlotCharges& charge_in, PointArrays points, double* charges,
                         ChargeTotal* total) {
  const SortedPoints sources = charge_in.sources;
  const auto list = [=] FARFIELD_DEVICE(int slot) {
    if (charges != nullptr) {
      charges[slot] = charge_in(slot);
      FARFIELD_UNROLL
      for (int axis = 0; axis < 3; ++axis)
        points.axis[axis][slot] = sources.points.axis[axis][sources.point(slot)];
    }
    return ChargeTotal{charge_in(slot)};
  };
  device.reduce("list members", sources.members, list, total);
}

/// For each quantity, a length at each probe.
using ProbeLengths = std::array<std::vector<double>, 2>;

inline double root_mean_square(const std::vector<double>& lengths) {
  double norm = 0;
  for (const double length : lengths) norm = std::hypot(norm, length);
  return norm / std::sqrt(static_cast<double>(lengths.size()));
}

template <class Kernel, class Pair>
class Probes {
 public:
  static constexpr int quantities = quantity_of(Pair::outputs - 1) + 1;

  /// Picks the targets, and sums the field there.
  void take(Device& device, const Sum& sum, const SlotCharges& charge_in, int samples, Accuracy accuracy) {
    const int count = std::min(samples, sum.targets.members);
    charge_in_ = charge_in;
    sum_ = sum;
    sum_.targets = {points_.reserve(device, count), count, count};
    sum_.separate = true;
    sum_.field = values_.reserve(device, int64_t{Kernel::Magnitudes::outputs} * count);
    gather_probes(device, sum.targets, sum_.targets);
    direct_.run<Pair, double>(device, sum_, accuracy);
    exact_ = download(device, sum_.field, int64_t{Pair::outputs} * count);
    floors_ = {};
  }

  /// How far `field` is from the direct sum.
  template <class AnyField>
  ProbeLengths errors(Device& device, const AnyField& field) {
    sample_field(device, field, sum_.targets.count, Pair::outputs, sum_.field);
    std::vector<double> errors = download(device, sum_.field, exact_.size());
    for (std::size_t index = 0; index < errors.size(); ++index) errors[index] -= exact_[index];
    return lengths(errors);
  }

  [[nodiscard]] ProbeLengths sizes() const { return lengths(exact_); }

  /// A tenth of the uncancelled size. The first call costs a second direct sum.
  const ProbeLengths& floors(Device& device) {
    if (!floors_[0].empty()) return floors_;
    Sum members = sum_;
    const int count = sum_.targets.count;
    const int sources = sum_.sources.members;
    double* charges = nullptr;
    if (sum_.sources.count < sources) {
      members.sources = {member_points_.reserve(device, sources), sources, sources};
      members.charges = charges = member_charges_.reserve(device, sources);
    }
    list_members(device, charge_in_, members.sources.points, charges, total_.reserve(device, 1));
    direct_.run<typename Kernel::Magnitudes, double>(device, members, Accuracy::extended);
    const double mean = std::fabs(read(device, total_.data()).sum) / std::max(sources, 1);
    const std::vector<double> sums =
        download(device, members.field, int64_t{Kernel::Magnitudes::outputs} * count);
    for (int quantity = 0; quantity < quantities; ++quantity) {
      const double* squares = &sums[int64_t{2} * quantity * count];
      for (int probe = 0; probe < count; ++probe) {
        floors_[quantity].push_back(std::max(std::sqrt(squares[probe]), mean * squares[count + probe]) / 10);
      }
    }
    return floors_;
  }

  /// A quantity's error over its `size` or its floor. One that is under `enough` without the floor is
  /// returned as it stands. It is infinite where the field is not finite.
  double relative_error(Device& device, const ProbeLengths& errors, int quantity, double size,
                        double enough) {
    const double error = root_mean_square(errors[quantity]);
    if (!std::isfinite(error)) return HUGE_VAL;
    if (error > enough * size) size = std::max(size, root_mean_square(floors(device)[quantity]));
    return error == 0 ? 0 : error / size;
  }

 private:
  [[nodiscard]] ProbeLengths lengths(const std::vector<double>& outputs) const {
    const std::size_t count = sum_.targets.count;
    ProbeLengths lengths;
    for (int output = 0; output < Pair::outputs; ++output) {
      std::vector<double>& of_quantity = lengths[quantity_of(output)];
      of_quantity.resize(count);
      for (std::size_t probe = 0; probe < count; ++probe) {
        of_quantity[probe] = std::hypot(of_quantity[probe], outputs[output * count + probe]);
      }
    }
    return lengths;
  }

  Sum sum_;
  SlotCharges charge_in_;
  std::vector<double> exact_;
  ProbeLengths floors_;
  DirectSum direct_;
  PointStorage points_;
  Buffer<double> values_;
  PointStorage member_points_;
  Buffer<double> member_charges_;
  Buffer<ChargeTotal> total_;
};

}  // namespace farfield::FARFIELD_BACKEND
