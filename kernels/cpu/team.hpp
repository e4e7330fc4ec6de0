// A team works on a run of points a pack at a time. On the CPU it is one thread's SIMD lanes.
#pragma once

#include <algorithm>

#include "kernels/cpu/device.hpp"
#include "kernels/cpu/simd.hpp"

namespace farfield::FARFIELD_BACKEND {

/// Adds `gain` times the first `count` lanes to `data`, and touches nothing after them.
template <class Real>
FARFIELD_INLINE void add_lanes(double* data, int count, Pack<Real> value, double gain) {
  if (count >= lanes<Real>) {
    // GCC passes a vector that is wider than a register through memory.
    Vector<Real, lanes<double>> parts[lanes<Real> / lanes<double>];
    std::memcpy(parts, &value, sizeof(value));
    FARFIELD_UNROLL
    for (const auto& part : parts) {
      store(data, load<double>(data) + convert<double>(part) * gain);
      data += lanes<double>;
    }
  } else {
    for (int lane = 0; lane < count; ++lane) data[lane] += value[lane] * gain;
  }
}

template <class Real>
class Team {
 public:
  using Values = Pack<Real>;
  static constexpr int width = lanes<Real>;
  static constexpr int packs = 2;  ///< To take at once, where each is a long chain of steps.

  explicit Team(Values* sums) : sums_(sums) {}

  /// Teams may take their steps together. A loop that adds to a row goes on while this holds for any of them.
  static bool any_team(bool holds) { return holds; }

  /// `map(data[i])` for the first `width` indices of `run`, and 0 past its end.
  template <class Map>
  FARFIELD_INLINE Values read(const double* data, Run run, Map map) const {
    if (run.size() <= 0) return Values{};
    const Values value = load_mapped<Real>(data + run.begin, map);
    return lane_numbers<Real, width>() < static_cast<Real>(run.size()) ? value : Values{};
  }

  /// Adds each output, times its gain, at the same indices of arrays that lie `stride` apart.
  template <int Outputs>
  FARFIELD_INLINE void add(double* data, int64_t stride, Run run, const Values (&values)[Outputs],
                           const double (&gains)[Outputs]) const {
    FARFIELD_UNROLL
    for (int output = 0; output < Outputs; ++output) {
      add_lanes<Real>(data + output * stride + run.begin, run.size(), values[output], gains[output]);
    }
  }

  /// Sums over the team's points go into a row of zeros: start, any number of adds, finish. A team that
  /// only keeps others company has no row.
  FARFIELD_INLINE void start_row(Real* /*row*/, int length) const { std::fill_n(sums_, length, Values{}); }
  FARFIELD_INLINE void add_to_row(Real* /*row*/, int index, Values value) const { sums_[index] += value; }
  FARFIELD_INLINE void finish_row(Real* row, int length) const {
    for (int index = 0; index < length; ++index) row[index] = sum_lanes<Real>(sums_[index]);
  }

 private:
  Values* sums_;
};

/// Calls `body(item, team)` for each item. Its rows are at most `row_length` long.
template <class Real, class Body>
void for_each_team(Device& device, const char* /*name*/, Range range, int row_length, const Body& body) {
  const int items = range.end();
  constexpr int items_in_part = 8;
  auto* sums = device.scratch<Pack<Real>>(int64_t{device.workers().count()} * row_length);
  const int parts = divide_up(items, items_in_part);
  device.workers().run(parts, [&](int part, int worker) {
    const Body local = body;
    const Run run = part_of(items, part, parts);
    Team<Real> team(sums + worker * row_length);
    for (int item = run.begin; item < run.end; ++item) local(item, team);
  });
}

/// Calls `body(item, points, team)` on parts of each `body.points_of(item)`. Those runs lie end to end.
template <class Real, class Body>
void for_points_of_each(Device& device, const char* name, Range items, const Body& body) {
  for_each_team<Real>(device, name, items, 0,
                      [body](int item, const Team<Real>& team) { body(item, body.points_of(item), team); });
}

}  // namespace farfield::FARFIELD_BACKEND
