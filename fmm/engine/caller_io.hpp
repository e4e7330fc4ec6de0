// The engine's side of the caller's arrays: reaches them on any device, and refuses bad values by name.
//
// Each step only gives the device work. The one that checks it waits, unless something has since.
#pragma once

#include <cfloat>
#include <climits>
#include <cmath>

#include "fmm/engine.hpp"
#include "fmm/engine/charges.hpp"
#include "fmm/engine/probe_choice.hpp"
#include "fmm/engine/results.hpp"
#include "fmm/refusals.hpp"
#include "kernels/transfer.hpp"

namespace farfield::FARFIELD_BACKEND {

/// The caller's coordinates again, in the caller's order.
inline std::vector<double> download_positions(Device& device, const SortedPoints& stored) {
  Buffer<double> buffer;
  const std::size_t size = std::size_t{3} * stored.members;
  double* positions = buffer.reserve(device, size);
  device.for_each("restore positions", {stored.members}, [=] FARFIELD_DEVICE(int slot) {
    FARFIELD_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      positions[3 * int64_t{stored.member(slot)} + axis] = stored.points.axis[axis][stored.point(slot)];
    }
  });
  return download(device, positions, size);
}

template <class Kernel, class Pair>
class CallerIo {
 public:
  explicit CallerIo(Device& device) : device_(device) {}

  /// Valid until the next call of any kind.
  Clouds take_points(Numbers sources, const std::optional<Numbers>& targets) {
    const Cloud source_cloud{input(0, sources), static_cast<int>(sources.size / 3)};
    Clouds clouds{{source_cloud, source_cloud}, 1};
    if (targets) clouds = {{source_cloud, {input(1, *targets), static_cast<int>(targets->size / 3)}}, 2};
    find_bounds(device_, clouds, device_bounds_.record(device_));
    device_.fetch(&bounds_, device_bounds_.data());
    return clouds;
  }

  [[nodiscard]] const Bounds* device_bounds() const { return device_bounds_.data(); }

  const Bounds& bounds() {
    device_.wait();
    return bounds_;
  }

  const Bounds& checked_bounds(const Clouds& clouds) {
    if (bounds().are_good()) return bounds_;
    const bool target = bounds_.first_bad >= clouds.of[0].count;
    const int point = bounds_.first_bad - (target ? clouds.of[0].count : 0);
    double value = 0;
    for (int axis = 0; axis < 3 && std::fabs(value) <= max_coordinate; ++axis) {
      value = element(clouds.of[target ? 1 : 0].coordinates, 3 * int64_t{point} + axis);
    }
    refuse_value(target ? "targets" : "sources", point, value, max_coordinate);
  }

  /// Sets the sum's charges, which it keeps in `room`.
  SlotCharges take_charges(Numbers charges, Buffer<double>& room, Sum& sum) {
    charges_ = input(0, charges);
    Units* units = units_.record(device_);
    summarise_charges(device_, charges_, static_cast<int>(charges.size), &units->summary);
    device_.fetch(&charge_summary_, &units->summary);
    find_units<Kernel, Pair>(device_, sum.length_exponent, units);
    const SlotCharges charge_in{charges_, sum.sources, &units->from_charges};
    gather_charges(device_, charge_in, stretches_, room.reserve(device_, sum.sources.count));
    sum.charges = room.data();
    return charge_in;
  }

  const ChargeSummary& checked_charges() {
    device_.wait();
    if (const int bad = charge_summary_.first_bad; bad != INT_MAX)
      refuse_value("charges", bad, element(charges_, bad), DBL_MAX);
    return charge_summary_;
  }

  /// Once the charges are checked.
  CallerField take_field(Numbers potential, Numbers gradient, const Sum& sum) {
    const auto inverse = [&](int quantity) {
      return Rescaling(-exponent(sum, quantity), 1 / Kernel::factor);
    };
    return {sum.targets, {input(1, potential), input(2, gradient)}, {inverse(0), inverse(1)}};
  }

  /// Into the caller's arrays, or where the device cannot reach those, into their stand-ins.
  void write_results(const Sum& sum, const Results& results) {
    const std::size_t bytes = sum.targets.members * (results.single ? sizeof(float) : sizeof(double));
    ResultArrays arrays{{}, units_.data()};
    for (int quantity = 0; quantity < quantities; ++quantity) {
      void* data = quantity == 0 ? staging_[1].to_write(device_, results.potential, bytes)
                                 : staging_[2].to_write(device_, results.gradient, 3 * bytes);
      arrays.of[quantity] = {data, results.single};
    }
    scatter_results<Pair::outputs>(device_, sum, arrays, device_result_summary_.reserve(device_, 1));
    device_.fetch(&result_summary_, device_result_summary_.data());
  }

  void deliver_results() {
    for (int quantity = 0; quantity < quantities; ++quantity) staging_[1 + quantity].deliver(device_);
  }

  void check_results(const Sum& sum, bool single, double tolerance) {
    device_.wait();
    for (int quantity = 0; quantity < quantities; ++quantity) {
      const char* name = quantity == 0 ? "potential" : "gradient";
      if (const int first = result_summary_.first_overflow[quantity]; first != INT_MAX)
        refuse_overflow(name, first, single);
      // Subnormal numbers are evenly spaced, so each target may be off by that spacing whatever its size.
      const double spacing = single ? FLT_TRUE_MIN : DBL_TRUE_MIN;
      const double largest = result_summary_.largest[quantity];
      if (largest > 0 && std::ldexp(largest * Kernel::factor, exponent(sum, quantity)) <
                             spacing / tolerance * std::sqrt(sum.targets.members)) {
        refuse_underflow(name, single);
      }
    }
  }

 private:
  static constexpr int quantities = quantity_of(Pair::outputs - 1) + 1;

  [[nodiscard]] int exponent(const Sum& sum, int quantity) const {
    return exponent_of<Pair>(quantity, charge_summary_.exponent(), sum.length_exponent);
  }

  InputArray input(int stage, Numbers numbers) {
    const std::size_t bytes = numbers.size * (numbers.single ? sizeof(float) : sizeof(double));
    return {staging_[stage].to_read(device_, numbers.data, bytes), numbers.single};
  }

  double element(InputArray array, int64_t index) {
    return array.single ? read(device_, static_cast<const float*>(array.data) + index)
                        : read(device_, static_cast<const double*>(array.data) + index);
  }

  Device& device_;
  Staging staging_[3];
  InputArray charges_;
  Bounds bounds_;
  ChargeSummary charge_summary_;
  ResultSummary result_summary_;
  Buffer<Bounds> device_bounds_;
  Buffer<Units> units_;
  Buffer<ResultSummary> device_result_summary_;
  Buffer<double> stretches_;
};

}  // namespace farfield::FARFIELD_BACKEND
