// One result of `bench` or `sweep`: named values in a fixed order, with no nesting, so that JSON, CSV and the
// terminal all show the same thing.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "json_object.hpp"

namespace farfield::command {

class Row {
 public:
  using Value = std::variant<std::string, bool, std::size_t, double>;
  using Entry = std::pair<std::string, Value>;

  /// Each replaces an earlier value of that key.
  Row& text(const std::string& key, const std::string& value) { return set(key, value); }
  Row& flag(const std::string& key, bool value) { return set(key, value); }
  Row& count(const std::string& key, std::size_t value) { return set(key, value); }
  Row& number(const std::string& key, double value) { return set(key, value); }
  Row& add(const Row& other);

  [[nodiscard]] const Value* find(const std::string& key) const;

  /// Nothing unless the key has a value of this type.
  template <class T>
  [[nodiscard]] std::optional<T> get(const std::string& key) const {
    const T* value = std::get_if<T>(find(key));
    return value != nullptr ? std::optional(*value) : std::nullopt;
  }

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  void add_to(JsonObject& object) const;
  [[nodiscard]] JsonObject json() const;
  bool operator==(const Row&) const = default;

 private:
  Row& set(const std::string& key, const Value& value);

  std::vector<Entry> entries_;
};

using Rows = std::vector<Row>;

/// A number has the fewest digits that read back to the same bits.
std::string to_text(const Row::Value& value);

/// Every key that some row has, in the rows' own order.
std::vector<std::string> keys_of(const Rows& rows);

/// Text is quoted, and starts with `'` where a spreadsheet would take it for a formula.
std::string to_csv_cell(const Row::Value& value);

/// With a header.
std::string to_csv(const Rows& rows);

/// For the way from a child process to its parent.
std::string encode(const Rows& rows);
Rows decode(const std::string& bytes);

}  // namespace farfield::command
