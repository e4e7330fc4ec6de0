// What a subcommand has to say, in two forms: labelled lines for people, and an object for `--json`.
#pragma once

#include <cstddef>
#include <iosfwd>
#include <string>
#include <utility>
#include <vector>

#include "json_object.hpp"

namespace farfield::command {

class Report {
 public:
  void line(const std::string& label, const std::string& text) { lines_.emplace_back(label, text); }
  JsonObject& json() { return json_; }

  void print(std::ostream& stream, bool as_json) const;

 private:
  std::vector<std::pair<std::string, std::string>> lines_;
  JsonObject json_;
};

/// To so many significant digits, as printf's %g.
std::string format_number(double value, int digits);

/// "512 bytes", "1.25 GB".
std::string format_bytes(std::size_t bytes);

}  // namespace farfield::command
