#include "bem_results.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace farfield::command {
namespace {

using Complexes = std::span<const bem::Complex>;

template <class Function>
std::vector<double> of_amplitudes(Complexes values, const Function& function) {
  std::vector<double> numbers;
  numbers.reserve(values.size());
  for (const bem::Complex value : values) numbers.push_back(function(std::abs(value)));
  return numbers;
}

std::vector<double> decibels(Complexes values, double reference) {
  return of_amplitudes(values, [&](double amplitude) { return 20 * std::log10(amplitude / reference); });
}

FieldTable surface_table(const Mesh& mesh) {
  FieldTable table(mesh.centroids());
  const double* const normals = mesh.normals()[0].data();
  table.add("normal", {normals, normals + 3 * mesh.size()});
  table.add("area", mesh.areas());
  return table;
}

/// What the numbers of one solution stand for.
struct Meaning {
  bool complex = false;
  double reference = 0;     ///< Of levels; 0 without waves.
  double stream_speed = 0;  ///< Far from the body; 0 without a flow.
  bool plane_wave = false;

  void add_values(FieldTable& table, const std::string& name, Complexes values) const {
    table.add(name, values, complex);
    if (reference > 0) table.add("level", decibels(values, reference));
  }

  void add_gradient(FieldTable& table, Complexes gradient) const {
    table.add("gradient", gradient, complex);
    if (stream_speed == 0) return;
    std::vector<double> speeds, pressures;
    for (std::size_t at = 0; at < gradient.size(); at += 3) {
      speeds.push_back(
          std::sqrt(std::norm(gradient[at]) + std::norm(gradient[at + 1]) + std::norm(gradient[at + 2])));
      pressures.push_back(1 - std::pow(speeds.back() / stream_speed, 2));  // Bernoulli's equation.
    }
    table.add("speed", speeds);
    table.add("pressure_coefficient", pressures);
  }

  void add_far_field(FieldTable& table, Complexes values) const {
    add_values(table, "far_field", values);
    if (!plane_wave) return;
    table.add("cross_section", of_amplitudes(values, [](double f) { return 4 * std::numbers::pi * f * f; }));
    table.add("target_strength", decibels(values, 1));
  }
};

/// A table's columns must suit all the solutions that share it.
Meaning meaning_of(const FieldProblem& problem, std::size_t index, const bem::Solution& solution) {
  const bool waves = is_complex(problem.steps[0].kernel.kernel());
  const bool any_complex = std::ranges::any_of(problem.incidents, [](const bem::Incident& incident) {
    const auto* source = std::get_if<bem::PointSource>(&incident);
    return source != nullptr &&
           std::ranges::any_of(source->strength, [](bem::Complex part) { return part.imag() != 0; });
  });
  Meaning meaning{solution.is_complex() || any_complex, waves ? problem.reference : 0};
  meaning.plane_wave =
      !problem.incidents.empty() && std::ranges::all_of(problem.incidents, [](const auto& one) {
        return std::holds_alternative<bem::PlaneWave>(one);
      });
  if (problem.flow) {
    const Point g = std::get<bem::UniformField>(problem.incidents[index % problem.incidents.size()]).gradient;
    meaning.stream_speed = std::hypot(g[0], g[1], g[2]);
  }
  return meaning;
}

Row summary_of(const bem::Solution& solution, const FieldTable& surface) {
  Row row;
  row.count("iterations", solution.iterations()).number("residual", solution.residual());
  if (!solution.is_complex()) {
    const auto [lowest, highest] = std::ranges::minmax(surface.numbers("value"));
    double flux = 0;
    for (std::size_t t = 0; t < solution.flux().size(); ++t)
      flux += solution.flux()[t].real() * solution.mesh().areas()[t];
    row.number("lowest_value", lowest).number("highest_value", highest).number("total_flux", flux);
  }
  for (const std::string name : {"speed", "level"}) {
    if (!surface.numbers(name).empty())
      row.number("highest_" + name, std::ranges::max(surface.numbers(name)));
  }
  return row;
}

void add_loads(Row& row, const bem::Solution& solution, const std::string& group, bool complex) {
  const std::string suffix = group == "*" ? "" : ' ' + group;
  for (const auto& [name, load] :
       {std::pair{"force_", solution.force(group)}, {"torque_", solution.torque(group)}}) {
    for (int axis = 0; axis < 3; ++axis) {
      const std::string key = std::string(name) + "xyz"[axis];
      row.number(key + suffix, load[axis].real());
      if (complex) row.number(std::string(key).append("_imaginary").append(suffix), load[axis].imag());
    }
  }
}

/// The greatest length of a field's rows.
double greatest_in(Complexes field, std::size_t width) {
  double greatest = 0;
  for (std::size_t first = 0; first < field.size(); first += width) {
    double size = 0;
    for (const bem::Complex part : field.subspan(first, width)) size = std::hypot(size, std::abs(part));
    greatest = std::max(greatest, size);
  }
  return greatest;
}

void add_cross_sections(FieldTable& table, const std::string& suffix, std::vector<double> sections) {
  table.add("cross_section" + suffix, sections);
  for (double& section : sections) section = 10 * std::log10(section);
  table.add("dbsm" + suffix, sections);
}

void add_vector_fields(BemResult& result, const BemJob& job, const bem::Solution& solution,
                       const Meaning& meaning, const std::function<bool()>& tick) {
  const bool solid = is_elastic(solution.kernel());
  const auto fields = solution.surface_fields();
  result.summary.count("iterations", solution.iterations()).number("residual", solution.residual());
  for (const auto& [name, numbers] : fields) {
    result.surface.add(name, numbers, meaning.complex && name != "von_mises");
    if (name != "stress")
      result.summary.number("highest_" + name, greatest_in(numbers, numbers.size() / solution.mesh().size()));
  }
  if (solid) {
    add_loads(result.summary, solution, "*", meaning.complex);
    for (const auto& [group, condition] : std::get<FieldProblem>(job.problem).conditions) {
      if (group != "*") add_loads(result.summary, solution, group, meaning.complex);
    }
  }
  if (job.points) {
    const auto at = [&](bem::Quantity quantity) { return solution.at(job.points->points, quantity, tick); };
    FieldTable& table = result.points.emplace(job.points->points);
    table.add(fields[0].first, at(bem::Quantity::potential), meaning.complex);
    const std::vector<bem::Complex> second = at(solid ? bem::Quantity::stress : bem::Quantity::magnetic);
    table.add(solid ? "stress" : "magnetic_field", second, meaning.complex);
    if (solid) table.add("von_mises", bem::von_mises(second), false);
    if (job.gradient) table.add("gradient", at(bem::Quantity::gradient), meaning.complex);
  }
  if (!job.directions) return;
  FieldTable& table = result.far_field.emplace(job.directions->points);
  table.add("far_field", solution.far_field(job.directions->points, tick), true);
  if (meaning.plane_wave) add_cross_sections(table, "", solution.cross_section(job.directions->points, tick));
}

}  // namespace

