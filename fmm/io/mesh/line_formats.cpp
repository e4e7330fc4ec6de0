// The formats with one vertex or face on each line: OBJ, OFF and MSMS. Whatever else is on the line, such as
// a colour or a normal, is passed over.
#include <charconv>
#include <optional>

#include "fmm/io/mesh/formats.hpp"
#include "fmm/io/mesh/scanner.hpp"
#include "fmm/io/text.hpp"

namespace farfield::io {
namespace {

/// The vertex in `7`, `7/2/3` or `-1//3`, counted from 0. A negative one counts back from the last so far.
int obj_corner(const Scanner& in, std::string_view word, std::size_t vertices) {
  int index = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), index);
  if (error != std::errc() || (end != word.data() + word.size() && *end != '/')) {
    in.refuse("a face's corner is " + excerpt(word) + ", which is not the number of a vertex");
  }
  if (index == 0 || index < -static_cast<std::int64_t>(vertices)) {
    in.refuse("a face names vertex " + std::to_string(index) + ", but there are " + std::to_string(vertices) +
              " so far, counted from 1");
  }
  return index > 0 ? index - 1 : static_cast<int>(vertices) + index;
}

/// The count in the header that MSMS writes unless told not to. Its line has one number or four, with the
/// density and the probe's radius, and a row has neither.
std::optional<std::size_t> msms_count(Scanner& in) {
  in.next_line();
  Scanner ahead = in;
  std::vector<std::string_view> words;
  while (words.size() < 5 && !ahead.peek().empty()) words.push_back(ahead.word());
  const auto is_whole = [&](int i) { return std::ranges::all_of(words[i], is_digit); };
  const bool is_header =
      words.size() == 1 || (words.size() == 4 && is_whole(0) && is_whole(1) && !is_whole(2));
  if (!is_header) return {};
  const std::size_t count = in.count("the count of rows", 5);
  in.skip_line();
  return count;
}

template <class ReadRow>
void read_msms_rows(std::string_view text, const ReadRow& read_row) {
  Scanner in(text, Scanner::Mode::lines);
  const std::optional<std::size_t> count = msms_count(in);
  std::size_t rows = 0;
  for (; in.next_line(); in.skip_line(), ++rows) read_row(in);
  if (count && rows != *count) {
    in.refuse("the header counts " + count_of(*count, "row") + ", but the file has " + std::to_string(rows));
  }
}

}  // namespace

void read_obj(std::string_view text, MeshParts& parts) {
  Scanner in(text, Scanner::Mode::lines);
  std::string object;
  std::vector<int> corners;
  // A face may come before its vertices, so the highest index is checked at the end.
  int highest = -1;
  Scanner at_highest = in;
  while (in.next_line()) {
    const std::string_view keyword = in.word();
    if (same_word(keyword, "v")) {
      parts.vertices.push_back(in.point());
    } else if (same_word(keyword, "f")) {
      corners.clear();
      for (std::string_view word = in.word(); !word.empty(); word = in.word()) {
        corners.push_back(obj_corner(in, word, parts.vertices.size()));
        if (corners.back() <= highest) continue;
        highest = corners.back();
        at_highest = in;
      }
      if (corners.size() < 3)
        in.refuse("a face has " + count_of(corners.size(), "corner") + ", but needs three");
      parts.add_face(corners);
    } else if (same_word(keyword, "g")) {
      std::vector<std::string> names;
      while (!in.peek().empty()) names.emplace_back(in.word());
      parts.enter_groups(names.empty() ? std::vector{object} : names);
    } else if (same_word(keyword, "o")) {
      object = Scanner(in).skip_line();
      parts.enter_groups({&object, 1});
    } else if (keyword == "surf") {
      in.refuse("free-form surfaces are not read; export the model as polygons");
    } else if (!std::ranges::all_of(keyword, [](char c) { return is_letter(c) || c == '_'; }) &&
               keyword != "curv2") {
      in.refuse("expected a keyword such as \"v\" or \"f\", but found " + excerpt(keyword));
    }
    while (!in.rest().starts_with('\n') && !in.word().empty()) {
    }
  }
  if (highest >= std::ssize(parts.vertices)) {
    at_highest.refuse("a face names vertex " + std::to_string(highest + 1) + ", but there are " +
                      std::to_string(parts.vertices.size()) + ", counted from 1");
  }
}

void read_off(std::string_view text, MeshParts& parts) {
  Scanner in(text, Scanner::Mode::lines);
  in.next_line();
  // The keyword is optional, and some writers put no blank after it.
  const std::string keyword = lower_case(in.peek());
  if (const std::size_t at = keyword.find("off"); at != std::string::npos) {
    if (in.peek().substr(0, at).find_first_of("4n") != std::string::npos) in.refuse("only 3D OFF is read");
    in.skip_bytes(at + 3, "the keyword");
    if (same_word(in.peek(), "binary")) in.refuse("binary OFF is not read; save it as text");
    in.next_line();
  }
  const std::size_t vertices = in.count("the count of vertices", 6);
  const std::size_t faces = in.count("the count of faces", 4);
  parts.vertices.reserve(vertices);
  const auto start_row = [&] {
    in.skip_line();
    return in.next_line();
  };
  for (std::size_t vertex = 0; vertex < vertices; ++vertex) {
    start_row();
    parts.vertices.push_back(in.point());
  }
  std::vector<int> corners;
  for (std::size_t face = 0; face < faces; ++face) {
    start_row();
    corners.resize(in.count("a face's count of corners", 2));
    for (int& corner : corners) corner = in.vertex(vertices, 0);
    parts.add_face(corners);
  }
  if (start_row()) in.refuse("the header counts " + count_of(faces, "face") + ", but more lines follow");
}

void read_msms_vertices(std::string_view text, MeshParts& parts) {
  read_msms_rows(text, [&](Scanner& in) { parts.vertices.push_back(in.point()); });
}

void read_msms_faces(std::string_view text, MeshParts& parts) {
  read_msms_rows(text, [&](Scanner& in) {
    Triangle corners;
    for (int& corner : corners) corner = in.vertex(parts.vertices.size(), 1);
    parts.add_face(corners);
  });
}

}  // namespace farfield::io
