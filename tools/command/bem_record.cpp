#include "bem_record.hpp"

#include <algorithm>
#include <sstream>

#include "report.hpp"
#include "table.hpp"

namespace farfield::command {
namespace {

// A shared file grows with a sweep. This keeps rewriting it to a tenth of the time, and bounds what a kill
// loses.
constexpr int pause_for_each_save = 10;

JsonObject json_of(const bem::Stats& stats) {
  JsonObject json, seconds;
  for (const Phase& phase : stats.seconds) seconds.number(phase.name, phase.seconds);
  json.text("device", stats.device).count("sources", stats.sources).count("corrections", stats.corrections);
  return json.count("bytes", stats.bytes).count("products", stats.products).object("seconds", seconds);
}

}  // namespace

BemRecord::BemRecord(const BemJob& job, const std::vector<BemOutput>& outputs, JsonObject outline,
                     bool prints_json)
    : job_(job), outputs_(outputs), outline_(std::move(outline)), prints_json_(prints_json) {}

void BemRecord::add(const BemResult& result, const bem::Stats& stats) {
  summaries_.push_back(Row(result.labels).add(result.summary));
  JsonObject& json = solutions_.emplace_back(summaries_.back().json());
  if (!stats.device.empty()) json.object("stats", json_of(stats));
  const auto add_table = [&](Content content, const std::string& key,
                             const std::optional<FieldTable>& table) {
    if (!table) return;
    if (prints_json_ || has_output(Content::summary, ".json")) json.object(key, table->json());
    if (!has_output(content, ".csv") && !prints(content)) return;
    std::string& text = tables_[content];
    if (text.empty()) text = table->csv_header(result.labels);
    table->write_csv_rows(result.labels, [&](std::string_view rows) { text += rows; });
  };
  add_table(Content::points, "points", result.points);
  add_table(Content::far_field, "far_field", result.far_field);
  for (const BemOutput& output : outputs_) {
    if (output.is_for_each()) output.write(job_, result);
  }
}

void BemRecord::add_matrix(const bem::Capacitance& capacitance) {
  const std::vector<std::string>& names = capacitance.names;
  std::string& csv = tables_[Content::matrix] = "conductor";
  std::vector<Column> columns = {{"name", "conductor"}};
  Rows rows;
  for (const std::string& name : names) {
    csv += ',' + to_csv_cell(name);
    columns.push_back({std::to_string(columns.size()), name});
  }
  for (std::size_t row = 0; row < names.size(); ++row) {
    csv += '\n' + to_csv_cell(names[row]);
    rows.emplace_back().text("name", names[row]);
    for (std::size_t column = 0; column < names.size(); ++column) {
      const double farads = capacitance.matrix[row * names.size() + column];
      csv += ',' + to_csv_cell(farads);
      rows.back().text(columns[column + 1].key, format_number(farads, 5));
    }
  }
  csv += '\n';
  matrix_for_people_ = format_table("Capacitance in farads, for a mesh in metres", columns, rows);
  outline_.texts("names", names).rows("matrix", capacitance.matrix, {names.size()});
}

void BemRecord::add_failure(const std::string& message) { failures_.push_back(message); }

void BemRecord::save(bool now) {
  const Clock::time_point start = Clock::now();
  if (summaries_.empty() || (!now && start < next_save_)) return;
  for (const BemOutput& output : outputs_) {
    if (!output.is_for_each())
      output.write_text([&](const FieldTable::Sink& sink) { sink(text_of(output)); });
  }
  next_save_ = Clock::now() + pause_for_each_save * (Clock::now() - start);
}

void BemRecord::print(std::ostream& stream) const {
  if (prints_json_) return json().print(stream);
  stream << matrix_for_people_;
  for (const auto& [content, text] : tables_) {
    if (content != Content::matrix && prints(content)) stream << '\n' << text;
  }
}

bool BemRecord::has_output(Content content, const std::string& extension) const {
  return std::ranges::any_of(outputs_, [&](const BemOutput& output) {
    return output.content == content && (extension.empty() || output.extension == extension);
  });
}

bool BemRecord::prints(Content content) const {
  return !prints_json_ && !has_output(content) && !has_output(Content::summary, ".json");
}

JsonObject BemRecord::json() const {
  JsonObject all = outline_;
  all.objects("solutions", solutions_);
  if (!failures_.empty()) {
    all.text("failure", failures_[0]).texts("failures", failures_);
    all.count("status", static_cast<int>(ExitStatus::failed));
  }
  if (job_.points) all.array("points", job_.points->points, {3});
  if (job_.directions) all.array("directions", job_.directions->points, {3});
  return all;
}

std::string BemRecord::text_of(const BemOutput& output) const {
  if (output.content != Content::summary) return tables_.at(output.content);
  if (output.extension == ".csv") return to_csv(summaries_);
  std::ostringstream text;
  json().print(text);
  return std::move(text).str();
}

}  // namespace farfield::command
