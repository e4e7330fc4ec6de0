// Galerkin's operators and the vector kernels' layers, against closed forms and identities that are exact on
// a polyhedron.
#include <numbers>

#include "tests/bem/support.hpp"

namespace farfield::testing {
namespace {

bem::Options weak(const char* test, const char* trial, double tolerance, const std::string& device) {
  return {.tolerance = tolerance, .scheme = "galerkin", .device = device, .trial = trial, .test = test};
}

Vector combined(const Vector& first, Complex factor, const Vector& second) {
  Vector sum = first;
  for (std::size_t index = 0; index < sum.size(); ++index) sum[index] += factor * second[index];
  return sum;
}

Vector dense_product(const bem::Operator& matrix, const Vector& x) {
  const Vector entries = matrix.to_dense<Complex>();
  Vector y(matrix.rows());
  for (std::size_t place = 0; place < entries.size(); ++place)
    y[place / x.size()] += entries[place] * x[place % x.size()];
  return y;
}

Mesh skewed_octahedron() {
  return octahedron().stretched({1, 0.6, 0.3}).rotated({1, 2, 3}, 0.7).moved({0.1, 0.2, 0.3});
}

/// A field that is linear, and so lies in the spaces: a scalar, or a displacement with its traction.
struct LinearField {
  LinearField(const Kernel& kernel, const Mesh& mesh) : components(components_of(kernel)) {
    const auto* solid = std::get_if<Kelvin>(&kernel);
    for (int place = 0; place < 9; ++place) {
      stress[place] = solid == nullptr
                          ? slopes[place]
                          : solid->shear_modulus * (slopes[place] + slopes[place % 3 * 3 + place / 3]);
      if (solid != nullptr && place % 4 == 0)
        stress[place] += 2 * solid->shear_modulus * solid->poisson_ratio / (1 - 2 * solid->poisson_ratio) *
                         (slopes[0] + slopes[4] + slopes[8]);
    }
    values = times(slopes, mesh.vertices());
    fluxes = times(stress, mesh.normals());
  }

  [[nodiscard]] Vector times(const std::array<double, 9>& matrix, std::span<const Point> vectors) const {
    Vector products;
    for (const Point& vector : vectors) {
      for (int row = 0; row < components; ++row)
        products.emplace_back(matrix[3 * row] * vector[0] + matrix[3 * row + 1] * vector[1] +
                              matrix[3 * row + 2] * vector[2]);
    }
    return products;
  }

