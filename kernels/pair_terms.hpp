// What one source adds at one target, for any kernel and over any number type.
//
// A pair is worked out in two steps: its factors, which depend on the distance alone and serve every set of
// strengths and both ends; and from those, the terms of one set. With `u = 1 / r`, the factors come from
//
//   f0 = G,   f1 = G',   f2 = G'' - u f1,   f3 = G''' - 3 u f2
#pragma once

#include <type_traits>

#include "kernels/layout.hpp"
#include "kernels/wave.hpp"

namespace farfield::FARFIELD_BACKEND {

template <class Kernel, class T>
using ValueOf = std::conditional_t<Kernel::complex, Complex<T>, T>;

template <class Kernel, int Derivatives, class T>
struct Factors {
  /// With one derivative, the last is `u f1`, which multiplies the separation rather than the direction.
  ValueOf<Kernel, T> f[Derivatives + 1];

  template <Accuracy Grade>
  FARFIELD_INLINE static Factors at(const Wave<RealIn<T>>& wave, T distance2, T inverse) {
    const T r = distance2 * inverse;
    Factors factors;
    if constexpr (requires { Kernel::template factor<0>(wave, r, inverse); }) {
      factors.template take_from_kernel<Derivatives>(wave, r, inverse);
    } else {
      factors.solve_equation(wave, Kernel::template at<Grade>(wave, r, inverse), inverse);
    }
    if constexpr (Derivatives == 1) factors.f[1] = factors.f[1] * inverse;
    return factors;
  }

  template <int N>
  FARFIELD_INLINE void take_from_kernel(const Wave<RealIn<T>>& wave, T r, T inverse) {
    f[N] = Kernel::template factor<N>(wave, r, inverse);
    if constexpr (N > 0) take_from_kernel<N - 1>(wave, r, inverse);
  }

  FARFIELD_INLINE void solve_equation(const Wave<RealIn<T>>& wave,
                                      const ValueAndSlope<ValueOf<Kernel, T>>& first, T inverse) {
    f[0] = first.value;
    if constexpr (Derivatives >= 1) f[1] = first.slope;
    FARFIELD_UNROLL
    for (int n = 2; n <= Derivatives; ++n) {
      f[n] = f[n - 1] * (inverse * static_cast<RealIn<T>>(1 - 2 * n));
      if constexpr (Kernel::complex) {
        f[n] = f[n] - f[n - 2] * wave.square;
      } else if constexpr (!Kernel::scale_free) {
        f[n] = f[n] - f[n - 2] * wave.square.real;
      }
    }
  }
};

/// The field up to a quantity. `inputs` and `outputs` count the rows of one set, or of `Sets` of them.
template <class AnyKernel, int Order, bool Dipoles, int Sets = 1>
struct Pair {
  using Kernel = AnyKernel;
  static constexpr Layout layout{Order, Dipoles, Kernel::complex ? 2 : 1, Sets};
  template <int Count>
  using InSets = Pair<Kernel, Order, Dipoles, Count>;
  static constexpr Family family = Family::scalar;
  static constexpr int sets = Sets;
  static constexpr int derivatives = layout.derivatives();
  static constexpr int inputs = layout.input_rows();
  static constexpr int outputs = layout.output_rows();
  static constexpr int channel_inputs = layout.inputs();
  static constexpr int channel_outputs = layout.outputs();

  /// Each output holds one power of `inverse`: the first or, in the gradient, the third.
  static constexpr bool plain = Kernel::scale_free && !Dipoles && Order < 2;

  /// `apart` leads from the source to the target.
  template <class T>
  FARFIELD_INLINE static void add(T* sums, const T (&apart)[3],
                                  const Factors<Kernel, derivatives, T>& factors, T inverse,
                                  const T* strengths, const Wave<RealIn<T>>& /*wave*/) {
    FARFIELD_UNROLL
    for (int set = 0; set < Sets; ++set) {
      T* own_sums = sums + set * outputs / Sets;
      const T* own_strengths = strengths + set * inputs / Sets;
      if constexpr (derivatives < 2) {
        add_along_separation(own_sums, apart, factors.f, own_strengths);
      } else {
        // Powers of the direction stay in range where those of the separation would not.
        const T direction[] = {apart[0] * inverse, apart[1] * inverse, apart[2] * inverse};
        add_along_direction(own_sums, direction, factors.f, inverse, own_strengths);
      }
    }
  }

 private:
  template <class T>
  FARFIELD_INLINE static ValueOf<Kernel, T> input(const T* strengths, int index) {
    if constexpr (Kernel::complex) {
      return {strengths[index], strengths[channel_inputs + index]};
    } else {
      return strengths[index];
    }
  }

  template <class T>
  FARFIELD_INLINE static ValueOf<Kernel, T> dipole_along(const T* strengths, const T (&vector)[3]) {
    return input(strengths, 1) * vector[0] + input(strengths, 2) * vector[1] +
           input(strengths, 3) * vector[2];
  }

  template <class T, class Value>
  FARFIELD_INLINE static void add_along_separation(T* sums, const T (&apart)[3], const Value* f,
                                                   const T* strengths) {
    const Value charge = input(strengths, 0);
    add_product<channel_outputs>(sums, charge, f[0]);
    if constexpr (Dipoles) add_product<channel_outputs>(sums, -dipole_along(strengths, apart), f[1]);
    if constexpr (Order == 1) {
      const Value slope = charge * f[1];
      FARFIELD_UNROLL
      for (int axis = 0; axis < 3; ++axis) add_product<channel_outputs>(sums + 1 + axis, slope, apart[axis]);
    }
  }

