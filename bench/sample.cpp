#include "bench/sample.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace farfield::bench {
namespace {

template <class T>
std::span<const T> one_set(std::span<const T> numbers, std::size_t set, std::size_t sets) {
  return numbers.subspan(set * (numbers.size() / sets), numbers.size() / sets);
}

double error_of_set(std::span<const Complex> found, std::span<const Complex> exact,
                    std::span<const double> uncancelled) {
  double error = 0;
  double size = 0;
  double allowance = 0;
  for (std::size_t index = 0; index < exact.size(); ++index) {
    error = std::hypot(error, std::abs(found[index] - exact[index]));
    size = std::hypot(size, std::abs(exact[index]));
  }
  for (const double value : uncancelled) allowance = std::hypot(allowance, value / 10);
  return error == 0 ? 0 : error / std::max(size, allowance);
}

}  // namespace

Sample sample_targets(std::size_t targets, std::size_t samples) {
  Sample sample(std::min(targets, samples));
  for (std::size_t run = 0; run < sample.size(); ++run) {
    const std::size_t begin = run * targets / sample.size();
    const std::size_t length = (run + 1) * targets / sample.size() - begin;
    // A fixed stride would fall in step with points that repeat a pattern, as a lattice does.
    const double place = std::fmod(static_cast<double>(run) * std::numbers::phi, 1);
    sample[run] = begin + static_cast<std::size_t>(place * static_cast<double>(length));
  }
  return sample;
}

Sampled zeros_at(const Case& sum, const Sample& sample) {
  Sampled field;
  for (int output = 0; output < 3; ++output)
    field[output].resize(sum.sets * sample.size() * sum.output_widths()[output]);
  return field;
}

Sampled at_sample(const Case& sum, const Results& results, const Sample& sample) {
  Sampled field;
  for (int output = 0; output < 3; ++output) {
    const std::size_t width = sum.output_widths()[output];
    for (std::size_t set = 0; set < sum.sets; ++set) {
      for (const std::size_t target : sample) {
        const std::size_t first = (set * sum.target_count() + target) * width;
        for (std::size_t entry = 0; entry < width; ++entry)
          field[output].push_back(results[output].number(first + entry));
      }
    }
  }
  return field;
}

double relative_error(std::span<const Complex> found, std::span<const Complex> exact, std::size_t sets,
                      std::span<const double> uncancelled) {
  double worst = 0;
  for (std::size_t set = 0; set < sets; ++set) {
    const double error =
        error_of_set(one_set(found, set, sets), one_set(exact, set, sets), one_set(uncancelled, set, sets));
    if (error > worst || std::isnan(error)) worst = error;
  }
  return worst;
}

}  // namespace farfield::bench
