// What the sources carry and the targets get, and how those numbers are numbered.
//
// Strengths and results are stored as real rows, with a number for each point. A set has one channel, or two
// for the real and imaginary parts. A channel has its inputs, or its outputs, in adjacent rows:
//
//   inputs    the charge, then the dipole's x, y, z
//   outputs   the potential, then the gradient's x, y, z, then the Hessian's xx, yy, zz, yz, zx, xy
#pragma once

namespace farfield {

/// The potential, the gradient and the Hessian. Each is numbered by how often it is differentiated.
inline constexpr int quantity_count = 3;

constexpr int outputs_up_to(int order) { return (order + 1) * (order + 2) * (order + 3) / 6; }
constexpr int quantity_of(int output) { return output == 0 ? 0 : output < 4 ? 1 : 2; }

/// The axis of an output's first (0) or second (1) derivative.
constexpr int axis_of(int output, int which) { return (output - 1 + (output >= 7 ? 1 + which : 0)) % 3; }

/// A Hessian's mixed derivatives stand for two entries.
constexpr int entries_of(int output) { return output >= 7 ? 2 : 1; }

struct Layout {
  static constexpr int most_sets = 8;
  static constexpr int most_rows = 64;

  int order = 0;  ///< The highest quantity.
  bool dipoles = false;
  int parts = 1;
  int sets = 1;

  [[nodiscard]] constexpr int inputs() const { return dipoles ? 4 : 1; }
  [[nodiscard]] constexpr int outputs() const { return outputs_up_to(order); }
  [[nodiscard]] constexpr int channels() const { return sets * parts; }
  [[nodiscard]] constexpr int input_rows() const { return channels() * inputs(); }
  [[nodiscard]] constexpr int output_rows() const { return channels() * outputs(); }

  /// The most that the kernel is differentiated.
  [[nodiscard]] constexpr int derivatives() const { return order + (dipoles ? 1 : 0); }

  bool operator==(const Layout&) const = default;
};

}  // namespace farfield
