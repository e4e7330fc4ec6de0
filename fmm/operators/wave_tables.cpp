#include "fmm/operators/wave_tables.hpp"

#include "kernels/cpu/workers.hpp"
#include "tree/boxes.hpp"

namespace farfield {
namespace {

/// What a row of a strip may lose, as a share of the error allowed.
constexpr double strip_share = 0.15;

/// The matrix for rows that hold `length` real parts, and then as many imaginary ones.
MatrixXd on_both_parts(const FarFactors& factors, int length) {
  const Eigen::Index size = factors.from_source.rows();
  const Eigen::Index rank = factors.from_source.cols() / 2;
  MatrixXd from(2 * size, 2 * rank);
  from << factors.from_source.leftCols(rank), -factors.from_source.rightCols(rank),
      factors.from_source.rightCols(rank), factors.from_source.leftCols(rank);
  const MatrixXd parts = product(from, factors.to_target.transpose());
  MatrixXd matrix = MatrixXd::Zero(length + size, 2 * length);
  matrix.block(0, 0, size, size) = matrix.block(length, length, size, size) = parts.topRows(size);
  matrix.block(0, length, size, size) = parts.bottomRows(size);
  matrix.block(length, 0, size, size) = -parts.bottomRows(size);
  return matrix;
}

/// From an expansion to the columns, with each parity's part in a row of its own.
template <class Real>
MatrixTable<Real> parts_table(const BoxBasis& basis, const MatrixXd& factor, int length, TableShape shape) {
  MatrixXd matrix = MatrixXd::Zero(basis.size(), 8 * length);
  for (int input = 0; input < basis.size(); ++input)
    matrix.row(input).segment(basis.parities()[input] * length, factor.cols()) = factor.row(input);
  std::vector<int> parities(8 * length);
  for (int output = 0; output < 8 * length; ++output)
    parities[output] = output % length < factor.cols() ? output / length : no_parity;
  return TableBuilder<Real>(shape, {basis.parities(), parities}).add(matrix).finish();
}

}  // namespace

template <class Real>
MatrixTable<Real> dense_far_table(const CheckedBasis& checked, const OperatorRequest& request,
                                  const DeviceSettings& settings) {
  const BoxBasis& basis = *checked.basis;
  const int length = host::round_up(basis.size(), row_alignment);
  std::vector<int> parities = basis.parities();
  if (request.complex) {
    parities.resize(length, no_parity);
    parities.insert(parities.end(), basis.parities().begin(), basis.parities().end());
    parities.resize(2 * length, no_parity);
  }
  TableBuilder<Real> builder(request.shape,
                             {parities, parities, 8, host::far_cells, request.complex ? 2 : 1});
  const host::Workers workers(settings);
  const std::vector<Offset> offsets = distinct_offsets();
  std::map<Turn, std::vector<int>> origins;
  for (auto index = std::ssize(offsets) - 1; index >= 0; --index) {
    for (const auto& [offset, turn] : turns_of(offsets[index])) {
      workers.throw_if_stopped();
      if (!origins.contains(turn)) origins[turn] = basis.samples().origins(turn);
      const FarFactors factors = project_cross(basis, checked.crosses[index], origins[turn], request.complex);
      const double cut = strip_share * checked.allowed[index];
      builder.add(request.complex ? on_both_parts(factors, length)
                                  : product(factors.from_source, factors.to_target.transpose()),
                  images_of(offset), cut * cut);
    }
  }
  return builder.finish();
}

template <class Real>
void add_thin_tables(const CheckedBasis& checked, const DeviceSettings& settings,
                     Operators<Real>& operators) {
  const BoxBasis& basis = *checked.basis;
  const OperatorRequest& request = operators.request;
  const std::vector<Offset> offsets = distinct_offsets();
  // An offset with three different parts has a second one, which no turn of the three frames reaches.
  std::vector<std::pair<int, bool>> listed;
  for (auto index = static_cast<int>(offsets.size()) - 1; index >= 0; --index) {
    listed.emplace_back(index, false);
    if (turns_of(offsets[index]).size() == 6) listed.emplace_back(index, true);
  }
  const std::vector<int> swapped = basis.samples().origins({1, 0, 2});
  operators.factors.resize(listed.size());
  operators.tables.resize(first_factor + 2 * listed.size());
  host::Workers(settings).run(static_cast<int>(listed.size()), [&](int place, int /*worker*/) {
    const auto [index, swap] = listed[place];
    Offset offset = offsets[index];
    if (swap) std::swap(offset[0], offset[1]);
    FarFactors factors = swap ? project_cross(basis, checked.crosses[index], swapped, request.complex)
                              : checked.factors[index];
    // Along an axis where the offset is 0, a cell tells the opposite reflection. The matrix is its own mirror
    // image there, so it is enough that the target's side has it too.
    const int even_axes = (offset[0] == 0 ? 1 : 0) | (offset[1] == 0 ? 2 : 0) | (offset[2] == 0 ? 4 : 0);
    for (int row = 0; row < basis.size(); ++row)
      factors.to_target.row(row) *= reflection_sign(basis.parities()[row], even_axes);
    const auto columns = static_cast<int>(factors.to_target.cols());
    const ThinTerm term{columns / (request.complex ? 2 : 1), host::round_up(columns, row_alignment),
                        turns_of(offset).size() == 1 ? 1 : 3};
    operators.factors[place] = term;
    if (columns == 0) return;
    operators.tables[first_factor + 2 * place] =
        parts_table<Real>(basis, factors.from_source, term.length, request.shape);
    operators.tables[first_factor + 2 * place + 1] =
        TableBuilder<Real>(request.shape, {std::vector<int>(columns), basis.parities(), 8, host::far_cells})
            .add(factors.to_target.transpose(), images_of(offset))
            .finish();
  });
}

template MatrixTable<float> dense_far_table(const CheckedBasis&, const OperatorRequest&,
                                            const DeviceSettings&);
template MatrixTable<double> dense_far_table(const CheckedBasis&, const OperatorRequest&,
                                             const DeviceSettings&);
template void add_thin_tables(const CheckedBasis&, const DeviceSettings&, Operators<float>&);
template void add_thin_tables(const CheckedBasis&, const DeviceSettings&, Operators<double>&);

}  // namespace farfield
