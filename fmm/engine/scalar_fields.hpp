// A vector kernel's field as four scalar ones, which is how it goes through the passes.
//
// Elastic, with `a` and `S` as in elastic_terms.hpp, and `x` and `y` about an origin. The Laplace field
// `phi_j` has the charges `f_j` and dipoles `S_j`, and `psi` has `y . f + a tr S` and `S y`. Then
//
//   displacement_i = (1 + 2 a) phi_i - x_j d_i phi_j + d_i psi,      squeeze = -d_j phi_j
//
// Electric: the Helmholtz fields `A_j` have the charges `J_j`, and `div A` has the dipoles `-J`. Then
//
//   E = A + grad div A / k^2,      curl E = curl A
#pragma once

#include "fmm/engine/origins.hpp"
#include "fmm/engine/sum.hpp"

namespace farfield::FARFIELD_BACKEND {

/// The rows of a sum, at one point.
template <class Number>
struct PointRows {
  Number* first;
  int stride;

  FARFIELD_INLINE Number& operator[](int row) const { return first[int64_t{row} * stride]; }
};

/// One channel of an elastic sum and its scalar fields, about one origin.
struct ElasticFields {
  Sum vector;
  Sum scalar;
  TreeView tree;
  Origins origins;
  int origin;

  [[nodiscard]] FARFIELD_INLINE double place(const SortedPoints& stored, int point, int axis) const {
    return Placement{tree.centres[origins.boxes[origin]].axis[axis],
                     vector.whole.scale}(stored.points.axis[axis][point]);
  }
};

struct SplitElastic : ElasticFields {
  double* strengths;

