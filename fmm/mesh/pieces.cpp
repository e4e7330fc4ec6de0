// Divides a mesh into sheets, within which the winding can be passed from neighbour to neighbour: across the
// edges that have just two triangles. A closed sheet is a piece of its own, so bodies that touch along an
// edge stay apart. Open sheets that meet at a junction make one piece.
#include "fmm/mesh/disjoint_sets.hpp"
#include "fmm/mesh/repair.hpp"

namespace farfield::meshing {
namespace {

struct Sheet {
  bool closed = true;
  bool orientable = true;
  Point anchor = {};  ///< One of its vertices. Volumes about the origin would cancel far from it.
  double area = 0;
  double flipped_area = 0;
  double volume = 0;  ///< Negative where it is wound inwards.
  Bounds bounds;
};

/// Winds every triangle like the first of its sheet. Fills `pieces.of_triangle` with the sheets' numbers.
std::vector<Sheet> spread_windings(const Draft& draft, const Edges& edges, Pieces& pieces) {
  std::vector<int>& sheet_of = pieces.of_triangle;
  std::vector<char>& flipped = pieces.flipped;
  std::vector<Sheet> sheets;
  std::vector<int> pending;
  for (int seed = 0; seed < draft.size(); ++seed) {
    if (sheet_of[seed] >= 0) continue;
    sheet_of[seed] = static_cast<int>(sheets.size());
    Sheet& sheet = sheets.emplace_back();
    sheet.anchor = draft.vertices[draft.triangles[seed][0]];
    for (pending = {seed}; !pending.empty();) {
      const int t = pending.back();
      pending.pop_back();
      for (int side = 3 * t; side < 3 * t + 3; ++side) {
        const int other = edges.next[side], neighbour = other / 3;
        if (other == side) sheet.closed = false;
        if (other == side || edges.next[other] != side) continue;
        const bool flips = (flipped[t] != 0) != (draft.start(side) == draft.start(other));
        if (sheet_of[neighbour] < 0) {
          sheet_of[neighbour] = sheet_of[t];
          flipped[neighbour] = flips ? 1 : 0;
          pending.push_back(neighbour);
        } else if ((flipped[neighbour] != 0) != flips) {
          sheet.closed = sheet.orientable = false;
        }
      }
    }
  }
  return sheets;
}

template <class Visit>
void for_each_side_at(const Edges& edges, int first, const Visit& visit) {
  int side = first;
  do {
    visit(side);
    side = edges.next[side];
  } while (side != first);
}

/// A closed sheet runs along each junction as often in one direction as in the other.
void open_sheets_that_end_at_junctions(const Draft& draft, const Edges& edges, std::vector<Sheet>& sheets,
                                       Pieces& pieces) {
  std::vector<int> balance(sheets.size());
  for (const int junction : edges.junctions) {
    for_each_side_at(edges, junction, [&](int side) {
      const bool ascends = (draft.start(side) < draft.end(side)) != (pieces.flipped[side / 3] != 0);
      balance[pieces.of_triangle[side / 3]] += ascends ? 1 : -1;
    });
    for_each_side_at(edges, junction, [&](int side) {
      const int sheet = pieces.of_triangle[side / 3];
      if (balance[sheet] == 0) return;
      balance[sheet] = 0;
      sheets[sheet].closed = false;
      if (pieces.open_junction < 0) pieces.open_junction = side;
    });
  }
}

void measure_and_turn(const Draft& draft, std::vector<Sheet>& sheets, Pieces& pieces) {
  for (int t = 0; t < draft.size(); ++t) {
    Sheet& sheet = sheets[pieces.of_triangle[t]];
    const Corners corners = draft.corners(draft.triangles[t]);
    const Point twice_area = area_vector(corners);
    const double area = length(twice_area) / 2;
    sheet.area += area;
    if (pieces.flipped[t] != 0) sheet.flipped_area += area;
    sheet.volume += dot(corners[0] - sheet.anchor, twice_area) / (pieces.flipped[t] != 0 ? -6 : 6);
    for (const Point& corner : corners) sheet.bounds.include(corner);
  }
  for (int t = 0; t < draft.size(); ++t) {
    const Sheet& sheet = sheets[pieces.of_triangle[t]];
    if (sheet.closed ? sheet.volume < 0 : sheet.flipped_area > sheet.area / 2) pieces.flipped[t] ^= 1;
    if (!sheet.orientable) pieces.flipped[t] = 0;
  }
}

void gather_sheets(const Edges& edges, const std::vector<Sheet>& sheets, Pieces& pieces) {
  DisjointSets joined(sheets.size());
  for (const int junction : edges.junctions) {
    int last_open = -1;
    for_each_side_at(edges, junction, [&](int side) {
      const int sheet = pieces.of_triangle[side / 3];
      if (sheets[sheet].closed) return;
      if (last_open >= 0) joined.unite(last_open, sheet);
      last_open = sheet;
    });
  }
  std::vector<int> piece_of_sheet(sheets.size());
  for (int s = 0; s < std::ssize(sheets); ++s) {
    const Sheet& sheet = sheets[s];
    const int first = joined.first_of(s);
    piece_of_sheet[s] = first == s ? static_cast<int>(pieces.list.size()) : piece_of_sheet[first];
    if (first == s)
      pieces.list.push_back({.closed = sheet.closed, .lower = sheet.anchor, .upper = sheet.anchor});
    Piece& piece = pieces.list[piece_of_sheet[s]];
    piece.orientable = piece.orientable && sheet.orientable;
    piece.area += sheet.area;
    piece.volume = sheet.closed ? std::abs(sheet.volume) : 0;
    const Bounds both =
        bounds_of(std::array{piece.lower, piece.upper, sheet.bounds.lower, sheet.bounds.upper});
    piece.lower = both.lower;
    piece.upper = both.upper;
  }
  for (int& number : pieces.of_triangle) {
    number = piece_of_sheet[number];
    ++pieces.list[number].triangles;
  }
}

void find_assemblies(const Draft& draft, Pieces& pieces) {
  DisjointSets touching(pieces.list.size());
  std::vector<int> last_piece(draft.vertices.size(), -1);
  for (int side = 0; side < 3 * draft.size(); ++side) {
    int& last = last_piece[draft.start(side)];
    const int piece = pieces.of_triangle[side / 3];
    if (last >= 0 && last != piece) touching.unite(last, piece);
    last = piece;
  }
  for (int p = 0; p < std::ssize(pieces.list); ++p) pieces.list[p].assembly = touching.first_of(p);
}

}  // namespace

Pieces find_pieces(const Draft& draft, const Edges& edges) {
  Pieces pieces;
  pieces.of_triangle.assign(draft.size(), -1);
  pieces.flipped.assign(draft.size(), 0);
  std::vector<Sheet> sheets = spread_windings(draft, edges, pieces);
  open_sheets_that_end_at_junctions(draft, edges, sheets, pieces);
  measure_and_turn(draft, sheets, pieces);
  gather_sheets(edges, sheets, pieces);
  if (pieces.list.size() > 1) find_assemblies(draft, pieces);
  return pieces;
}

}  // namespace farfield::meshing
