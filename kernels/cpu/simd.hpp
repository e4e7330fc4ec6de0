// SIMD packs for the instruction set that this translation unit is compiled for.
//
// A pack is the compiler's own vector type, so a formula reads the same for a pack as for a number. Only the
// estimate of `1 / sqrt` and the bits of a comparison need an instruction by name.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#ifdef __SSE2__
#include <immintrin.h>
#endif

#include "kernels/accuracy.hpp"
#include "kernels/portability.hpp"

namespace farfield::FARFIELD_BACKEND {

#if defined(__AVX512F__)
inline constexpr int pack_bytes = 64;
#elif defined(__AVX2__)
inline constexpr int pack_bytes = 32;
#else
inline constexpr int pack_bytes = 16;
#endif

template <class T, int Lanes>
struct VectorOf {
  using type [[gnu::vector_size(sizeof(T) * Lanes)]] = T;
};
template <class T, int Lanes>
using Vector = typename VectorOf<T, Lanes>::type;

template <class Real>
inline constexpr int lanes = pack_bytes / sizeof(Real);
template <class Real>
using Pack = Vector<Real, lanes<Real>>;

/// As many numbers as `Pack<Real>` holds, from any address.
template <class Real, class T>
FARFIELD_INLINE Vector<T, lanes<Real>> load(const T* address) {
  Vector<T, lanes<Real>> value;
  std::memcpy(&value, address, sizeof(value));
  return value;
}

template <class T, class V>
FARFIELD_INLINE void store(T* address, V value) {
  static_assert(std::is_same_v<T, std::remove_reference_t<decltype(value[0])>>);
  std::memcpy(address, &value, sizeof(value));
}

template <class To, class V>
FARFIELD_INLINE auto convert(V value) {
  return __builtin_convertvector(value, Vector<To, sizeof(V) / sizeof(value[0])>);
}

/// `map` of a pack's worth of doubles, rounded. It maps a register at a time, because GCC passes any wider
/// operand through memory.
template <class Real, class Map>
FARFIELD_INLINE Pack<Real> load_mapped(const double* address, const Map& map) {
  if constexpr (std::is_same_v<Real, double>) {
    return map(load<double>(address));
  } else {
    const auto low = convert<float>(map(load<double>(address)));
    const auto high = convert<float>(map(load<double>(address + lanes<double>)));
    return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
      return Pack<float>{low[Lane]..., high[Lane]...};
    }(std::make_integer_sequence<int, lanes<double>>{});
  }
}

/// Subtracting zero changes no number, not even -0, so this is a bare broadcast.
template <class Real>
FARFIELD_INLINE Pack<Real> broadcast(Real value) {
  return value - Pack<Real>{};
}

/// 0, 1, 2, ...
template <class T, int Lanes>
FARFIELD_INLINE Vector<T, Lanes> lane_numbers() {
  constexpr T numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  Vector<T, Lanes> value;
  std::memcpy(&value, numbers, sizeof(value));
  return value;
}

template <class Real, int Lanes = lanes<Real>>
FARFIELD_INLINE Real sum_lanes(Vector<Real, Lanes> value) {
  if constexpr (Lanes == 2) {
    return value[0] + value[1];
  } else {
    Vector<Real, Lanes / 2> halves[2];
    std::memcpy(halves, &value, sizeof(value));
    return sum_lanes<Real, Lanes / 2>(halves[0] + halves[1]);
  }
}

/// Adds neighbouring lanes. In each four lanes of the result, or two, the first half is from `a`.
template <class V>
FARFIELD_INLINE V add_neighbours(V a, V b) {
  constexpr int count = sizeof(V) / sizeof(a[0]);
  constexpr int group = std::min(count, 4);
  return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
    constexpr auto from = [](int lane) {
      return lane / group * group + 2 * lane % group + 2 * (lane % group) / group * count;
    };
    return __builtin_shufflevector(a, b, from(Lane)...) + __builtin_shufflevector(a, b, from(Lane) + 1 ...);
  }(std::make_integer_sequence<int, count>{});
}

/// Four times `sum_lanes`, in half the steps.
template <class Real>
FARFIELD_INLINE Vector<Real, 4> sum_lanes_of_four(Pack<Real> a, Pack<Real> b, Pack<Real> c, Pack<Real> d) {
  if constexpr (lanes<Real> == 2) {
    return __builtin_shufflevector(add_neighbours(a, b), add_neighbours(c, d), 0, 1, 2, 3);
  } else {
    const Pack<Real> sums = add_neighbours(add_neighbours(a, b), add_neighbours(c, d));
    Vector<Real, 4> parts[lanes<Real> / 4];
    std::memcpy(parts, &sums, sizeof(sums));
    for (int part = 1; part < lanes<Real> / 4; ++part) parts[0] += parts[part];
    return parts[0];
  }
}

