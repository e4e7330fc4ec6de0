#include "fmm/operators/tiled_table.hpp"

#include <algorithm>
#include <array>

#include "kernels/range.hpp"

namespace farfield {
namespace {

/// For each of its strips, that strip's number in the table, or -1.
using Layer = std::array<int, layer_strips>;

/// Each strip goes to the first layer that has its place free. Without mirror images, any place will do.
template <class Real>
std::vector<Layer> deal_strips(const MatrixTable<Real>& table) {
  std::vector<Layer> layers;
  std::size_t dealt[layer_strips] = {};
  for (int strip = 0; strip < std::ssize(table.columns) / tile_strip_width; ++strip) {
    const int place = table.cells > 1 ? table.columns[strip * tile_strip_width].parity : strip % layer_strips;
    if (dealt[place] == layers.size()) layers.emplace_back().fill(-1);
    layers[dealt[place]++][place] = strip;
  }
  return layers;
}

template <class Real>
Tile tile_of(const Term& term, int first_input, const std::vector<int>& input_parities) {
  Tile tile{.first_input = first_input, .mirrors = term.reflections[term.images - 1]};
  for (int octant = 0; octant < 8; ++octant) {
    for (int image = 0; image < term.images; ++image) {
      tile.cells[octant] |= std::uint64_t{term.cells[octant][image]} << 8 * term.reflections[image];
    }
  }
  constexpr int quarter = tile_inputs<Real> / 4;
  for (int input = 0; input < tile_inputs<Real> && first_input + input < std::ssize(input_parities);
       ++input) {
    tile.parities[input / quarter] |= input_parities[first_input + input] << 8 * (input % quarter);
  }
  return tile;
}

/// Appends a tile's values, if it has any. `first` is counted from the term's first input.
template <class Real>
bool add_values(const MatrixTable<Real>& table, const Strip* strips, const Layer& layer, int first,
                std::vector<Real>& values) {
  const std::size_t start = values.size();
  for (int place = 0; place < layer_strips; ++place) {
    const Strip strip = layer[place] >= 0 ? strips[layer[place]] : Strip{};
    for (int row = strip.first_row; row < strip.first_row + strip.rows; ++row) {
      const int input = table.inputs[row] - first;
      if (input < 0 || input >= tile_inputs<Real>) continue;
      values.resize(start + layer_columns * tile_inputs<Real>);
      for (int column = 0; column < tile_strip_width; ++column) {
        values[start + (place * tile_strip_width + column) * tile_inputs<Real> + input] =
            table.values[std::size_t{tile_strip_width} * row + column];
      }
    }
  }
  return values.size() > start;
}

}  // namespace

template <class Real>
void cut_into_tiles(MatrixTable<Real>& table, const std::vector<int>& input_parities) {
  std::vector<Column> columns;
  std::vector<Real> values;
  table.layer_begin = {0};
  for (const Layer& layer : deal_strips(table)) {
    for (const int strip : layer) {
      for (int column = 0; column < tile_strip_width; ++column) {
        columns.push_back(strip >= 0 ? table.columns[strip * tile_strip_width + column] : Column{});
      }
    }
    const Strip* strips = table.strips.data();
    for (const Term& term : table.terms) {
      for (int first = row_alignment - tile_inputs<Real>; first >= 0; first -= tile_inputs<Real>) {
        if (add_values(table, strips, layer, first, values)) {
          table.tiles.push_back(tile_of<Real>(term, term.first_input + first, input_parities));
        }
      }
      strips += table.columns.size() / tile_strip_width;
    }
    table.layer_begin.push_back(static_cast<int>(table.tiles.size()));
  }
  table.columns = std::move(columns);
  table.values = std::move(values);
  table.column_of = std::vector<int>();
  table.strips = std::vector<Strip>();
  table.inputs = std::vector<std::uint8_t>();
}

template void cut_into_tiles(MatrixTable<float>&, const std::vector<int>&);
template void cut_into_tiles(MatrixTable<double>&, const std::vector<int>&);

}  // namespace farfield
