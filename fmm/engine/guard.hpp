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

struct ChargeSquares {
  double sum = 0;
  double largest = 0;

  FARFIELD_INLINE static ChargeSquares merge(const ChargeSquares& a, const ChargeSquares& b) {
    return {a.sum + b.sum, std::max(a.largest, b.largest)};
  }
};

struct GuardRecord {
  Squares sampled_field;
  ChargeSquares charges;
};

inline void square_sample(Device& device, const SlotField& field, int samples, Squares* total) {
  const auto squares_of = [=] FARFIELD_DEVICE(int sample) {
    return squares_at(field, sample_index(field.targets.members, sample, samples));
  };
  device.reduce("square sample", samples, squares_of, total);
}

inline void square_charges(Device& device, const Sum& sum, ChargeSquares* squares) {
  const auto square_of = [=] FARFIELD_DEVICE(int source) {
    double square = 0;
    for (int row = 0; row < sum.layout.input_rows(); ++row)
      square += squared_size(sum.strength_row(row)[source]);
    return ChargeSquares{square, square};
  };
  device.reduce("square charges", sum.sources.count, square_of, squares);
}

class Guard {
 public:
  /// The higher the degree, the fewer targets carry most of the error, and the less a probe costs beside it.
  static int first_probes(int degree) { return std::max(32, degree * degree / 4); }

  /// Gives the device the first comparison, which settles most sums. The sum has one set.
  void start(Device& device, const Sum& sum, const GivenSet& given, int degree,
             const PairPrecision& precision, KnownField known) {
    const SlotField field{sum.targets, sum.layout, sum.field};
    square_sample(device, field, samples_of(sum), &device_record_.reserve(device, 1)->sampled_field);
    square_charges(device, sum, &device_record_.data()->charges);
    device.fetch(&record_, device_record_.data());
    probes.survey(device, field);
    few_ = first_probes(degree);
    probes.start(device, sum, given, field, few_, precision, known);
  }

  /// After `start`: by what factor the sum's field misses `tolerance`. That is at most 1 where it does not,
  /// and infinite where the field is not finite.
  double shortfall(Device& device, const Sum& sum, bool one_sign, double tolerance) {
    const SlotField field{sum.targets, sum.layout, sum.field};
    probes.finish(device, field);
    for (int quantity = 0; quantity < quantity_count; ++quantity) {
      sampled_size_[quantity] = std::sqrt(record_.sampled_field.of[quantity] / samples_of(sum));
    }

    // Where a few charges or targets stand out, errors do not average, and a sample is a poorer guide.
    bool poor_guide = record_.charges.sum < 20 * record_.charges.largest;
    own_weight_ = one_sign || poor_guide ? 1 : 0.5;
    const int few = few_;
    const int many = std::max(256, 2 * few);
    const auto shares_at = [&](int count, double pass) {
      if (count > few) probes.repeat(device, field, count);
      const Errors found =
          errors(device, one_sign, pass * tolerance, (poor_guide ? pass : settled_pass) * tolerance);
      return Errors{found.all / tolerance, found.prominent / tolerance, found.own / tolerance};
    };
    if (!poor_guide) {
      const Errors first = shares_at(few, clear_pass);
      poor_guide = first.prominent > clear_pass / 4;
      // Separate targets may have no near field to outweigh the far field's error, and so few probes see only
      // the edge of a bad hundredth of them.
      const bool lone_targets = sum.separate && one_sign && first.own > clear_pass / 4;
      const bool plain = !poor_guide && !lone_targets;
      if (first.all > clear_miss || (plain && first.all <= clear_pass)) return first.all / settled_pass;
      if (plain && first.all <= fair_pass && 3 * few < many) {
        const Errors second = shares_at(3 * few, fair_pass);
        poor_guide = second.prominent > clear_pass / 4;
        if (!poor_guide && second.all <= fair_pass) return second.all / settled_pass;
      }
    }
    const double pass = poor_guide ? clear_pass : settled_pass;
    return shares_at(many, pass).all / pass;
  }

