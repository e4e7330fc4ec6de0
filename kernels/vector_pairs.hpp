// The pairs of the vector kernels, in the form of pair_terms.hpp. Each takes the factors of a scalar kernel.
#pragma once

#include "kernels/elastic_terms.hpp"
#include "kernels/helmholtz.hpp"
#include "kernels/laplace.hpp"
#include "kernels/pair_terms.hpp"

namespace farfield::FARFIELD_BACKEND {

template <class ScalarKernel, Family AnyFamily, int Order, bool Dipoles>
struct VectorPair {
  using Kernel = ScalarKernel;
  static constexpr Layout layout{Order, Dipoles, Kernel::complex ? 2 : 1, 1, AnyFamily};
  static constexpr Family family = AnyFamily;
  static constexpr int sets = 1;
  static constexpr int derivatives = layout.derivatives();
  static constexpr int inputs = layout.input_rows();
  static constexpr int outputs = layout.output_rows();
  static constexpr int channel_inputs = layout.inputs();
  static constexpr int channel_outputs = layout.outputs();
  static constexpr bool plain = false;
};

/// Stokes's and Kelvin's, in the units of elastic_terms.hpp.
template <int Order, bool Stresslets>
struct ElasticPair : VectorPair<LaplaceKernel, Family::elastic, Order, Stresslets> {
  template <class T, class AnyFactors>
  FARFIELD_INLINE static void add(T* sums, const T (&apart)[3], const AnyFactors& /*factors*/, T inverse,
                                  const T* strengths, const Wave<RealIn<T>>& wave) {
    if constexpr (Order == 0 && !Stresslets) {
      add_along_separation(sums, apart, inverse, strengths, wave.coupling.real);
    } else {
      add_along_direction(sums, {apart[0] * inverse, apart[1] * inverse, apart[2] * inverse}, inverse,
                          strengths, wave.coupling.real);
    }
  }

  /// For each quantity, the squared norm of the kernel as a tensor.
  template <class T, class AnyFactors>
  FARFIELD_INLINE static void square_kernel(T (&squares)[quantity_count], const AnyFactors& /*factors*/,
                                            T inverse, const Wave<RealIn<T>>& wave) {
    const RealIn<T> across = 1 + 2 * wave.coupling.real;
    const RealIn<T> norm = 2 * squared_size(across) + squared_size(across + 1);
    squares[0] = squared_size(inverse) * norm;
    squares[2] = squared_size(squared_size(inverse));
    squares[1] = squares[2] * (norm + 4);
  }

 private:
  template <class T>
  FARFIELD_INLINE static void add_along_separation(T* sums, const T (&apart)[3], T inverse, const T* force,
                                                   RealIn<T> coupling) {
    const T across = inverse * (1 + 2 * coupling);
    const T radial =
        (apart[0] * force[0] + apart[1] * force[1] + apart[2] * force[2]) * (inverse * inverse * inverse);
    FARFIELD_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      sums[axis] = sums[axis] + force[axis] * across + apart[axis] * radial;
    sums[3] += radial;
  }

