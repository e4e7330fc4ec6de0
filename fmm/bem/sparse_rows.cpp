#include "fmm/bem/sparse_rows.hpp"

#include <climits>
#include <numeric>

namespace farfield::bem {
namespace {

template <class T>
Array<T> array_of(const std::vector<T>& values) {
  const Array<T> array = host_array<T>(values.size());
  std::ranges::copy(values, array.data());
  return array;
}

void make_room_for_values(Sparse& matrix) {
  matrix.values =
      host_array<std::byte>(matrix.column_of.size * matrix.entry_values() * (matrix.single ? 4 : 8));
}

template <class Value>
Value* values_of(const Sparse& matrix, std::int64_t entry) {
  return static_cast<Value*>(matrix.values.memory.get()) + entry * matrix.entry_values();
}

void set_value(const Sparse& matrix, std::int64_t entry, Complex value) {
  values_of<double>(matrix, entry)[0] = value.real();
  if (matrix.complex) values_of<double>(matrix, entry)[1] = value.imag();
}

template <class Value>
void store_as(const Sparse& matrix, std::span<const BandValues> entries, void* room) {
  auto* to = static_cast<Value*>(room);
  for (const BandValues& entry : entries) {
    for (int part = 0; part < (matrix.complex ? 2 : 1); ++part) {
      for (const double value : entry.parts[part]) *to++ = static_cast<Value>(value);
    }
  }
}

std::size_t band_entry_bytes(const Sparse& matrix) {
  return std::size_t{band_height} * (matrix.complex ? 2 : 1) * (matrix.single ? 4 : 8);
}

/// `store(band, room)` writes one band's values.
Sparse lay_out_bands(const Machine& machine, Sparse form, const Pattern& pattern,
                     const std::function<void(int, std::byte*)>& store) {
  form.height = band_height;
  form.bands = static_cast<int>(pattern.columns.size());
  form.row_of = array_of(pattern.row_of);
  form.bookmarks = host_array<std::int64_t>(form.bands + 1);
  std::int64_t* bookmarks = form.bookmarks.data();
  bookmarks[0] = 0;
  for (int band = 0; band < form.bands; ++band)
    bookmarks[band + 1] = bookmarks[band] + std::ssize(pattern.columns[band]);
  form.column_of = host_array<int>(bookmarks[form.bands]);
  make_room_for_values(form);
  machine.for_each(form.bands, 8, [&](int band) {
    std::ranges::copy(pattern.columns[band], form.column_of.data() + bookmarks[band]);
    store(band, form.values.data() + bookmarks[band] * band_entry_bytes(form));
  });
  return form;
}

/// Calls `visit(row, column, value)` for each number in the matrix.
template <class Visit>
void visit_values(const Sparse& matrix, const Visit& visit, int first_band = 0, int most_bands = INT_MAX) {
  const std::int64_t* bookmarks = matrix.bookmarks.data();
  for (int band = first_band; band < std::min(matrix.bands, most_bands); ++band) {
    const std::int64_t last = bookmarks != nullptr ? bookmarks[band + 1] : band + 1;
    for (std::int64_t entry = bookmarks != nullptr ? bookmarks[band] : band; entry < last; ++entry) {
      const auto number = [&](int place) {
        return matrix.single ? values_of<float>(matrix, entry)[place]
                             : values_of<double>(matrix, entry)[place];
      };
      for (int lane = 0; lane < matrix.height; ++lane) {
        const int row = matrix.row_of.size > 0 ? matrix.row_of.data()[band * matrix.height + lane] : band;
        if (row >= 0)
          visit(row, matrix.column_of.data()[entry],
                Complex(number(lane), matrix.complex ? number(matrix.height + lane) : 0));
      }
    }
  }
}

}  // namespace

Sparse SparseRows::matrix() const {
  Sparse matrix;
  matrix.rows = rows_;
  matrix.columns = columns_;
  matrix.bands = static_cast<int>(bookmarks_.size()) - 1;
  matrix.complex = std::ranges::any_of(values_, [](Complex value) { return value.imag() != 0; });
  if (std::ranges::adjacent_find(bookmarks_, [](auto first, auto next) { return next != first + 1; }) !=
      bookmarks_.end())
    matrix.bookmarks = array_of(bookmarks_);
  matrix.column_of = array_of(column_of_);
  matrix.row_of = array_of(row_of_);
  make_room_for_values(matrix);
  for (std::int64_t entry = 0; entry < std::ssize(values_); ++entry) set_value(matrix, entry, values_[entry]);
  return matrix;
}

Sparse SparseEntries::matrix(int rows, int columns) const {
  std::vector<std::size_t> next(rows + 1);
  for (const Entry& entry : entries) ++next[entry.row + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<Entry> sorted(entries.size());
  for (const Entry& entry : entries) sorted[next[entry.row]++] = entry;
  SparseRows built(rows, columns);
  std::vector<Complex> sums(columns);
  for (int row = 0; row < rows; ++row) {
    const auto own = std::span(sorted).first(next[row]).subspan(row > 0 ? next[row - 1] : 0);
    for (const Entry& entry : own) sums[entry.column] += entry.value;
    for (const Entry& entry : own) {
      if (sums[entry.column] != 0.0) built.add(entry.column, std::exchange(sums[entry.column], 0));
    }
    built.end_row();
  }
  return built.matrix();
}

Sparse fill_bands(const Machine& machine, const Sparse& form, const Pattern& pattern,
                  const std::function<void(int, BandValues*)>& fill) {
  return lay_out_bands(machine, form, pattern, [&](int band, std::byte* room) {
    std::vector<BandValues> entries(pattern.columns[band].size());
    fill(band, entries.data());
    (form.single ? store_as<float> : store_as<double>)(form, entries, room);
  });
}

std::vector<std::byte> packed_band(const Sparse& form, std::span<const BandValues> entries) {
  std::vector<std::byte> bytes(entries.size() * band_entry_bytes(form));
  (form.single ? store_as<float> : store_as<double>)(form, entries, bytes.data());
  return bytes;
}

Sparse join_bands(const Machine& machine, const Sparse& form, const Pattern& pattern,
                  std::vector<std::vector<std::byte>>& bands) {
  return lay_out_bands(machine, form, pattern, [&](int band, std::byte* room) {
    std::ranges::copy(std::exchange(bands[band], {}), room);
  });
}

void visit_entries(const Sparse& matrix, const std::function<void(int, int, Complex)>& visit) {
  visit_values(matrix, visit);
}

void visit_row(const Sparse& matrix, int row, const std::function<void(int, Complex)>& visit) {
  visit_values(matrix, [&](int /*row*/, int column, Complex value) { visit(column, value); }, row, row + 1);
}

Sparse adjoint_of(const Sparse& matrix) {
  Sparse adjoint;
  adjoint.rows = adjoint.bands = matrix.columns;
  adjoint.columns = matrix.rows;
  adjoint.complex = matrix.complex;
  std::vector<std::int64_t> next(adjoint.rows + 1);
  visit_values(matrix, [&](int /*row*/, int column, Complex /*value*/) { ++next[column + 1]; });
  std::partial_sum(next.begin(), next.end(), next.begin());
  adjoint.bookmarks = array_of(next);
  adjoint.column_of = host_array<int>(next.back());
  make_room_for_values(adjoint);
  visit_values(matrix, [&](int row, int column, Complex value) {
    adjoint.column_of.data()[next[column]] = row;
    set_value(adjoint, next[column]++, std::conj(value));
  });
  return adjoint;
}

}  // namespace farfield::bem
