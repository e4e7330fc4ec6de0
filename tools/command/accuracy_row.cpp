#include "accuracy_row.hpp"

#include <algorithm>

#include "bench/reference.hpp"
#include "case_arrays.hpp"

namespace farfield::command {

Row sampled_error_row(const bench::Case& sum, const Kernel& kernel, const bench::Cloud& cloud,
                      const bench::Sample& sample, const bench::Sampled& found, const std::string& save_as) {
  const auto [exact, uncancelled] = bench::reference_sum(sum, kernel, cloud, sample);
  if (!save_as.empty()) save_arrays(save_as, sum, cloud, sample, found, exact);
  constexpr std::array keys = {"potential_error", "gradient_error", "hessian_error"};
  Row row;
  row.count("samples", sample.size());
  double worst = 0;
  for (std::size_t output = 0; output < keys.size(); ++output) {
    if (exact[output].empty()) continue;
    row.number(keys[output], bench::relative_error(found[output], exact[output], sum.sets));
    worst =
        std::max(worst, bench::relative_error(found[output], exact[output], sum.sets, uncancelled[output]));
  }
  if (!uncancelled[0].empty()) row.number("reference_error", worst);
  return row;
}

Row accuracy_row(const bench::Case& sum, const bench::Cloud& cloud, Plan& plan, const bench::Results& results,
                 const std::string& save_as) {
  const Stats stats = plan.stats();
  Row row;
  if (sum.per_diameter) row.number("diameter", cloud.diameter());
  row.text("used_method", stats.method).text("used_device", stats.device);
  if (!stats.instruction_set.empty()) row.text("instruction_set", stats.instruction_set);
  row.count("used_threads", stats.threads)
      .text("working_precision", stats.precision)
      .count("passes", stats.passes);
  if (stats.degree > 0)
    row.count("used_degree", stats.degree).count("levels", stats.levels).count("leaves", stats.leaves);

  const double error = plan.check(FieldNumbers{results[0], results[1], results[2]},
                                  Strengths(cloud.charges, cloud.dipoles, sum.sets), sum.samples);
  row.number("error", error);
  // A set degree promises nothing.
  if (sum.options.overrides.degree == 0) {
    row.number("error_over_tolerance", error / sum.options.tolerance)
        .flag("passed", error <= sum.options.tolerance);
  }
  const bench::Sample sample = bench::sample_targets(sum.target_count(), sum.samples);
  return row.add(
      sampled_error_row(sum, plan.kernel(), cloud, sample, bench::at_sample(sum, results, sample), save_as));
}

}  // namespace farfield::command
