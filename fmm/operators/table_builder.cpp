#include "fmm/operators/table_builder.hpp"

#include <algorithm>

#include "fmm/operators/tiled_table.hpp"
#include "kernels/range.hpp"

namespace farfield {
namespace {

Term term_of(const Images& images) {
  Term term;
  term.images = 0;
  for (int reflection = 0; reflection < 8; ++reflection) {
    if ((reflection & ~images.mirrors) != 0) continue;
    for (int octant = 0; octant < 8; ++octant)
      term.cells[octant][term.images] = images.cells[octant][reflection];
    term.reflections[term.images++] = static_cast<std::uint8_t>(reflection);
  }
  return term;
}

template <class Real>
std::vector<Real> signs_of(const std::vector<int>& parities, std::size_t length) {
  std::vector<Real> signs;
  for (int reflection = 0; reflection < 8; ++reflection) {
    for (const int parity : parities)
      signs.push_back(static_cast<Real>(parity == no_parity ? 0 : reflection_sign(parity, reflection)));
    signs.resize((reflection + 1) * length);
  }
  return signs;
}

}  // namespace

template <class Real>
TableBuilder<Real>::TableBuilder(TableShape shape, TableSides sides)
    : shape_(shape), sides_(std::move(sides)) {
  table_.octants = sides_.octants;
  table_.cells = sides_.cells;
  const auto outputs = static_cast<int>(sides_.output_parities.size());
  table_.column_of.resize(outputs);
  for (int parity = 0; parity < 8; ++parity) {
    for (int step = 0; step < outputs; ++step) {
      const int output = step / sides_.parts + step % sides_.parts * (outputs / sides_.parts);
      if (sides_.output_parities[output] != parity) continue;
      table_.column_of[output] = static_cast<int>(table_.columns.size());
      table_.columns.push_back({output, parity});
    }
    table_.columns.resize(host::round_up<std::size_t>(table_.columns.size(), shape.strip_width));
  }
}

template <class Real>
MatrixTable<Real> TableBuilder<Real>::finish() {
  std::vector<int>& inputs = sides_.input_parities;
  if (shape_.tiled) {
    std::ranges::replace(inputs, no_parity, 0);
    cut_into_tiles(table_, inputs);
  } else {
    table_.input_signs = signs_of<Real>(inputs, host::round_up<std::size_t>(inputs.size(), row_alignment));
    table_.output_signs = signs_of<Real>(sides_.output_parities, sides_.output_parities.size());
  }
  table_.values.shrink_to_fit();
  return std::move(table_);
}

template <class Real>
TableBuilder<Real>& TableBuilder<Real>::add(const Eigen::MatrixXd& matrix, const Images& images,
                                            double negligible) {
  const auto inputs = static_cast<int>(matrix.rows());
  const int step =
      host::round_up(host::divide_up(inputs, host::divide_up(inputs, shape_.term_inputs)), row_alignment);
  // The last coefficients are the smallest, and come first so that they do not round at the others' size.
  for (int first = (inputs - 1) / step * step; first >= 0; first -= step) {
    Term term = term_of(images);
    term.first_input = first;
    term.inputs = std::min(step, inputs - first);
    const std::size_t strips_before = table_.strips.size();
    const auto rows_before = static_cast<std::ptrdiff_t>(table_.inputs.size());
    for (int column = 0; column < std::ssize(table_.columns); column += shape_.strip_width) {
      add_strip(matrix, column, negligible / term.images, term);
    }
    if (term.entries == 0) {
      table_.strips.resize(strips_before);
      continue;
    }
    term.inputs = *std::max_element(table_.inputs.begin() + rows_before, table_.inputs.end()) + 1;
    table_.terms.push_back(term);
  }
  return *this;
}

template <class Real>
void TableBuilder<Real>::add_strip(const Eigen::MatrixXd& matrix, int first_column, double negligible,
                                   Term& term) {
  const Column* columns = &table_.columns[first_column];
  int width = 0;
  Eigen::ArrayXd squares = Eigen::ArrayXd::Zero(term.inputs);
  for (; width < shape_.strip_width && columns[width].output >= 0 && columns[width].output < matrix.cols();
       ++width) {
    squares += matrix.col(columns[width].output).segment(term.first_input, term.inputs).array().square();
  }
  Strip strip{static_cast<int>(table_.inputs.size())};
  while (term.reflections[strip.variant] != (columns[0].parity & term.reflections[term.images - 1]))
    ++strip.variant;
  for (int input = term.inputs - 1; input >= 0; --input) {
    if (squares[input] > negligible) table_.inputs.push_back(static_cast<std::uint8_t>(input));
  }
  strip.rows = static_cast<int>(table_.inputs.size()) - strip.first_row;
  table_.values.resize(table_.inputs.size() * shape_.strip_width);
  for (int column = 0; column < width; ++column) {
    const double* entries = &matrix(term.first_input, columns[column].output);
    for (std::size_t row = strip.first_row; row < table_.inputs.size(); ++row) {
      table_.values[row * shape_.strip_width + column] = static_cast<Real>(entries[table_.inputs[row]]);
    }
  }
  term.entries += strip.rows * width;
  table_.strips.push_back(strip);
}

template class TableBuilder<float>;
template class TableBuilder<double>;

}  // namespace farfield