std::vector<bem::PlaneWave> radar_waves(const BemJob& job) {
  std::vector<bem::PlaneWave> waves;
  for (const std::string& name : std::get<FieldProblem>(job.problem).monostatic) {
    for (const auto& [x, y, z] :
         job.directions ? std::span(job.directions->points) : std::span<const Point>())
      waves.push_back(
          radar_wave(std::atan2(std::hypot(x, y), z), std::atan2(y, x),
                     name == "vertical" ? bem::Polarization::vertical : bem::Polarization::horizontal));
  }
  return waves;
}

BemResult result_of(const BemJob& job, std::size_t index, const std::vector<double>& sections) {
  const auto& problem = std::get<FieldProblem>(job.problem);
  BemResult result{
      .index = index, .labels = labels_of(problem, index), .surface = surface_table(job.scene.mesh)};
  result.summary.number("highest_cross_section", std::ranges::max(sections));
  if (!job.directions) return result;
  FieldTable& table = result.far_field.emplace(job.directions->points);
  const auto count = std::ssize(job.directions->points);
  for (auto first = sections.begin(); const std::string& name : problem.monostatic) {
    add_cross_sections(table, '_' + name, {first, first + count});
    first += count;
  }
  return result;
}

Row labels_of(const FieldProblem& problem, std::size_t index) {
  Row labels;
  if (problem.solutions() == 1) return labels;
  const auto& [kernel, frequency] = problem.steps[index / problem.solutions_of_a_step()];
  labels.count("solution", index + 1);
  if (frequency) labels.number("frequency", *frequency);
  if (!kernel.parameter.empty()) labels.number(kernel.parameter, kernel.value.real());
  if (std::ranges::any_of(problem.steps, [](const SweepStep& step) { return step.kernel.value.imag() != 0; }))
    labels.number(kernel.parameter + "_imaginary", kernel.value.imag());
  if (const auto* solid = kernel.vector ? std::get_if<Kelvin>(&*kernel.vector) : nullptr)
    labels.number("poisson_ratio", solid->poisson_ratio);
  if (problem.incidents.size() > 1) labels.count("incident", index % problem.incidents.size() + 1);
  return labels;
}

BemResult result_of(const BemJob& job, std::size_t index, const bem::Solution& solution,
                    const std::function<bool()>& tick) {
  const auto& problem = std::get<FieldProblem>(job.problem);
  const Meaning meaning = meaning_of(problem, index, solution);
  BemResult result{
      .index = index, .labels = labels_of(problem, index), .surface = surface_table(job.scene.mesh)};
  if (components_of(solution.kernel()) > 1) {
    add_vector_fields(result, job, solution, meaning, tick);
    return result;
  }
  meaning.add_values(result.surface, "value", solution.value());
  result.surface.add("flux", solution.flux(), meaning.complex);
  meaning.add_gradient(result.surface, solution.surface_gradient());
  result.summary = summary_of(solution, result.surface);
  if (job.points) {
    const std::vector<Point>& points = job.points->points;
    FieldTable& table = result.points.emplace(points);
    meaning.add_values(table, "value", solution.at(points, bem::Quantity::potential, tick));
    if (job.gradient) meaning.add_gradient(table, solution.at(points, bem::Quantity::gradient, tick));
  }
  if (job.directions) {
    const std::vector<Point>& directions = job.directions->points;
    meaning.add_far_field(result.far_field.emplace(directions), solution.far_field(directions, tick));
  }
  return result;
}

BemResult result_of(const BemJob& job, const bem::Capacitance& capacitance) {
  BemResult result{.surface = surface_table(job.scene.mesh)};
  result.summary.count("iterations", capacitance.iterations).number("residual", capacitance.residual);
  const std::size_t size = job.scene.mesh.size();
  for (std::size_t driven = 0; driven < capacitance.names.size(); ++driven) {
    const auto add = [&](const std::string& name, const std::vector<double>& all) {
      const double* const first = &all[driven * size];
      result.surface.add(name + ' ' + capacitance.names[driven], {first, first + size});
    };
    add("charge_density", capacitance.charge_density);
    add("potential", capacitance.potential);
  }
  return result;
}

}  // namespace farfield::command
