// Several sets of strengths in one call.
#include "tests/support/devices.hpp"

namespace farfield::testing {
namespace {

template <class T>
std::vector<T> slice(const std::vector<T>& all, std::size_t set, std::size_t sets) {
  const auto length = static_cast<std::ptrdiff_t>(all.size() / sets);
  const auto first = all.begin() + static_cast<std::ptrdiff_t>(set) * length;
  return {first, first + length};
}

TEST_CASE("each set meets the tolerance by itself, whatever the others' sizes, in one pass or several") {
  const std::size_t count = sized(1500, 150);
  int turn = 0;
  for (const Kernel& kernel : std::vector<Kernel>{Laplace{}, Helmholtz{6}, Yukawa{25}}) {
    for (const std::size_t sets : {3, 9}) {
      const bool derivatives = ++turn % 2 == 1;
      std::vector<Complex> charges = complex_numbers(sets * count, 1);
      const std::vector<Complex> dipoles = complex_numbers(derivatives ? 3 * sets * count : 0, 2);
      for (std::size_t source = 0; source < count; ++source) {
        charges[source] *= 1e40;
        charges[2 * count + source] *= derivatives ? 1e-30 : 0;
      }
      const Points points = bench::make_points("copies", count);
      const double tolerance = emulated ? 1e-1 : 1e-3;
      on_each_device([&](const std::string& device) {
        Plan plan(kernel, {.hessian = derivatives,
                           .tolerance = tolerance,
                           .method = "fmm",
                           .device = device,
                           .usual_sets = sets});
        Field<Complex> field = plan.set_points(points).evaluate_as<Complex>({charges, dipoles, sets});
        CHECK(field.gradient.empty());
        for (const std::size_t set : {std::size_t{0}, std::size_t{1}, std::size_t{2}, sets - 1}) {
          const Problem problem{points, {}, {}, kernel, slice(charges, set, sets), slice(dipoles, set, sets)};
          const Field<Complex> own{slice(field.potential, set, sets), {}, slice(field.hessian, set, sets)};
          check_promise(problem, Oracle(problem, 16, derivatives).errors(own), tolerance);
        }
        CHECK(plan.check(field, {charges, dipoles, sets}, 16) <= tolerance);
        for (std::size_t target = count; target < 2 * count; ++target)
          field.potential[target] *= Complex(0, 1);
        CHECK(plan.check(field, {charges, dipoles, sets}, 16) > 0.5);
      });
    }
  }
}

TEST_CASE("bad strengths are refused by set and index before anything is written, and bad lengths by name") {
  on_each_device([](const std::string& device) {
    Plan plan(Laplace{}, {.device = device});
    plan.set_points(bench::make_points("cube", 10));
    const std::vector<double> charges(100, 1);
    std::vector<Complex> dipoles(300);
    std::vector<Complex> potential(100, 7);
    const FieldView<Complex> field{potential};
    dipoles[3 * 94 + 2].imag(std::nan(""));
    CHECK_THROWS_WITH(plan.evaluate({charges, dipoles, 10}, field), "dipoles[9, 4] is NaN");
    CHECK(potential == std::vector<Complex>(100, 7));
    CHECK_THROWS_WITH(plan.evaluate(charges, field), "charges has 100 numbers, but there are 10 sources");
    dipoles.pop_back();
    CHECK_THROWS_WITH(plan.evaluate({{}, dipoles, 10}, field),
                      "dipoles has 299 numbers; it needs three for each of 10 sources in each of 10 sets");
    CHECK(plan.evaluate_as<double>({{}, {}, 0}).potential.empty());
  });
}

}  // namespace
}  // namespace farfield::testing
