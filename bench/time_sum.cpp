// Times one sum from raw points to results, tree included, and prints a JSON object.
#include <CLI/CLI.hpp>
#include <chrono>
#include <cmath>
#include <iostream>
#include <nlohmann/json.hpp>
#include <optional>

#include "bench/distributions.hpp"
#include "farfield/farfield.hpp"

namespace {

struct Case {
  std::string points = "cube";
  std::string file;
  std::string output;
  std::size_t sources = 1'000'000;
  std::size_t targets = 0;
  double shift = 0;
  bool equal = false;
  int repeats = 5;
  std::size_t samples = 300;
  farfield::Options options;
};

nlohmann::ordered_json time_case(const Case& job) {
  namespace bench = farfield::bench;
  farfield::Particles particles;
  bench::Points made;
  if (job.file.empty()) {
    made = bench::make_points(job.points, job.sources);
    particles.charges = bench::make_charges(job.sources, !job.equal);
  } else {
    particles = farfield::read_particles(job.file);
  }
  const farfield::Numbers sources = job.file.empty() ? farfield::Numbers(made) : particles.positions;
  bench::Points apart = bench::make_points(job.points, job.targets, 3);
  for (bench::Point& target : apart) target[0] += job.shift;
  const auto targets = job.targets > 0 ? std::optional<farfield::Numbers>(apart) : std::nullopt;

  const std::size_t count = targets.value_or(sources).size / 3;
  farfield::Field<double> field{std::vector<double>(count),
                                std::vector<double>(job.options.gradient ? 3 * count : 0)};
  farfield::Plan plan(farfield::Laplace{}, job.options);
  farfield::Stats stats;
  double first = 0;
  double best = HUGE_VAL;
  for (int repeat = 0; repeat <= job.repeats; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    plan.set_points(sources, targets)
        .evaluate(particles.charges, farfield::FieldView<double>{field.potential, field.gradient});
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (repeat == 0) first = seconds;
    if (seconds < best) {
      best = seconds;
      stats = plan.stats();
    }
  }
  if (!job.output.empty()) farfield::write_results(job.output, field);

  nlohmann::ordered_json phases;
  for (const farfield::Phase& phase : stats.seconds) phases[phase.name] = phase.seconds;
  return {{"seconds", best},
          {"first_seconds", first},
          {"error", plan.check(field, particles.charges, job.samples)},
          {"device", stats.device},
          {"instruction_set", stats.instruction_set},
          {"method", stats.method},
          {"degree", stats.degree},
          {"passes", stats.passes},
          {"levels", stats.levels},
          {"leaves", stats.leaves},
          {"bytes", stats.bytes},
          {"phases", phases}};
}

}  // namespace

int main(int argc, char** argv) try {
  Case job;
  CLI::App app("Times one sum: the first call, and the best of the calls after it");
  app.option_defaults()->always_capture_default();
  app.add_option("--points", job.points,
                 "cube, sphere, plummer, lattice, clusters, copies, outlier or nested");
  app.add_option("--sources", job.sources, "How many");
  app.add_option("--file", job.file, "Sources and charges from a particle file instead");
  app.add_option("--targets", job.targets, "How many separate targets; 0 for the sources themselves");
  app.add_option("--shift", job.shift, "Moves the separate targets along x");
  app.add_flag("--equal", job.equal, "Charges of 1, not uniform in [-1, 1]");
  app.add_flag("--gradient", job.options.gradient);
  app.add_option("--tolerance", job.options.tolerance);
  app.add_option("--method", job.options.method);
  app.add_option("--device", job.options.device);
  app.add_option("--threads", job.options.threads);
  app.add_option("--repeats", job.repeats);
  app.add_option("--samples", job.samples, "Targets at which the error is measured");
  app.add_option("--output", job.output, "Where to write the field");
  CLI11_PARSE(app, argc, argv);
  std::cout << time_case(job) << '\n';
} catch (const std::exception& error) {
  std::cerr << "time_sum: " << error.what() << '\n';
  return 1;
}
