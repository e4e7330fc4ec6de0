#include "nbody_job.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "row.hpp"
#include "spelling.hpp"

namespace farfield::command {
namespace {

constexpr double most_steps = 2e9;
constexpr std::uint64_t usual_diagnostics = 1000;
constexpr double usual_checkpoint_seconds = 300;

using Parameters = std::map<std::string, double>;

struct Model {
  Parameters defaults;
  Particles (*make)(const nbody::Cluster&, const Parameters&);
};

const std::map<std::string, Model> models = {
    {"plummer", {{}, [](const nbody::Cluster& cluster, const Parameters&) { return plummer(cluster); }}},
    {"cold_collapse",
     {{{"virial_ratio", 0}},
      [](const nbody::Cluster& cluster, const Parameters& given) {
        return cold_collapse(cluster, given.at("virial_ratio"));
      }}},
    {"collision",
     {{{"separation", nbody::Encounter{}.separation},
       {"pericentre", nbody::Encounter{}.pericentre},
       {"mass_ratio", nbody::Encounter{}.mass_ratio}},
      [](const nbody::Cluster& cluster, const Parameters& given) {
        return collision(cluster, {given.at("separation"), given.at("pericentre"), given.at("mass_ratio")});
      }}}};

BodySource model_in(const Job& section, double constant) {
  const std::string name = section.choice("model", {"plummer", "cold_collapse", "collision"});
  const Model& model = models.at(name);
  Parameters given = model.defaults;
  given.insert({{"mass", 1}, {"radius", 1}});
  if (section.has("G")) section.refuse(R"(a model takes "G" from the job's "kernel"; put it there)");
  std::vector<std::string> keys = {"model", "count", "seed"};
  for (const auto& entry : given) keys.push_back(entry.first);
  section.allow_only(keys);

  const std::size_t count = section.needed(&Job::count, "count");
  const std::uint64_t seed = section.count("seed").value_or(1);
  std::string description = name + " (count " + std::to_string(count);
  for (auto& [key, value] : given) {
    value = section.number(key).value_or(value);
    description += ", " + key + ' ' + to_text(value);
  }
  const nbody::Cluster cluster{count, given.at("mass"), given.at("radius"), constant, seed};
  return {description + ", seed " + std::to_string(seed) + ')', {}, count, [=] {
            try {
              return model.make(cluster, given);
            } catch (const std::invalid_argument& error) {
              section.refuse(error.what());
            }
          }};
}

BodySource bodies_in(const Job& job, double constant, int threads) {
  if (const std::optional<Job> section = job.section("bodies")) return model_in(*section, constant);
  if (!job.has("bodies"))
    job.refuse(
        R"(the key "bodies" is missing; give a file, or a model such as {"model": "plummer", "count": 10000})");
  const std::filesystem::path file = job.needed(&Job::path, "bodies");
  return {file.filename().string(), file, 0, [=] { return read_sources(file, threads); }};
}

std::uint64_t interval_in(const Job& job, const std::string& key) {
  if (job.count(key) == 0) job.refuse('"' + key + "\" must be at least 1");
  return job.count(key).value_or(0);
}

std::vector<std::string> formats_in(const Job& job) {
  if (!job.has("snapshot_format")) return {"npy"};
  std::vector<std::string> formats;
  for (const Job& one : job.each("snapshot_format")) {
    const std::string format = one.choice("snapshot_format", {"npy", "tipsy", "vtu", "none"});
    if (format != "none" && std::ranges::count(formats, format) == 0) formats.push_back(format);
  }
  return formats;
}

/// A ratio that only rounding keeps from being whole counts as whole.
double steps_in(const Job& job, double duration, double dt) {
  const double steps = std::ceil(duration / std::fabs(dt) * (1 - 1e-12));
  if (steps > most_steps)
    job.refuse("a duration of " + to_text(duration) + " takes over 2e9 steps of " + to_text(dt) +
               R"(; give a longer "dt")");
  return steps;
}

}  // namespace

double NbodyJob::dt_within(double suggested) const {
  const double duration = keys.number("duration").value_or(0);
  if (duration > 0) return duration / std::max(steps_in(keys, duration, suggested), 1.0);
  if (!std::isfinite(suggested))
    keys.refuse(R"(the bodies feel no forces that would suggest a step; give "dt")");
  return suggested;
}

Schedule NbodyJob::schedule(double its_dt) const {
  const std::optional<double> duration = keys.number("duration");
  const auto steps = static_cast<std::uint64_t>(duration ? steps_in(keys, *duration, its_dt)
                                                         : keys.count("steps").value_or(0));
  const std::uint64_t diagnostics = interval_in(keys, "diagnostics_every");
  return {its_dt, steps,
          diagnostics > 0 ? diagnostics : std::max<std::uint64_t>(steps / usual_diagnostics, 1),
          interval_in(keys, "snapshot_every"), interval_in(keys, "checkpoint_every")};
}

NbodyJob read_nbody_job(const std::string& file, const NbodyFlags& flags, const CommonFlags& common) {
  if (!Job::is_job_file(file))
    throw std::invalid_argument(
        file +
        R"(: is not a .json job; one such as {"bodies": "galaxy.tipsy", "duration": 10} names the bodies)");
  const Job job(file);
  job.allow_only({"bodies", "kernel", "dt", "steps", "duration", "time", "tolerance", "method", "device",
                  "threads", "output", "snapshot_every", "snapshot_format", "diagnostics_every",
                  "checkpoint_every", "checkpoint_seconds"});
  if (job.has("steps") == job.has("duration"))
    job.refuse(R"(give either "steps" or "duration", to say how long the run is)");
  if (job.number("duration") < 0.0 && job.has("duration"))
    job.refuse(R"("duration" must not be negative; a negative "dt" runs backwards)");
  if (job.number("dt") == 0.0) job.refuse(R"("dt" must not be 0; without it, the suggested step is used)");
  const double seconds = job.number("checkpoint_seconds").value_or(usual_checkpoint_seconds);
  if (seconds <= 0) job.refuse(R"("checkpoint_seconds" must be positive)");

  Options place;
  choose_device(common, job, place);
  nbody::Options options{.device = place.device, .threads = place.threads};
  options.tolerance = job.number("tolerance").value_or(options.tolerance);
  options.method = lower_case(job.text("method").value_or(options.method));
  const KernelChoice kernel = choose_gravity(job);
  static_cast<void>(nbody::estimate(0, std::get<Gravity>(kernel.kernel()), options));
  std::filesystem::path output = job.path("output").value_or(std::filesystem::path(file).replace_extension());
  if (flags.output) output = *flags.output;

  NbodyJob whole{job,
                 bodies_in(job, kernel.gravity.G, options.threads),
                 kernel,
                 options,
                 job.number("dt"),
                 output,
                 formats_in(job),
                 seconds};
  static_cast<void>(whole.schedule(whole.dt.value_or(HUGE_VAL)));
  return whole;
}

}  // namespace farfield::command
