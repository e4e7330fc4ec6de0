// The operators alone, against the kernel itself.
#include "fmm/operators/operators.hpp"

#include <cmath>

#include "kernels/solid_harmonics.hpp"
#include "tests/support/devices.hpp"

namespace farfield::testing {
namespace {

using Row = std::vector<double>;

Row times(const Row& row, const double* values, int inputs, int columns) {
  Row result(columns);
  for (int input = 0; input < inputs; ++input) {
    for (int column = 0; column < columns; ++column) {
      result[column] += row[input] * values[input * columns + column];
    }
  }
  return result;
}

Row translate(const Operators& operators, Translation translation, const Term& term, Row row) {
  const MatrixTable& table = operators.tables[translation];
  const Matrix& matrix = table.matrices[term.matrix];
  const auto reflect = [&] {
    row.resize(operators.parities.size());
    for (std::size_t k = 0; k < row.size(); ++k) {
      row[k] *= reflection_sign(operators.parities[k], term.reflection);
    }
  };
  reflect();
  row = times(row, &table.values[matrix.first], matrix.inputs, matrix.width);
  if (matrix.outputs > 0) row = times(row, &table.values[matrix.second], matrix.width, matrix.outputs);
  reflect();
  return row;
}

/// The box's basis at a point, which is also a unit charge's multipole expansion.
Row basis_at(const Operators& operators, const Point& point) {
  const Row recurrence = host::harmonic_recurrence(operators.degree);
  Row harmonics(operators.parities.size());
  const double position[3][1] = {{point[0]}, {point[1]}, {point[2]}};
  host::SolidHarmonics<double>{operators.degree, recurrence.data()}.moments(
      position, {1.0}, [&](int index, double value) { harmonics[index] = value; });
  return translate(operators, harmonics_to_multipole, {}, harmonics);
}

Point in_box(bench::Random& random) {
  return {2 * random.uniform() - 1, 2 * random.uniform() - 1, 2 * random.uniform() - 1};
}

TEST_CASE("M2L gives the kernel at every offset, ever better with the degree") {
  for (const int degree :
       emulated ? std::vector{2, 6, 13} : std::vector{2, 3, 6, 10, 13, 18, 22, 26, 30, 34, max_degree}) {
    CAPTURE(degree);
    const Operators& operators = laplace_operators(degree, {.threads = 2});
    const std::vector<Term>& terms = operators.tables[multipole_to_local].terms;
    REQUIRE(terms.size() == 316);
    bench::Random random(degree);
    double squares = 0;
    for (const Term& term : terms) {
      const Point source = in_box(random);
      const Point target = in_box(random);
      const Row local = translate(operators, multipole_to_local, term, basis_at(operators, source));
      const double potential =
          times(local, basis_at(operators, target).data(), static_cast<int>(local.size()), 1)[0];
      const auto apart = [&](int axis) { return source[axis] + 2 * term.offset[axis] - target[axis]; };
      squares += std::pow(potential * std::hypot(apart(0), apart(1), apart(2)) - 1, 2);
    }
    CHECK(std::sqrt(squares / 316) < std::max(std::pow(10.0, -1.0 - 0.39 * degree), 2e-14));
  }
}

TEST_CASE("M2M moves a charge's expansion from any child to its parent exactly") {
  const Operators& operators = laplace_operators(10, {});
  bench::Random random(1);
  for (const Term& term : operators.tables[multipole_to_multipole].terms) {
    const Point in_child = in_box(random);
    Point in_parent{};
    for (int axis = 0; axis < 3; ++axis) in_parent[axis] = (in_child[axis] + 2 * term.offset[axis] - 1) / 2;
    const Row moved = translate(operators, multipole_to_multipole, term, basis_at(operators, in_child));
    const Row expected = basis_at(operators, in_parent);
    for (std::size_t k = 0; k < expected.size(); ++k) CHECK(std::fabs(moved[k] - expected[k]) < 1e-12);
  }
}

}  // namespace
}  // namespace farfield::testing
