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

/// Sums of squares, from which the guard knows the sizes of things.
struct Squares {
  double field[2] = {};          ///< Of each quantity, over all targets.
  double sampled_field[2] = {};  ///< The same over `norm_samples` of them.
  double charges = 0;
  double largest_charge = 0;

  FARFIELD_INLINE static Squares merge(const Squares& a, const Squares& b) {
    return {{a.field[0] + b.field[0], a.field[1] + b.field[1]},
            {a.sampled_field[0] + b.sampled_field[0], a.sampled_field[1] + b.sampled_field[1]},
            a.charges + b.charges,
            std::max(a.largest_charge, b.largest_charge)};
  }
};

/// A few close pairs can make up most of a gradient's norm. The field must also pass against the norm of a
/// sample, which misses them, so that the other targets are right too and a sampled check agrees.
inline constexpr int norm_samples = 256;

template <int Outputs>
void sum_squares(Device& device, const Sum& sum, Squares* squares) {
  const StoredField field{sum.targets, sum.field};
  const int targets = sum.targets.members;
  const int samples = std::min(targets, norm_samples);
  const auto squares_at = [=] FARFIELD_DEVICE(int index) {
    const auto square = [](double value) { return value * value; };
    Squares one;
    FARFIELD_UNROLL
    for (int output = 0; output < Outputs; ++output) {
      if (index < targets) one.field[quantity_of(output)] += square(field(index, output));
      if (index < samples)
        one.sampled_field[quantity_of(output)] +=
            square(field(sample_index(targets, index, samples), output));
    }
    if (index < sum.sources.count) one.charges = one.largest_charge = square(sum.charges[index]);
    return one;
  };
  device.reduce("sum squares", std::max(targets, sum.sources.count), squares_at, squares);
}

template <class Kernel, class Pair>
class Guard {
 public:
  /// By what factor the sum's field misses `tolerance`: at most 1 where it does not, and infinite where the
  /// field is not finite.
  double shortfall(Device& device, const Sum& sum, const SlotCharges& charge_in, double tolerance,
                   int degree) {
    sum_squares<Pair::outputs>(device, sum, squares_.reserve(device, 1));
    const Squares squares = read(device, squares_.data());
    const auto share_at = [&](int count, double enough) {
      probes.take(device, sum, charge_in, count, direct_accuracy(tolerance, false));
      return error(device, sum, squares, enough * tolerance) / tolerance;
    };
    // The higher the degree, the fewer targets carry most of the error, and the less a probe costs beside it.
    const int few = std::max(32, degree * degree / 4);
    const int many = std::max(256, 2 * few);
    // Where one charge stands out, errors do not average over sources, and a sample is a poorer guide.
    const double charges_that_count = squares.charges / squares.largest_charge;
    if (charges_that_count < 20) return share_at(many, clear_pass) / clear_pass;

    const double first = share_at(few, clear_pass);
    return (first <= clear_pass || first > clear_miss ? first : share_at(many, settled_pass)) / settled_pass;
  }

  Probes<Kernel, Pair> probes;

 private:
  // As shares of the tolerance. Lower ones allow more for the luck of a sample, and repeat more sums.
  static constexpr double clear_pass = 0.35;
  static constexpr double settled_pass = 0.65;
  static constexpr double clear_miss = 2;

  double error(Device& device, const Sum& sum, const Squares& squares, double enough) {
    const ProbeLengths errors = probes.errors(device, StoredField{sum.targets, sum.field});
    double worst = 0;
    for (int quantity = 0; quantity < probes.quantities; ++quantity) {
      const double size =
          std::sqrt(std::min(squares.field[quantity] / sum.targets.members,
                             squares.sampled_field[quantity] / std::min(sum.targets.members, norm_samples)));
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

  Buffer<Squares> squares_;
};

}  // namespace farfield::FARFIELD_BACKEND
