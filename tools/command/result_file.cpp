#include "result_file.hpp"

#include <sstream>
#include <stdexcept>

#include "farfield/output_file.hpp"
#include "signals.hpp"
#include "spelling.hpp"

namespace farfield::command {
namespace {

bool is_csv(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  if (extension == ".csv" || extension == ".json") return extension == ".csv";
  throw std::invalid_argument(path.string() + ": the name of a result file must end in .json or .csv");
}

}  // namespace

void check_result_file(const std::filesystem::path& path) {
  is_csv(path);
  const DeferredSignals deferred;
  const OutputFile trial(path);
}

void write_result_file(const std::filesystem::path& path, const JsonObject& json, const Rows& rows) {
  std::ostringstream text;
  if (is_csv(path)) {
    text << to_csv(rows);
  } else {
    json.print(text);
  }
  const DeferredSignals deferred;
  OutputFile file(path);
  file.write(text.view());
  file.commit();
}

}  // namespace farfield::command
