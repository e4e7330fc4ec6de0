// The four boundary operators, against matrices that are integrated by brute force.
#include "tests/bem/support.hpp"

namespace farfield::testing {
namespace {

bem::Operator operator_of(int layer, Complex k, const Mesh& mesh, const bem::Options& options) {
  constexpr std::array makers{bem::single_layer, bem::double_layer, bem::adjoint_double_layer,
                              bem::hypersingular};
  return makers[layer](kernel_with(k), mesh, options);
}

/// Some rows of the exact matrices.
struct ExactRows {
  ExactRows(const Mesh& mesh, Complex k, std::size_t most) : size(mesh.size()) {
    for (std::size_t sample = 0; sample < std::min(most, size); ++sample) {
      const auto row = static_cast<int>(size <= most ? sample : sample * 7919 % size);
      indices.push_back(row);
      rows.push_back(brute_force_rows(mesh, k, mesh.centroids()[row], mesh.normals()[row], row));
    }
  }

  /// In the measure of the tolerance, and the worst of a rough and a constant density.
  [[nodiscard]] double error_of(const bem::Operator& matrix, int layer) const {
    double norm = 0;
    double worst = 0;
    for (const Vector& x : {complex_numbers(size, 1), Vector(size, 1)}) {
      const Vector y = matrix.apply<Complex>(x);
      Vector errors;
      for (std::size_t sample = 0; sample < rows.size(); ++sample) {
        errors.push_back(y[indices[sample]] - row_times(rows[sample][layer], x));
        norm = std::max(norm, norm_of(rows[sample][layer]));
      }
      // These norms are less than the matrix's own.
      norm = std::max(norm, norm_of(y) / norm_of(x));
      worst = std::max(worst, norm_of(errors) * std::sqrt(1.0 * size / rows.size()) / norm_of(x));
    }
    return worst == 0 ? 0 : worst / norm;
  }

