#include "tests/support/oracle.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace farfield::testing {

// Long doubles have the range for any square of a double, and the bits for a tolerance of 1e-12.
using Wide = long double;

Oracle::Oracle(const Problem& problem, std::size_t most) {
  const Points& targets = problem.targets ? *problem.targets : problem.sources;
  const std::size_t count = std::min(most, targets.size());
  Wide mean = 0;
  for (const double charge : problem.charges) mean += charge / static_cast<Wide>(problem.charges.size());

  for (std::size_t index = 0; index < count; ++index) {
    Sample sample{index * targets.size() / count, {}, {}};
    Wide squares[2] = {};
    Wide sizes[2] = {};
    for (std::size_t source = 0; source < problem.sources.size(); ++source) {
      Wide apart[3];
      for (int axis = 0; axis < 3; ++axis) {
        apart[axis] = Wide{targets[sample.target][axis]} - problem.sources[source][axis];
      }
      const Wide distance2 = apart[0] * apart[0] + apart[1] * apart[1] + apart[2] * apart[2];
      if (distance2 == 0) continue;
      const Wide inverse = 1 / std::sqrt(distance2);
      const Wide green = inverse * (std::numbers::inv_pi_v<Wide> / 4);
      const Wide potential = problem.charges[source] * green;
      const Wide slope = potential * inverse;
      sample.field[0] += potential;
      for (int axis = 0; axis < 3; ++axis) sample.field[1 + axis] -= slope * inverse * apart[axis];
      squares[0] += potential * potential;
      squares[1] += slope * slope;
      sizes[0] += green;
      sizes[1] += green * inverse;
    }
    for (int k = 0; k < 2; ++k) {
      sample.uncancelled[k] = std::max(std::sqrt(squares[k]), std::fabs(mean) * sizes[k]);
    }
    samples_.push_back(sample);
  }
}

Errors Oracle::errors(const Field<double>& field) const {
  const auto ratio = [](Wide error2, Wide size2, Wide uncancelled2) {
    const auto value =
        static_cast<double>(error2 == 0 ? 0 : std::sqrt(error2 / std::max(size2, uncancelled2 / 100)));
    return std::isnan(value) ? HUGE_VAL : value;
  };
  Wide totals[2][3] = {};
  std::vector<double> own{0};
  for (const Sample& sample : samples_) {
    Wide error2[2] = {};
    Wide size2[2] = {};
    for (int output = 0; output < (field.gradient.empty() ? 1 : 4); ++output) {
      const Wide value =
          output == 0 ? field.potential[sample.target] : field.gradient[3 * sample.target + output - 1];
      error2[std::min(output, 1)] += (value - sample.field[output]) * (value - sample.field[output]);
      size2[std::min(output, 1)] += sample.field[output] * sample.field[output];
    }
    for (int k = 0; k < 2; ++k) {
      totals[k][0] += error2[k];
      totals[k][1] += size2[k];
      totals[k][2] += sample.uncancelled[k] * sample.uncancelled[k];
    }
    own.push_back(ratio(error2[1], size2[1], sample.uncancelled[1] * sample.uncancelled[1]));
  }
  std::ranges::sort(own);
  return {ratio(totals[0][0], totals[0][1], totals[0][2]), ratio(totals[1][0], totals[1][1], totals[1][2]),
          own[own.size() * 99 / 100]};
}

Errors Oracle::errors(const Field<float>& field) const {
  return errors(Field<double>{{field.potential.begin(), field.potential.end()},
                              {field.gradient.begin(), field.gradient.end()}});
}

}  // namespace farfield::testing