  Probes probes;

 private:
  // As shares of the tolerance. Lower ones allow more for the luck of a sample, and repeat more sums.
  static constexpr double clear_pass = 0.35;
  static constexpr double fair_pass = 0.5;
  static constexpr double settled_pass = 0.65;
  static constexpr double clear_miss = 2;

  /// A few close pairs can make up most of a gradient's norm. The even probes must also pass against the norm
  /// of a sample this large, which misses those pairs, so that the other targets are right too.
  static constexpr int norm_samples = 256;

  static int samples_of(const Sum& sum) { return std::min(sum.targets.members, norm_samples); }

  struct Errors {
    double all = 0;
    double prominent = 0;  ///< The part of it at the targets that stand out and are only sampled.
    double own = 0;        ///< A tenth of a single target's error in its own gradient.
  };

  /// Floors cost a direct sum. They are worked out only where a target's own error would be over `enough`
  /// without them, or the whole error over `enough_in_all`.
  Errors errors(Device& device, bool one_sign, double enough, double enough_in_all) {
    Errors worst;
    for (int quantity = 0; quantity < quantity_count; ++quantity) {
      if (!probes.has(quantity)) continue;
      const auto above = [&](double floor) {
        const double size = probes.surveyed_size(quantity);
        const double even = probes.relative_error(quantity, probes.even(),
                                                  std::max(std::min(size, sampled_size_[quantity]), floor));
        const double prominent = probes.relative_error(quantity, probes.prominent(), std::max(size, floor));
        return Errors{std::hypot(even, prominent),
                      probes.relative_error(quantity, probes.ranked(), std::max(size, floor))};
      };
      Errors found = above(0);
      if (found.all > enough_in_all) found = above(probes.floor(device, quantity));
      worst = {std::max(worst.all, found.all), std::max(worst.prominent, found.prominent)};
    }
    if (probes.has(1))
      worst.own = own_gradient_error(device, one_sign, 10 * enough / own_weight_) * own_weight_ / 10;
    worst.all = std::max(worst.all, worst.own);
    return worst;
  }

  /// With charges of one sign, all but a hundredth of the targets are promised their own gradient within ten
  /// tolerances. This is the worst of the even probes, once half as many as that allows are set aside.
  ///
  /// Mixed signs are held to the same against the uncancelled size. A dominant charge puts most of the error
  /// on a few targets nearby, which no probe may hit, but it shows in proportion at every distance.
  double own_gradient_error(Device& device, bool one_sign, double enough) {
    const auto over = [&](int probe) {
      return probes.errors()[1][probe] > enough * probes.sizes()[1][probe];
    };
    const int count = probes.even().size();
    // One probe's floor costs about as much as eight in a batch.
    int overs = 0;
    for (int probe = 0; probe < count; ++probe) overs += over(probe) ? 1 : 0;
    if (8 * overs > count) probes.floors(device, probes.even());
    std::vector<double> ratios(count);
    for (int probe = 0; probe < count; ++probe) {
      const double error = probes.errors()[1][probe];
      double size = probes.sizes()[1][probe];
      if (over(probe))
        size = std::max(size, probes.floors(device, {probe, probe + 1})[1][probe] * (one_sign ? 1 : 10));
      ratios[probe] = error > 0 && std::isfinite(error) ? error / size : 0;
    }
    const auto set_aside = static_cast<std::ptrdiff_t>(ratios.size() / 200);
    std::nth_element(ratios.begin(), ratios.begin() + set_aside, ratios.end(), std::greater<>());
    return ratios[set_aside];
  }

  Buffer<GuardRecord> device_record_;
  GuardRecord record_;
  int few_ = 0;
  double sampled_size_[quantity_count] = {};
  double own_weight_ = 1;  ///< Less where nothing is promised of a single target, and no charge dominates.
};

}  // namespace farfield::FARFIELD_BACKEND
