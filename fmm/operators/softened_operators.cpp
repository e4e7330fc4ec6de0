#include "fmm/operators/softened_operators.hpp"

#include <array>
#include <cmath>
#include <numbers>

#include "fmm/operators/operators.hpp"
#include "kernels/spline.hpp"

namespace farfield {
namespace {

/// What a row of a strip may lose, as a share of the error allowed in the nearest far box's gradient.
constexpr double softened_cut_share = 0.1;

/// The kernel, less a constant. Where the softening is large, that constant would round the rest away.
struct SoftenedKernel {
  Softening softening;
  double constant = softening.length > 1 ? softening.peak() : 0;

  double operator()(double r) const {
    const double length = softening.length;
    if (!softening.spline) {
      const double softened = std::sqrt(r * r + length * length);
      return constant == 0 ? 1 / softened : -r * r / (length * softened * (softened + length));
    }
    auto inner = host::SplinePieces{}.inner;
    inner.coefficients[1] = 0;
    return r < length
               ? inner(r / length) / r
               : host::SplineKernel::factor<0>(host::Wave<double>::of({{}, length}), r, 1 / r) - constant;
  }
};

double chebyshev_angle(int node, int nodes) { return std::numbers::pi * (node + 0.5) / nodes; }

/// A row for each angle's cosine, and a column for each degree. They are orthonormal on Chebyshev points.
MatrixXd chebyshev_values(const Eigen::ArrayXd& angles, int count) {
  MatrixXd values(angles.size(), count);
  for (int n = 0; n < count; ++n) values.col(n) = (n * angles).cos() * (n > 0 ? std::numbers::sqrt2 : 1);
  return values;
}

Eigen::ArrayXd chebyshev_angles(int nodes) {
  return Eigen::ArrayXd::NullaryExpr(
      nodes, [&](Eigen::Index node) { return chebyshev_angle(static_cast<int>(node), nodes); });
}

/// Takes a function of `(x - y) / 2` at the nodes to its coefficients. That of degree `i` in `x` and `j` in
/// `y` is in row `i + count * j`.
MatrixXd pair_projection(int count, int nodes) {
  const Eigen::ArrayXd angles = chebyshev_angles(nodes);
  const MatrixXd at_nodes = chebyshev_values(angles, nodes);
  MatrixXd from_series = MatrixXd::Zero(count * count, nodes);
  for (int y = 0; y < nodes; ++y) {
    const MatrixXd of_difference = chebyshev_values(((angles.cos() - std::cos(angles[y])) / 2).acos(), nodes);
    const MatrixXd in_x = product(at_nodes.leftCols(count).transpose(), of_difference);
    for (int j = 0; j < count; ++j) from_series.middleRows(count * j, count) += at_nodes(y, j) * in_x;
  }
  return product(from_series, at_nodes.transpose()) / std::pow(nodes, 3);
}

using Degrees = std::array<int, 3>;

/// The products of Chebyshev polynomials that have one parity, by rising degree.
struct ChebyshevClass {
  std::vector<Degrees> members;
  MatrixXd in_basis;  ///< A column for each.

  ChebyshevClass(const BoxBasis& basis, int parity) {
    const int degree = basis.harmonics().degree;
    for (int total = 0; total <= degree; ++total) {
      for (int x = parity & 1; x <= total; x += 2) {
        for (int y = parity >> 1 & 1; x + y <= total; y += 2) {
          if ((total - x - y) % 2 == parity >> 2) members.push_back({x, y, total - x - y});
        }
      }
    }
    const Eigen::Index samples = basis.samples().octant_size();
    MatrixXd values = MatrixXd::Ones(samples, std::ssize(members));
    for (int axis = 0; axis < 3; ++axis) {
      const MatrixXd along =
          chebyshev_values(basis.samples().points.col(axis).head(samples).array().acos(), degree + 1);
      for (int index = 0; index < values.cols(); ++index)
        values.col(index).array() *= along.col(members[index][axis]).array();
    }
    if (!members.empty()) in_basis = basis.project_class(parity, values);
  }

