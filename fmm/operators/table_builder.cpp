#include "fmm/operators/table_builder.hpp"

#include <algorithm>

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

}  // namespace

template <class Real>
TableBuilder<Real>::TableBuilder(TableShape shape, const std::vector<int>& output_parities, int octants,
                                 int cells)
    : shape_(shape) {
  table.octants = octants;
  table.cells = cells;
  table.column_of.resize(output_parities.size());
  for (int parity = 0; parity < 8; ++parity) {
    for (int output = 0; output < std::ssize(output_parities); ++output) {
      if (output_parities[output] != parity) continue;
      table.column_of[output] = static_cast<int>(table.columns.size());
      table.columns.push_back({output, parity});
    }
    table.columns.resize(host::round_up<std::size_t>(table.columns.size(), shape.strip_width));
  }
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
    const std::size_t strips_before = table.strips.size();
    const auto rows_before = static_cast<std::ptrdiff_t>(table.inputs.size());
    for (int column = 0; column < std::ssize(table.columns); column += shape_.strip_width) {
      add_strip(matrix, column, negligible / term.images, term);
    }
    if (term.entries == 0) {
      table.strips.resize(strips_before);
      continue;
    }
    term.inputs = *std::max_element(table.inputs.begin() + rows_before, table.inputs.end()) + 1;
    table.terms.push_back(term);
  }
  return *this;
}

template <class Real>
void TableBuilder<Real>::add_strip(const Eigen::MatrixXd& matrix, int first_column, double negligible,
                                   Term& term) {
  const Column* columns = &table.columns[first_column];
  int width = 0;
  Eigen::ArrayXd squares = Eigen::ArrayXd::Zero(term.inputs);
  for (; width < shape_.strip_width && columns[width].output >= 0 && columns[width].output < matrix.cols();
       ++width) {
    squares += matrix.col(columns[width].output).segment(term.first_input, term.inputs).array().square();
  }
  Strip strip{static_cast<int>(table.inputs.size())};
  while (term.reflections[strip.variant] != (columns[0].parity & term.reflections[term.images - 1]))
    ++strip.variant;
  for (int input = term.inputs - 1; input >= 0; --input) {
    if (squares[input] > negligible) table.inputs.push_back(static_cast<std::uint8_t>(input));
  }
  strip.rows = static_cast<int>(table.inputs.size()) - strip.first_row;
  table.values.resize(table.inputs.size() * shape_.strip_width);
  for (int column = 0; column < width; ++column) {
    const double* entries = &matrix(term.first_input, columns[column].output);
    for (std::size_t row = strip.first_row; row < table.inputs.size(); ++row) {
      table.values[row * shape_.strip_width + column] = static_cast<Real>(entries[table.inputs[row]]);
    }
  }
  term.entries += strip.rows * width;
  table.strips.push_back(strip);
}

template class TableBuilder<float>;
template class TableBuilder<double>;

}  // namespace farfield
