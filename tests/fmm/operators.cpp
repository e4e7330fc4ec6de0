// The operators alone, against the kernel itself.
#include "fmm/operators/operators.hpp"

#include <cmath>
#include <numeric>

#include "kernels/solid_harmonics.hpp"
#include "tests/support/devices.hpp"
#include "tree/boxes.hpp"

namespace farfield::testing {
namespace {

using Row = std::vector<double>;

constexpr TableShape shape{8, 64};

/// What the source in `cell` adds to the target in `octant`.
Row translate(const Operators<double>& operators, Translation translation, const Row& source, int octant = 0,
              int cell = 0) {
  const MatrixTable<double>& table = operators.tables[translation];
  Row target(source.size());
  const Strip* strips = table.strips.data();
  for (const Term& term : table.terms) {
    const auto image =
        std::find(term.cells[octant], term.cells[octant] + term.images, cell) - term.cells[octant];
    for (std::size_t index = 0; index < table.columns.size() && image < term.images; ++index) {
      const auto [output, parity] = table.columns[index];
      const Strip& strip = strips[index / shape.strip_width];
      const double* signs =
          &table.input_signs[(term.reflections[image] ^ octant) * table.input_signs.size() / 8];
      const int sign =
          reflection_sign(strip.variant, static_cast<int>(image)) * reflection_sign(parity, octant);
      for (int row = strip.first_row; row < strip.first_row + strip.rows && output >= 0; ++row) {
        const int input = term.first_input + table.inputs[row];
        target[output] += sign * signs[input] * source[input] *
                          table.values[row * shape.strip_width + index % shape.strip_width];
      }
    }
    strips += table.columns.size() / shape.strip_width;
  }
  return target;
}

/// The box's basis at a point, which is also a unit charge's multipole expansion.
Row basis_at(const Operators<double>& operators, const Point& point) {
  Row harmonics(host::harmonic_count(operators.degree));
  const double position[3][1] = {{point[0]}, {point[1]}, {point[2]}};
  const std::vector<double> recurrence = host::harmonic_recurrence<double>(operators.degree);
  host::SolidHarmonics<double>{operators.degree, recurrence.data()}.moments(
      position, {{1.0}}, [&](int /*row*/, int index, double value) { harmonics[index] = value; });
  return translate(operators, from_moments, harmonics);
}

Point in_box(bench::Random& random) {
  return {2 * random.uniform() - 1, 2 * random.uniform() - 1, 2 * random.uniform() - 1};
}

TEST_CASE("M2L gives the kernel at every offset, ever better with the degree") {
  for (const int degree :
       emulated ? std::vector{2, 6, 13} : std::vector{2, 3, 6, 10, 13, 18, 22, 26, 30, max_degree}) {
    CAPTURE(degree);
    const auto& operators =
        *shared_operators<double>({.degree = degree, .shape = shape}, nullptr, {.threads = 2});
    bench::Random random(degree);
    double squares = 0;
    for (int index = 0; index < 343; ++index) {
      const int offset[] = {index % 7 - 3, index / 7 % 7 - 3, index / 49 - 3};
      if (std::max({std::abs(offset[0]), std::abs(offset[1]), std::abs(offset[2])}) < 2) continue;
      int octant = 0;
      for (int axis = 0; axis < 3; ++axis) {
        octant |= (std::abs(offset[axis]) == 3 ? offset[axis] < 0 : random.uniform() < 0.5) ? 1 << axis : 0;
      }
      const Point source = in_box(random);
      const Point target = in_box(random);
      const Row local = translate(operators, multipole_to_local, basis_at(operators, source), octant,
                                  host::relative_to_parent(octant, offset[0], offset[1], offset[2]).cell());
      const double potential =
          std::inner_product(local.begin(), local.end(), basis_at(operators, target).begin(), 0.0);
      const auto apart = [&](int axis) { return source[axis] + 2 * offset[axis] - target[axis]; };
      squares += std::pow(potential * std::hypot(apart(0), apart(1), apart(2)) - 1, 2);
    }
    CHECK(std::sqrt(squares / 316) < std::max(std::pow(10.0, -1.0 - 0.39 * degree), 2e-14));
  }
}

TEST_CASE("M2M moves a charge's expansion from any child to its parent exactly") {
  const auto& operators = *shared_operators<double>({.degree = 10, .shape = shape}, nullptr, {});
  bench::Random random(1);
  for (int octant = 0; octant < 8; ++octant) {
    const Point in_child = in_box(random);
    Point in_parent{};
    for (int axis = 0; axis < 3; ++axis)
      in_parent[axis] = (in_child[axis] + 2 * (octant >> axis & 1) - 1) / 2;
    const Row moved = translate(operators, multipole_to_multipole, basis_at(operators, in_child), 0, octant);
    const Row expected = basis_at(operators, in_parent);
    for (std::size_t k = 0; k < expected.size(); ++k) CHECK(std::fabs(moved[k] - expected[k]) < 1e-12);
  }
}

}  // namespace
}  // namespace farfield::testing
