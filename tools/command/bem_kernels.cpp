#include "bem_kernels.hpp"

#include <cmath>
#include <numbers>

#include "spelling.hpp"

namespace farfield::command {
namespace {

constexpr int most_frequencies = 100'000;
constexpr double speed_of_light = 299'792'458;

std::vector<double> frequencies_in(const Job& job) {
  std::vector<double> frequencies;
  const std::optional<Job> range = job.section("frequencies");
  if (!range) {
    for (const Job& one : job.each("frequencies")) frequencies.push_back(one.positive("frequencies"));
    return frequencies;
  }
  range->allow_only({"from", "to", "count", "spacing"});
  const double from = range->positive("from");
  const double to = range->positive("to");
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

KernelChoice solid_in(const Job& parameters) {
  parameters.allow_only({"name", "shear_modulus", "youngs_modulus", "poisson_ratio"});
  if (parameters.has("shear_modulus") == parameters.has("youngs_modulus"))
    parameters.refuse(R"(give one of "shear_modulus" and "youngs_modulus")");
  const double ratio = parameters.needed(&Job::number, "poisson_ratio");
  if (ratio <= -1 || ratio > 0.5) parameters.refuse(R"("poisson_ratio" must be above -1 and at most 0.5)");
  const double modulus = parameters.has("shear_modulus")
                             ? parameters.positive("shear_modulus")
                             : parameters.positive("youngs_modulus") / (2 + 2 * ratio);
  return {"kelvin", "shear_modulus", modulus, {}, Kelvin{modulus, ratio}};
}

KernelChoice kernel_in(const Job& job) {
  const std::vector<std::string> names = {"laplace", "helmholtz", "yukawa", "stokes", "kelvin", "maxwell"};
  const std::optional<Job> section = job.section("kernel");
  const std::string given = (section ? section->text("name") : job.text("kernel")).value_or(names[0]);
  const std::string name = lower_case(given);
  if (name != "gravity" && std::ranges::count(names, name) == 0)
    job.refuse(unknown_word("kernel", given, names));
  if (name == "kelvin")
    return solid_in(
        job.object("kernel", R"({"name": "kelvin", "youngs_modulus": 2e11, "poisson_ratio": 0.3})"));
  if (name == "stokes") {
    if (section) section->allow_only({"name", "viscosity"});
    const double viscosity = section && section->has("viscosity") ? section->positive("viscosity") : 1;
    return {name, "viscosity", viscosity, {}, Stokes{viscosity}};
  }
  if (name != "maxwell") return choose_kernel({}, job);
  const Job parameters =
      job.object("kernel", R"({"name": "maxwell", "k": 5}, unless the job has "frequencies")");
  parameters.allow_only({"name", "k"});
  const bem::Complex k = parameters.needed(&Job::complex_number, "k");
  return {name, "k", k, {}, Maxwell{k}};
}

}  // namespace

std::vector<SweepStep> read_steps(const Job& job) {
  std::vector<SweepStep> steps;
  if (!job.has("frequencies")) {
    if (job.has("speed")) job.refuse(R"("speed" is that of waves, and needs "frequencies")");
    for (const Job& one : job.each("kernel")) {
      steps.push_back({kernel_in(one)});
      if (steps.back().kernel.name != steps[0].kernel.name)
        job.refuse("the kernels of a sweep must be of one kind");
    }
    return steps;
  }
  const std::string name = job.section("kernel") ? "" : lower_case(job.text("kernel").value_or("helmholtz"));
  if (name != "helmholtz" && name != "maxwell")
    job.refuse(
        R"(give "kernel" or "frequencies", not both; with frequencies, a kernel is only the name "helmholtz" or "maxwell")");
  if (name == "helmholtz" && !job.has("speed"))
    job.refuse(R"("frequencies" needs a "speed", such as 343 for sound in air, in m/s)");
  const double speed = job.has("speed") ? job.positive("speed") : speed_of_light;
  for (const double frequency : frequencies_in(job)) {
    const double k = 2 * std::numbers::pi * frequency / speed;
    steps.push_back({{name, "k", k, {}, name == "maxwell" ? std::optional<Kernel>(Maxwell{k}) : std::nullopt},
                     frequency});
  }
  return steps;
}

}  // namespace farfield::command
