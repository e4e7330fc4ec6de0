// What the sources carry and the targets get, and how those numbers are numbered.
//
// Strengths and results are stored as real rows, with a number for each point. A set has one channel, or two
// for the real and imaginary parts. A channel has its inputs, or its outputs, in adjacent rows:
//
//   inputs    the charge, then the dipole's x, y, z
//   outputs   the potential, then the gradient's x, y, z, then the Hessian's xx, yy, zz, yz, zx, xy
//
// Those of a vector kernel are
//
//   inputs    the charge's x, y, z, then in the dipole's place a symmetric tensor, in the Hessian's order
//   outputs   the potential's x, y, z, then the pressure or the curl, then each component's gradient
#pragma once

namespace farfield {

/// The vector kernels are Stokes's and Kelvin's, which are elastic, and Maxwell's.
enum class Family : char { scalar, elastic, electric };

/// The potential, the gradient and the Hessian. A vector kernel has its pressure or curl in the last place.
inline constexpr int quantity_count = 3;

constexpr const char* name_of(Family family) {
  return family == Family::scalar ? "scalar" : family == Family::elastic ? "elastic" : "electric";
}

constexpr int components_of(Family family) { return family == Family::scalar ? 1 : 3; }

/// The numbers that a target has in the caller's array of a quantity.
constexpr int width_of(int quantity, Family family) {
  if (quantity < 2) return components_of(family) * (quantity == 0 ? 1 : 3);
  return family == Family::scalar ? 9 : family == Family::elastic ? 1 : 3;
}

/// A quantity is a charge over this power of a length. Maxwell's field is held times `|k|^2`.
constexpr int lengths_in(int quantity, Family family) {
  if (quantity == 2) return family == Family::scalar ? 3 : 2;
  return quantity + (family == Family::electric ? 3 : 1);
}

/// A vector kernel's first output of a quantity.
constexpr int first_output(int quantity, Family family) {
  return quantity == 0 ? 0 : quantity == 2 ? 3 : 3 + width_of(2, family);
}

constexpr int outputs_up_to(int order) { return (order + 1) * (order + 2) * (order + 3) / 6; }

constexpr int quantity_of(int output, Family family = Family::scalar) {
  if (family == Family::scalar) return output == 0 ? 0 : output < 4 ? 1 : 2;
  return output < 3 ? 0 : output < first_output(1, family) ? 2 : 1;
}

/// The axis of an output's first (0) or second (1) derivative.
constexpr int axis_of(int output, int which) { return (output - 1 + (output >= 7 ? 1 + which : 0)) % 3; }

/// A Hessian's mixed derivatives stand for two entries.
constexpr int entries_of(int output, Family family = Family::scalar) {
  return family == Family::scalar && output >= 7 ? 2 : 1;
}

/// Where an entry of a symmetric tensor lies among its six rows.
constexpr int symmetric_place(int row, int column) { return row == column ? row : 6 - row - column; }

/// The most that a scalar kernel is differentiated in a sum.
constexpr int derivatives_in(Family family, int order, bool dipoles) {
  return order + (family == Family::electric ? 2 : (family == Family::elastic ? 1 : 0) + (dipoles ? 1 : 0));
}

struct Layout {
  static constexpr int most_sets = 8;
  static constexpr int most_rows = 64;

  int order = 0;  ///< The highest derivative of the potential.
  bool dipoles = false;
  int parts = 1;
  int sets = 1;
  Family family = Family::scalar;
  bool pressure_or_curl = false;  ///< Whether it is asked for. It has its rows in any case.

  [[nodiscard]] constexpr bool is_vector() const { return family != Family::scalar; }
  [[nodiscard]] constexpr bool has(int quantity) const {
    return quantity <= order || (quantity == 2 && pressure_or_curl);
  }

  [[nodiscard]] constexpr int inputs() const {
    return !is_vector() ? (dipoles ? 4 : 1) : dipoles && family == Family::elastic ? 9 : 3;
  }
  [[nodiscard]] constexpr int outputs() const {
    return is_vector() ? first_output(1, family) + 9 * order : outputs_up_to(order);
  }
  [[nodiscard]] constexpr int channels() const { return sets * parts; }
  [[nodiscard]] constexpr int input_rows() const { return channels() * inputs(); }
  [[nodiscard]] constexpr int output_rows() const { return channels() * outputs(); }

  [[nodiscard]] constexpr int derivatives() const { return derivatives_in(family, order, dipoles); }

  bool operator==(const Layout&) const = default;
};

/// The scalar fields that go through the passes together for a vector kernel: the four of an elastic channel,
/// or the three components of Maxwell's vector potential.
constexpr Layout scalar_layout(const Layout& vector) {
  return vector.family == Family::elastic ? Layout{vector.order + 1, vector.dipoles, 1, 4}
                                          : Layout{vector.order + 1, false, 2, 3};
}

}  // namespace farfield
