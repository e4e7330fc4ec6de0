// The one object that `--json` prints. Long arrays go from the caller's memory straight to the stream.
#pragma once

#include <cstddef>
#include <iosfwd>
#include <string>
#include <vector>

#include "farfield/arrays.hpp"

namespace farfield::command {

class JsonObject {
 public:
  JsonObject& text(const std::string& key, const std::string& value);
  JsonObject& flag(const std::string& key, bool value);
  JsonObject& count(const std::string& key, std::size_t value);
  /// JSON has no infinity or NaN, so they become null.
  JsonObject& number(const std::string& key, double value);
  JsonObject& object(const std::string& key, const JsonObject& value);
  JsonObject& texts(const std::string& key, const std::vector<std::string>& values);
  JsonObject& numbers(const std::string& key, std::span<const double> values);
  JsonObject& objects(const std::string& key, const std::vector<JsonObject>& values);

  /// A list of numbers, or of nested lists of this `shape`. A complex number is `[re, im]`. They must last
  /// until `print`, which puts them at the end. Only for the outermost object.
  JsonObject& array(const std::string& key, Numbers values, std::vector<std::size_t> shape = {});

  /// The same, copied at once, for any object.
  JsonObject& rows(const std::string& key, Numbers values, std::vector<std::size_t> shape = {});

  /// On one line.
  void print(std::ostream& stream) const;

 private:
  struct Array {
    std::string key;
    Numbers values;
    std::vector<std::size_t> shape;  ///< Of each item, in real numbers.
  };

  JsonObject& add(const std::string& key, const std::string& json);

  std::string members_;
  std::vector<Array> arrays_;
};

}  // namespace farfield::command
