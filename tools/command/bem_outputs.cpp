#include "bem_outputs.hpp"

#include <algorithm>
#include <set>
#include <sstream>

#include "farfield/output_file.hpp"
#include "signals.hpp"
#include "spelling.hpp"

namespace farfield::command {
namespace {

namespace fs = std::filesystem;

// Both in the order of `Content`.
const std::vector<std::string> content_keys = {"surface", "points", "far_field", "matrix", "summary"};
const std::vector<std::vector<std::string>> content_extensions = {
    {".vtu", ".csv", ".json"}, {".csv", ".vtu"}, {".csv"}, {".csv"}, {".json", ".csv"}};

[[noreturn]] void refuse_output(const fs::path& path, const std::string& problem) {
  throw std::invalid_argument(path.string() + ": " + problem);
}

/// For a name that comes without a key.
Content usual_content(const BemJob& job, const fs::path& path, const std::string& extension) {
  if (extension == ".vtu") return Content::surface;
  if (extension == ".json") return Content::summary;
  if (extension != ".csv") refuse_output(path, "the name of an output must end in .vtu, .csv or .json");
  if (std::holds_alternative<CapacitanceProblem>(job.problem)) return Content::matrix;
  return job.points ? Content::points : job.directions ? Content::far_field : Content::surface;
}

BemOutput output_of(const BemJob& job, const fs::path& path, std::optional<Content> asked) {
  const std::string extension = lower_case(path.extension().string());
  const Content content = asked ? *asked : usual_content(job, path, extension);
  const auto* field = std::get_if<FieldProblem>(&job.problem);
  BemOutput output{content, path, extension, field != nullptr ? field->solutions() : 1};
  const std::vector<std::string>& allowed = content_extensions[static_cast<int>(content)];
  if (std::ranges::count(allowed, extension) == 0) {
    std::string endings;
    for (const std::string& one : allowed) endings += (endings.empty() ? "" : " or ") + one;
    refuse_output(path, "the name for \"" + output.key() + "\" must end in " + endings);
  }
  if (content == Content::matrix && field != nullptr) refuse_output(path, R"(a matrix needs "capacitance")");
  if (content == Content::surface && field != nullptr && !field->monostatic.empty())
    refuse_output(path, R"(a job with "monostatic" has no field on the surface)");
  if (content == Content::far_field && !job.directions)
    refuse_output(path, R"(a far field needs "directions")");
  if (content != Content::points) return output;
  if (!job.points) refuse_output(path, R"(the job has no "points")");
  if (extension == ".vtu" && !job.points->is_plane())
    refuse_output(path, "only a grid in one plane can be written as .vtu; use .csv for these points");
  return output;
}

/// The same for two names of one file, even if it is yet to be made.
fs::path destination_of(fs::path path) {
  // `OutputFile` has refused a loop of links.
  while (fs::is_symlink(path)) path = path.parent_path() / fs::read_symlink(path);
  return fs::weakly_canonical(fs::absolute(path));
}

void check_paths(const std::vector<BemOutput>& outputs, const std::vector<fs::path>& inputs) {
  std::set<fs::path> taken;
  for (const BemOutput& output : outputs) {
    for (std::size_t index = 0; index < (output.is_for_each() ? output.solutions : 1); ++index) {
      const fs::path path = output.path_for(index);
      check_spares_inputs(path, inputs);
      const DeferredSignals deferred;
      const OutputFile trial(path);
      if (!taken.insert(destination_of(path)).second)
        refuse_output(path, "two outputs would be written to this file; choose another name");
    }
  }
}

}  // namespace

fs::path BemOutput::path_for(std::size_t solution) const {
  if (solutions == 1 || !is_for_each()) return path;
  const std::string number = std::to_string(solution + 1);
  const std::string zeros(std::to_string(solutions).size() - number.size(), '0');
  return path.parent_path() / (path.stem().string() + '-' + zeros + number + path.extension().string());
}

std::string BemOutput::key() const { return content_keys[static_cast<int>(content)]; }

void BemOutput::write_text(const std::function<void(const FieldTable::Sink&)>& fill,
                           std::size_t solution) const {
  const DeferredSignals deferred;
  OutputFile file(path_for(solution));
  fill([&](std::string_view text) {
    if (DeferredSignals::pending()) throw Interrupted();
    file.write(text);
  });
  file.commit();
}

void BemOutput::write(const BemJob& job, const BemResult& result) const {
  const auto as_csv = [&](const FieldTable::Sink& sink) {
    sink(result.surface.csv_header({}));
    result.surface.write_csv_rows({}, sink);
  };
  const auto as_json = [&](const FieldTable::Sink& sink) {
    std::ostringstream text;
    JsonObject object = result.surface.json();
    result.labels.add_to(object);
    object.array("centroid", job.scene.mesh.centroids(), {3}).print(text);
    sink(text.view());
  };
  const auto as_vtu = [&](const Mesh& mesh, const FieldTable& table) {
    const DeferredSignals deferred;
    write_vtu(path_for(result.index), mesh, table.cell_data());
  };
  if (extension == ".csv") return write_text(as_csv, result.index);
  if (extension == ".json") return write_text(as_json, result.index);
  if (content == Content::surface) return as_vtu(job.scene.mesh, result.surface);
  if (!job.points || !result.points) return;
  const Mesh pixels = job.points->pixels();
  std::vector<int> rows = pixels.origins();
  for (int& row : rows) row /= 2;
  as_vtu(pixels, result.points->picked(pixels.centroids(), rows));
}

std::vector<BemOutput> read_outputs(const fs::path& job_file, const Job& keys, const BemJob& job,
                                    const BemFlags& flags) {
  std::vector<BemOutput> outputs;
  const auto add = [&](const Job& holder, const std::string& key, std::optional<Content> content) {
    if (!holder.has(key)) return;
    for (const Job& one : holder.each(key))
      outputs.push_back(output_of(job, one.needed(&Job::path, key), content));
  };
  if (!flags.outputs.empty()) {
    for (const std::string& name : flags.outputs) {
      if (name != "-") outputs.push_back(output_of(job, name, {}));
    }
  } else if (const std::optional<Job> section = keys.section("output")) {
    section->allow_only(content_keys);
    for (int content = 0; content < std::ssize(content_keys); ++content)
      add(*section, content_keys[content], static_cast<Content>(content));
  } else {
    add(keys, "output", {});
  }

  std::vector<fs::path> inputs = job.scene.files;
  inputs.push_back(job_file);
  if (job.points) inputs.push_back(job.points->file);
  if (job.directions) inputs.push_back(job.directions->file);
  check_paths(outputs, inputs);
  return outputs;
}

}  // namespace farfield::command
