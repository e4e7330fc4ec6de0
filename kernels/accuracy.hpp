// The grades of arithmetic that the pair loops and the products offer, the cheapest first.
#pragma once

namespace farfield {

/// They differ in the number type, on the CPU in how far the estimate of `1 / r` is refined, and on a GPU in
/// whether tensor cores take single precision in one piece or two.
enum class Accuracy {
  rough,      ///< Single precision, `1 / r` or a product to 4e-4.
  single,     ///< Single precision, to rounding.
  extended,   ///< Double precision, `1 / r` to 2e-10.
  full,       ///< Double precision, `1 / r` to 1e-13. Distances stay under 1e18 in the frame's units.
  unbounded,  ///< Double precision at any distance, by square root and division.
};

struct PairPrecision {
  Accuracy accuracy = Accuracy::full;
  double close_distance = 0;  ///< Closer pairs are spoilt by the rounding of positions, and are taken again.
};

constexpr bool is_single(Accuracy accuracy) { return accuracy <= Accuracy::single; }

}  // namespace farfield
