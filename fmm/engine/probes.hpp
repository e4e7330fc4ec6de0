// Measures a field's error against a direct sum at a few of its targets, in the measure of the tolerance:
// the relative L2 error of each quantity, against the field or a tenth of its uncancelled size.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "fmm/engine/probe_choice.hpp"
#include "fmm/engine/shared_probes.hpp"
#include "fmm/engine/uncancelled.hpp"

namespace farfield::FARFIELD_BACKEND {

/// For each quantity, the lengths at one probe of the field's error and of the direct sum.
struct Reading {
  double weight = 0;
  double error[quantity_count] = {};
  double size[quantity_count] = {};
};

/// Copies a probe's position, and `field` there, row by row.
struct PlaceProbe {
  SlotField field;
  SortedPoints probes;
  double* values;
  Reading* readings;
  int* places;  ///< Each probe's stored point, and after all those its slot.

  FARFIELD_INLINE void operator()(int probe, int slot, double weight) const {
    const int point = field.targets.point(slot);
    readings[probe].weight = weight;
    places[probe] = point;
    places[probes.count + probe] = slot;
    FARFIELD_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      probes.points.axis[axis][probe] = field.targets.points.axis[axis][point];
    for (int row = 0; row < field.layout.output_rows(); ++row)
      values[int64_t{row} * probes.count + probe] = field(slot, row);
  }
};

/// `rest` is the direct sum at the probes after the known ones.
inline void take_readings(Device& device, const PlaceProbe& placed, const ProbeCounts* counts,
                          KnownField known, const double* rest) {
  const int room = placed.probes.count;
  const Layout layout = placed.field.layout;
  device.for_each("read probes", {room}, [=] FARFIELD_DEVICE(int probe) {
    Reading& reading = placed.readings[probe];
    reading = {probe < counts->all ? reading.weight : 0};
    for (int row = 0; row < layout.output_rows() && probe < counts->all; ++row) {
      const double exact =
          placed.field.of_copies(placed.places[room + probe], row) +
          (probe < known.probes ? known.rows[int64_t{row} * known.probes + probe]
                                : rest[int64_t{row} * (room - known.probes) + probe - known.probes]);
      const int quantity = quantity_of(row % layout.outputs(), layout.family);
      const double root = std::sqrt(static_cast<double>(entries_of(row % layout.outputs(), layout.family)));
      reading.error[quantity] =
          std::hypot(reading.error[quantity], root * (placed.values[int64_t{row} * room + probe] - exact));
      reading.size[quantity] = std::hypot(reading.size[quantity], root * exact);
    }
  });
}

class Probes {
 public:
  [[nodiscard]] bool has(int quantity) const { return sum_.layout.has(quantity); }

  /// Looks over a whole field, for its size and the targets that stand out.
  void survey(Device& device, const SlotField& field) {
    find_prominent(device, field, device_prominence_.reserve(device, 1),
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
  void start(Device& device, const Sum& sum, const GivenSet& given, const SlotField& field, int even,
             const PairPrecision& precision, KnownField known = {}, int dominant_room = usual_dominants) {
    rule_ = {std::min(even, target_slots_), dominant_room};
    const int room = rule_.room();
    given_ = given;
    precision_ = precision;
    sum_ = sum.at({points_.reserve(device, room), room, room},
                  exact_.reserve(device, int64_t{sum.layout.output_rows()} * room),
                  places_.reserve(device, 2 * room));
    ProbeCounts* counts = device_counts_.reserve(device, 1);
    const PlaceProbe place{field, sum_.targets,
                           found_.reserve(device, int64_t{sum.layout.output_rows()} * room),
                           device_readings_.reserve(device, room), places_.data()};
    choose_probes(device, field, device_prominence_.data(), device_dominant_.data(), rule_, counts, place);
    direct_.run(device, at_probes({known.probes, room}), precision,
                known.probes > 0 ? &counts->uneven : &counts->all);
    take_readings(device, place, counts, known, sum_.field);
    readings_.resize(room);
    device.fetch(&counts_, counts);
    device.fetch(readings_.data(), place.readings, room);
  }

  /// Waits for the comparison.
  void finish(Device& device, const SlotField& field) {
    device.wait();
    if (std::min(prominence_.dominant_count, +Prominence::most_dominant) > rule_.dominant_room) {
      start(device, sum_, given_, field, rule_.even, precision_, {}, Prominence::most_dominant);
      device.wait();
    }
    for (int quantity = 0; quantity < quantity_count; ++quantity) {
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
  void repeat(Device& device, const SlotField& field, int even) {
    start(device, sum_, given_, field, even, precision_, {}, rule_.dominant_room);
    finish(device, field);
  }

  [[nodiscard]] Run all() const { return {0, counts_.all}; }
  [[nodiscard]] Run even() const { return {0, rule_.even}; }
  [[nodiscard]] Run prominent() const { return {rule_.even, counts_.all}; }
  [[nodiscard]] Run ranked() const { return {rule_.even, counts_.sampled}; }
  [[nodiscard]] const TargetLengths& errors() const { return errors_; }
  [[nodiscard]] const TargetLengths& sizes() const { return sizes_; }

  /// What some of the probes say of the root mean square over all targets.
  [[nodiscard]] double estimate(const std::vector<double>& lengths, Run probes) const {
    double norm = 0;
    for (int probe = probes.begin; probe < probes.end; ++probe) {
      norm = std::hypot(norm, std::sqrt(readings_[probe].weight) * lengths[probe]);
    }
    return norm;
  }

  /// A tenth of the uncancelled size, at least at these probes. The first call for them costs a direct sum.
  const TargetLengths& floors(Device& device, Run probes) {
    if (std::count(floors_[0].begin() + probes.begin, floors_[0].begin() + probes.end, unknown) == 0)
      return floors_;
    const TargetLengths sizes = uncancelled_.at_targets(device, direct_, at_probes(probes), given_,
                                                        places_.data() + rule_.room() + probes.begin);
    for (int quantity = 0; quantity < quantity_count; ++quantity) {
      for (int probe = 0; probe < probes.size() && has(quantity); ++probe)
        floors_[quantity][probes.begin + probe] = sizes[quantity][probe] / 10;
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

  [[nodiscard]] Sum at_probes(Run probes) const {
    Sum some = sum_;
    some.targets.count = probes.size();
    for (double*& axis : some.targets.points.axis) axis += probes.begin;
    if (some.own_sources != nullptr) some.own_sources += probes.begin;
    return some;
  }

  Sum sum_;
  GivenSet given_;
  PairPrecision precision_;
  int target_slots_ = 0;
  Prominence prominence_;
  ProbeRule rule_;
  ProbeCounts counts_;
  std::vector<Reading> readings_;
  TargetLengths errors_;
  TargetLengths sizes_;
  TargetLengths floors_;
  DirectSum direct_;
  PointStorage points_;
  Buffer<Prominence> device_prominence_;
  Buffer<int> device_dominant_;
  Buffer<ProbeCounts> device_counts_;
  Buffer<Reading> device_readings_;
  Buffer<int> places_;
  Buffer<double> found_;
  Buffer<double> exact_;
  UncancelledSize uncancelled_;
};

}  // namespace farfield::FARFIELD_BACKEND