  template <class T, class Value>
  FARFIELD_INLINE static void add_along_direction(T* sums, const T (&direction)[3], const Value* f, T inverse,
                                                  const T* strengths) {
    Value radial[Order + 1];
    FARFIELD_UNROLL
    for (int n = 0; n <= Order; ++n) {
      radial[n] = input(strengths, 0) * f[n];
      if constexpr (Dipoles) radial[n] = radial[n] - dipole_along(strengths, direction) * f[n + 1];
    }
    const T one = T{} + RealIn<T>{1};
    add_product<channel_outputs>(sums, radial[0], one);
    FARFIELD_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      add_product<channel_outputs>(sums + 1 + axis, radial[1], direction[axis]);
      if constexpr (Dipoles)
        add_product<channel_outputs>(sums + 1 + axis, input(strengths, 1 + axis), f[1] * -inverse);
    }
    if constexpr (Order == 2) {
      // The Hessian is `half direction^T`, plus its transpose, plus a multiple of the identity.
      Value half[3];
      FARFIELD_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        half[axis] = radial[2] * (direction[axis] * RealIn<T>{0.5});
        if constexpr (Dipoles) half[axis] = half[axis] - input(strengths, 1 + axis) * (f[2] * inverse);
      }
      FARFIELD_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        const int next = (axis + 1) % 3;
        const int last = (axis + 2) % 3;
        add_product<channel_outputs>(sums + 4 + axis, radial[1], inverse);
        add_product<channel_outputs>(sums + 4 + axis, half[axis], direction[axis] + direction[axis]);
        add_product<channel_outputs>(sums + 7 + axis, half[next], direction[last]);
        add_product<channel_outputs>(sums + 7 + axis, half[last], direction[next]);
      }
    }
  }
};

/// 1, but less where a softening is part of the distance.
template <class T>
FARFIELD_INLINE T squared_direction(const T (&apart)[3], T inverse) {
  return squared_size(apart[0] * inverse) + squared_size(apart[1] * inverse) +
         squared_size(apart[2] * inverse);
}

/// What a plain sum's field would be without cancellation: for the potential and then the gradient, the sums
/// of its terms' squares, and of the kernel's sizes.
template <class AnyKernel>
struct PlainMagnitudes : Pair<AnyKernel, 1, false> {
  static constexpr bool plain = false;

  template <class T>
  FARFIELD_INLINE static void add(T* sums, const T (&apart)[3], const Factors<AnyKernel, 1, T>& /*factors*/,
                                  T inverse, const T* strengths, const Wave<RealIn<T>>& /*wave*/) {
    static_assert(AnyKernel::scale_free);
    const T potential = strengths[0] * inverse;
    sums[0] += potential * potential;
    sums[1] += inverse;
    const T length2 = squared_direction(apart, inverse);
    sums[2] += length2 * squared_size(potential * inverse);
    sums[3] += square_root(length2) * inverse * inverse;
  }
};

/// The same two for each quantity of any sum. Then, for each, the squares that the dipoles' terms would have
/// on average if they pointed every way.
template <class AnyKernel>
struct Magnitudes : Pair<AnyKernel, 2, true> {
  using Field = Pair<AnyKernel, 2, true>;
  static constexpr int outputs = 3 * quantity_count;
  static constexpr int channel_outputs = outputs;

  template <class T>
  FARFIELD_INLINE static void add(T* sums, const T (&apart)[3], const Factors<AnyKernel, 3, T>& factors,
                                  T inverse, const T* strengths, const Wave<RealIn<T>>& wave) {
    T terms[Field::outputs] = {};
    Field::add(terms, apart, factors, inverse, strengths, wave);
    FARFIELD_UNROLL
    for (int part = 0; part < Field::outputs / Field::channel_outputs; ++part) {
      FARFIELD_UNROLL
      for (int output = 0; output < Field::channel_outputs; ++output) {
        sums[2 * quantity_of(output)] += squared_size(terms[part * Field::channel_outputs + output]) *
                                         static_cast<double>(entries_of(output));
      }
    }
    T dipole{};
    FARFIELD_UNROLL
    for (int row = 0; row < Field::inputs; ++row) dipole += row % 4 == 0 ? T{} : squared_size(strengths[row]);
    // The squared norms of the kernel's derivatives, as tensors.
    const auto& f = factors.f;
    const T length2 = squared_direction(apart, inverse);
    const T squares[] = {
        squared_size(f[0]), length2 * squared_size(f[1]),
        2 * squared_size(f[1] * inverse) + squared_size(f[1] * inverse + f[2] * length2),
        length2 * (6 * squared_size(f[2] * inverse) + squared_size(f[2] * (3 * inverse) + f[3] * length2))};
    FARFIELD_UNROLL
    for (int quantity = 0; quantity < quantity_count; ++quantity) {
      sums[2 * quantity + 1] += square_root(squares[quantity]);
      sums[2 * quantity_count + quantity] += dipole > 0 ? dipole * squares[quantity + 1] * (1.0 / 3) : T{};
    }
  }
};

}  // namespace farfield::FARFIELD_BACKEND