template <class V>
FARFIELD_INLINE V divide_by_sqrt(V value) {
  for (unsigned lane = 0; lane < sizeof(V) / sizeof(value[0]); ++lane) {
    value[lane] = 1 / std::sqrt(value[lane]);
  }
  return value;
}

// `estimate` is `1 / sqrt` to 12 bits or better, and infinite at 0; `lanes_above` has a bit for each lane.
#if defined(__AVX512F__)
// The forms with a mask start from zeros. The others start from an undefined pack, which GCC warns of.
FARFIELD_INLINE Pack<float> estimate(Pack<float> x) { return _mm512_maskz_rsqrt14_ps(0xFFFF, x); }
FARFIELD_INLINE Pack<double> estimate(Pack<double> x) { return _mm512_maskz_rsqrt14_pd(0xFF, x); }
FARFIELD_INLINE unsigned lanes_above(Pack<float> a, Pack<float> b) {
  return _mm512_cmp_ps_mask(a, b, _CMP_GT_OQ);
}
FARFIELD_INLINE unsigned lanes_above(Pack<double> a, Pack<double> b) {
  return _mm512_cmp_pd_mask(a, b, _CMP_GT_OQ);
}
#elif defined(__AVX2__)
FARFIELD_INLINE Pack<float> estimate(Pack<float> x) { return _mm256_rsqrt_ps(x); }
FARFIELD_INLINE Pack<double> estimate(Pack<double> x) {
  return _mm256_cvtps_pd(_mm_rsqrt_ps(_mm256_cvtpd_ps(x)));
}
FARFIELD_INLINE unsigned lanes_above(Pack<float> a, Pack<float> b) {
  return _mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_GT_OQ));
}
FARFIELD_INLINE unsigned lanes_above(Pack<double> a, Pack<double> b) {
  return _mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_GT_OQ));
}
#elif defined(__SSE2__)
FARFIELD_INLINE Pack<float> estimate(Pack<float> x) { return _mm_rsqrt_ps(x); }
FARFIELD_INLINE Pack<double> estimate(Pack<double> x) { return _mm_cvtps_pd(_mm_rsqrt_ps(_mm_cvtpd_ps(x))); }
FARFIELD_INLINE unsigned lanes_above(Pack<float> a, Pack<float> b) {
  return _mm_movemask_ps(_mm_cmpgt_ps(a, b));
}
FARFIELD_INLINE unsigned lanes_above(Pack<double> a, Pack<double> b) {
  return _mm_movemask_pd(_mm_cmpgt_pd(a, b));
}
#else
template <class V>
FARFIELD_INLINE V estimate(V x) {
  return divide_by_sqrt(x);
}
template <class V>
FARFIELD_INLINE unsigned lanes_above(V a, V b) {
  unsigned bits = 0;
  for (unsigned lane = 0; lane < sizeof(V) / sizeof(a[0]); ++lane) {
    bits |= unsigned{a[lane] > b[lane]} << lane;
  }
  return bits;
}
#endif

/// The lesser of two packs with no negative lane, to six digits. Such numbers are ordered as their leading
/// bits are, and an integer comparison leaves the multipliers free.
template <class V>
FARFIELD_INLINE V rough_minimum(V a, V b) {
  using Words = Vector<int, pack_bytes / sizeof(int)>;
  const auto first = __builtin_bit_cast(Words, a);
  const auto second = __builtin_bit_cast(Words, b);
  return __builtin_bit_cast(V, first < second ? first : second);
}

/// `1 / sqrt(x)` in two steps, so that a caller can zero lanes of the first: `refine` keeps them zero.
template <Accuracy Grade>
struct InverseSqrt {
  using Real = std::conditional_t<is_single(Grade), float, double>;

  /// The result is this many times too large. Leaving the factor to the caller saves a multiplication.
  static constexpr double excess = Grade == Accuracy::single     ? 2
                                   : Grade == Accuracy::extended ? 8.0 / 3
                                   : Grade == Accuracy::full     ? 16.0 / 5
                                                                 : 1;

  FARFIELD_INLINE static Pack<Real> start(Pack<Real> x) {
    if constexpr (Grade == Accuracy::unbounded) {
      return divide_by_sqrt(x);
    } else {
      return estimate(x);
    }
  }

  /// Multiplies `y` by the Taylor polynomial of `s^(-1/2)` about 1, where `s = x y^2`. Each is written about
  /// the point where its second-highest term vanishes.
  FARFIELD_INLINE static Pack<Real> refine(Pack<Real> x, Pack<Real> y) {
    if constexpr (Grade == Accuracy::single) {
      return y * (3.0F - x * y * y);
    } else if constexpr (Grade == Accuracy::extended) {
      const Pack<Real> u = x * y * y - 5.0 / 3;
      return y * (u * u + 20.0 / 9);
    } else if constexpr (Grade == Accuracy::full) {
      const Pack<Real> u = 1.4 - x * y * y;
      return y * (u * (u * u + 1.12) + 2.688);
    } else {
      return y;
    }
  }
};

}  // namespace farfield::FARFIELD_BACKEND
