// Complex numbers over any number type, SIMD packs included, with none of the standard type's special cases.
#pragma once

#include "kernels/portability.hpp"

namespace farfield::FARFIELD_BACKEND {

template <class T>
struct Complex {
  T real;
  T imaginary;
};

template <class T>
FARFIELD_INLINE Complex<T> operator+(Complex<T> a, Complex<T> b) {
  return {a.real + b.real, a.imaginary + b.imaginary};
}

template <class T>
FARFIELD_INLINE Complex<T> operator-(Complex<T> a, Complex<T> b) {
  return {a.real - b.real, a.imaginary - b.imaginary};
}

template <class T>
FARFIELD_INLINE Complex<T> operator-(Complex<T> a) {
  return {-a.real, -a.imaginary};
}

template <class T, class Factor>
FARFIELD_INLINE Complex<T> operator*(Complex<T> a, Factor b) {
  return {a.real * b, a.imaginary * b};
}

template <class T, class Other>
FARFIELD_INLINE Complex<T> operator*(Complex<T> a, Complex<Other> b) {
  return {a.real * b.real - a.imaginary * b.imaginary, a.real * b.imaginary + a.imaginary * b.real};
}

template <class T>
FARFIELD_INLINE T squared_size(T a) {
  return a * a;
}

template <class T>
FARFIELD_INLINE T squared_size(Complex<T> a) {
  return a.real * a.real + a.imaginary * a.imaginary;
}

/// `sum += a * b`, in fused steps. The parts of a complex sum lie `Stride` apart.
template <int Stride, class T>
FARFIELD_INLINE void add_product(T* sum, T a, T b) {
  sum[0] += a * b;
}

template <int Stride, class T>
FARFIELD_INLINE void add_product(T* sum, Complex<T> a, T b) {
  sum[0] += a.real * b;
  sum[Stride] += a.imaginary * b;
}

template <int Stride, class T>
FARFIELD_INLINE void add_product(T* sum, Complex<T> a, Complex<T> b) {
  add_product<Stride>(sum, a, b.real);
  add_product<Stride>(sum, Complex<T>{-a.imaginary, a.real}, b.imaginary);
}

}  // namespace farfield::FARFIELD_BACKEND
