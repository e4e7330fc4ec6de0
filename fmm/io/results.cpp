// Encodes a table of results as CSV or NPY, a block of rows on each thread, in a few megabytes of memory.
#include "farfield/results.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>
#include <ostream>

#include "farfield/output_file.hpp"
#include "fmm/io/npy_header.hpp"
#include "fmm/io/parallel.hpp"
#include "fmm/io/text.hpp"

namespace farfield {
namespace {

enum class Format { csv, npy };
using Sink = std::function<void(std::string_view)>;

// A batch takes one thread some tens of milliseconds, which is how long a request to stop may wait.
constexpr std::size_t block_rows = 4096;
constexpr std::size_t batch_blocks = 32;
// "-2.2250738585072014e-308" and its separator.
constexpr std::size_t longest_cell = 25;

Format format_of(const std::filesystem::path& path) {
  const std::string extension = io::lower_case(path.extension().string());
  if (extension == ".csv") return Format::csv;
  if (extension == ".npy") return Format::npy;
  io::refuse(path.string() + ": the name of a results file must end in .csv or .npy");
}

/// An entry of one of the field's arrays, which has `width` numbers for each target.
struct Column {
  const char* name;
  Numbers ResultTable::* array;
  std::size_t width;
  std::size_t entry;
};

std::vector<Column> columns_of(const ResultTable& table) {
  std::vector<Column> columns = {{"potential", &ResultTable::potential, 1, 0}};
  if (table.has_gradient) {
    for (const auto& [name, entry] : {std::pair{"gx", 0U}, {"gy", 1}, {"gz", 2}}) {
      columns.push_back({name, &ResultTable::gradient, 3, entry});
    }
  }
  if (table.has_hessian) {
    for (const auto& [name, entry] :
         {std::pair{"hxx", 0U}, {"hxy", 1}, {"hxz", 2}, {"hyy", 4}, {"hyz", 5}, {"hzz", 8}}) {
      columns.push_back({name, &ResultTable::hessian, 9, entry});
    }
  }
  return columns;
}

void check_derivative(const std::string& name, Numbers derivative, std::size_t width, Numbers potential) {
  const std::size_t expected = width * potential.size;
  if (derivative.size != expected) {
    io::refuse("the " + name + " has " + io::count_of(derivative.size, "number") + ", but needs " +
               std::to_string(expected));
  }
  if (expected == 0) return;
  if (derivative.single != potential.single)
    io::refuse("the potential and the " + name + " differ in precision");
  if (derivative.complex != potential.complex) {
    io::refuse("the potential and the " + name + " must be both real or both complex");
  }
}

std::string header_of(const ResultTable& table, Format format) {
  if (format == Format::csv) {
    std::string header;
    for (const std::string& name : column_names(table)) header += name + ',';
    header.back() = '\n';
    return header;
  }
  const Numbers& potential = table.potential;
  io::NpyHeader header{std::endian::native == std::endian::little ? "<" : ">", false, {potential.size}};
  header.type += potential.complex ? (potential.single ? "c8" : "c16") : (potential.single ? "f4" : "f8");
  if (const std::size_t width = columns_of(table).size(); width > 1) header.shape.push_back(width);
  return io::format_npy_header(header);
}

template <class T>
std::string_view encode_block(const ResultTable& table, Format format, std::size_t begin,
                              std::string& buffer) {
  const std::size_t end = std::min(begin + block_rows, table.potential.size);
  const std::vector<Column> columns = columns_of(table);
  const std::size_t parts = table.potential.complex ? 2 : 1;
  buffer.resize((end - begin) * columns.size() * parts * longest_cell);
  char* cursor = buffer.data();
  for (std::size_t row = begin; row < end; ++row) {
    for (const auto& [name, array, width, entry] : columns) {
      const T* number = static_cast<const T*>((table.*array).data) + (row * width + entry) * parts;
      for (const T value : std::span(number, parts)) {
        if (format == Format::npy) {
          std::memcpy(cursor, &value, sizeof(T));
          cursor += sizeof(T);
        } else {
          cursor = std::to_chars(cursor, cursor + longest_cell, value).ptr;
          *cursor++ = ',';
        }
      }
    }
    if (format == Format::csv) cursor[-1] = '\n';
  }
  return {buffer.data(), cursor};
}

void stop_if_requested(const WriteOptions& options) {
  if (options.stop_requested && options.stop_requested()) throw Interrupted();
}

void encode(const ResultTable& table, Format format, const WriteOptions& options, const Sink& sink) {
  check_derivative("gradient", table.gradient, table.has_gradient ? 3 : 0, table.potential);
  check_derivative("Hessian", table.hessian, table.has_hessian ? 9 : 0, table.potential);
  sink(header_of(table, format));
  const auto encode_one = table.potential.single ? encode_block<float> : encode_block<double>;
  const std::size_t blocks = (table.potential.size + block_rows - 1) / block_rows;
  std::vector<std::string> buffers(batch_blocks);
  std::vector<std::string_view> encoded(batch_blocks);
  for (std::size_t first = 0; first < blocks; first += batch_blocks) {
    stop_if_requested(options);
    const std::size_t count = std::min(batch_blocks, blocks - first);
    io::run_in_parallel(count, {options.threads}, [&](std::size_t block) {
      encoded[block] = encode_one(table, format, (first + block) * block_rows, buffers[block]);
    });
    for (std::size_t block = 0; block < count; ++block) sink(encoded[block]);
  }
}

}  // namespace

std::vector<std::string> column_names(const ResultTable& table) {
  std::vector<std::string> names;
  for (const Column& column : columns_of(table)) {
    const std::string name = column.name;
    if (table.potential.complex) {
      names.insert(names.end(), {name + "_re", name + "_im"});
    } else {
      names.push_back(name);
    }
  }
  return names;
}

void check_results_path(const std::filesystem::path& path) {
  format_of(path);
  const OutputFile trial(path);
}

void write_results(const std::filesystem::path& path, const ResultTable& table, const WriteOptions& options) {
  const Format format = format_of(path);
  OutputFile file(path);
  encode(table, format, options, [&](std::string_view bytes) { file.write(bytes); });
  file.flush_to_disk();
  stop_if_requested(options);
  file.commit();
}

void write_results(std::ostream& stream, const ResultTable& table, const WriteOptions& options) {
  encode(table, Format::csv, options, [&](std::string_view bytes) {
    if (!stream.write(bytes.data(), static_cast<std::streamsize>(bytes.size())).flush()) {
      throw std::runtime_error("the table could not be written in full; is the disk full?");
    }
  });
}

}  // namespace farfield
