#include "bench.hpp"

#include <algorithm>
#include <memory>

#include "accuracy_row.hpp"
#include "bench/machine.hpp"
#include "bench/timing.hpp"
#include "study.hpp"

namespace farfield::command {
namespace {

const std::string phase_prefix = "phase_";

double point_count(const bench::Case& sum) { return static_cast<double>(sum.size + sum.targets); }

double phase_seconds(const Stats& stats, const std::string& name) {
  const auto phase = std::ranges::find(stats.seconds, name, &Phase::name);
  return phase == stats.seconds.end() ? 0 : phase->seconds;
}

Row timing_row(const bench::Case& sum, const bench::Timing& timing) {
  Row row;
  row.count("repeats", sum.repeats)
      .count("calls", timing.calls)
      .number("best_seconds", timing.best)
      .number("median_seconds", timing.median)
      .number("spread", timing.spread)
      .number("first_seconds", timing.first);
  for (const Phase& phase : timing.stats.seconds) row.number(phase_prefix + phase.name, phase.seconds);
  return row.number("tree_ns_per_point", 1e9 * phase_seconds(timing.stats, "tree") / point_count(sum));
}

Row rate_row(const bench::Case& sum, const bench::Timing& timing) {
  const Stats& stats = timing.stats;
  Row row;
  row.number("pairs", stats.pairs).number("translation_flops", stats.translation_flops);
  // The counts are the last pass's, and the seconds those of all passes.
  if (stats.passes != 1) return row;

  const bool on_cpu = !stats.instruction_set.empty();
  // Measured again for each case, because a shared machine's speed drifts.
  const double peak =
      on_cpu ? stats.threads * bench::peak_flops(stats.instruction_set, stats.precision == "single") : 0;
  if (on_cpu) row.number("peak_flops_per_second", peak);
  const auto add_rate = [&](const std::string& name, double flops, double seconds) {
    if (flops == 0 || seconds == 0) return;
    row.number(name + "_flops_per_second", flops / seconds);
    if (on_cpu) row.number(name + "_share_of_peak", flops / seconds / peak);
  };
  const double pair_flops = stats.pairs * bench::flops_per_pair(sum.options.gradient);
  const double pair_seconds = phase_seconds(stats, "p2p");
  if (pair_seconds > 0) row.number("pairs_per_second", stats.pairs / pair_seconds);
  if (sum.is_plain_laplace()) add_rate("p2p", pair_flops, pair_seconds);
  add_rate("m2l", stats.translation_flops, phase_seconds(stats, "m2l"));
  if (sum.is_plain_laplace()) add_rate("total", pair_flops + stats.translation_flops, timing.best);
  return row;
}

Row measure(const bench::Case& sum, const std::string& save_as) {
  const std::size_t idle_bytes = bench::resident_bytes();
  const bench::Cloud cloud = bench::make_cloud(sum);
  bench::Results results = bench::make_results(sum);
  bench::forget_peak_resident_bytes();

  const Kernel kernel = bench::kernel_for(sum, cloud);
  std::unique_ptr<Plan> plan;
  const double planning = bench::seconds_of([&] { plan = std::make_unique<Plan>(kernel, sum.options); });
  const bench::Caller caller(sum, *plan, cloud, results);
  bench::Timing timing = bench::time_calls(sum, *plan, caller);
  caller.fetch_results();
  timing.first += planning;
  const std::size_t peak_bytes = bench::peak_resident_bytes();
  const Row rates = rate_row(sum, timing);

  Row row = accuracy_row(sum, cloud, *plan, results, save_as).add(timing_row(sum, timing));
  row.count("array_bytes", sum.array_bytes()).count("plan_bytes", timing.stats.bytes);
  if (peak_bytes > idle_bytes) {
    row.count("peak_bytes", peak_bytes)
        .number("bytes_per_point", static_cast<double>(peak_bytes - idle_bytes) / point_count(sum));
  }
  return row.add(rates);
}

struct EarlierTime {
  Row request;
  double seconds;
};

std::vector<EarlierTime> read_earlier_times(const std::filesystem::path& file) {
  const Job results(file, "rows");
  std::vector<EarlierTime> times;
  for (const Job& row : results.sections("rows")) {
    const std::optional<double> seconds = row.number("best_seconds");
    if (!seconds || row.text("code") != "farfield") continue;
    times.push_back({request_row(read_case(row, kernel_in_row(row), StudyKind::bench, {})), *seconds});
  }
  if (times.empty()) results.refuse("has no times to compare with; name a .json file that bench wrote");
  return times;
}

void compare(Row& row, const JobCase& asked, const std::vector<EarlierTime>& earlier) {
  const auto match = std::ranges::find(earlier, request_row(asked), &EarlierTime::request);
  const std::optional<double> seconds = row.get<double>("best_seconds");
  if (match == earlier.end() || !seconds) return;
  row.number("earlier_seconds", match->seconds).number("speedup", match->seconds / *seconds);
}

std::string format_tables(const Study& study, const Rows& rows) {
  const std::vector<Column> times = {{"used_method", "ran"},
                                     {"best_seconds", "best", Style::milliseconds},
                                     {"median_seconds", "median", Style::milliseconds},
                                     {"spread", "spread", Style::percent},
                                     {"first_seconds", "first call", Style::milliseconds},
                                     {"earlier_seconds", "earlier", Style::milliseconds},
                                     {"speedup", "speed-up", Style::rounded}};
  std::vector<Column> phases;
  for (const std::string& key : keys_of(rows)) {
    if (key.starts_with(phase_prefix))
      phases.push_back({key, key.substr(phase_prefix.size()), Style::milliseconds});
  }
  phases.push_back({"tree_ns_per_point", "tree, ns a point", Style::rounded});
  const std::vector<Column> errors = {{"used_degree", "degree"},
                                      {"passes", "passes"},
                                      {"error", "checked error", Style::scientific},
                                      {"potential_error", "potential", Style::scientific},
                                      {"gradient_error", "gradient", Style::scientific},
                                      {"hessian_error", "Hessian", Style::scientific},
                                      {"peak_bytes", "peak memory", Style::bytes},
                                      {"bytes_per_point", "bytes a point", Style::rounded}};
  const std::vector<Column> rates = {{"pairs_per_second", "pairs", Style::giga},
                                     {"p2p_flops_per_second", "p2p flops", Style::giga},
                                     {"p2p_share_of_peak", "of peak", Style::percent},
                                     {"m2l_flops_per_second", "m2l flops", Style::giga},
                                     {"m2l_share_of_peak", "of peak", Style::percent},
                                     {"total_flops_per_second", "total flops", Style::giga},
                                     {"total_share_of_peak", "of peak", Style::percent}};
  return format_table("Milliseconds from points to results", study.columns(times), rows) +
         format_table("Milliseconds by phase", phases, rows) +
         format_table("Error and memory", errors, rows) + format_table("Billions a second", rates, rows);
}

}  // namespace

ExitStatus run_bench(const StudyFlags& flags, const CommonFlags& common) {
  Study study(StudyKind::bench, flags, common);
  std::vector<EarlierTime> earlier;
  if (const std::optional<std::filesystem::path> file = study.compared()) earlier = read_earlier_times(*file);
  if (common.dry_run) return study.dry_run();

  const Rows rows = study.run([&](const JobCase& asked, const std::string& save_as) {
    Row row = study.in_child([&] { return Rows{measure(asked.sum, save_as)}; }).front();
    compare(row, asked, earlier);
    return row;
  });
  const bool compares =
      std::ranges::any_of(rows, [](const Row& row) { return row.find("speedup") != nullptr; });
  const char* note = earlier.empty() || compares ? "" : "\nNo case matches one of the earlier results\n";
  return study.finish(rows, format_tables(study, rows) + note);
}

}  // namespace farfield::command
