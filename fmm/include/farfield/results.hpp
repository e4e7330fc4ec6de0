// Writes a field, which must be on the host, as a table with a row for each target.
//
// CSV has the header `potential` or `potential,gx,gy,gz`, and the fewest digits that read back to the same
// bits. NPY has the shape `(t,)` or `(t, 4)`, in the field's precision.
#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>

#include "farfield/arrays.hpp"
#include "farfield/errors.hpp"
#include "farfield/export.hpp"

namespace farfield {

struct ResultTable {
  Numbers potential;
  Numbers gradient;
  bool has_gradient = false;  ///< Set it to keep the gradient's columns in a table without rows.

  /// Views a `Field` or a `FieldView`.
  template <class AnyField>
    requires requires(const AnyField& field) { Numbers(field.potential); }
  ResultTable(const AnyField& field)
      : potential(field.potential), gradient(field.gradient), has_gradient(gradient.size != 0) {}
};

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
