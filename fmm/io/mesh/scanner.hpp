// A cursor in a file whose numbers are text, binary, or each in turn. It never passes the end, and what it
// refuses names the line, or the byte in binary data. `what` completes "the file ends before ...".
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "farfield/mesh.hpp"
#include "fmm/io/element_type.hpp"

namespace farfield::io {

inline constexpr ElementType int32_type = element_type("i4");
inline constexpr ElementType double_type = element_type("f8");

class Scanner {
 public:
  enum class Mode {
    words,  ///< Text in which a line end is a blank like any other.
    lines,  ///< Text in which only `next_line` and `skip_line` pass a line end, and `#` starts a comment.
    little_endian,
    big_endian,
  };

  Scanner(std::string_view contents, Mode mode) : contents_(contents), rest_(contents), mode_(mode) {}

  void set_mode(Mode mode) { mode_ = mode; }
  [[nodiscard]] bool binary() const { return mode_ == Mode::little_endian || mode_ == Mode::big_endian; }
  [[nodiscard]] std::string_view rest() const { return rest_; }

  /// Text, in any mode. It is empty where there is none left, in the file or for `Mode::lines` on the line.
  std::string_view word();
  [[nodiscard]] std::string_view peek() const { return Scanner(*this).word(); }
  /// Refuses any other word, in either case.
  void expect(std::string_view keyword);
  /// Passes the line's end, and returns what stood before it, without blanks around.
  std::string_view skip_line();
  /// Passes blanks, line ends and comments. Returns whether anything is left.
  bool next_line();
  void skip_bytes(std::size_t bytes, const char* what);

  /// `type` counts in the binary modes only. `number` is finite, and `skip` takes any word or bits.
  double number(const char* what, const ElementType& type = double_type);
  std::int64_t integer(const char* what, const ElementType& type = int32_type);
  void skip(std::size_t count, const char* what, const ElementType& type = double_type);
  Point point(const ElementType& type = double_type);
  /// Of items that take at least `least_bytes` each, so that there is room for them in the rest of the file.
  std::size_t count(const char* what, std::size_t least_bytes, const ElementType& type = int32_type);
  /// The index from 0 of one of so many vertices, which the file counts from `first`.
  int vertex(std::size_t vertices, int first, const ElementType& type = int32_type);

  [[noreturn]] void refuse(const std::string& problem) const;

 private:
  void skip_blanks();
  double load(const char* what, const ElementType& type);
  [[noreturn]] void refuse_missing(const std::string& what) const;

  std::string_view contents_;
  std::string_view rest_;
  Mode mode_;
};

/// Whether the words differ in case at most.
bool same_word(std::string_view a, std::string_view b);

}  // namespace farfield::io
