#include "support.hpp"

namespace {

// `sum + rows * matrix`, where the functions give each entry, as 16 rows of 8 columns.
template <class Real, class Rows, class Matrix>
std::vector<Real> product(Real sum, Rows rows, Matrix matrix) {
  const DeviceArray<Real> results(128);
  const auto multiply = [=, out = results.data()] {
    const int g = static_cast<int>(threadIdx.x / 4);
    const int t = static_cast<int>(threadIdx.x % 4);
    const Real a[1][4] = {{rows(g, t), rows(g + 8, t), rows(g, t + 4), rows(g + 8, t + 4)}};
    const Real b[1][2] = {{matrix(t, g), matrix(t + 4, g)}};
    Real d[1][4] = {{sum, sum, sum, sum}};
    emulator::mma_m16n8k8(1, d, a, b);
    for (int part = 0; part < 4; ++part) out[8 * (g + part / 2 * 8) + 2 * t + part % 2] = d[0][part];
  };
  REQUIRE(launch(1, 32, 0, multiply) == cudaSuccess);
  return results.read();
}

// `sum + first + 7 * others`
float tf32_sum(float sum, float first, float others) {
  return product(
      sum, [=](int /*row*/, int input) { return input == 0 ? first : others; },
      [](int, int) { return 1.0F; })[0];
}

}  // namespace

TEST_CASE_TEMPLATE("a warp multiplies its fragments", Real, float, double) {
  const auto rows = [](int row, int input) { return static_cast<Real>(row * row - 3 * input); };
  const auto matrix = [](int input, int column) { return static_cast<Real>(input * input + 5 * column); };
  in_both_orders([&](bool /*reverse*/) {
    const std::vector<Real> found = product(Real{7}, rows, matrix);
    for (int entry = 0; entry < 128; ++entry) {
      Real expected = 7;
      for (int input = 0; input < 8; ++input) expected += rows(entry / 8, input) * matrix(input, entry % 8);
      CHECK(found[entry] == expected);
    }
  });
}

TEST_CASE("TF32 truncates its operands, its terms and its sums") {
  CHECK(tf32_sum(0, 1 + 0x1.FFp-11F, 0) == 1);
  CHECK(tf32_sum(1, 0x1.8p-24F, 0) == 1);
  CHECK(tf32_sum(-1, -0x1.8p-24F, 0) == -1);
  CHECK(tf32_sum(1, 0x1p-25F, 0x1p-25F) == 1 + 0x1p-22F);
  CHECK(tf32_sum(1, 0x1p-26F, 0x1p-26F) == 1);
  CHECK(tf32_sum(1, -0x1p-30F, 0) == 1);
}
