#include "mesh.hpp"

#include <algorithm>
#include <iostream>

#include "progress.hpp"
#include "signals.hpp"

namespace farfield::command {
namespace {

// The JSON object has them all.
constexpr std::size_t most_groups_shown = 20;

struct IntoJson {
  JsonObject& json;

  void operator()(const char* key, bool value) const { json.flag(key, value); }
  void operator()(const char* key, std::size_t value) const { json.count(key, value); }
  void operator()(const char* key, double value) const { json.number(key, value); }
  void operator()(const char* key, const Point& value) const { json.numbers(key, value); }
};

std::string four_digits(double value) { return format_number(value + 0.0, 4); }

std::string three_numbers(const Point& p, const char* between) {
  return four_digits(p[0]) + between + four_digits(p[1]) + between + four_digits(p[2]);
}

std::string describe_repairs(const MeshRepairs& repairs) {
  std::string text;
  repairs.for_each([&](std::string name, std::size_t count) {
    std::ranges::replace(name, '_', ' ');
    if (count > 0) text += (text.empty() ? "" : ", ") + name + ": " + std::to_string(count);
  });
  return text.empty() ? "nothing" : text;
}

void report_groups(const Mesh& mesh, Report& report, JsonObject& json) {
  JsonObject sizes;
  std::vector<char> grouped(mesh.size());
  std::size_t shown = 0;
  for (const auto& [name, triangles] : mesh.groups()) {
    sizes.count(name, triangles.size());
    for (const int t : triangles) grouped[t] = 1;
    if (shown == most_groups_shown) continue;
    report.line(shown++ == 0 ? "groups" : "", '"' + name + "\": " + std::to_string(triangles.size()));
  }
  const auto ungrouped = static_cast<std::size_t>(std::ranges::count(grouped, 0));
  if (shown == 0) report.line("groups", "none");
  if (shown < mesh.groups().size())
    report.line("", "and " + std::to_string(mesh.groups().size() - shown) + " more");
  if (shown > 0 && ungrouped > 0) report.line("", "in no group: " + std::to_string(ungrouped));
  json.object("groups", sizes).count("ungrouped", ungrouped);
}

}  // namespace

JsonObject report_mesh(const Mesh& mesh, const MeshRepairs& made, Report& report) {
  const MeshReport& facts = mesh.report();
  JsonObject json, repairs;
  json.count("triangles", mesh.size()).count("vertices", mesh.vertices().size());
  facts.for_each(IntoJson{json});
  made.for_each(IntoJson{repairs});
  json.object("repairs", repairs);
  if (!facts.closed) json.text("opening", mesh.opening());

  const Point size = {facts.upper[0] - facts.lower[0], facts.upper[1] - facts.lower[1],
                      facts.upper[2] - facts.lower[2]};
  report.line("triangles", std::to_string(mesh.size()));
  report.line("vertices", std::to_string(mesh.vertices().size()));
  report.line("size", three_numbers(size, " x ") + ", from (" + three_numbers(facts.lower, ", ") + ")");
  report.line("area", four_digits(facts.area));
  if (facts.closed) report.line("volume", four_digits(facts.volume));
  report.line("closed", facts.closed ? "yes" : "no: " + mesh.opening());
  report.line("components", std::to_string(facts.components));
  if (facts.cavities > 0) report.line("cavities", std::to_string(facts.cavities));
  if (facts.junction_edges > 0) report.line("junction edges", std::to_string(facts.junction_edges));
  if (!facts.orientable) report.line("orientable", "no: a piece has only one side");
  report_groups(mesh, report, json);
  report.line("edges", four_digits(facts.shortest_edge) + " to " + four_digits(facts.longest_edge) +
                           ", median " + four_digits(facts.median_edge));
  report.line("quality", "median " + format_number(facts.median_quality, 2) + ", worst " +
                             format_number(facts.worst_quality, 2) + "; smallest angle " +
                             format_number(facts.smallest_angle, 3) +
                             " degrees; slivers: " + std::to_string(facts.slivers));
  report.line("repaired", describe_repairs(made));
  return json;
}

ExitStatus run_mesh(const std::string& file, const MeshFlags& flags, const CommonFlags& common) {
  const std::filesystem::path input = file == "-" ? "/dev/stdin" : file;
  if (flags.output) {
    check_spares_inputs(*flags.output, {input});
    const DeferredSignals deferred;
    check_vtu_path(*flags.output);
  }
  Progress progress;
  progress.start("reading");
  const Mesh mesh = read_mesh(input, flags.scale.value_or(1));
  progress.finish();

  Report report;
  report.line("mesh", flags.scale ? file + ", scaled by " + format_number(*flags.scale, 6) : file);
  report.json() = report_mesh(mesh, mesh.report().repairs, report);
  report.json().text("file", file).number("scale", flags.scale.value_or(1));
  if (common.dry_run) report.json().flag("dry_run", true);
  if (flags.output) {
    report.line("output", *flags.output + (common.dry_run ? " (not written)" : ""));
    report.json().text("output", *flags.output);
  }
  if (flags.output && !common.dry_run) {
    const DeferredSignals deferred;
    write_vtu(*flags.output, mesh,
              std::array{CellData{"normal", mesh.normals(), 3}, CellData{"area", mesh.areas()}});
  }
  report.print(std::cout, common.json);
  return ExitStatus::done;
}

}  // namespace farfield::command
