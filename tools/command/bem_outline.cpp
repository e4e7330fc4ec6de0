#include "bem_outline.hpp"

#include <algorithm>

#include "complex_text.hpp"
#include "mesh.hpp"

namespace farfield::command {
namespace {

// The JSON object has them all.
constexpr std::size_t most_items_shown = 20;

void add_list(Report& report, const std::string& label, const std::vector<std::string>& items) {
  for (std::size_t index = 0; index < std::min(items.size(), most_items_shown); ++index)
    report.line(index == 0 ? label : "", items[index]);
  if (items.size() > most_items_shown)
    report.line("", "and " + std::to_string(items.size() - most_items_shown) + " more");
}

/// The triangles of each name, and what holds on them.
void add_counts(Report& report, const std::string& label, const bem::Outline& outline,
                const std::map<std::string, std::string>& words) {
  std::vector<std::string> lines;
  JsonObject counts;
  for (const auto& [name, count] : outline.triangles) {
    counts.count(name, count);
    lines.push_back('"' + name + "\", " + std::to_string(count) + " triangles" +
                    (words.contains(name) ? ": " + words.at(name) : ""));
  }
  add_list(report, label, lines);
  report.json().object(label, counts);
}

/// The most demanding of the steps' outlines.
bem::Outline outline_of_steps(const BemJob& job, const FieldProblem& problem) {
  bem::Outline all;
  const std::vector<bem::PlaneWave> waves = radar_waves(job);
  std::vector<bem::Incident> incidents = problem.incidents;
  incidents.insert(incidents.end(), waves.begin(), waves.end());
  for (const SweepStep& step : problem.steps) {
    bem::Outline one;
    try {
      one = outline_solve(step.kernel.kernel(), job.scene.mesh, problem.conditions, problem.side, incidents,
                          job.options);
    } catch (const std::invalid_argument& error) {
      if (&step == problem.steps.data()) throw;
      throw std::invalid_argument("at " + describe(step) + ": " + error.what());
    }
    if (all.equation.empty()) all = one;
    if (all.equation.find(one.equation) == std::string::npos) all.equation += ", then " + one.equation;
    all.bytes = std::max(all.bytes, one.bytes);
    if (one.edges_for_wavelength > 0 &&
        (all.edges_for_wavelength == 0 || one.edges_for_wavelength < all.edges_for_wavelength))
      all.edges_for_wavelength = one.edges_for_wavelength;
  }
  return all;
}

bem::Outline add_problem(Report& report, const BemJob& job, const FieldProblem& problem) {
  bem::Outline outline = outline_of_steps(job, problem);
  const std::vector<SweepStep>& steps = problem.steps;
  const std::string side = problem.side == bem::Side::exterior ? "exterior" : "interior";
  std::string kernel = steps[0].kernel.name;
  if (!steps[0].kernel.parameter.empty()) kernel += ", " + describe(steps[0]);
  if (steps.size() > 1)
    kernel += ", to " + describe(steps.back()) + ", in " + std::to_string(steps.size()) + " steps";
  report.line("kernel", kernel);
  report.json().text("kernel", steps[0].kernel.name).count("steps", steps.size()).text("side", side);
  if (outline.edges_for_wavelength > 0) {
    report.line("wavelength", format_number(outline.edges_for_wavelength, 3) + " median edges" +
                                  (steps.size() > 1 ? ", at its shortest" : "") +
                                  (outline.edges_for_wavelength < 6 ? "; under 6, expect large errors" : ""));
    if (!steps[0].kernel.vector)
      report.line("0 dB", "an amplitude of " + format_number(problem.reference, 4));
    report.json()
        .number("edges_for_wavelength", outline.edges_for_wavelength)
        .number("reference", problem.reference);
  }
  report.line("side", side);
  add_counts(report, "conditions", outline, problem.condition_words);
  if (const auto& [x, y, z] = job.options.body_force; job.options.body_force != Point{})
    report.line("body force",
                "(" + format_number(x, 6) + ", " + format_number(y, 6) + ", " + format_number(z, 6) + ")");
  add_list(report, "monostatic", problem.monostatic);
  add_list(report, "incident", problem.incident_words);
  report.json().texts("incident", problem.incident_words);
  return outline;
}

bem::Outline add_problem(Report& report, const BemJob& job, const CapacitanceProblem& problem) {
  bem::Outline outline =
      outline_capacitance(job.scene.mesh, problem.conductors, problem.dielectrics, job.options);
  add_counts(report, "conductors", outline, {});
  std::vector<std::string> lines;
  JsonObject media;
  for (const auto& [name, both] : problem.dielectrics) {
    lines.push_back('"' + name + "\": " + format_number(both.inside, 6) + " inside, " +
                    format_number(both.outside, 6) + " outside");
    media.numbers(name, std::array{both.inside, both.outside});
  }
  add_list(report, "dielectrics", lines);
  report.json().object("dielectrics", media);
  return outline;
}

void add_points(Report& report, const std::string& label, const std::optional<PointSet>& set) {
  if (set) report.line(label, std::to_string(set->points.size()) + " " + set->source);
}

void add_outputs(Report& report, const std::vector<BemOutput>& outputs) {
  std::vector<std::string> lines, files;
  for (const BemOutput& output : outputs) {
    const std::size_t count = output.is_for_each() ? output.solutions : 1;
    for (std::size_t index = 0; index < count; ++index) files.push_back(output.path_for(index).string());
    lines.push_back(output.key() + ": " + output.path_for(0).string() +
                    (count > 1 ? " to " + files.back() : ""));
  }
  add_list(report, "output", lines.empty() ? std::vector<std::string>{"none"} : lines);
  report.json().texts("output", files);
}

}  // namespace

std::string describe(const SweepStep& step) {
  const auto& [kernel, frequency] = step;
  if (kernel.parameter.empty()) return kernel.name;
  const std::string parameter = kernel.parameter + " = " + format_complex(kernel.value, frequency ? 4 : 6);
  if (const auto* solid = kernel.vector ? std::get_if<Kelvin>(&*kernel.vector) : nullptr)
    return parameter + ", poisson_ratio = " + format_number(solid->poisson_ratio, 6);
  return frequency ? format_number(*frequency, 6) + " Hz (" + parameter + ")" : parameter;
}

Report outline_bem(const BemJob& job, const std::vector<BemOutput>& outputs) {
  Report report;
  add_list(report, "mesh", job.scene.parts);
  const JsonObject mesh =
      report_mesh(job.scene.mesh, job.scene.repairs, report).texts("parts", job.scene.parts);
  report.json().object("mesh", mesh);
  const bem::Outline outline =
      std::visit([&](const auto& problem) { return add_problem(report, job, problem); }, job.problem);
  add_points(report, "points", job.points);
  add_points(report, "directions", job.directions);
  report.line("equation", outline.equation);
  report.line("tolerance", format_number(job.options.tolerance, 6));
  report.line("device", outline.device);
  report.line("memory", "about " + format_bytes(outline.bytes));
  report.json().text("equation", outline.equation).number("tolerance", job.options.tolerance);
  report.json().text("device", outline.device).count("bytes", outline.bytes);
  add_outputs(report, outputs);
  return report;
}

}  // namespace farfield::command
