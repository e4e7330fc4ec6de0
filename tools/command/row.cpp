#include "row.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <sstream>

namespace farfield::command {
namespace {

// A letter for each alternative of `Row::Value`.
constexpr std::array type_codes = {'t', 'f', 'c', 'n'};
constexpr char row_code = 'r';

}  // namespace

Row& Row::set(const std::string& key, const Value& value) {
  const auto earlier = std::ranges::find(entries_, key, &Entry::first);
  if (earlier == entries_.end()) {
    entries_.emplace_back(key, value);
  } else {
    earlier->second = value;
  }
  return *this;
}

Row& Row::add(const Row& other) {
  for (const auto& [key, value] : other.entries_) set(key, value);
  return *this;
}

const Row::Value* Row::find(const std::string& key) const {
  const auto entry = std::ranges::find(entries_, key, &Entry::first);
  return entry == entries_.end() ? nullptr : &entry->second;
}

void Row::add_to(JsonObject& object) const {
  for (const auto& [key, value] : entries_) {
    if (const auto* text = std::get_if<std::string>(&value)) object.text(key, *text);
    if (const auto* flag = std::get_if<bool>(&value)) object.flag(key, *flag);
    if (const auto* count = std::get_if<std::size_t>(&value)) object.count(key, *count);
    if (const auto* number = std::get_if<double>(&value)) object.number(key, *number);
  }
}

JsonObject Row::json() const {
  JsonObject object;
  add_to(object);
  return object;
}

std::string to_text(const Row::Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* count = std::get_if<std::size_t>(&value)) return std::to_string(*count);
  std::array<char, 32> digits{};
  return {digits.data(),
          std::to_chars(digits.data(), digits.data() + digits.size(), std::get<double>(value)).ptr};
}

std::vector<std::string> keys_of(const Rows& rows) {
  std::vector<std::string> keys;
  for (const Row& row : rows) {
    auto next = keys.begin();
    for (const auto& [key, value] : row.entries()) {
      const auto known = std::ranges::find(keys, key);
      next = (known != keys.end() ? known : keys.insert(next, key)) + 1;
    }
  }
  return keys;
}

std::string to_csv_cell(const Row::Value& value) {
  if (const auto* number = std::get_if<double>(&value); number != nullptr && !std::isfinite(*number))
    return "";
  const auto* text = std::get_if<std::string>(&value);
  if (text == nullptr) return to_text(value);
  std::string cell = text->find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"";
  for (const char letter : *text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

std::string to_csv(const Rows& rows) {
  const std::vector<std::string> keys = keys_of(rows);
  const auto separator = [&](const std::string& key) { return &key == &keys.back() ? '\n' : ','; };
  std::string text;
  for (const std::string& key : keys) text += key + separator(key);
  for (const Row& row : rows) {
    for (const std::string& key : keys) {
      if (const Row::Value* value = row.find(key)) text += to_csv_cell(*value);
      text += separator(key);
    }
  }
  return text;
}

std::string encode(const Rows& rows) {
  std::string bytes;
  for (const Row& row : rows) {
    bytes += row_code;
    for (const auto& [key, value] : row.entries()) {
      bytes.append(1, type_codes[value.index()]).append(key + '\0').append(to_text(value) + '\0');
    }
  }
  return bytes;
}

Rows decode(const std::string& bytes) {
  Rows rows;
  std::istringstream stream(bytes);
  std::string key;
  std::string text;
  for (char code = 0; stream.get(code);) {
    if (code == row_code) {
      rows.emplace_back();
      continue;
    }
    std::getline(std::getline(stream, key, '\0'), text, '\0');
    if (code == 't') rows.back().text(key, text);
    if (code == 'f') rows.back().flag(key, text == "true");
    if (code == 'c') rows.back().count(key, std::stoull(text));
    if (code == 'n') rows.back().number(key, std::strtod(text.c_str(), nullptr));
  }
  return rows;
}

}  // namespace farfield::command
