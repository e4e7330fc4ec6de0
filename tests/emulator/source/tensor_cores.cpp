// `mma.m16n8k8`, with TF32 truncated at every step, as on an H100.
#include <algorithm>
#include <bit>
#include <cmath>

#include "cooperation.hpp"
#include "scheduler.hpp"
#include "state.hpp"

namespace emulator {
namespace {

template <class Real>
struct Operands {
  int count;
  Real (*sums)[4];
  const Real (*rows)[4];
  const Real (*matrix)[2];
};

/// The bits past TF32's ten are ignored, not rounded.
double as_operand(float value) {
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) & ~0x1FFFU);
}
double as_operand(double value) { return value; }

/// The terms are cut two bits below the last of the largest, and their sum is cut too: always towards zero.
void accumulate(float& sum, const double (&products)[8]) {
  double largest = std::fabs(sum);
  for (const double product : products) largest = std::max(largest, std::fabs(product));
  double total = sum;
  if (std::isnormal(largest)) {
    const double unit = 0x1p-25 * std::bit_cast<double>(std::bit_cast<std::uint64_t>(largest) >> 52 << 52);
    const double inverse = 1 / unit;
    auto units = static_cast<std::int64_t>(sum * inverse);
    for (const double product : products) units += static_cast<std::int64_t>(product * inverse);
    total =
        std::bit_cast<double>(std::bit_cast<std::uint64_t>(static_cast<double>(units) * unit) >> 29 << 29);
  }
  // What is not finite spreads, as in any sum.
  for (const double product : products) total += std::isfinite(product) ? 0 : product;
  sum = std::isnan(sum) ? sum : static_cast<float>(total);
}

void accumulate(double& sum, const double (&products)[8]) {
  for (const double product : products) sum += product;
}

template <class Real>
void multiply(const Operands<Real> (&lanes)[warpSize]) {
  for (int index = 0; index < lanes[0].count; ++index) {
    double rows[16][8];
    double columns[8][8];
    for (int lane = 0; lane < warpSize; ++lane) {
      for (int part = 0; part < 4; ++part) {
        rows[lane / 4 + part % 2 * 8][lane % 4 + part / 2 * 4] = as_operand(lanes[lane].rows[index][part]);
        columns[lane / 4][lane % 4 + part / 2 * 4] = as_operand(lanes[lane].matrix[index][part / 2]);
      }
    }
    for (int entry = 0; entry < 4 * warpSize; ++entry) {
      const int lane = entry / 4;
      double products[8];
      bool any = false;
      for (int input = 0; input < 8; ++input) {
        products[input] =
            rows[lane / 4 + entry % 4 / 2 * 8][input] * columns[2 * (lane % 4) + entry % 2][input];
        any |= products[input] != 0;
      }
      if (any) accumulate(lanes[lane].sums[index][entry % 4], products);
    }
  }
}

template <class Real>
void meet_and_multiply(const Operands<Real>& own) {
  static Operands<Real> warps[detail::max_block_threads / warpSize][warpSize];
  const unsigned thread = detail::running_thread();
  warps[thread / warpSize][thread % warpSize] = own;
  if (detail::is_last_of_warp(detail::WarpOperation::matrix_product)) {
    multiply(warps[thread / warpSize]);
    detail::tally.tensor_products += own.count;
  }
  detail::warp_operation(detail::WarpOperation::matrix_product, 0xFFFFFFFF, 0);
}

}  // namespace

void mma_m16n8k8(int count, float (*sums)[4], const float (*rows)[4], const float (*matrix)[2]) {
  meet_and_multiply<float>({count, sums, rows, matrix});
}

void mma_m16n8k8(int count, double (*sums)[4], const double (*rows)[4], const double (*matrix)[2]) {
  meet_and_multiply<double>({count, sums, rows, matrix});
}

}  // namespace emulator
