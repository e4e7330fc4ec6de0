// What a plan offers beyond its sum: overrides, counts of its work, and its matrix's adjoint.
#include <cmath>

#include "tests/support/devices.hpp"

namespace farfield::testing {
namespace {

TEST_CASE("a set degree is used as it is, and a higher one is more accurate") {
  const Problem problem = problem_on("cube", sized(4000, 600));
  const Oracle oracle(problem);
  on_each_device([&](const std::string& device) {
    double before = 1;
    for (const int degree : {2, 5}) {
      const auto [field, stats] = solve(problem, {.method = "fmm", .device = device, .overrides = {degree}});
      CHECK(stats.degree == degree);
      const double error = oracle.errors(field).potential;
      CHECK(error > 1e-6);
      CHECK(error < before / 10);
      before = error;
    }
  });
  CHECK_THROWS_WITH(Plan(Laplace{}, {.overrides = {.degree = 37}}), doctest::Contains("degree is 37"));
  CHECK_THROWS_WITH(Plan(Laplace{}, {.overrides = {.leaf_size = -1}}), doctest::Contains("leaf_size is -1"));
}

TEST_CASE("the counted pairs of a lattice are those of touching leaves") {
  Problem problem;
  for (int index = 0; index < 512; ++index) {
    const int cell[] = {index % 8, index / 8 % 8, index / 64};
    problem.sources.push_back({cell[0] - 3.5, cell[1] - 3.5, cell[2] - 3.5});
  }
  problem.charges.assign(512, 1);
  on_each_device([&](const std::string& device) {
    const Stats stats =
        solve(problem, {.method = "fmm", .device = device, .overrides = {.degree = 3, .leaf_size = 20}})
            .stats;
    REQUIRE(stats.leaves == 64);
    // Along one axis, four leaves of two points make ten touching pairs of leaves.
    CHECK(stats.pairs == std::pow(10 * 2 * 2, 3));
    const double far_pairs = 64 * 64 - 10 * 10 * 10;
    CHECK(stats.translation_flops <= far_pairs * 2 * 16 * 16);
    CHECK(stats.translation_flops >= far_pairs * 2 * 4 * 4);
    CHECK(solve(problem, {.method = "direct", .device = device}).stats.pairs == 512 * 512);
  });
}

TEST_CASE("the operator and its adjoint sum each way between a plan's points, copies included") {
  Problem forth = problem_on("copies", sized(3000, 400));
  const Problem back{bench::make_points("plummer", 300), bench::make_charges(300, true), forth.sources};
  forth.targets = back.sources;
  on_each_device([&](const std::string& device) {
    Plan plan(Laplace{}, {.gradient = true, .tolerance = 1e-3, .method = "fmm", .device = device});
    CHECK_THROWS_WITH(static_cast<void>(plan.adjoint()), doctest::Contains("no points"));
    plan.set_points(forth.sources, back.sources);
    const Field<double> field = plan.as_operator().evaluate(forth.charges);
    CHECK(field.gradient.empty());
    CHECK(Oracle(forth).errors(field).potential <= 1e-3);
    CHECK(Oracle(back).errors(plan.adjoint().evaluate(back.charges)).potential <= 1e-3);
  });
}

TEST_CASE("convert reads any strides, and writes every second place") {
  const std::int16_t columns[] = {1, 2, -3, 4, 5, 6};
  std::vector<float> rows(12);
  convert({columns + 1, Element::int16, {2, 3}, {-1, 2}}, rows.data(), 2, -1);
  CHECK(rows == std::vector<float>{2, 0, 4, 0, 6, 0, 1, 0, -3, 0, 5, 0});
  CHECK_THROWS_AS(static_cast<void>(allocate(std::size_t{1} << 60, -1)), MemoryError);
}

}  // namespace
}  // namespace farfield::testing
