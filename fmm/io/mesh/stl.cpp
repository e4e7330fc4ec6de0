// STL. Each triangle brings its own three vertices, and the normal beside it is not used.
#include "fmm/io/mesh/formats.hpp"
#include "fmm/io/mesh/scanner.hpp"
#include "fmm/io/text.hpp"

namespace farfield::io {
namespace {

constexpr std::size_t stl_header_bytes = 80;
constexpr std::size_t facet_bytes = 50;
constexpr ElementType facet_count_type = element_type("u4");

void read_facet(Scanner& in, MeshParts& parts, std::vector<int>& corners) {
  std::string_view word = in.word();
  if (same_word(word, "normal")) {
    in.skip_line();
    word = in.word();
  }
  if (!same_word(word, "outer")) in.refuse("expected \"outer loop\" in the facet; is the file cut short?");
  in.expect("loop");
  corners.clear();
  for (word = in.word(); same_word(word, "vertex"); word = in.word()) {
    corners.push_back(static_cast<int>(parts.vertices.size()));
    parts.vertices.push_back(in.point());
  }
  if (!same_word(word, "endloop") || corners.size() < 3) {
    in.refuse("expected three vertices and \"endloop\" in the facet; is the file cut short?");
  }
  in.expect("endfacet");
  parts.add_face(corners);
}

}  // namespace

void read_text_stl(std::string_view text, MeshParts& parts) {
  Scanner in(text, Scanner::Mode::words);
  std::vector<int> corners;
  while (in.next_line()) {
    in.expect("solid");
    parts.enter_groups(std::array{std::string(in.skip_line())});
    std::string_view word = in.word();
    for (; same_word(word, "facet"); word = in.word()) read_facet(in, parts, corners);
    if (word.empty()) in.refuse("the file ends before \"endsolid\"; is it cut short?");
    if (!same_word(word, "endsolid") && !same_word(word, "end")) {
      in.refuse("expected \"facet\" or \"endsolid\", but found " + excerpt(word));
    }
    in.skip_line();
  }
}

bool has_binary_stl_size(std::string_view bytes) {
  if (bytes.size() < stl_header_bytes + facet_count_type.bytes) return false;
  Scanner in(bytes.substr(stl_header_bytes), Scanner::Mode::little_endian);
  const auto facets = static_cast<std::size_t>(in.integer("the count", facet_count_type));
  return in.rest().size() == facets * facet_bytes;
}

void read_binary_stl(std::string_view bytes, MeshParts& parts) {
  constexpr ElementType single = element_type("f4");
  Scanner in(bytes, Scanner::Mode::little_endian);
  in.skip_bytes(stl_header_bytes, "the end of the header");
  const std::size_t facets = in.count("the count of triangles", facet_bytes, facet_count_type);
  const std::string_view surplus = in.rest().substr(facets * facet_bytes);
  if (surplus.size() >= facet_bytes && surplus.find_first_not_of('\0') != std::string_view::npos) {
    in.refuse("the count of triangles is " + std::to_string(facets) + ", but the file holds " +
              std::to_string(in.rest().size() / facet_bytes));
  }
  parts.vertices.reserve(3 * facets);
  for (std::size_t facet = 0; facet < facets; ++facet) {
    in.skip(3, "a normal", single);
    const auto first = static_cast<int>(parts.vertices.size());
    for (int corner = 0; corner < 3; ++corner) parts.vertices.push_back(in.point(single));
    parts.add_face(std::array{first, first + 1, first + 2});
    in.skip_bytes(2, "a triangle's attribute");
  }
}

}  // namespace farfield::io
