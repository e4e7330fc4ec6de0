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

/// Copies the probes' positions, and `field` there, output by output.
template <int Outputs, class AnyField>
void gather_probes(Device& device, const AnyField& field, const int* slots, const SortedPoints& probes,
                   double* values) {
  device.for_each("gather probes", {probes.count}, [=] FARFIELD_DEVICE(int probe) {
    const int point = field.targets.point(slots[probe]);
    FARFIELD_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      probes.points.axis[axis][probe] = field.targets.points.axis[axis][point];
    }
    for (int output = 0; output < Outputs; ++output) {
      values[int64_t{output} * probes.count + probe] = field(slots[probe], output);
    }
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
    prominence_ = read(device, device_prominence_.data());
    dominant_ = download(device, device_dominant_.data(),
                         std::min(prominence_.dominant_count, int{Prominence::most_dominant}));
    std::ranges::sort(dominant_);
    target_slots_ = field.targets.members;
  }

  /// The root mean square of a quantity of the surveyed field.
  [[nodiscard]] double surveyed_size(int quantity) const {
    return std::sqrt(prominence_.total.of[quantity] / target_slots_);
  }

  /// Compares the surveyed field with a direct sum, at `even` targets and at some that stand out.
  template <class AnyField>
  void compare(Device& device, const Sum& sum, const SlotCharges& charge_in, const AnyField& field, int even,
               const PairPrecision& precision) {
    choice_ = choose_probes(prominence_, dominant_, target_slots_, even);
    const int count = all().size();
    charge_in_ = charge_in;
    sum_ = sum;
    sum_.targets = {points_.reserve(device, count), count, count};
    sum_.separate = true;
    sum_.field = values_.reserve(device, int64_t{Kernel::Magnitudes::outputs} * count);
    gather_probes<Pair::outputs>(device, field, upload(device, slots_, choice_.slots), sum_.targets,
                                 sum_.field);
    std::vector<double> found = download(device, sum_.field, int64_t{Pair::outputs} * count);
    discount_prominent(lengths(found));

    direct_.run<Pair>(device, sum_, precision);
    const std::vector<double> exact = download(device, sum_.field, found.size());
    for (std::size_t index = 0; index < found.size(); ++index) found[index] -= exact[index];
    errors_ = lengths(found);
    sizes_ = lengths(exact);
    floors_.fill(std::vector<double>(count, unknown));
  }

  [[nodiscard]] Run all() const { return {0, static_cast<int>(choice_.slots.size())}; }
  [[nodiscard]] Run even() const { return {0, choice_.even}; }
  [[nodiscard]] Run prominent() const { return {choice_.even, all().end}; }
  [[nodiscard]] Run ranked() const { return {choice_.even, choice_.sampled}; }
  [[nodiscard]] const ProbeLengths& errors() const { return errors_; }
  [[nodiscard]] const ProbeLengths& sizes() const { return sizes_; }

  /// What some of the probes say of the root mean square over all targets.
  [[nodiscard]] double estimate(const std::vector<double>& lengths, Run probes) const {
    double norm = 0;
    for (int probe = probes.begin; probe < probes.end; ++probe) {
      norm = std::hypot(norm, std::sqrt(choice_.weights[probe]) * lengths[probe]);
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

  /// An even probe that falls on a target which stands out is not counted: that rank has its own.
  void discount_prominent(const ProbeLengths& found) {
    for (int probe = 0; probe < choice_.even && prominent().size() > 0; ++probe) {
      Squares squares;
      for (int quantity = 0; quantity < quantities; ++quantity) {
        squares.of[quantity] = found[quantity][probe] * found[quantity][probe];
      }
      if (prominence_.rank_of(squares, target_slots_) >= 0) choice_.weights[probe] = 0;
    }
  }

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
  int target_slots_ = 0;
  Prominence prominence_;
  std::vector<int> dominant_;
  ProbeChoice choice_;
  ProbeLengths errors_;
  ProbeLengths sizes_;
  ProbeLengths floors_;
  DirectSum direct_;
  PointStorage points_;
  Buffer<Prominence> device_prominence_;
  Buffer<int> device_dominant_;
  Buffer<int> slots_;
  Buffer<double> values_;
  PointStorage member_points_;
  Buffer<double> member_charges_;
  Buffer<ChargeTotal> total_;
};

}  // namespace farfield::FARFIELD_BACKEND