  int components;
  std::array<double, 9> slopes = {1, 0.2, 0.3, 0.1, -0.5, 0.4, 0, 0.6, 0.7};
  std::array<double, 9> stress = {};
  Vector values;
  Vector fluxes;
};

TEST_CASE("a triangle's single layer against itself has its closed form, however thin the triangle is") {
  for (const double height : {0.9, 1e-1, 1e-3}) {
    CAPTURE(height);
    const double sides[] = {1, std::hypot(0.7, height), std::hypot(0.3, height)};
    double right = 0;
    for (int index = 0; index < 3; ++index) {
      const auto [a, b, c] = std::array{sides[index], sides[(index + 1) % 3], sides[(index + 2) % 3]};
      right += height * height / (12 * std::numbers::pi * a) * std::log((a + b + c) / (b + c - a));
    }
    on_each_device([&](const std::string& device) {
      const Mesh mesh({{0, 0, 0}, {1, 0, 0}, {0.3, height, 0}}, {{0, 1, 2}});
      const bem::Operator matrix = bem::single_layer(Laplace{}, mesh, weak("p0", "p0", 1e-8, device));
      CHECK(std::fabs(matrix.to_dense<double>()[0] / right - 1) < 1e-8);
      CHECK(std::fabs(matrix.apply<double>(std::vector{1.0})[0] / right - 1) < 1e-8);
    });
  }
}

TEST_CASE("Galerkin's operators meet both of Green's identities for a linear field") {
  const Mesh mesh = skewed_octahedron();
  const LinearField field(Laplace{}, mesh);
  on_each_device([&](const std::string& device) {
    const auto product = [&](auto make, const char* test, const char* trial, const Vector& x) {
      return make(Laplace{}, mesh, weak(test, trial, 1e-7, device)).template apply<Complex>(x);
    };
    const auto mass = [&](const char* test, const char* trial, const Vector& x) {
      return bem::mass_matrix(mesh, weak(test, trial, 1e-7, device)).apply<Complex>(x);
    };
    CHECK(relative_error(combined(product(bem::double_layer, "p0", "p1", field.values), 0.5,
                                  mass("p0", "p1", field.values)),
                         product(bem::single_layer, "p0", "p0", field.fluxes)) < 1e-6);
    CHECK(relative_error(combined(product(bem::hypersingular, "p1", "p1", field.values), 1,
                                  product(bem::adjoint_double_layer, "p1", "p0", field.fluxes)),
                         combined(Vector(mesh.vertices().size()), 0.5, mass("p1", "p0", field.fluxes))) <
          1e-6);
  });
}

TEST_CASE("the layers of a linear field give that field back at any depth, and nothing outside") {
  const Mesh mesh = skewed_octahedron();
  std::vector<Point> points;
  for (const double height : {-0.1, -1e-6, 1e-6, 0.1}) {
    const Point& n = mesh.normals()[0];
    const Point& middle = mesh.centroids()[0];
    points.push_back({middle[0] + height * n[0], middle[1] + height * n[1], middle[2] + height * n[2]});
  }
  for (const Kernel& kernel : {Kernel{Laplace{}}, Kernel{Kelvin{3, 0.3}}}) {
    const LinearField field(kernel, mesh);
    for (const bem::Quantity quantity :
         {bem::Quantity::potential, is_elastic(kernel) ? bem::Quantity::stress : bem::Quantity::gradient}) {
      Vector right = field.times(field.slopes, std::span(points).first(2));
      if (quantity != bem::Quantity::potential) right.clear();
      for (int place = 0; place < 6 * field.components && quantity != bem::Quantity::potential; ++place)
        right.emplace_back(field.stress[place % (3 * field.components)]);
      right.resize(2 * right.size());
      on_each_device([&](const std::string& device) {
        const Vector of_flux =
            bem::single_layer_potential(kernel, mesh, points, quantity, weak("p0", "p0", 1e-5, device))
                .apply<Complex>(field.fluxes);
        const Vector of_value =
            bem::double_layer_potential(kernel, mesh, points, quantity, weak("p0", "p1", 1e-5, device))
                .apply<Complex>(field.values);
        CHECK(relative_error(combined(of_flux, -1, of_value), right) < 3e-5);
      });
    }
  }
}

TEST_CASE(
    "by collocation, a solid's double layer of a translation is minus a half of it, and has no traction") {
  const Mesh mesh = skewed_octahedron();
  Vector moved;
  for (std::size_t triangle = 0; triangle < mesh.size(); ++triangle) moved.insert(moved.end(), {1, -2, 3});
  on_each_device([&](const std::string& device) {
    const bem::Options options{.tolerance = 1e-6, .device = device};
    CHECK(relative_error(bem::double_layer(Kelvin{2, 0.25}, mesh, options).apply<Complex>(moved),
                         combined(moved, -1.5, moved)) < 1e-5);
    CHECK(norm_of(bem::hypersingular(Kelvin{2, 0.25}, mesh, options).apply<Complex>(moved)) <
          1e-4 * norm_of(moved));
  });
}

TEST_CASE("a form's product, its dense matrix and its adjoint agree") {
  struct Case {
    Kernel kernel;
    decltype(&bem::single_layer) make;
    const char* test;
    const char* trial;
  };
  const Mesh mesh = shapes::sphere(1, sized(180, 20)).stretched({1, 0.7, 0.4});
  for (const Case& one : {Case{Helmholtz{{2, 0.5}}, bem::hypersingular, "p1", "p1"},
                          {Yukawa{2}, bem::double_layer, "p0", "p1"},
                          {Kelvin{2, 0.3}, bem::double_layer, "p1", "p0"},
                          {Stokes{3}, bem::single_layer, "p0", "p0"},
                          {Maxwell{2}, bem::single_layer, "rwg", "rwg"},
                          {Maxwell{2}, bem::double_layer, "rwg", "rwg"}}) {
    CAPTURE(one.kernel.index());
    on_each_device([&](const std::string& device) {
      const bem::Operator matrix = one.make(one.kernel, mesh, weak(one.test, one.trial, 1e-3, device));
      const Vector x = complex_numbers(matrix.columns(), 1);
      const Vector y = complex_numbers(matrix.rows(), 2);
      const Vector forward = matrix.apply<Complex>(x);
      const Vector backward = matrix.adjoint().apply<Complex>(y);
      CHECK(relative_error(forward, dense_product(matrix, x)) < 1e-3);
      Complex difference = 0;
      for (std::size_t row = 0; row < y.size(); ++row) difference += std::conj(y[row]) * forward[row];
      for (std::size_t column = 0; column < x.size(); ++column)
        difference -= std::conj(backward[column]) * x[column];
      CHECK(std::abs(difference) < 1e-3 * norm_of(forward) * norm_of(y));
    });
  }
}

TEST_CASE("Galerkin's solves find a linear field from mixed conditions") {
  const Mesh mesh = in_halves(shapes::sphere(1, sized(80, 20)).stretched({1, 0.8, 0.6}));
  for (const Kernel& kernel : {Kernel{Laplace{}}, Kernel{Kelvin{3, 0.3}}}) {
    const LinearField field(kernel, mesh);
    std::vector<Point> normals;
    for (const int triangle : std::ranges::find(mesh.groups(), "lower", &Group::name)->triangles)
      normals.push_back(mesh.normals()[triangle]);
    const bem::Conditions conditions{{"upper", bem::Dirichlet([&](std::span<const Point> points) {
                                        return field.times(field.slopes, points);
                                      })},
                                     {"lower", bem::Neumann(field.times(field.stress, normals))}};
    on_each_device([&](const std::string& device) {
      const bem::Solution solution = bem::solve(kernel, mesh, conditions, bem::Side::interior, {},
                                                {.tolerance = 1e-3, .scheme = "galerkin", .device = device});
      CHECK(relative_error(solution.vertex_value(), field.values) < 1e-3);
      CHECK(relative_error(solution.flux(), field.fluxes) < 1e-3);
    });
  }
}

TEST_CASE("a small ball has Stokes's drag and Rayleigh's cross-section") {
  const Mesh mesh = shapes::sphere(1, sized(320, 80));
  const double radius = std::cbrt(0.75 * mesh.report().volume / std::numbers::pi);
  on_each_device([&](const std::string& device) {
    const bem::Options options{.tolerance = 1e-2, .device = device};
    const bem::Solution flow = bem::solve(Stokes{2}, mesh, {{"*", bem::Dirichlet(0.0)}}, bem::Side::exterior,
                                          bem::UniformField{{0, 3, 0}}, options);
    CHECK(flow.force()[1].real() / (36 * std::numbers::pi * radius) == doctest::Approx(1).epsilon(0.01));
    const std::vector waves{bem::radar_wave(1, 2, bem::Polarization::vertical)};
    CHECK(bem::monostatic(Maxwell{0.1}, mesh, waves, options)[0] /
              (9e-4 * std::numbers::pi * std::pow(radius, 6)) ==
          doctest::Approx(1).epsilon(0.05));
  });
}

}  // namespace
}  // namespace farfield::testing
