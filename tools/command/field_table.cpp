#include "field_table.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace farfield::command {
namespace {

constexpr std::size_t chunk_bytes = 1 << 20;

void append_cells(std::string& text, std::span<const double> numbers) {
  for (const double number : numbers) {
    std::array<char, 32> digits{};
    if (std::isfinite(number))
      text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
    text += ',';
  }
}

/// A name may hold a group's, and is then quoted.
std::string heading(const std::string& name) {
  return (name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == std::string::npos ? name
                                                                                     : to_csv_cell(name)) +
         ',';
}

}  // namespace

void FieldTable::add(const std::string& name, std::vector<double> numbers) {
  arrays_.push_back({name, std::move(numbers), false});
}

void FieldTable::add(const std::string& name, std::span<const std::complex<double>> numbers, bool complex) {
  arrays_.push_back({name, {}, complex});
  for (const std::complex<double> number : numbers) {
    arrays_.back().parts.push_back(number.real());
    if (complex) arrays_.back().parts.push_back(number.imag());
  }
}

std::span<const double> FieldTable::numbers(const std::string& name) const {
  const auto array = std::ranges::find(arrays_, name, &Array::name);
  return array == arrays_.end() ? std::span<const double>() : array->parts;
}

std::size_t FieldTable::width_of(const Array& array) const {
  return positions_.empty() ? 1 : array.parts.size() / positions_.size();
}

std::size_t FieldTable::components_in(const Array& array) const {
  return std::max<std::size_t>(width_of(array) / (array.complex ? 2 : 1), 1);
}

std::string FieldTable::csv_header(const Row& labels) const {
  std::string text;
  for (const auto& [key, value] : labels.entries()) text += heading(key);
  text += "x,y,z,";
  for (const Array& array : arrays_) {
    const std::size_t components = components_in(array);
    for (std::size_t axis = 0; axis < components; ++axis) {
      std::string name = components == 1 ? array.name : array.name.substr(0, 1);
      if (components == 9) name += "xyz"[axis / 3];
      if (components > 1) name += "xyz"[axis % 3];
      text += array.complex ? heading(name + "_re") + heading(name + "_im") : heading(name);
    }
  }
  text.back() = '\n';
  return text;
}

void FieldTable::write_csv_rows(const Row& labels, const Sink& sink) const {
  std::string leading;
  for (const auto& [key, value] : labels.entries()) leading += to_csv_cell(value) + ',';
  std::string text;
  for (std::size_t row = 0; row < positions_.size(); ++row) {
    append_cells(text += leading, positions_[row]);
    for (const Array& array : arrays_)
      append_cells(text, std::span(array.parts).subspan(row * width_of(array), width_of(array)));
    text.back() = '\n';
    if (text.size() < chunk_bytes) continue;
    sink(text);
    text.clear();
  }
  sink(text);
}

JsonObject FieldTable::json() const {
  JsonObject object;
  for (const auto& [name, values, components] : cell_data())
    object.rows(name, values, std::vector<std::size_t>(components == 9 ? 2 : components / 3, 3));
  return object;
}

std::vector<CellData> FieldTable::cell_data() const {
  std::vector<CellData> data;
  for (const Array& array : arrays_) {
    Numbers values = array.parts;
    values.complex = array.complex;
    values.size /= array.complex ? 2 : 1;
    data.push_back({array.name, values, static_cast<int>(components_in(array))});
  }
  return data;
}

FieldTable FieldTable::picked(std::span<const Point> positions, std::span<const int> rows) const {
  FieldTable table(positions);
  for (const Array& array : arrays_) {
    table.arrays_.push_back({array.name, {}, array.complex});
    for (const int row : rows) {
      std::copy_n(&array.parts[row * width_of(array)], width_of(array),
                  std::back_inserter(table.arrays_.back().parts));
    }
  }
  return table;
}

}  // namespace farfield::command
