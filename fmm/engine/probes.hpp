// Measures a field's error against a direct sum at a few of its targets, in the measure of the tolerance:
// the relative L2 error of each quantity, against the field or a tenth of its uncancelled size.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "fmm/engine/charges.hpp"
#include "fmm/engine/direct_sum.hpp"
#include "fmm/engine/probe_choice.hpp"

namespace farfield::FARFIELD_BACKEND {

/// For each quantity, the lengths at one probe of the field's error and of the direct sum.
struct Reading {
  double weight = 0;
  double error[2] = {};
  double size[2] = {};
};

/// Copies a probe's position, and `field` there, output by output.
template <int Outputs, class AnyField>
struct PlaceProbe {
  AnyField field;
  SortedPoints probes;
  double* values;
  Reading* readings;

  FARFIELD_INLINE void operator()(int probe, int slot, double weight) const {
    const int point = field.targets.point(slot);
    readings[probe].weight = weight;
    FARFIELD_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      probes.points.axis[axis][probe] = field.targets.points.axis[axis][point];
    FARFIELD_UNROLL
    for (int output = 0; output < Outputs; ++output)
      values[int64_t{output} * probes.count + probe] = field(slot, output);
  }
};

template <int Outputs>
void take_readings(Device& device, int room, const ProbeCounts* counts, const double* found,
                   const double* exact, Reading* readings) {
  device.for_each("read probes", {room}, [=] FARFIELD_DEVICE(int probe) {
    Reading reading;
    FARFIELD_UNROLL
    for (int output = 0; output < Outputs; ++output) {
      if (probe >= counts->all) break;
      const int64_t index = int64_t{output} * room + probe;
      const int quantity = quantity_of(output);
      reading.weight = readings[probe].weight;
      reading.error[quantity] = std::hypot(reading.error[quantity], found[index] - exact[index]);
      reading.size[quantity] = std::hypot(reading.size[quantity], exact[index]);
    }
    readings[probe] = reading;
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
      for (int axis = 0; axis < 3; ++axis) {
        points.axis[axis][slot] = sources.points.axis[axis][sources.point(slot)];
      }
    }
    return ChargeTotal{charge_in(slot)};
  };
  device.reduce("list members", sources.members, list, total);
}

/// For each quantity, a length at each probe.
using ProbeLengths = std::array<std::vector<double>, 2>;

template <class Kernel, class Pair>
class Probes {
 public:
  static constexpr int quantities = quantity_of(Pair::outputs - 1) + 1;

  /// Looks over a whole field, for its size and the targets that stand out.
  template <class AnyField>
  void survey(Device& device, const AnyField& field) {
    find_prominent<Pair::outputs>(device, field, device_prominence_.reserve(device, 1),
                                  device_dominant_.reserve(device, Prominence::most_dominant));
    device.fetch(&prominence_, device_prominence_.data());
    target_slots_ = field.targets.members;
  }

  /// The root mean square of a quantity of the surveyed field, once a comparison is finished.
  [[nodiscard]] double surveyed_size(int quantity) const {
    return std::sqrt(prominence_.total.of[quantity] / target_slots_);
  }

  /// Gives the device the work of comparing the surveyed field with a direct sum, at `even` targets and at
  /// some that stand out. The host does not know yet how many dominate, and allows for the usual.
  template <class AnyField>
  void start(Device& device, const Sum& sum, const SlotCharges& charge_in, const AnyField& field, int even,
             const PairPrecision& precision, int dominant_room = usual_dominants) {
    rule_ = {std::min(even, target_slots_), dominant_room};
    const int room = rule_.room();
    charge_in_ = charge_in;
    precision_ = precision;
    sum_ = sum;
    sum_.targets = {points_.reserve(device, room), room, room};
    sum_.separate = true;
    sum_.field = exact_.reserve(device, int64_t{Kernel::Magnitudes::outputs} * room);
    ProbeCounts* counts = device_counts_.reserve(device, 1);
    const PlaceProbe<Pair::outputs, AnyField> place{field, sum_.targets,
                                                    found_.reserve(device, int64_t{Pair::outputs} * room),
                                                    device_readings_.reserve(device, room)};
    choose_probes<Pair::outputs>(device, field, device_prominence_.data(), device_dominant_.data(), rule_,
                                 counts, place);
    direct_.run<Pair>(device, sum_, precision, &counts->all);
    take_readings<Pair::outputs>(device, room, counts, place.values, sum_.field, place.readings);
    readings_.resize(room);
    device.fetch(&counts_, counts);
    device.fetch(readings_.data(), place.readings, room);
  }