  FARFIELD_INLINE void operator()(int source) const {
    const PointRows<const double> given{vector.strengths + source, vector.sources.count};
    const PointRows<double> rows{strengths + source, vector.sources.count};
    const int inputs = scalar.layout.inputs();
    const double y[] = {place(vector.sources, source, 0), place(vector.sources, source, 1),
                        place(vector.sources, source, 2)};
    double charge = 0;
    FARFIELD_UNROLL
    for (int j = 0; j < 3; ++j) {
      rows[j * inputs] = given[j];
      charge += y[j] * given[j];
      if (!scalar.layout.dipoles) continue;
      charge += vector.scales.coupling.real * given[3 + j];
      double dipole = 0;
      FARFIELD_UNROLL
      for (int k = 0; k < 3; ++k) {
        const double entry = rows[j * inputs + 1 + k] = given[3 + symmetric_place(j, k)];
        dipole += entry * y[k];
      }
      rows[3 * inputs + 1 + j] = dipole;
    }
    rows[3 * inputs] = charge;
  }
};

struct CombineElastic : ElasticFields {
  FARFIELD_INLINE void operator()(int target) const {
    if (origins.nearest(tree, vector.targets.points, target) != origin) return;
    const PointRows<const double> rows{scalar.field + target, vector.targets.count};
    const PointRows<double> field{vector.field + target, vector.targets.count};
    const double x[] = {place(vector.targets, target, 0), place(vector.targets, target, 1),
                        place(vector.targets, target, 2)};
    const auto phi = [&](int j, int output) { return rows[j * scalar.layout.outputs() + output]; };
    const auto psi_about_target = [&](int output) {
      return phi(3, output) - x[0] * phi(0, output) - x[1] * phi(1, output) - x[2] * phi(2, output);
    };
    const double across = 1 + 2 * vector.scales.coupling.real;
    field[3] -= phi(0, 1) + phi(1, 2) + phi(2, 3);
    for (int i = 0; i < 3; ++i) {
      field[i] += across * phi(i, 0) + psi_about_target(1 + i);
      for (int k = 0; k < 3 && vector.layout.order > 0; ++k)
        field[4 + 3 * i + k] +=
            across * phi(i, 1 + k) - phi(k, 1 + i) + psi_about_target(4 + symmetric_place(i, k));
    }
  }
};

/// Sets the strengths of `A`, or of its divergence.
inline void split_electric(Device& device, const Sum& vector, bool divergence, double* strengths) {
  device.for_each("split currents", {vector.sources.count}, [=] FARFIELD_DEVICE(int source) {
    const PointRows<const double> given{vector.strengths + source, vector.sources.count};
    const PointRows<double> rows{strengths + source, vector.sources.count};
    for (int part = 0; part < 2; ++part) {
      if (divergence) rows[4 * part] = 0;
      for (int j = 0; j < 3; ++j)
        rows[divergence ? 4 * part + 1 + j : 2 * j + part] = (divergence ? -1 : 1) * given[3 * part + j];
    }
  });
}

inline void combine_electric(Device& device, const Sum& vector, const Sum& scalar) {
  device.for_each("combine fields", {vector.targets.count}, [=] FARFIELD_DEVICE(int target) {
    const PointRows<const double> rows{scalar.field + target, vector.targets.count};
    const PointRows<double> field{vector.field + target, vector.targets.count};
    const auto of_set = [&](int set, int output) {
      const int outputs = scalar.layout.outputs();
      return Complex<double>{rows[2 * set * outputs + output], rows[(2 * set + 1) * outputs + output]};
    };
    const auto add = [&](int output, Complex<double> value) {
      field[output] += value.real;
      field[vector.layout.outputs() + output] += value.imaginary;
    };
    const bool divergence = scalar.layout.dipoles;
    const double square = squared_size(vector.scales.wavenumber);
    for (int i = 0; i < 3; ++i) {
      add(i, divergence ? of_set(0, 1 + i) * vector.scales.coupling : of_set(i, 0) * square);
      if (!divergence)
        add(3 + i, of_set((i + 2) % 3, 1 + (i + 1) % 3) - of_set((i + 1) % 3, 1 + (i + 2) % 3));
      for (int k = 0; k < 3 && vector.layout.order > 0; ++k) {
        add(6 + 3 * i + k, divergence ? of_set(0, 4 + symmetric_place(i, k)) * vector.scales.coupling
                                      : of_set(i, 1 + k) * square);
      }
    }
  });
}

class ScalarFields {
 public:
  /// Adds to the field of a vector sum. `compute(scalar)` sets that of each scalar sum, which has these
  /// `loops`.
  template <class Compute>
  void add(Device& device, const Sum& sum, const PairLoops& loops, const TreeView& tree,
           const Origins& origins, const Compute& compute) {
    const Layout layout = scalar_layout(sum.layout);
    if (sum.layout.family == Family::electric) {
      for (int set = 0; set < sum.layout.sets; ++set) {
        for (const Layout& own : {layout, Layout{layout.order, true, 2}}) {
          const Sum scalar = with_room(device, sum, loops, own);
          split_electric(device, sum.of_set(set), own.dipoles, strengths_.data());
          compute(scalar);
          combine_electric(device, sum.of_set(set), scalar);
        }
      }
      return;
    }
    Sum channels = sum;
    channels.layout.parts = 1;
    for (int channel = 0; channel < sum.layout.channels(); ++channel) {
      for (int origin = 0; origin < origins.count; ++origin) {
        const ElasticFields fields{channels.of_set(channel), with_room(device, sum, loops, layout), tree,
                                   origins, origin};
        device.for_each("split forces", {sum.sources.count}, SplitElastic{fields, strengths_.data()});
        compute(fields.scalar);
        device.for_each("combine fields", {sum.targets.count}, CombineElastic{fields});
      }
    }
  }

 private:
  Sum with_room(Device& device, Sum sum, const PairLoops& loops, const Layout& layout) {
    sum.loops = &loops;
    sum.layout = layout;
    sum.strengths = strengths_.reserve(device, int64_t{layout.input_rows()} * sum.sources.count);
    sum.field = field_.reserve(device, int64_t{layout.output_rows()} * sum.targets.count);
    return sum;
  }

  Buffer<double> strengths_;
  Buffer<double> field_;
};

}  // namespace farfield::FARFIELD_BACKEND
