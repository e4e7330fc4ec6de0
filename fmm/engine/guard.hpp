// Holds the multipole method to its tolerance.
//
// A degree that suits ordinary points can miss by far on others, such as a heavy charge in a box's corner,
// and a degree that suits all would make every sum many times slower. So each result is compared with a
// direct sum at a few targets. A clear pass or a clear miss stands; a doubtful one is settled with more.
#pragma once

#include <algorithm>
#include <cmath>

#include "fmm/engine/probes.hpp"

namespace farfield::FARFIELD_BACKEND {

struct FieldSquares {
  double of[2] = {};

  FARFIELD_INLINE static FieldSquares merge(const FieldSquares& a, const FieldSquares& b) {
    return {{a.of[0] + b.of[0], a.of[1] + b.of[1]}};
  }
};

template <int Outputs>
void sum_squares(Device& device, const StoredField& field, FieldSquares* squares) {
  const auto squares_at = [=] FARFIELD_DEVICE(int slot) {
    FieldSquares one;
    FARFIELD_UNROLL
    for (int output = 0; output < Outputs; ++output)
      one.of[quantity_of(output)] += field(slot, output) * field(slot, output);
    return one;
  };
  device.reduce("field norm", field.targets.members, squares_at, squares);
}

template <class Kernel, class Pair>
class Guard {
 public:
  /// By what factor the sum's field misses `tolerance`: at most 1 where it does not, and infinite where the
  /// field is not finite.
  double shortfall(Device& device, const Sum& sum, const SlotCharges& charge_in, double tolerance,
                   int degree) {
    // The higher the degree, the fewer targets carry most of the error, and the less a probe costs beside it.
    const int few = std::max(32, degree * degree / 4);
    sum_squares<Pair::outputs>(device, {sum.targets, sum.field}, squares_.reserve(device, 1));
    const FieldSquares squares = read(device, squares_.data());

    probes.take(device, sum, charge_in, few, direct_accuracy(tolerance, false));
    const double first = error(device, sum, squares, clear_pass * tolerance) / tolerance;
    if (first <= clear_pass || first > clear_miss) return first / settled_pass;
    probes.take(device, sum, charge_in, std::max(256, 2 * few), direct_accuracy(tolerance, false));
    return error(device, sum, squares, settled_pass * tolerance) / tolerance / settled_pass;
  }

  Probes<Kernel, Pair> probes;

 private:
  // As shares of the tolerance. Lower ones allow more for the luck of a sample, and repeat more sums.
  static constexpr double clear_pass = 0.35;
  static constexpr double settled_pass = 0.65;
  static constexpr double clear_miss = 2;

  double error(Device& device, const Sum& sum, const FieldSquares& squares, double enough) {
    const ProbeLengths errors = probes.errors(device, StoredField{sum.targets, sum.field});
    double worst = 0;
    for (int quantity = 0; quantity < probes.quantities; ++quantity) {
      const double size = std::sqrt(squares.of[quantity] / sum.targets.members);
      worst = std::max(worst, probes.relative_error(device, errors, quantity, size, enough));
    }
    if (probes.quantities == 2)
      worst = std::max(worst, own_gradient_error(device, errors[1], sum.one_sign, 10 * enough) / 10);
    return worst;
  }

  /// With charges of one sign, all but a hundredth of the targets are promised their own gradient within ten
  /// tolerances. This is the worst of the probes, once as many as that allows are set aside.
  ///
  /// Mixed signs are held to the same against the uncancelled size. A dominant charge puts most of the error
  /// on a few targets nearby, which no probe may hit, but it shows in proportion at every distance.
  double own_gradient_error(Device& device, const std::vector<double>& errors, bool one_sign, double enough) {
    std::vector<double> ratios = probes.sizes()[1];
    for (std::size_t probe = 0; probe < ratios.size(); ++probe) {
      double size = ratios[probe];
      if (errors[probe] > enough * size)
        size = std::max(size, probes.floors(device)[1][probe] * (one_sign ? 1 : 10));
      ratios[probe] = errors[probe] > 0 ? errors[probe] / size : 0;
    }
    const auto set_aside = static_cast<std::ptrdiff_t>(ratios.size() / 200);
    std::nth_element(ratios.begin(), ratios.begin() + set_aside, ratios.end(), std::greater<>());
    return ratios[set_aside];
  }

  Buffer<FieldSquares> squares_;
};

}  // namespace farfield::FARFIELD_BACKEND
