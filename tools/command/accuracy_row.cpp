#include "accuracy_row.hpp"

#include "case_arrays.hpp"

namespace farfield::command {

Row plain_error_row(const bench::Case& sum, const bench::Cloud& cloud, const bench::Sample& sample,
                    const Field<double>& found, const std::string& save_as) {
  const Field<double> exact = bench::direct_sum(sum, cloud, sample, bench::Accumulation::reference);
  if (!save_as.empty()) save_arrays(save_as, cloud, sample, found, exact);
  Row row;
  row.count("samples", sample.size())
      .number("potential_error", bench::relative_error(found.potential, exact.potential));
  if (sum.options.gradient)
    row.number("gradient_error", bench::relative_error(found.gradient, exact.gradient));
  return row;
}

Row accuracy_row(const bench::Case& sum, const bench::Cloud& cloud, Plan& plan, const bench::Results& results,
                 const std::string& save_as) {
  const Stats stats = plan.stats();
  Row row;
  row.text("used_method", stats.method).text("used_device", stats.device);
  if (!stats.instruction_set.empty()) row.text("instruction_set", stats.instruction_set);
  row.count("used_threads", stats.threads)
      .text("working_precision", stats.precision)
      .count("passes", stats.passes);
  if (stats.degree > 0)
    row.count("used_degree", stats.degree).count("levels", stats.levels).count("leaves", stats.leaves);

  const double error =
      plan.check(FieldNumbers{results.potential, results.gradient}, Numbers(cloud.charges), sum.samples);
  row.number("error", error);
  // A set degree promises nothing.
  if (sum.options.overrides.degree == 0) {
    row.number("error_over_tolerance", error / sum.options.tolerance)
        .flag("passed", error <= sum.options.tolerance);
  }
  const bench::Sample sample = bench::sample_targets(sum.target_count(), sum.samples);
  return row.add(plain_error_row(sum, cloud, sample, bench::at_sample(results, sample), save_as));
}

}  // namespace farfield::command
