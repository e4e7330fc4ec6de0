#include "bem_job.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "bem_conditions.hpp"
#include "spelling.hpp"

namespace farfield::command {
namespace {

// The peak of a sine whose root mean square is 20 micropascals, as sound pressure levels have it.
constexpr double threshold_of_hearing = 20e-6 * std::numbers::sqrt2;
constexpr int most_frequencies = 100'000;

const std::vector<std::string> field_keys = {"kernel",     "frequencies", "speed",        "conditions",
                                             "side",       "incident",    "points",       "gradient",
                                             "directions", "reference",   "burton_miller"};

double positive(const Job& job, const std::string& key) {
  const double value = job.needed(&Job::number, key);
  if (value <= 0) job.refuse('"' + key + "\" must be positive");
  return value;
}

std::vector<double> frequencies_in(const Job& job) {
  std::vector<double> frequencies;
  const std::optional<Job> range = job.section("frequencies");
  if (!range) {
    for (const Job& one : job.each("frequencies")) frequencies.push_back(positive(one, "frequencies"));
    return frequencies;
  }
  range->allow_only({"from", "to", "count", "spacing"});
  const double from = positive(*range, "from");
  const double to = positive(*range, "to");
  const int count = range->needed(&Job::count, "count");
  if (count < 2 || count > most_frequencies)
    range->refuse(R"("count" must be from 2 to )" + std::to_string(most_frequencies));
  const bool by_ratios = range->has("spacing") && range->choice("spacing", {"linear", "log"}) == "log";
  for (int index = 0; index + 1 < count; ++index) {
    frequencies.push_back(by_ratios ? from * std::pow(to / from, index / (count - 1.0))
                                    : from + (to - from) * index / (count - 1));
  }
  frequencies.push_back(to);
  return frequencies;
}

std::vector<SweepStep> steps_in(const Job& job) {
  std::vector<SweepStep> steps;
  if (!job.has("frequencies")) {
    if (job.has("speed")) job.refuse(R"("speed" is that of waves, and needs "frequencies")");
    for (const Job& one : job.each("kernel")) {
      steps.push_back({choose_kernel({}, one)});
      if (steps.back().kernel.name != steps[0].kernel.name)
        job.refuse("the kernels of a sweep must be of one kind");
    }
    return steps;
  }
  if (job.has("kernel") && (job.section("kernel") || job.text("kernel") != "helmholtz"))
    job.refuse(R"(give "kernel" or "frequencies", not both)");
  if (!job.has("speed")) job.refuse(R"("frequencies" needs a "speed", such as 343 for sound in air, in m/s)");
  const double speed = positive(job, "speed");
  for (const double frequency : frequencies_in(job))
    steps.push_back({{"helmholtz", "k", 2 * std::numbers::pi * frequency / speed}, frequency});
  return steps;
}

FieldProblem field_problem_in(const Job& job) {
  FieldProblem problem;
  problem.steps = steps_in(job);
  if (job.has("side") && job.choice("side", {"exterior", "interior"}) == "interior")
    problem.side = bem::Side::interior;
  if (problem.side == bem::Side::interior && job.has("directions"))
    job.refuse(R"(an interior problem has no far field, so it takes no "directions")");
  read_conditions(job, problem);
  problem.reference = job.has("reference") ? positive(job, "reference") : threshold_of_hearing;
  return problem;
}

CapacitanceProblem capacitance_problem_in(const Job& job) {
  for (const std::string& key : field_keys) {
    if (job.has(key)) job.refuse('"' + key + R"(" does not apply to a job with "capacitance")");
  }
  const Job section = job.object("capacitance", R"({} or {"conductors": ["wire", "ground"]})");
  section.allow_only({"conductors", "dielectrics"});
  CapacitanceProblem problem;
  if (section.has("conductors")) {
    for (const Job& one : section.each("conductors"))
      problem.conductors.push_back(one.needed(&Job::text, "conductors"));
  }
  if (!section.has("dielectrics")) return problem;
  const Job dielectrics = section.object("dielectrics", R"({"coat": [4, 1]}, for inside and outside)");
  for (const std::string& group : dielectrics.keys()) {
    const auto [inside, outside] = dielectrics.needed(&Job::numbers<2>, group);
    problem.dielectrics[group] = {inside, outside};
  }
  return problem;
}

bem::Options options_in(const Job& job, const BemFlags& flags, const CommonFlags& common) {
  Options place;
  choose_device(common, job, place);
  bem::Options options{.device = place.device, .threads = place.threads};
  options.tolerance = flags.tolerance.value_or(job.number("tolerance").value_or(options.tolerance));
  options.scheme = lower_case(job.text("scheme").value_or(options.scheme));
  options.quadrature = job.count("quadrature").value_or(options.quadrature);
  options.max_iterations = job.count("max_iterations").value_or(options.max_iterations);
  options.burton_miller = job.flag("burton_miller").value_or(options.burton_miller);
  return options;
}

}  // namespace

BemJob read_bem_job(const Job& job, const BemFlags& flags, const CommonFlags& common) {
  std::vector<std::string> keys = {"mesh",       "scale",          "capacitance", "tolerance", "scheme",
                                   "quadrature", "max_iterations", "device",      "threads",   "output"};
  keys.insert(keys.end(), field_keys.begin(), field_keys.end());
  job.allow_only(keys);

  // The files come last, so that a slip in the job is refused before a large one is read.
  const bem::Options options = options_in(job, flags, common);
  if (job.has("capacitance")) {
    const CapacitanceProblem problem = capacitance_problem_in(job);
    return {read_scene(job), problem, options, {}, false, {}};
  }
  const FieldProblem problem = field_problem_in(job);
  const bool gradient = job.flag("gradient").value_or(problem.flow);
  const std::optional<PointSet> directions = read_point_set(job, "directions", options.threads);
  if (directions && std::ranges::count(directions->points, Point{}) > 0)
    job.refuse(R"(one of the "directions" is 0)");
  const std::optional<PointSet> points = read_point_set(job, "points", options.threads);
  return {read_scene(job), problem, options, points, gradient, directions};
}

}  // namespace farfield::command
