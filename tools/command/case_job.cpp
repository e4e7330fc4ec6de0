#include "case_job.hpp"

#include <algorithm>

#include "bench/distributions.hpp"
#include "spelling.hpp"

namespace farfield::command {
namespace {

/// In the order of the product, after "kernel": the last varies fastest.
const std::vector<std::string> case_keys = {
    "distribution", "file",    "charges", "source_type", "complex",    "sets",      "precision", "seed",
    "gradient",     "hessian", "size",    "targets",     "shift",      "tolerance", "degree",    "leaf_size",
    "method",       "device",  "arrays",  "step",        "with_setup", "threads",   "repeats",   "samples"};

/// More would take days, and is likelier to be a slip.
constexpr std::size_t most_cases = 10'000;

constexpr int bench_size = 100'000;
constexpr int sweep_size = 10'000;
const std::vector<double> every_tolerance = {1e-1, 1e-2, 1e-3, 1e-4,  1e-5,  1e-6,
                                             1e-7, 1e-8, 1e-9, 1e-10, 1e-11, 1e-12};
const std::vector<double> both_precisions = {1e-6, 1e-12};

std::string choice(const Job& job, const std::string& key, const std::string& fallback,
                   const std::vector<std::string>& known) {
  std::string name = lower_case(job.text(key).value_or(fallback));
  if (std::ranges::find(known, name) == known.end()) job.refuse(unknown_word(key, name, known));
  return name;
}

int positive_count(const Job& job, const std::string& key, std::size_t fallback) {
  const int count = job.count(key).value_or(fallback);
  if (count == 0) job.refuse('"' + key + "\" must be at least 1");
  return count;
}

void set_tolerance(bench::Case& sum, double tolerance) {
  sum.options.tolerance = tolerance;
  sum.single_results = sum.single_input && tolerance >= tightest_single_tolerance;
}

void refuse_idle_keys(const JobCase& asked) {
  const Job& job = asked.job;
  const bench::Case& sum = asked.sum;
  for (const std::string key : {"distribution", "size", "charges", "seed", "targets"}) {
    if (job.has("file") && job.has(key)) {
      job.refuse('"' + key + R"(" does not apply to the points of a "file"; remove it, or set it to null)");
    }
  }
  if (job.has("file") && !sum.has_plain_charges()) {
    job.refuse(R"(a "file" holds one set of real charges; remove "source_type", "complex" and "sets")");
  }
  if (sum.shift != 0 && sum.targets == 0) job.refuse(R"("shift" moves separate targets; give "targets" too)");
  if (sum.with_setup && std::holds_alternative<Laplace>(sum.kernel)) {
    job.refuse(
        R"("with_setup" needs a kernel with k, kappa or softening; for laplace, "first_seconds" includes the set-up)");
  }
  if (asked.accumulation && !sum.is_plain_laplace()) {
    job.refuse("the method \"" + sum.options.method +
               "\" sums one set of real Laplace charges, without the Hessian");
  }
}

/// One value for each key.
struct Combination {
  Job job;
  KernelChoice kernel;
};

void append_product(const Job& job, const KernelChoice& kernel, const CommonFlags& flags, std::size_t key,
                    std::vector<Combination>& product) {
  if (key < case_keys.size()) {
    const std::string& name = case_keys[key];
    std::vector<Job> choices = job.each(name);
    // A flag replaces the whole list, or the same case would run once for each item.
    if ((name == "device" && flags.device) || (name == "threads" && flags.threads)) choices.resize(1);
    for (const Job& chosen : choices) append_product(chosen, kernel, flags, key + 1, product);
    return;
  }
  if (product.size() == most_cases) job.refuse("has more than " + std::to_string(most_cases) + " cases");
  product.push_back({job, kernel});
}

}  // namespace

JobCase read_case(const Job& job, const KernelChoice& kernel, StudyKind kind, const CommonFlags& flags) {
  const bool sweeps = kind == StudyKind::sweep;
  JobCase asked{job, {}, kernel, {}};
  bench::Case& sum = asked.sum;
  sum.kernel = kernel.kernel();
  sum.per_diameter = kernel.per_diameter();
  sum.file = job.path("file").value_or("");
  sum.distribution = choice(job, "distribution", sum.distribution, bench::all_distributions);
  sum.size = positive_count(job, "size", sweeps ? sweep_size : bench_size);
  sum.mixed_signs = choice(job, "charges", "mixed", {"mixed", "equal"}) == "mixed";
  const std::string source_type = choice(job, "source_type", "charges", {"charges", "dipoles", "both"});
  sum.charges = source_type != "dipoles";
  sum.dipoles = source_type != "charges";
  sum.complex_strengths = job.flag("complex").value_or(false);
  sum.sets = positive_count(job, "sets", sum.sets);
  sum.seed = job.count("seed").value_or(sum.seed);
  sum.targets = job.count("targets").value_or(0);
  sum.shift = job.number("shift").value_or(0);
  sum.resident = choice(job, "arrays", "host", {"host", "device"}) == "device";
  sum.step = job.flag("step").value_or(false);
  sum.with_setup = job.flag("with_setup").value_or(false);
  sum.repeats = positive_count(job, "repeats", sum.repeats);
  sum.samples = positive_count(job, "samples", sum.samples);

  Options& options = sum.options;
  options.usual_sets = sum.sets;
  options.gradient = job.flag("gradient").value_or(sweeps);
  options.hessian = job.flag("hessian").value_or(false);
  options.overrides = {job.count("degree").value_or(0), job.count("leaf_size").value_or(0)};
  options.method =
      sweeps ? choice(job, "method", "fmm", {"fmm", "treecode", "direct", "auto", "plain", "compensated"})
             : choice(job, "method", "auto", {"fmm", "treecode", "direct", "auto"});
  if (options.method == "plain") asked.accumulation = bench::Accumulation::plain;
  if (options.method == "compensated") asked.accumulation = bench::Accumulation::compensated;
  choose_device(flags, job, options);
  sum.single_input = choice(job, "precision", "double", {"single", "double"}) == "single";
  set_tolerance(sum, job.number("tolerance").value_or(options.tolerance));
  return asked;
}

std::vector<JobCase> read_cases(const Job& job, StudyKind kind, const CommonFlags& flags,
                                const std::vector<std::string>& other_keys) {
  std::vector<std::string> keys = case_keys;
  keys.insert(keys.begin(), "kernel");
  if (kind == StudyKind::sweep) {
    for (const char* timed : {"repeats", "with_setup"}) std::erase(keys, timed);
  }
  std::vector<std::string> outer_keys = keys;
  outer_keys.emplace_back("cases");
  outer_keys.insert(outer_keys.end(), other_keys.begin(), other_keys.end());
  job.allow_only(outer_keys);

  std::vector<Combination> product;
  const auto append = [&](const Job& part) {
    for (const KernelChoice& kernel : each_kernel(part)) append_product(part, kernel, flags, 0, product);
  };
  for (const Job& part : job.sections("cases")) {
    part.allow_only(keys);
    append(part.with_defaults(job));
  }
  if (product.empty()) append(job);

  std::vector<JobCase> cases;
  for (const auto& [chosen, kernel] : product) {
    JobCase asked = read_case(chosen, kernel, kind, flags);
    refuse_idle_keys(asked);
    if (kind == StudyKind::bench || chosen.has("tolerance") || asked.accumulation) {
      cases.push_back(asked);
      continue;
    }
    for (const double tolerance :
         asked.sum.options.overrides.degree > 0 ? both_precisions : every_tolerance) {
      set_tolerance(asked.sum, tolerance);
      cases.push_back(asked);
    }
  }
  return cases;
}

Row request_row(const JobCase& asked) {
  const bench::Case& sum = asked.sum;
  Row row = asked.kernel.row();
  if (const std::optional<std::string> file = asked.job.text("file")) {
    row.text("file", *file);
  } else {
    row.text("distribution", sum.distribution)
        .text("charges", sum.mixed_signs ? "mixed" : "equal")
        .count("seed", sum.seed);
  }
  if (sum.dipoles) row.text("source_type", sum.charges ? "both" : "dipoles");
  if (sum.complex_strengths) row.flag("complex", true);
  if (sum.sets > 1) row.count("sets", sum.sets);
  row.text("precision", sum.single_input ? "single" : "double").flag("gradient", sum.options.gradient);
  if (sum.options.hessian) row.flag("hessian", true);
  row.count("size", sum.size);
  if (sum.targets > 0) row.count("targets", sum.targets);
  if (sum.shift != 0) row.number("shift", sum.shift);
  row.number("tolerance", sum.options.tolerance);
  const auto [degree, leaf_size] = sum.options.overrides;
  if (degree > 0) row.count("degree", degree);
  if (leaf_size > 0) row.count("leaf_size", leaf_size);
  if (sum.step) row.flag("step", true);
  if (sum.with_setup) row.flag("with_setup", true);
  return row.text("method", sum.options.method)
      .text("device", sum.options.device)
      .text("arrays", sum.resident ? "device" : "host")
      .count("threads", sum.options.threads);
}

}  // namespace farfield::command