  /// Waits for the comparison.
  template <class AnyField>
  void finish(Device& device, const AnyField& field) {
    device.wait();
    if (std::min(prominence_.dominant_count, +Prominence::most_dominant) > rule_.dominant_room) {
      start(device, sum_, charge_in_, field, rule_.even, precision_, Prominence::most_dominant);
      device.wait();
    }
    for (int quantity = 0; quantity < 2; ++quantity) {
      errors_[quantity].resize(counts_.all);
      sizes_[quantity].resize(counts_.all);
      floors_[quantity].assign(counts_.all, unknown);
      for (int probe = 0; probe < counts_.all; ++probe) {
        errors_[quantity][probe] = readings_[probe].error[quantity];
        sizes_[quantity][probe] = readings_[probe].size[quantity];
      }
    }
  }

  /// Compares the same field again, at another number of `even` targets.
  template <class AnyField>
  void repeat(Device& device, const AnyField& field, int even) {
    start(device, sum_, charge_in_, field, even, precision_, rule_.dominant_room);
    finish(device, field);
  }

  [[nodiscard]] Run all() const { return {0, counts_.all}; }
  [[nodiscard]] Run even() const { return {0, rule_.even}; }
  [[nodiscard]] Run prominent() const { return {rule_.even, counts_.all}; }
  [[nodiscard]] Run ranked() const { return {rule_.even, counts_.sampled}; }
  [[nodiscard]] const ProbeLengths& errors() const { return errors_; }
  [[nodiscard]] const ProbeLengths& sizes() const { return sizes_; }

  /// What some of the probes say of the root mean square over all targets.
  [[nodiscard]] double estimate(const std::vector<double>& lengths, Run probes) const {
    double norm = 0;
    for (int probe = probes.begin; probe < probes.end; ++probe) {
      norm = std::hypot(norm, std::sqrt(readings_[probe].weight) * lengths[probe]);
    }
    return norm;
  }

  /// A tenth of the uncancelled size, at least at these probes. The first call for them costs a direct sum.
  const ProbeLengths& floors(Device& device, Run probes) {
    if (std::count(floors_[0].begin() + probes.begin, floors_[0].begin() + probes.end, unknown) == 0)
      return floors_;
    Sum members = sum_;
    const int count = members.targets.count = probes.size();
    for (double*& axis : members.targets.points.axis) axis += probes.begin;
    const int sources = sum_.sources.members;
    double* charges = nullptr;
    if (sum_.sources.count < sources) {
      members.sources = {member_points_.reserve(device, sources), sources, sources};
      members.charges = charges = member_charges_.reserve(device, sources);
    }
    list_members(device, charge_in_, members.sources.points, charges, total_.reserve(device, 1));
    direct_.run_in<typename Kernel::Magnitudes, double>(device, members, {Accuracy::extended});
    const double mean = std::fabs(read(device, total_.data()).sum) / std::max(sources, 1);
    const std::vector<double> sums =
        download(device, members.field, int64_t{Kernel::Magnitudes::outputs} * count);
    for (int quantity = 0; quantity < quantities; ++quantity) {
      const double* squares = &sums[int64_t{2} * quantity * count];
      for (int probe = 0; probe < count; ++probe) {
        // A square that has overflowed must not excuse every error.
        const double size = std::max(std::sqrt(squares[probe]), mean * squares[count + probe]);
        floors_[quantity][probes.begin + probe] = std::isfinite(size) ? size / 10 : 0;
      }
    }
    return floors_;
  }

  /// The root mean square of a quantity's floors.
  double floor(Device& device, int quantity) { return estimate(floors(device, all())[quantity], all()); }

  /// A quantity's error at some of the probes, over `size`. It is infinite where the field is not finite.
  [[nodiscard]] double relative_error(int quantity, Run probes, double size) const {
    const double error = estimate(errors_[quantity], probes);
    if (!std::isfinite(error)) return HUGE_VAL;
    return error == 0 ? 0 : error / size;
  }

 private:
  static constexpr double unknown = -1;

  /// With the guard's first probes and their picks, these fill the direct sum's tiles.
  static constexpr int usual_dominants = 168;

  Sum sum_;
  SlotCharges charge_in_;
  PairPrecision precision_;
  int target_slots_ = 0;
  Prominence prominence_;
  ProbeRule rule_;
  ProbeCounts counts_;
  std::vector<Reading> readings_;
  ProbeLengths errors_;
  ProbeLengths sizes_;
  ProbeLengths floors_;
  DirectSum direct_;
  PointStorage points_;
  Buffer<Prominence> device_prominence_;
  Buffer<int> device_dominant_;
  Buffer<ProbeCounts> device_counts_;
  Buffer<Reading> device_readings_;
  Buffer<double> found_;
  Buffer<double> exact_;
  PointStorage member_points_;
  Buffer<double> member_charges_;
  Buffer<ChargeTotal> total_;
};

}  // namespace farfield::FARFIELD_BACKEND
