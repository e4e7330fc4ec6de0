#include "sweep.hpp"

#include <algorithm>

#include "accuracy_row.hpp"
#include "bench/caller.hpp"
#include "report.hpp"
#include "study.hpp"

namespace farfield::command {
namespace {

// In this process, so that cases of one degree share its operators.
Row measure(const JobCase& asked, const std::string& save_as) {
  const bench::Case& sum = asked.sum;
  const bench::Cloud cloud = bench::make_cloud(sum);
  if (asked.accumulation) {
    const bench::Sample sample = bench::sample_targets(sum.target_count(), sum.samples);
    const bench::Sampled found = bench::laplace_sum(sum, cloud, sample, *asked.accumulation);
    return Row()
        .text("used_method", sum.options.method)
        .text("working_precision", "single")
        .add(sampled_error_row(sum, sum.kernel, cloud, sample, found, save_as));
  }
  Plan plan(bench::kernel_for(sum, cloud), sum.options);
  bench::Results results = bench::make_results(sum);
  const bench::Caller caller(sum, plan, cloud, results);
  caller.run_sum(plan);
  caller.fetch_results();
  return accuracy_row(sum, cloud, plan, results, save_as);
}

std::string format_summary(const Rows& rows) {
  std::vector<double> shares;
  for (const Row& row : rows) {
    if (const std::optional<double> share = row.get<double>("error_over_tolerance")) shares.push_back(*share);
  }
  if (shares.empty()) return "";
  std::ranges::sort(shares);
  const auto missed =
      std::ranges::count_if(rows, [](const Row& row) { return row.get<bool>("passed") == false; });
  return "\nError over tolerance: median " + format_number(shares[shares.size() / 2], 2) + ", largest " +
         format_number(shares.back(), 2) + "; " + std::to_string(missed) + " of " +
         std::to_string(shares.size()) + " missed\n";
}

}  // namespace

ExitStatus run_sweep(const StudyFlags& flags, const CommonFlags& common) {
  Study study(StudyKind::sweep, flags, common);
  if (common.dry_run) return study.dry_run();
  const Rows rows = study.run(measure);
  const std::vector<Column> errors = {{"working_precision", "works in"},
                                      {"used_degree", "at degree"},
                                      {"potential_error", "potential", Style::scientific},
                                      {"gradient_error", "gradient", Style::scientific},
                                      {"hessian_error", "Hessian", Style::scientific},
                                      {"reference_error", "reference", Style::scientific},
                                      {"error", "checked", Style::scientific},
                                      {"error_over_tolerance", "over tolerance", Style::rounded}};
  return study.finish(rows,
                      format_table("Relative L2 error", study.columns(errors), rows) + format_summary(rows));
}

}  // namespace farfield::command
