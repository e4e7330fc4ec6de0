#include "fmm/io/npy_header.hpp"

#include <charconv>

#include "fmm/io/text.hpp"

namespace farfield::io {
namespace {

constexpr std::size_t npos = std::string_view::npos;

std::string_view take(std::string_view& bytes, std::size_t count) {
  if (count > bytes.size()) refuse("is cut short inside its NPY header; copy or save it again");
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

[[noreturn]] void refuse_entry(std::string_view key) {
  refuse("has no valid '" + std::string(key) + "' in its NPY header; save it again with numpy.save");
}

// The dictionary's text from the start of the key's value.
std::string_view value_of(std::string_view dictionary, std::string_view key) {
  const std::size_t colon = dictionary.find(':', dictionary.find(key));
  if (colon == npos) refuse_entry(key);
  return trim(dictionary.substr(colon + 1));
}

/// Takes the next text in quotes.
std::string take_quoted(std::string_view& value) {
  const std::size_t start = value.find_first_of("'\"");
  const std::size_t end = start == npos ? npos : value.find(value[start], start + 1);
  if (end == npos) refuse_entry("descr");
  std::string text(value.substr(start + 1, end - start - 1));
  value = trim(value.substr(end + 1));
  return text;
}

/// Takes a list such as `[('x', '<f8'), ('m', '<f4')]`.
std::vector<NpyField> take_fields(std::string_view& value) {
  std::vector<NpyField> fields;
  while (!value.starts_with(']')) {
    const std::string name = take_quoted(value);
    const bool nested = value.starts_with(", [");
    fields.push_back({name, take_quoted(value)});
    if (nested || !value.starts_with(')'))
      refuse("has more than one number in its field " + excerpt(name) +
             "; give each its own, as in x, y, z, m, vx, vy, vz");
    value.remove_prefix(1);
  }
  return fields;
}

std::vector<std::uint64_t> parse_shape(std::string_view value) {
  const std::size_t end = value.find(')');
  if (!value.starts_with('(') || end == npos) refuse_entry("shape");
  std::vector<std::uint64_t> shape;
  for (const std::string_view word : split_words(value.substr(1, end - 1), ", L")) {  // Python 2 wrote 5L.
    const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), shape.emplace_back());
    if (error != std::errc() || stop != word.data() + word.size()) refuse_entry("shape");
  }
  return shape;
}

}  // namespace

NpyHeader take_npy_header(std::string_view& bytes) {
  if (take(bytes, npy_magic.size()) != npy_magic) {
    refuse("does not start as an NPY file does; save it with numpy.save, or rename it if it is text");
  }
  const int version = static_cast<unsigned char>(take(bytes, 2)[0]);
  if (version < 1 || version > 3) {
    refuse("is NPY version " + std::to_string(version) + ", and only versions 1 to 3 can be read");
  }
  std::size_t length = 0;
  int shift = 0;
  for (const char byte : take(bytes, version == 1 ? 2 : 4)) {
    length |= std::size_t{static_cast<unsigned char>(byte)} << shift;
    shift += 8;
  }
  const std::string_view dictionary = take(bytes, length);
  NpyHeader header;
  std::string_view type = value_of(dictionary, "descr");
  const bool structured = type.starts_with('[');
  if (structured) {
    header.fields = take_fields(type);
  } else {
    header.type = take_quoted(type);
  }
  // A field may have the name of another key.
  const std::string_view others = structured ? type : dictionary;
  const std::string_view order = value_of(others, "fortran_order");
  if (!order.starts_with("True") && !order.starts_with("False")) refuse_entry("fortran_order");
  header.fortran_order = order.starts_with("True");
  header.shape = parse_shape(value_of(others, "shape"));
  return header;
}

std::string format_npy_header(const NpyHeader& header) {
  std::string fields;
  for (const auto& [name, type] : header.fields)
    fields.append(fields.empty() ? "[('" : ", ('").append(name).append("', '").append(type).append("')");
  std::string dictionary = "{'descr': " + (fields.empty() ? "'" + header.type + "'" : fields + ']') +
                           ", 'fortran_order': " + (header.fortran_order ? "True" : "False") +
                           ", 'shape': " + format_shape(header.shape) + ", }";
  // The format pads the header so that the array starts on a multiple of 64 bytes.
  const std::size_t prefix = npy_magic.size() + 4;
  dictionary.append(63 - (prefix + dictionary.size()) % 64, ' ');
  dictionary += '\n';
  const std::string version_and_length = {1, 0, static_cast<char>(dictionary.size() & 0xFF),
                                          static_cast<char>(dictionary.size() >> 8)};
  return std::string(npy_magic) + version_and_length + dictionary;
}

std::string format_shape(const std::vector<std::uint64_t>& shape) {
  std::string text = "(";
  for (const std::uint64_t length : shape) {
    if (text.size() > 1) text += ", ";
    text += std::to_string(length);
  }
  return text + (shape.size() == 1 ? ",)" : ")");
}

}  // namespace farfield::io
