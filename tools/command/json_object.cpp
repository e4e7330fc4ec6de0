#include "json_object.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>
#include <sstream>

namespace farfield::command {
namespace {

constexpr std::size_t buffer_bytes = 1 << 16;

// File names and excerpts need not be UTF-8, which JSON must be.
std::string in_quotes(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

template <Scalar T>
void append_number(std::string& text, T value) {
  if (!std::isfinite(value)) {
    text += "null";
    return;
  }
  std::array<char, 32> digits{};
  text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
}

/// Returns the number after the last that it took.
template <Scalar T>
const T* append_nested(std::string& text, const T* values, std::span<const std::size_t> shape) {
  if (shape.empty()) {
    append_number(text, *values);
    return values + 1;
  }
  for (std::size_t item = 0; item < shape.front(); ++item) {
    text += item == 0 ? '[' : ',';
    values = append_nested(text, values, shape.subspan(1));
  }
  text += ']';
  return values;
}

template <Scalar T>
void print_rows(std::ostream& stream, Numbers values, std::span<const std::size_t> shape) {
  const T* const begin = static_cast<const T*>(values.data);
  const T* const end = begin + values.size * (values.complex ? 2 : 1);
  std::string text = "[";
  for (const T* row = begin; row < end;) {
    if (row > begin) text += ',';
    row = append_nested(text, row, shape);
    if (text.size() >= buffer_bytes) {
      stream << text;
      text.clear();
    }
  }
  stream << text << ']';
}

void append_item(std::string& list, const std::string& item) {
  if (!list.empty()) list += ", ";
  list += item;
}

}  // namespace

JsonObject& JsonObject::add(const std::string& key, const std::string& json) {
  append_item(members_, in_quotes(key) + ": " + json);
  return *this;
}

JsonObject& JsonObject::text(const std::string& key, const std::string& value) {
  return add(key, in_quotes(value));
}

JsonObject& JsonObject::flag(const std::string& key, bool value) {
  return add(key, value ? "true" : "false");
}

JsonObject& JsonObject::count(const std::string& key, std::size_t value) {
  return add(key, std::to_string(value));
}

JsonObject& JsonObject::number(const std::string& key, double value) {
  std::string json;
  append_number(json, value);
  return add(key, json);
}

JsonObject& JsonObject::object(const std::string& key, const JsonObject& value) {
  return add(key, "{" + value.members_ + "}");
}

JsonObject& JsonObject::texts(const std::string& key, const std::vector<std::string>& values) {
  std::string list;
  for (const std::string& value : values) append_item(list, in_quotes(value));
  return add(key, "[" + list + "]");
}

JsonObject& JsonObject::numbers(const std::string& key, std::span<const double> values) {
  std::string json;
  append_nested(json, values.data(), std::array{values.size()});
  return add(key, json);
}

JsonObject& JsonObject::objects(const std::string& key, const std::vector<JsonObject>& values) {
  std::string list;
  for (const JsonObject& value : values) append_item(list, "{" + value.members_ + "}");
  return add(key, "[" + list + "]");
}

JsonObject& JsonObject::array(const std::string& key, Numbers values, std::vector<std::size_t> shape) {
  if (values.complex) shape.push_back(2);
  arrays_.push_back({key, values, std::move(shape)});
  return *this;
}

JsonObject& JsonObject::rows(const std::string& key, Numbers values, std::vector<std::size_t> shape) {
  if (values.complex) shape.push_back(2);
  std::ostringstream text;
  (values.single ? print_rows<float> : print_rows<double>)(text, values, shape);
  return add(key, std::move(text).str());
}

void JsonObject::print(std::ostream& stream) const {
  stream << '{' << members_;
  for (const auto& [key, values, shape] : arrays_) {
    if (!members_.empty() || &key != &arrays_.front().key) stream << ", ";
    stream << in_quotes(key) << ": ";
    if (values.single) {
      print_rows<float>(stream, values, shape);
    } else {
      print_rows<double>(stream, values, shape);
    }
  }
  stream << "}\n";
}

}  // namespace farfield::command
