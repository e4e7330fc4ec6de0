// The engine's side of the caller's arrays: reaches them on any device, and refuses bad values by name.
//
// Each step only gives the device work. The one that checks it waits, unless something has since.
#pragma once

#include <cfloat>
#include <climits>
#include <cmath>
#include <span>
#include <vector>

#include "fmm/engine.hpp"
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
    Clouds clouds{{source_cloud, source_cloud}, 1};
    if (targets) clouds = {{source_cloud, {input(1, *targets), static_cast<int>(targets->size / 3)}}, 2};
    find_bounds(device_, clouds, device_bounds_.records(device_));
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
    refuse_value(target ? "targets" : "sources", {point}, value, max_coordinate);
  }

  /// Each set's units, on the device at once, and on the host after a wait.
  void take_strengths(const Strengths& strengths, const KernelSpec& kernel, const Sum& sum) {
    const Numbers dipoles = sum.layout.is_vector() ? strengths.stresslets : strengths.dipoles;
    given_[0] = {input(0, strengths.charges), components_of(kernel.family),
                 strengths.charges.complex ? 2 : 1};
    given_[1] = {input(4, dipoles), 3, dipoles.complex ? 2 : 1};
    given_[2] = {input(5, strengths.normals), 3};
    conversion_ = {kernel, sum.length_exponent};
    const int kinds = !sum.layout.dipoles ? 1 : sum.layout.is_vector() ? 3 : 2;
    const auto sets = static_cast<int>(strengths.sets);
    units_.resize(sets);
    Units* units = device_units_.records(device_, sets);
    for (int set = 0; set < sets; ++set) {
      for (int kind = 0; kind < kinds; ++kind)
        summarise(device_, given(sum, set).arrays[kind], sum.sources.members, &units[set].given[kind]);
    }
    find_units(device_, sets, kinds, conversion_, units);
    device_.fetch(units_.data(), units, sets);
  }

  [[nodiscard]] GivenSet given(const Sum& sum, int set) const {
    GivenSet one{{given_[0], given_[1], given_[2]}, sum.sources, device_units_.data() + set};
    for (StrengthArray& array : std::span(one.arrays).first(2))
      array.numbers = array.numbers.from(int64_t{set} * sum.sources.members * array.width());
    return one;
  }

  /// Sets the sum's strengths, which it keeps in `room`, to the sets from `first_set` on.
  void gather_strengths(int first_set, Buffer<double>& room, Sum& sum) {
    const Layout layout = sum.layout;
    sum.strengths = room.reserve(device_, int64_t{layout.input_rows()} * sum.sources.count);
    for (int row = 0; row < layout.input_rows(); ++row) {
      const int channel = row / layout.inputs();
      gather_row(
          device_,
          given(sum, first_set + channel / layout.parts).row(channel % layout.parts, row % layout.inputs()),
          stretches_, room.data() + int64_t{row} * sum.sources.count);
    }
  }

  const std::vector<Units>& checked_units(const Sum& sum) {
    device_.wait();
    const char* const names[] = {"charges", sum.layout.is_vector() ? "stresslets" : "dipoles", "normals"};
    for (int set = 0; set < std::ssize(units_); ++set) {
      for (int kind = 0; kind < strength_kinds && !units_[set].are_good(); ++kind) {
        const int bad = units_[set].given[kind].first_bad;
        const StrengthArray array = given(sum, set).arrays[kind];
        for (int step = 0; step < array.width() && bad != INT_MAX; ++step) {
          if (const double value = element(array.numbers, int64_t{bad} * array.width() + step);
              !std::isfinite(value))
            refuse_value(names[kind], kind < 2 ? place_of(set, bad) : ArrayPlace{bad}, value, DBL_MAX);
        }
      }
    }
    return units_;
  }

  /// Once the units are checked.
  void take_field(const FieldNumbers& field) {
    for (int quantity = 0; quantity < quantity_count; ++quantity)
      taken_[quantity] = input(1 + quantity, field[quantity]);
  }

  /// One set of that field, with a number for each slot in each of the sum's rows.
  void gather_field(const Sum& sum, int set, double* rows) {
    const Layout layout = sum.layout;
    for (int row = 0; row < layout.output_rows(); ++row) {
      const int quantity = quantity_of(row % layout.outputs(), layout.family);
      const auto [factor, exponent] = unit_of(set, quantity);
      const Rescaling unit(-exponent, factor != 0 ? 1 / factor : 0);
      gather_output(device_, sum.targets,
                    taken_[quantity].from(start_of(sum, set, row / layout.outputs(), quantity)),
                    row % layout.outputs(), layout, unit, rows + int64_t{row} * sum.targets.members);
    }
  }

  /// Into the caller's arrays, or where the device cannot reach those, into their stand-ins.
  void write_results(const Sum& sum, int first_set, const FieldNumbers& field) {
    const Layout layout = sum.layout;
    ResultArrays arrays{{}, {}, layout.parts, nullptr};
    for (int quantity = 0; quantity < quantity_count; ++quantity) {
      void* data = field[quantity].size > 0 ? const_cast<void*>(field[quantity].data) : nullptr;
      arrays.of[quantity] = {staging_[1 + quantity].to_write(device_, data, field[quantity].bytes()),
                             field[0].single};
    }
    summaries_.resize(units_.size() * layout.parts);
    ResultSummary* summaries = device_summaries_.reserve(device_, layout.channels());
    for (int channel = 0; channel < layout.channels(); ++channel) {
      const int set = first_set + channel / layout.parts;
      for (int quantity = 0; quantity < quantity_count; ++quantity)
        arrays.first[quantity] = start_of(sum, set, channel % layout.parts, quantity);
      arrays.units = device_units_.data() + set;
      scatter_channel(device_, sum, channel, arrays, summaries + channel);
    }
    device_.fetch(&summaries_[first_set * layout.parts], summaries, layout.channels());
  }

  void deliver_results() {
    for (int quantity = 0; quantity < quantity_count; ++quantity) staging_[1 + quantity].deliver(device_);
  }

  void check_results(const Sum& sum, bool single, const Job& job) {
    device_.wait();
    const int parts = sum.layout.parts;
    for (int set = 0; set < std::ssize(units_); ++set) {
      const ResultSummary& real = summaries_[set * parts];
      const ResultSummary& imaginary = summaries_[set * parts + parts - 1];
      if (const int64_t first = std::min(real.first_overflow, imaginary.first_overflow); first != INT64_MAX)
        refuse_overflow(quantity_name(static_cast<int>(first % 4), sum.layout.family),
                        place_of(set, static_cast<int>(first / 4)), single);
      for (int quantity = 0; quantity < quantity_count && !job.normwise; ++quantity) {
        // Subnormal numbers are evenly spaced, so each target may be off by that spacing whatever its size.
        const double spacing = single ? FLT_TRUE_MIN : DBL_TRUE_MIN;
        const double largest = std::max(real.largest[quantity], imaginary.largest[quantity]);
        const double lost = std::sqrt(sum.targets.members) / job.tolerance;
        // A kernel that decays is 0 from the least normal number down.
        const bool decayed =
            sum.scales.wavenumber.imaginary > 0 && largest < 16 * DBL_MIN * sum.sources.members * lost;
        const auto [factor, exponent] = unit_of(set, quantity);
        if (largest == 0 || factor == 0) continue;
        const char* name = quantity_name(quantity, sum.layout.family);
        if (decayed) refuse_decayed(name);
        if (std::ldexp(largest * std::fabs(factor), exponent) < spacing * lost)
          refuse_underflow(name, single);
      }
    }
  }

 private:
  [[nodiscard]] Magnitude unit_of(int set, int quantity) const {
    const Magnitude own = conversion_.of_results[quantity];
    return {own.factor, own.exponent + units_[set].exponent};
  }

  [[nodiscard]] ArrayPlace place_of(int set, int index) const {
    return {index, units_.size() > 1 ? set : -1};
  }

  /// Where a channel starts in the caller's array of a quantity.
  static int64_t start_of(const Sum& sum, int set, int part, int quantity) {
    return int64_t{set} * sum.targets.members * width_of(quantity, sum.layout.family) * sum.layout.parts +
           part;
  }

  InputArray input(int stage, Numbers numbers) {
    if (numbers.size == 0) return {};
    return {staging_[stage].to_read(device_, numbers.data, numbers.bytes()), numbers.single};
  }

  double element(InputArray array, int64_t index) {
    return array.single ? read(device_, static_cast<const float*>(array.data) + index)
                        : read(device_, static_cast<const double*>(array.data) + index);
  }

  Device& device_;
  Staging staging_[6];
  StrengthArray given_[strength_kinds];
  Conversion conversion_;
  InputArray taken_[quantity_count];
  Bounds bounds_;
  std::vector<Units> units_;
  std::vector<ResultSummary> summaries_;
  Buffer<Bounds> device_bounds_;
  Buffer<Units> device_units_;
  Buffer<ResultSummary> device_summaries_;
  Buffer<double> stretches_;
};

}  // namespace farfield::FARFIELD_BACKEND
