// Named arrays with a row for each triangle, point or direction, as CSV, JSON or the cell data of a VTU file.
#pragma once

#include <complex>
#include <functional>

#include "farfield/mesh.hpp"
#include "json_object.hpp"
#include "row.hpp"

namespace farfield::command {

class FieldTable {
 public:
  using Sink = std::function<void(std::string_view)>;

  /// The table keeps a view of `positions`, which are its first three columns in CSV.
  explicit FieldTable(std::span<const Point> positions) : positions_(positions) {}

  /// One number for each row, or three or nine. In CSV those take the name's first letter: `gx`, `gy`, `sxx`.
  void add(const std::string& name, std::vector<double> numbers);
  /// The imaginary parts are dropped unless `complex`.
  void add(const std::string& name, std::span<const std::complex<double>> numbers, bool complex);

  /// Of a real array. Empty where there is none of that name.
  [[nodiscard]] std::span<const double> numbers(const std::string& name) const;

  /// `labels` lead every row. A number that is not finite leaves its cell empty.
  [[nodiscard]] std::string csv_header(const Row& labels) const;
  void write_csv_rows(const Row& labels, const Sink& sink) const;
  /// Without the positions.
  [[nodiscard]] JsonObject json() const;
  /// Views of the arrays.
  [[nodiscard]] std::vector<CellData> cell_data() const;
  /// With row `rows[i]` as its row `i`.
  [[nodiscard]] FieldTable picked(std::span<const Point> positions, std::span<const int> rows) const;

 private:
  struct Array {
    std::string name;
    std::vector<double> parts;
    bool complex;
  };

  /// Its real numbers in a row.
  [[nodiscard]] std::size_t width_of(const Array& array) const;
  [[nodiscard]] std::size_t components_in(const Array& array) const;

  std::span<const Point> positions_;
  std::vector<Array> arrays_;
};

}  // namespace farfield::command
