// The engine's side of the caller's arrays: reaches them on any device, and refuses bad values by name.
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

class CallerIo {
 public:
  explicit CallerIo(Device& device) : device_(device) {}

  /// Valid until the next call of any kind.
  Clouds take_points(Numbers sources, const std::optional<Numbers>& targets) {
    const Cloud source_cloud{input(0, sources), static_cast<int>(sources.size / 3)};
    if (!targets) return {{source_cloud, source_cloud}, 1};
    return {{source_cloud, {input(1, *targets), static_cast<int>(targets->size / 3)}}, 2};
  }

  /// The bounds, which are also left at `device_bounds()`.
  Bounds checked_bounds(const Clouds& clouds) {
    find_bounds(device_, clouds, bounds_.reserve(device_, 1));
    const Bounds bounds = read(device_, bounds_.data());
    if (bounds.first_bad != INT_MAX) {
      const bool target = bounds.first_bad >= clouds.of[0].count;
      const int point = bounds.first_bad - (target ? clouds.of[0].count : 0);
      for (int axis = 0; axis < 3; ++axis) {
        const double value = element(clouds.of[target ? 1 : 0].coordinates, 3 * int64_t{point} + axis);
        if (!(std::fabs(value) <= max_coordinate)) {
          refuse_value(target ? "targets" : "sources", point, value, max_coordinate);
        }
      }
    }
    return bounds;
  }

  [[nodiscard]] const Bounds* device_bounds() const { return bounds_.data(); }

  /// Sets the sum's charges, which it keeps in `room`, and their unit.
  SlotCharges take_charges(Numbers charges, Buffer<double>& room, Sum& sum) {
    const InputArray array = input(0, charges);
    summarise_charges(device_, array, static_cast<int>(charges.size), charge_summary_.reserve(device_, 1));
    const ChargeSummary summary = read(device_, charge_summary_.data());
    if (summary.first_bad != INT_MAX) {
      refuse_value("charges", summary.first_bad, element(array, summary.first_bad), DBL_MAX);
    }
    std::frexp(std::max(summary.most_positive, -summary.most_negative), &sum.charge_exponent);
    sum.charges_fit_single = std::ldexp(summary.least_size, -sum.charge_exponent) > 0x1p-80;
    sum.one_sign = summary.most_positive == 0 || summary.most_negative == 0;
    const SlotCharges charge_in{array, sum.sources, Rescaling(-sum.charge_exponent)};
    gather_charges(device_, charge_in, stretches_, room.reserve(device_, sum.sources.count));
    sum.charges = room.data();
    return charge_in;
  }

  template <class Kernel, class Pair>
  CallerField take_field(Numbers potential, Numbers gradient, const Sum& sum) {
    const auto inverse = [&](int quantity) {
      return Rescaling(-exponent_of<Pair>(sum, quantity), 1 / Kernel::factor);
    };
    return {sum.targets, {input(1, potential), input(2, gradient)}, {inverse(0), inverse(1)}};
  }

  template <class Kernel, class Pair>
  void give_results(const Sum& sum, const Results& results, double tolerance) {
    constexpr int quantities = quantity_of(Pair::outputs - 1) + 1;
    const std::size_t bytes = sum.targets.members * (results.single ? sizeof(float) : sizeof(double));
    ResultArrays arrays{};
    for (int quantity = 0; quantity < quantities; ++quantity) {
      void* data = quantity == 0 ? staging_[1].to_write(device_, results.potential, bytes)
                                 : staging_[2].to_write(device_, results.gradient, 3 * bytes);
      arrays.of[quantity] = {data, results.single};
      arrays.rescale[quantity] = Rescaling(exponent_of<Pair>(sum, quantity), Kernel::factor);
    }
    scatter_results<Pair::outputs>(device_, sum, arrays, result_summary_.reserve(device_, 1));
    for (int quantity = 0; quantity < quantities; ++quantity) staging_[1 + quantity].deliver(device_);

    const ResultSummary summary = read(device_, result_summary_.data());
    for (int quantity = 0; quantity < quantities; ++quantity) {
      const char* name = quantity == 0 ? "potential" : "gradient";
      if (summary.first_overflow[quantity] != INT_MAX) {
        refuse_overflow(name, summary.first_overflow[quantity], results.single);
      }
      // Subnormal numbers are evenly spaced, so each target may be off by that spacing whatever its size.
      const double spacing = results.single ? FLT_TRUE_MIN : DBL_TRUE_MIN;
      const double largest =
          std::ldexp(summary.largest[quantity] * Kernel::factor, exponent_of<Pair>(sum, quantity));
      if (summary.largest[quantity] > 0 && largest < spacing / tolerance * std::sqrt(sum.targets.members)) {
        refuse_underflow(name, results.single);
      }
    }
  }

 private:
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
  Buffer<Bounds> bounds_;
  Buffer<ChargeSummary> charge_summary_;
  Buffer<ResultSummary> result_summary_;
  Buffer<double> stretches_;
};

}  // namespace farfield::FARFIELD_BACKEND
