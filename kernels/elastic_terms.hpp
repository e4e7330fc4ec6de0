// What a force and a stresslet add at one target in an elastic solid, over any number type.
//
// A viscous fluid is the incompressible solid. With `a = 1 - 2 nu`, `u = 1 / r` and `e` the direction from
// the source to the target, a force `f` and a symmetric tensor `S` give
//
//   displacement   u ((1 + 2 a) f + e (e . f)) + u^2 (a (2 S e - e tr S) + 3 e (e . S e))
//   squeeze        u^2 (e . f) + u^3 (3 e . S e - tr S)
//
// The displacement is in units of `1 / (8 pi mu (1 + a))`. The pressure, `-lambda div`, is `2 mu (1 - a)`
// times the squeeze in those units. A stresslet `s` with a normal `n` has `S = mu (s n^T + n s^T)`.
#pragma once

#include "kernels/portability.hpp"

namespace farfield::FARFIELD_BACKEND {

template <class T>
struct ElasticField {
  T displacement[3];
  T squeeze;
  T gradient[3][3];  ///< The component, and then the derivative's axis.
};

template <bool Gradient, class T, class Real>
FARFIELD_INLINE void add_force(ElasticField<T>& field, Real a, const T (&e)[3], T u, const T (&f)[3]) {
  const T radial = (e[0] * f[0] + e[1] * f[1] + e[2] * f[2]) * u;
  field.squeeze += radial * u;
  FARFIELD_UNROLL
  for (int i = 0; i < 3; ++i) {
    field.displacement[i] += f[i] * (u * (1 + 2 * a)) + e[i] * radial;
    if constexpr (Gradient) {
      const T outward = (f[i] * (u * (1 + 2 * a)) + e[i] * radial * Real{3}) * u;
      FARFIELD_UNROLL
      for (int k = 0; k < 3; ++k) field.gradient[i][k] += e[i] * f[k] * (u * u) - outward * e[k];
      field.gradient[i][i] += radial * u;
    }
  }
}

template <bool Gradient, class T, class Real>
FARFIELD_INLINE void add_stresslet(ElasticField<T>& field, Real a, const T (&e)[3], T u, const T (&s)[3][3]) {
  T pulled[3];
  FARFIELD_UNROLL
  for (int i = 0; i < 3; ++i) pulled[i] = s[i][0] * e[0] + s[i][1] * e[1] + s[i][2] * e[2];
  const T along = (pulled[0] * e[0] + pulled[1] * e[1] + pulled[2] * e[2]) * Real{3};
  const T trace = s[0][0] + s[1][1] + s[2][2];
  const T radial = along - trace * a;
  const T square = u * u;
  field.squeeze += (along - trace) * (square * u);
  FARFIELD_UNROLL
  for (int i = 0; i < 3; ++i) {
    const T vector = pulled[i] * (2 * a) + e[i] * radial;
    field.displacement[i] += vector * square;
    if constexpr (Gradient) {
      const T outward = vector * Real{3} + e[i] * along * Real{2};
      FARFIELD_UNROLL
      for (int k = 0; k < 3; ++k)
        field.gradient[i][k] +=
            (s[i][k] * (2 * a) + e[i] * pulled[k] * Real{6} - outward * e[k]) * (square * u);
      field.gradient[i][i] += radial * (square * u);
    }
  }
}

}  // namespace farfield::FARFIELD_BACKEND
