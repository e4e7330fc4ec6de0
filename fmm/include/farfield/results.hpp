// Writes a scalar kernel's field, which must be on the host, as a table with a row for each target.
//
// The columns are `potential`, then any `gx, gy, gz`, then any `hxx, hxy, hxz, hyy, hyz, hzz`. CSV has the
// fewest digits that read back to the same bits, and splits a complex column into `_re` and `_im`. NPY has
// the field's number type, and the shape `(t,)` or `(t, columns)`.
#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

#include "farfield/arrays.hpp"
#include "farfield/errors.hpp"
#include "farfield/export.hpp"

namespace farfield {

struct ResultTable {
  Numbers potential;
  Numbers gradient;
  Numbers hessian;  ///< Nine for each target.
  /// Set these to keep the columns in a table without rows.
  bool has_gradient = false;
  bool has_hessian = false;

  /// Views a `Field`, a `FieldView` or `FieldNumbers`.
  template <class AnyField>
    requires std::same_as<AnyField, FieldNumbers> ||
                 requires(const AnyField& field) { Numbers(field.potential); }
  ResultTable(const AnyField& field)
      : potential(numbers_of(field)[0]),
        gradient(numbers_of(field)[1]),
        hessian(numbers_of(field)[2]),
        has_gradient(gradient.size != 0),
        has_hessian(hessian.size != 0) {}
};

/// The header of the table as CSV.
[[nodiscard]] FARFIELD_API std::vector<std::string> column_names(const ResultTable& table);

struct WriteOptions {
  /// Threads that turn numbers into text; 0 takes OpenMP's default.
  int threads = 0;
  /// Polled on the calling thread. When it returns true the call throws `Interrupted`.
  std::function<bool()> stop_requested = {};
};

/// Throws `std::invalid_argument` unless `path` ends in .csv or .npy and can be written. Leaves nothing
/// behind, so it can come before a long computation.
FARFIELD_API void check_results_path(const std::filesystem::path& path);

/// The extension picks the format. The file appears whole or not at all, and an earlier file of that name
/// survives any failure. A full disk throws `std::runtime_error`.
FARFIELD_API void write_results(const std::filesystem::path& path, const ResultTable& table,
                                const WriteOptions& options = {});

/// Writes CSV and flushes. A stream that fails throws `std::runtime_error`.
FARFIELD_API void write_results(std::ostream& stream, const ResultTable& table,
                                const WriteOptions& options = {});

}  // namespace farfield