  [[nodiscard]] Eigen::Index count_up_to(int degree) const {
    return std::ranges::count_if(members,
                                 [&](const Degrees& own) { return own[0] + own[1] + own[2] <= degree; });
  }
};

/// The kernel between two boxes, with its coefficients taken along x and y, and not yet along z.
class HalfProjected {
 public:
  HalfProjected(const SoftenedKernel& kernel, const Offset& offset, const MatrixXd& projection, int count)
      : along_z_(projection.transpose()), count_(count) {
    const Eigen::Index nodes = projection.cols();
    const Eigen::ArrayXd places = 2 * chebyshev_angles(static_cast<int>(nodes)).cos();
    MatrixXd values(nodes * nodes, nodes);
    for (Eigen::Index index = 0; index < values.size(); ++index) {
      const auto apart = [&](int axis, Eigen::Index node) {
        return std::pow(places[node % nodes] - 2 * offset[axis], 2);
      };
      values(index) =
          kernel(std::sqrt(apart(2, index) + apart(1, index / nodes) + apart(0, index / nodes / nodes)));
    }
    const MatrixXd along_x = product(values, along_z_);
    for (Eigen::Index pair = 0; pair < along_x.cols(); ++pair)
      parts_.push_back(product(Eigen::Map<const MatrixXd>(&along_x(0, pair), nodes, nodes), along_z_));
  }

  [[nodiscard]] double coefficient(const Degrees& source, const Degrees& target) const {
    const auto pair = [&](int axis) { return target[axis] + count_ * source[axis]; };
    return parts_[pair(0)].col(pair(1)).dot(along_z_.col(pair(2)));
  }

 private:
  MatrixXd along_z_;
  int count_;
  std::vector<MatrixXd> parts_;
};

MatrixXd softened_matrix(const BoxBasis& basis, const std::vector<ChebyshevClass>& classes,
                         const SoftenedKernel& kernel, const Offset& offset, int degree) {
  const HalfProjected half(kernel, offset, pair_projection(degree + 1, degree + 5), degree + 1);
  MatrixXd matrix = MatrixXd::Zero(basis.size(), basis.size());
  // The offset is its own mirror image along an axis where it is 0, so parities along it do not mix.
  const int even_axes = (offset[1] == 0 ? 2 : 0) | (offset[2] == 0 ? 4 : 0);
  for (int from = 0; from < 8; ++from) {
    for (int to = from; to < 8; ++to) {
      MatrixXd block(classes[from].count_up_to(degree), classes[to].count_up_to(degree));
      if (((from ^ to) & even_axes) != 0 || basis.members(from).empty() || basis.members(to).empty())
        continue;
      for (Eigen::Index column = 0; column < block.cols(); ++column) {
        for (Eigen::Index row = 0; row < block.rows(); ++row)
          block(row, column) = half.coefficient(classes[from].members[row], classes[to].members[column]);
      }
      block = product(product(classes[from].in_basis.leftCols(block.rows()), block),
                      classes[to].in_basis.leftCols(block.cols()).transpose());
      // Source and target change places under a reflection in all three axes.
      matrix(basis.members(to), basis.members(from)) = block.transpose() * reflection_sign(from ^ to, 7);
      matrix(basis.members(from), basis.members(to)) = block;
    }
  }
  matrix(0, 0) += kernel.constant;
  return matrix;
}

}  // namespace

FarMatrices softened_matrices(const BoxBasis& basis, const Softening& softening, host::Workers& workers) {
  const int degree = basis.harmonics().degree;
  const SoftenedKernel kernel{softening};
  std::vector<ChebyshevClass> classes;
  classes.reserve(8);
  for (int parity = 0; parity < 8; ++parity) classes.emplace_back(basis, parity);
  const std::vector<Offset> offsets = distinct_offsets();
  // Inside a large softening, the third derivatives are smaller than the slope by its square.
  const double slope = (kernel(3.5) - kernel(4.5)) / std::max(std::pow(softening.length / 8, 2), 1.0);
  // There the harmonics too end at the full degree.
  const int highest = softening.length > 1 ? std::max(basis.harmonics().full_degree, 2) : degree;
  FarMatrices far{std::vector<MatrixXd>(offsets.size()),
                  std::pow(softened_cut_share * allowed_error(degree, 0) * slope, 2)};
  // The spline's knots are as hard to follow at any distance.
  const bool knots = softening.spline && softening.length > 1;
  workers.run(static_cast<int>(offsets.size()), [&](int index, int /*worker*/) {
    far.matrices[index] =
        softened_matrix(basis, classes, kernel, offsets[index],
                        knots ? highest : std::min(highest, degree_at(offsets[index], degree)));
  });
  return far;
}

}  // namespace farfield
