// Chooses the root box, on the device.
//
// Leaves fill in steps of 8 with depth, and the cost of a sum rises both ways from the best filling. So a
// sample gives the density around the points, and of the three smallest widths on the ladder that hold them
// all, the root takes the one whose leaves come nearest the best.
#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/backend.hpp"
#include "tree/bounds.hpp"
#include "tree/status.hpp"

namespace farfield::FARFIELD_BACKEND {

struct Root {
  RootSize size;
  Centre centre;
};

/// The sample is counted on a grid of this many cells along each side of the bounds.
inline constexpr int density_side = 8;
inline constexpr int density_cells = density_side * density_side * density_side;
inline constexpr int density_samples = 1 << 15;

/// Corners are multiples of this share of the root's width, so that every centre has few enough bits.
inline constexpr int corner_bits = 30;

/// The root of a given size. Where there is room, the middle of the points lies a third of the way along
/// each axis: it is then near no face at any level, and a plane of points fills one layer of boxes. Where
/// there is less room, an odd margin still keeps a lattice's planes off the faces, where errors are largest.
FARFIELD_INLINE bool place_root(const Bounds& bounds, Root& root) {
  const double half = root.size.half_width(0);
  const double step = power_of_two(root.size.exponent - corner_bits);
  bool fits = true;
  for (int axis = 0; axis < 3; ++axis) {
    const double low = bounds.low[axis];
    const double side = bounds.high[axis] - low;
    // Each term is a multiple of the step, and so is `low` itself where it is large.
    const double anchor = std::fabs(low) < step * 0x1p53 ? std::floor(low / step) * step : low;
    const double off_faces = std::min(half - side / 2, half / 48.7);
    const double margin =
        std::floor(std::max(std::max(2 * half / 3 - side / 2, off_faces), 0.0) / step) * step;
    root.centre.axis[axis] = exact_sum(anchor, half - margin);
    const DoubleDouble top = root.centre.axis[axis] + half;
    fits = fits && bounds.high[axis] - top.high <= top.low;
  }
  return fits;
}

/// The `rank`th smallest root on the ladder that holds the bounds.
FARFIELD_INLINE Root candidate_root(const Bounds& bounds, int rank) {
  Root root;
  std::frexp(bounds.extent(), &root.size.exponent);
  for (root.size.exponent -= 2;; ++root.size.exponent) {
    for (int quarters = 4; quarters <= 6; ++quarters) {
      root.size.mantissa = 0.25 * quarters;
      if (place_root(bounds, root) && rank-- == 0) return root;
    }
  }
}

/// The cost of each candidate, in whole numbers so that the order of adding does not matter.
struct RootCosts {
  int64_t of[3] = {};

  FARFIELD_INLINE static RootCosts merge(const RootCosts& a, const RootCosts& b) {
    return {{a.of[0] + b.of[0], a.of[1] + b.of[1], a.of[2] + b.of[2]}};
  }
};

/// What a point costs, about 1 at best, where the bounds would hold `points` at its density.
FARFIELD_INLINE double leaf_cost(const Bounds& bounds, const Root& root, double points, int leaf_size) {
  double filling = points;
  double neighbours = 1;
  double boxes = 1;  // For each full one: those at the edge of the bounds cost as much, and hold less.
  for (int level = 0; filling > leaf_size && level < 32; ++level) {
    const double width = 2 * root.size.half_width(level);
    filling = points;
    neighbours = boxes = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const double across = (bounds.high[axis] - bounds.low[axis]) / width;
      if (across <= 1) continue;
      const double first = (bounds.low[axis] - root.centre.axis[axis].high) / width;
      filling /= across;
      neighbours *= 1 - 2 / (3 * across);
      boxes *= (std::ceil(first + across) - std::floor(first)) / across;
    }
  }
  const double ratio = std::clamp(filling * leaf_size_over_best / leaf_size, 0.1, 10.0);
  return 0.5 * neighbours * (ratio + boxes / ratio);
}

struct RootWork {
  Root candidates[3];
  RootCosts costs;
  int counts[density_cells];
  int keys[density_samples];

  [[nodiscard]] FARFIELD_INLINE const Root& best() const {
    int best = 0;
    for (int rank = 1; rank < 3; ++rank) best = costs.of[rank] < costs.of[best] ? rank : best;
    return candidates[best];
  }
};

/// Finds the candidates and their costs.
inline void weigh_roots(Device& device, const Clouds& clouds, const Bounds* bounds, TreeShape shape,
                        RootWork* work) {
  const int samples = std::min(clouds.total(), density_samples);
  device.for_each("sample density", {samples + 3}, [=] FARFIELD_DEVICE(int sample) {
    if (!bounds->are_good()) return;
    if (sample >= samples) {
      work->candidates[sample - samples] = candidate_root(*bounds, sample - samples);
      return;
    }
    const int point = sample_index(clouds.total(), sample, samples);
    int cell = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double side = bounds->high[axis] - bounds->low[axis];
      const double place = side > 0 ? (clouds(point, axis) - bounds->low[axis]) / side : 0;
      cell = cell * density_side + std::min(static_cast<int>(place * density_side), density_side - 1);
    }
    work->keys[sample] = cell;
  });
  device.count_keys("count density", {samples}, work->keys, {density_cells}, work->counts);

  const double points_for_sample = static_cast<double>(clouds.most()) / samples;
  const auto cost_of = [=] FARFIELD_DEVICE(int index) {
    const int count = bounds->are_good() ? work->counts[index / 3] : 0;
    if (count == 0 || shape.smallest_root) return RootCosts{};
    double points = count * points_for_sample;
    for (int axis = 0; axis < 3; ++axis) points *= bounds->high[axis] > bounds->low[axis] ? density_side : 1;
    const int rank = index % 3;
    const auto cost = static_cast<int64_t>(
        1024.0 * count * leaf_cost(*bounds, work->candidates[rank], points, shape.leaf_size));
    return RootCosts{{rank == 0 ? cost : 0, rank == 1 ? cost : 0, rank == 2 ? cost : 0}};
  };
  device.reduce("root costs", 3 * density_cells, cost_of, &work->costs, Weight::heavy);
}

}  // namespace farfield::FARFIELD_BACKEND