  std::size_t size;
  std::vector<int> indices;
  std::vector<std::array<Vector, 4>> rows;
};

TEST_CASE(
    "every operator of an octahedron, a tetrahedron and one triangle matches brute force, applied or dense") {
  const std::vector<Point> corners{{0, 0, 0}, {1, 0.1, 0}, {0.2, 1, 0}, {0.3, 0.2, 0.9}};
  for (const Mesh& mesh : {octahedron(), Mesh(corners, {{0, 1, 2}, {0, 1, 3}, {1, 2, 3}, {0, 2, 3}}),
                           Mesh(corners, {{0, 1, 2}})}) {
    for (const Complex k : {Complex(0), Complex(2.5), Complex(-6, 1), Complex(0, 2.5), Complex(0, 30)}) {
      CAPTURE(mesh.size());
      CAPTURE(k);
      const ExactRows exact(mesh, k, 8);
      on_each_device([&](const std::string& device) {
        for (int layer = 0; layer < 4; ++layer) {
          CAPTURE(layer);
          const bem::Operator matrix = operator_of(layer, k, mesh, {.tolerance = 1e-8, .device = device});
          // Strong screening leaves the double layers nearly nothing to be relative to.
          if (k.imag() < 10 || layer == single || layer == hypersingular)
            CHECK(exact.error_of(matrix, layer) <= 1e-8);
          const Vector dense = matrix.to_dense<Complex>();
          double worst = 0;
          for (std::size_t entry = 0; entry < dense.size(); ++entry)
            worst = std::max(
                worst, std::abs(dense[entry] - exact.rows[entry / mesh.size()][layer][entry % mesh.size()]));
          CHECK(worst <= 1e-9);
        }
      });
    }
  }
}

TEST_CASE("the tolerance holds on smooth, sharp, graded, slivered and thin-gap meshes") {
  const std::size_t count = sized(2000, 100);
  const Mesh plate = shapes::plate({1, 1}, 200);
  const std::map<std::string, Mesh> meshes{
      {"smooth", shapes::sphere(1, count)},
      {"sharp", shapes::box({1, 1, 0.5}, count)},
      {"graded", shapes::box({1, 1, 1}, count, {}, 4.5)},
      {"slivered", shapes::box({1, 1, 1}, count).stretched({1, 0.05, 0.01})},
      {"matched gap", both(plate, plate.moved({0, 0, 1e-3}))},
      {"unmatched gap", both(plate, shapes::plate({1, 1}, 150, {0, 0, 1e-3}))},
      {"a speck on a plate",
       both(shapes::plate({1, 1}, 8), shapes::sphere(5e-4, count / 4, {1.0 / 6, 1.0 / 3, 1e-3}))}};
  for (const auto& [name, mesh] : meshes) {
    for (const Complex k : emulated ? Vector{0} : Vector{0, 4, {0, 3}}) {
      CAPTURE(name);
      CAPTURE(k);
      const ExactRows exact(mesh, k, sized(32, 8));
      const std::vector tolerances = emulated   ? std::vector{1e-2}
                                     : k == 0.0 ? std::vector{1e-1, 1e-4, 1e-8}
                                                : std::vector{1e-3};
      for (int layer = 0; layer < 4; ++layer) {
        for (const double tolerance : tolerances) {
          CAPTURE(layer);
          CHECK(exact.error_of(operator_of(layer, k, mesh, {.tolerance = tolerance, .device = one_device()}),
                               layer) <= tolerance);
        }
      }
    }
  }
}

TEST_CASE("a forced quadrature has that many points and holds the tolerance, on each device") {
  const Mesh mesh = shapes::sphere(1, sized(2000, 80));
  const ExactRows exact(mesh, 3, 32);
  on_each_device([&](const std::string& device) {
    for (const int points : {1, 3, 7}) {
      const int layer = points == 1 ? hypersingular : points == 3 ? dipole : single;
      const bem::Operator matrix =
          operator_of(layer, 3, mesh, {.tolerance = 1e-2, .quadrature = points, .device = device});
      CHECK(matrix.stats().sources == points * mesh.size());
      CHECK(exact.error_of(matrix, layer) <= 1e-2);
    }
  });
}

TEST_CASE("the hypersingular operator annihilates constants, and a plate has no double layer") {
  const Mesh mesh = shapes::box({1, 2, 1}, sized(6000, 100));
  CHECK(norm_of(bem::hypersingular(Laplace{}, mesh, {.tolerance = 1e-2})
                    .apply<Complex>(std::vector(mesh.size(), 1.0))) < 1e-3);
  const Mesh plate = shapes::plate({1, 1}, 200).rotated({1, 2, 3}, 1);
  CHECK(norm_of(bem::double_layer(Helmholtz{3}, plate).apply<Complex>(complex_numbers(plate.size(), 2))) ==
        0);
}

TEST_CASE("an adjoint is the conjugate transpose, and a batch of vectors gives what each does") {
  const Mesh plate = shapes::plate({1, 1}, 50, {0, 0, 0.501});
  const Mesh mesh = both(shapes::box({1, 1, 1}, sized(600, 50)), plate);
  const std::size_t size = mesh.size();
  const Vector x = complex_numbers(9 * size, 3);
  for (int layer = 0; layer < 4; ++layer) {
    const bem::Operator matrix = operator_of(layer, layer % 3 == 0 ? Complex(2, 0.5) : 0, mesh,
                                             {.tolerance = 1e-5, .device = one_device()});
    const Vector dense = matrix.to_dense<Complex>();
    Vector right(x.size());
    for (std::size_t entry = 0; entry < dense.size(); ++entry) {
      for (const std::size_t first : {0UL, 8 * size})
        right[first + entry % size] += std::conj(dense[entry]) * x[first + entry / size];
    }
    Vector found = matrix.adjoint().apply<Complex>(x);
    std::fill_n(&found[size], 7 * size, 0);
    CHECK(relative_error(found, right) <= 1e-4);
    CHECK(matrix.adjoint().to_dense<Complex>()[1] == std::conj(dense[size]));
  }
}

TEST_CASE("a product repeats to the bit, and takes real or single-precision vectors") {
  const Mesh mesh = shapes::sphere(1, 80);
  const std::vector<float> x(mesh.size(), 0.5F);
  const auto product = [&](const auto& given) {
    return bem::single_layer(Helmholtz{1}, mesh, {.device = one_device()}).apply<Complex>(given);
  };
  CHECK(product(x) == product(Vector(mesh.size(), 0.5)));
}

}  // namespace
}  // namespace farfield::testing
