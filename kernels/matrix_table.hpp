// The matrices of one kind of translation, in the form that every back end reads.
//
// Expansions are rows, and a translation is `target += source * M`. Each coefficient is even or odd along
// each axis, so a mirrored translation is `S M S`, where the diagonal `S` holds signs. The outputs of one
// parity share their sign. For them, the sources at up to eight mirror images of an offset can be added up
// first, with signs, and multiplied once. That is a term:
//
//   image[j]    = source[j] * S(reflections[j] ^ octant)
//   variant[v]  = the sum of image[j], negated where `v & j` has an odd number of bits
//   target[c]  += S(octant)[c] * variant[the strip's] * M[:, c]
//
// The target's octant in its group mirrors everything, so that all eight children have the same terms.
//
// For tensor cores the table is tiled. Its columns come in layers of eight strips, one of each parity
// wherever there are mirror images. A tile is the dense block of one term, a few inputs and one layer.
#pragma once

#include <cstdint>
#include <vector>

namespace farfield {

/// The length of a stored expansion, and a term's first input, are multiples of this: the widest SIMD pack.
inline constexpr int row_alignment = 16;

/// How a back end wants its matrices cut.
struct TableShape {
  int strip_width = 0;  ///< Columns in a strip.
  int term_inputs = 0;  ///< A matrix with more rows becomes several terms.
  bool tiled = false;

  bool operator==(const TableShape&) const = default;
};

/// Columns of one parity, with only the rows that matter to them: the smallest inputs first.
struct Strip {
  int first_row = 0;
  int rows = 0;
  int variant = 0;
};

struct Term {
  int first_input = 0;
  int inputs = 0;
  int images = 1;                    ///< 1, 2, 4 or 8.
  int entries = 0;                   ///< In all its strips, without the padding.
  std::uint8_t reflections[8] = {};  ///< Bit `axis` is set where that axis is mirrored.
  std::uint8_t cells[8][8] = {};     ///< For each octant and image, where the source lies.
};

/// A column of the strips. Padding has no output.
struct alignas(8) Column {
  int output = -1;
  int parity = 0;
};

inline constexpr int tile_strip_width = 8;
inline constexpr int layer_strips = 8;
inline constexpr int layer_columns = layer_strips * tile_strip_width;

/// Sixteen bytes for each of four lanes.
template <class Real>
inline constexpr int tile_inputs = 64 / sizeof(Real);

struct Tile {
  std::uint64_t cells[8] = {};     ///< For each octant, a byte for each reflection.
  std::uint32_t parities[4] = {};  ///< For each quarter of the inputs, a byte for each.
  int first_input = 0;
  int mirrors = 0;  ///< The images are the reflections in these axes.
};

template <class Real>
struct MatrixTable {
  int octants = 1;  ///< Targets in a group: 1 or 8.
  int cells = 1;    ///< Places that a group's sources can have.
  std::vector<Term> terms;
  std::vector<Column> columns;
  std::vector<int> column_of;        ///< For each output.
  std::vector<Strip> strips;         ///< For each term, all that `columns` makes.
  std::vector<std::uint8_t> inputs;  ///< For each row of a strip, counted from the term's first.
  std::vector<Real> values;          ///< For each row of a strip, a number for each column.

  std::vector<Real> input_signs;  ///< A row of `S` for each reflection.
  std::vector<Real> output_signs;

  /// A tiled table has these in place of `column_of`, `strips`, `inputs` and the signs. Its `values` hold,
  /// for each tile and each column of its layer, a number for each input.
  std::vector<Tile> tiles;
  std::vector<int> layer_begin;
};

/// The parity of an entry of a row that holds no coefficient.
inline constexpr int no_parity = -1;

/// What a reflection multiplies a function of this parity by. Both have a bit for each axis.
constexpr int reflection_sign(int parity, int reflection) {
  return (0x96 >> (parity & reflection) & 1) != 0 ? -1 : 1;
}

}  // namespace farfield
