#include "sum_job.hpp"

#include "farfield/mesh.hpp"
#include "farfield/results.hpp"
#include "job.hpp"
#include "signals.hpp"
#include "spelling.hpp"

namespace farfield::command {
namespace {

std::filesystem::path input_path(const std::string& argument) {
  return argument == "-" ? "/dev/stdin" : argument;
}

}  // namespace

bool SumJob::writes_vtu() const { return output && lower_case(output->extension().string()) == ".vtu"; }

SumJob resolve_sum_job(const SumFlags& flags, const CommonFlags& common) {
  const bool has_job = Job::is_job_file(flags.file);
  const Job job = has_job ? Job(flags.file) : Job();
  job.allow_only({"sources", "targets", "dipoles", "kernel", "gradient", "hessian", "tolerance", "method",
                  "device", "threads", "check", "output"});

  SumJob sum;
  const std::optional<std::filesystem::path> sources = has_job ? job.path("sources") : input_path(flags.file);
  if (!sources) job.refuse(R"(the key "sources" is missing; add one such as "sources": "charges.csv")");
  sum.sources = *sources;
  sum.targets = job.path("targets");
  if (flags.targets) sum.targets = input_path(*flags.targets);
  sum.dipoles = job.path("dipoles");
  if (flags.dipoles) sum.dipoles = input_path(*flags.dipoles);
  sum.output = job.path("output");
  if (flags.output) sum.output = *flags.output;
  if (flags.output == "-") sum.output.reset();

  sum.kernel = choose_kernel(flags.kernel, job);
  sum.check = flags.check.value_or(job.flag("check").value_or(false));
  Options& options = sum.options;
  options.gradient = flags.gradient.value_or(job.flag("gradient").value_or(options.gradient));
  options.hessian = flags.hessian.value_or(job.flag("hessian").value_or(options.hessian));
  options.tolerance = flags.tolerance.value_or(job.number("tolerance").value_or(options.tolerance));
  options.method = lower_case(flags.method.value_or(job.text("method").value_or(options.method)));
  choose_device(common, job, options);

  if (sum.output) {
    check_spares_inputs(*sum.output,
                        {flags.file, sum.sources, sum.dipoles.value_or(""), sum.targets.value_or("")});
    const DeferredSignals deferred;
    sum.writes_vtu() ? check_vtu_path(*sum.output) : check_results_path(*sum.output);
  }
  return sum;
}

}  // namespace farfield::command