  template <class T>
  FARFIELD_INLINE static void add_along_direction(T* sums, const T (&direction)[3], T inverse,
                                                  const T* strengths, RealIn<T> coupling) {
    ElasticField<T> field{{sums[0], sums[1], sums[2]}, sums[3], {}};
    FARFIELD_UNROLL
    for (int entry = 0; entry < 9 * Order; ++entry) field.gradient[entry / 3][entry % 3] = sums[4 + entry];
    const T force[] = {strengths[0], strengths[1], strengths[2]};
    add_force<Order == 1>(field, coupling, direction, inverse, force);
    if constexpr (Stresslets) {
      T tensor[3][3];
      FARFIELD_UNROLL
      for (int entry = 0; entry < 9; ++entry)
        tensor[entry / 3][entry % 3] = strengths[3 + symmetric_place(entry / 3, entry % 3)];
      add_stresslet<Order == 1>(field, coupling, direction, inverse, tensor);
    }
    FARFIELD_UNROLL
    for (int axis = 0; axis < 3; ++axis) sums[axis] = field.displacement[axis];
    sums[3] = field.squeeze;
    FARFIELD_UNROLL
    for (int entry = 0; entry < 9 * Order; ++entry) sums[4 + entry] = field.gradient[entry / 3][entry % 3];
  }
};

/// Maxwell's. The field and its gradient are times `|k|^2`, which keeps them in range as `k` goes to 0.
template <int Order>
struct ElectricPair : VectorPair<HelmholtzKernel, Family::electric, Order, false> {
  template <class T, class AnyFactors>
  FARFIELD_INLINE static void add(T* sums, const T (&apart)[3], const AnyFactors& factors, T inverse,
                                  const T* strengths, const Wave<RealIn<T>>& wave) {
    constexpr int stride = ElectricPair::channel_outputs;
    const auto& f = factors.f;
    const T e[] = {apart[0] * inverse, apart[1] * inverse, apart[2] * inverse};
    const Complex<T> current[] = {
        {strengths[0], strengths[3]}, {strengths[1], strengths[4]}, {strengths[2], strengths[5]}};
    const Complex<T> along = current[0] * e[0] + current[1] * e[1] + current[2] * e[2];
    const Complex<T> radial = along * (f[2] * wave.coupling);
    FARFIELD_UNROLL
    for (int i = 0; i < 3; ++i) {
      const int next = (i + 1) % 3;
      const int last = (i + 2) % 3;
      add_product<stride>(sums + i, current[i], across(f, inverse, wave));
      add_product<stride>(sums + i, radial, e[i]);
      add_product<stride>(sums + 3 + i, current[last] * e[next] - current[next] * e[last], f[1]);
    }
    if constexpr (Order == 1) {
      const Complex<T> bend = f[2] * wave.coupling * inverse;
      FARFIELD_UNROLL
      for (int i = 0; i < 3; ++i) {
        const Complex<T> outward =
            current[i] * across(f + 1, inverse, wave) + along * (f[3] * wave.coupling) * e[i];
        const Complex<T> turning = current[i] * bend;
        FARFIELD_UNROLL
        for (int k = 0; k < 3; ++k) {
          add_product<stride>(sums + 6 + 3 * i + k, outward, e[k]);
          add_product<stride>(sums + 6 + 3 * k + i, turning, e[k]);
        }
        add_product<stride>(sums + 6 + 4 * i, radial, inverse);
      }
    }
  }

  template <class T, class AnyFactors>
  FARFIELD_INLINE static void square_kernel(T (&squares)[quantity_count], const AnyFactors& factors,
                                            T inverse, const Wave<RealIn<T>>& wave) {
    const auto& f = factors.f;
    const Complex<T> value = across(f, inverse, wave);
    const Complex<T> slope = across(f + 1, inverse, wave);
    squares[0] = 2 * squared_size(value) + squared_size(value + f[2] * wave.coupling);
    squares[1] = 2 * squared_size(slope) + 4 * squared_size(f[2] * inverse) +
                 squared_size(slope + (f[2] * (2 * inverse) + f[3]) * wave.coupling);
    squares[2] = 2 * squared_size(f[1]);
  }

 private:
  /// What multiplies a current that lies across the direction. The next two factors give its slope.
  template <class T>
  FARFIELD_INLINE static Complex<T> across(const Complex<T>* f, T inverse, const Wave<RealIn<T>>& wave) {
    return f[0] * (squared_size(wave.oscillation) + squared_size(wave.decay)) +
           f[1] * wave.coupling * inverse;
  }
};

/// As `Magnitudes`, for a pair that has every input and output. The kernel's size is its root mean square
/// over the directions of a charge.
template <class Field>
struct VectorMagnitudes : Field {
  static constexpr int outputs = 3 * quantity_count;
  static constexpr int channel_outputs = outputs;

  template <class T, class AnyFactors>
  FARFIELD_INLINE static void add(T* sums, const T (&apart)[3], const AnyFactors& factors, T inverse,
                                  const T* strengths, const Wave<RealIn<T>>& wave) {
    T terms[Field::outputs] = {};
    Field::add(terms, apart, factors, inverse, strengths, wave);
    FARFIELD_UNROLL
    for (int row = 0; row < Field::outputs; ++row) {
      const int quantity = quantity_of(row % Field::channel_outputs, Field::family);
      if (quantity < 2) sums[2 * quantity] += squared_size(terms[row]);
    }
    T strength{};
    FARFIELD_UNROLL
    for (int row = 0; row < Field::inputs; ++row)
      strength += squared_size(row % Field::channel_inputs < 3 ? strengths[row] : strengths[row] * inverse);
    T squares[quantity_count];
    Field::square_kernel(squares, factors, inverse, wave);
    FARFIELD_UNROLL
    for (int quantity = 0; quantity < quantity_count; ++quantity) {
      const T mean_square = squares[quantity] * (1.0 / 3);
      sums[2 * quantity + 1] += square_root(mean_square);
      // Each term of a pressure or curl can be 0, as on a flat membrane, so it counts as its average.
      sums[quantity < 2 ? 2 * quantity_count + quantity : 4] += strength > 0 ? strength * mean_square : T{};
    }
  }
};

}  // namespace farfield::FARFIELD_BACKEND
