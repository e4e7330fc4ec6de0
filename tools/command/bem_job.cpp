#include "bem_job.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "bem_conditions.hpp"
#include "bem_kernels.hpp"
#include "spelling.hpp"

namespace farfield::command {
namespace {

// The peak of a sine whose root mean square is 20 micropascals, as sound pressure levels have it.
constexpr double threshold_of_hearing = 20e-6 * std::numbers::sqrt2;

const std::vector<std::string> field_keys = {
    "kernel",   "frequencies", "speed",     "conditions",    "side",       "incident",  "points",
    "gradient", "directions",  "reference", "burton_miller", "body_force", "monostatic"};

void read_monostatic(const Job& job, FieldProblem& problem) {
  if (problem.steps[0].kernel.name != "maxwell") job.refuse(R"("monostatic" needs the kernel "maxwell")");
  if (!job.has("directions")) job.refuse(R"("monostatic" needs "directions", in which the radar lies)");
  for (const std::string key : {"incident", "points"}) {
    if (job.has(key)) job.refuse('"' + key + R"(" does not apply to a job with "monostatic")");
  }
  for (const Job& one : job.each("monostatic")) {
    const std::string name = one.choice("monostatic", {"vertical", "horizontal"});
    if (std::ranges::count(problem.monostatic, name) == 0) problem.monostatic.push_back(name);
  }
}

FieldProblem field_problem_in(const Job& job) {
  FieldProblem problem;
  problem.steps = read_steps(job);
  if (job.has("side") && job.choice("side", {"exterior", "interior"}) == "interior")
    problem.side = bem::Side::interior;
  if (problem.side == bem::Side::interior && job.has("directions"))
    job.refuse(R"(an interior problem has no far field, so it takes no "directions")");
  if (is_elastic(problem.steps[0].kernel.kernel()) && job.has("directions"))
    job.refuse(R"(a solid or a slow flow has no far field, so it takes no "directions")");
  if (problem.steps[0].kernel.name == "maxwell" && job.flag("gradient").value_or(false))
    job.refuse(R"(the kernel "maxwell" has no "gradient"; its points have the magnetic field)");
  read_conditions(job, problem);
  if (job.has("monostatic")) read_monostatic(job, problem);
  if (problem.steps[0].kernel.name == "maxwell" && problem.monostatic.empty() && problem.incidents.empty())
    job.refuse(R"(a conductor needs an "incident" field, or "monostatic")");
  problem.reference = job.has("reference") ? job.positive("reference") : threshold_of_hearing;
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
  options.body_force = job.numbers<3>("body_force").value_or(Point{});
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
