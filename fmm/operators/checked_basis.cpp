#include "fmm/operators/checked_basis.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/arithmetic.hpp"
#include "kernels/cpu/workers.hpp"
#include "kernels/wave_harmonics.hpp"

namespace farfield {
namespace {

// As shares of the error allowed. Smaller ones give larger bases and ranks, and leave more to the degree.
constexpr double basis_share = 0.3;
constexpr double cross_share = 0.4;

/// A third of them lie on the faces, where errors are largest.
PointRows trial_points() {
  PointRows points(48, 3);
  for (Eigen::Index index = 0; index < points.size(); ++index)
    points(index) = std::ldexp(static_cast<double>(host::scramble(index) >> 11), -52) - 1;
  for (int row = 0; row < 18; ++row) points(row, row % 3) = row % 2 == 0 ? 1 : -1;
  return points;
}

/// The root mean square of the kernel's error through the factors, at the trial points.
double trial_error(const MatrixXd& values, const FarFactors& factors, const Eigen::MatrixXcd& exact,
                   bool complex) {
  const MatrixXd targets = product(values, factors.to_target);
  const MatrixXd sources = product(values, factors.from_source).transpose();
  const Eigen::Index rank = sources.rows() / (complex ? 2 : 1);
  MatrixXd real = product(targets.leftCols(rank), sources.topRows(rank)) - exact.real();
  MatrixXd imaginary = -exact.imag();
  if (complex) {
    real -= product(targets.rightCols(rank), sources.bottomRows(rank));
    imaginary += product(targets.leftCols(rank), sources.bottomRows(rank)) +
                 product(targets.rightCols(rank), sources.topRows(rank));
  }
  return std::hypot(real.norm(), imaginary.norm()) / static_cast<double>(exact.rows());
}

}  // namespace

FarFactors project_cross(const BoxBasis& basis, const Cross& cross, const std::vector<int>& origins,
                         bool complex) {
  const auto project = [&](const Eigen::MatrixXcd& values) {
    MatrixXd parts(values.rows(), (complex ? 2 : 1) * values.cols());
    parts.leftCols(values.cols()) = values.real()(origins, Eigen::all);
    if (complex) parts.rightCols(values.cols()) = values.imag()(origins, Eigen::all);
    return basis.project(std::move(parts));
  };
  return {project(cross.at_sources), project(cross.at_targets)};
}

CheckedBasis checked_basis(const OperatorRequest& request, const DeviceSettings& settings) {
  const BoxKernel kernel{request.values, request.wavenumber};
  const double target = allowed_error(request.degree, request.wavenumber);
  const std::vector<Offset> offsets = distinct_offsets();
  const auto count = static_cast<int>(offsets.size());
  const PointRows points = trial_points();
  CheckedBasis result{{}, std::vector<Cross>(count), std::vector<FarFactors>(count), {}};
  std::vector<Eigen::MatrixXcd> exact;
  for (const Offset& offset : offsets) {
    Eigen::MatrixXcd& matrix = exact.emplace_back(points.rows(), points.rows());
    for (Eigen::Index source = 0; source < points.rows(); ++source)
      matrix.col(source) = kernel.between(points, points.row(source) + separation_of(offset));
    result.allowed.push_back(target * matrix.norm() / static_cast<double>(points.rows()));
  }

  host::Workers workers(settings);
  double earlier = HUGE_VAL;
  double share = 1;
  for (int degree = likely_degree(request.degree, request.wavenumber);; share /= 2) {
    workers.throw_if_stopped();
    result.basis = std::make_shared<BoxBasis>(
        BoxHarmonics{degree, request.wavenumber},
        share * basis_share * target / std::sqrt(1 + std::abs(request.wavenumber)));
    const BoxBasis& basis = *result.basis;
    const MatrixXd values = basis.at(points);
    const std::vector<int> unturned = basis.samples().origins({0, 1, 2});
    std::vector<double> misses(count);
    const auto try_offsets = [&](int first, int end) {
      workers.run(end - first, [&](int part, int worker) {
        const int index = first + part;
        result.crosses[index] = cross_approximation(kernel, basis.samples().points, offsets[index],
                                                    share * cross_share * result.allowed[index],
                                                    [&] { return workers.stopping(worker); });
        result.factors[index] = project_cross(basis, result.crosses[index], unturned, request.complex);
        misses[index] =
            trial_error(values, result.factors[index], exact[index], request.complex) / result.allowed[index];
      });
      return std::ranges::max(misses);
    };
    // Where growth no longer helps, rounding is the limit, and the guard will judge the result.
    const auto settles = [&](double miss) {
      return miss <= 1 || miss > 0.7 * earlier || degree == host::max_wave_degree;
    };
    double miss = try_offsets(0, 2);
    if (settles(miss)) miss = try_offsets(2, count);
    if (settles(miss)) return result;
    earlier = miss;
    degree = std::min(degree + 1 + static_cast<int>(2.5 * std::log10(miss)), +host::max_wave_degree);
  }
}

}  // namespace farfield
