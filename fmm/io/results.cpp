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

void check_table(const ResultTable& table) {
  const std::size_t expected = table.has_gradient ? 3 * table.potential.size : 0;
  if (table.gradient.size != expected) {
    io::refuse("the gradient has " + io::count_of(table.gradient.size, "number") + ", but needs " +
               std::to_string(expected));
  }
  if (expected != 0 && table.gradient.single != table.potential.single) {
    io::refuse("the potential and the gradient differ in precision");
  }
}

std::string header_of(const ResultTable& table, Format format) {
  if (format == Format::csv) return table.has_gradient ? "potential,gx,gy,gz\n" : "potential\n";
  io::NpyHeader header{std::endian::native == std::endian::little ? "<" : ">", false, {table.potential.size}};
  header.type += table.potential.single ? "f4" : "f8";
  if (table.has_gradient) header.shape.push_back(4);
  return io::format_npy_header(header);
}

template <class T>
std::string_view encode_block(const ResultTable& table, Format format, std::size_t begin,
                              std::string& buffer) {
  const std::size_t end = std::min(begin + block_rows, table.potential.size);
  const std::size_t width = table.has_gradient ? 4 : 1;
  const T* potential = static_cast<const T*>(table.potential.data);
  const T* gradient = static_cast<const T*>(table.gradient.data);
  buffer.resize((end - begin) * width * longest_cell);
  char* cursor = buffer.data();
  for (std::size_t row = begin; row < end; ++row) {
    for (std::size_t column = 0; column < width; ++column) {
      const T value = column == 0 ? potential[row] : gradient[3 * row + column - 1];
      if (format == Format::npy) {
        std::memcpy(cursor, &value, sizeof(T));
        cursor += sizeof(T);
      } else {
        cursor = std::to_chars(cursor, cursor + longest_cell, value).ptr;
        *cursor++ = column + 1 == width ? '\n' : ',';
      }
    }
  }
  return {buffer.data(), cursor};
}

void stop_if_requested(const WriteOptions& options) {
  if (options.stop_requested && options.stop_requested()) throw Interrupted();
}

void encode(const ResultTable& table, Format format, const WriteOptions& options, const Sink& sink) {
  check_table(table);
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
