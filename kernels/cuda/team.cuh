// A team works on a run of points a pack at a time; cpu/team.hpp says what each step does. On a GPU it is a
// few lanes of a warp, since a leaf seldom fills one. The teams of a warp take their steps together.
#pragma once

#include <algorithm>

#include "kernels/cuda/device.cuh"

namespace farfield::FARFIELD_BACKEND {

template <class Real, int Width = tiles.team_width>
class Team {
 public:
  using Values = Real;
  static constexpr int width = Width;
  static constexpr int packs = 4;

  /// A team past the last item repeats it, and writes nothing.
  FARFIELD_INLINE explicit Team(bool writes) : writes_(writes) {}

  FARFIELD_INLINE static bool any_team(bool holds) { return any_lane(holds); }

  template <class Map>
  FARFIELD_INLINE Values read(const double* data, Run run, Map map) const {
    return lane() < run.size() ? static_cast<Real>(map(data[run.begin + lane()])) : Real{0};
  }

  template <int Outputs>
  FARFIELD_INLINE void add(double* data, int64_t stride, Run run, const Values (&values)[Outputs],
                           const double (&gains)[Outputs]) const {
    if (!writes_ || lane() >= run.size()) return;
    data += run.begin + lane();
    double sums[Outputs];
    FARFIELD_UNROLL
    for (int output = 0; output < Outputs; ++output)
      sums[output] = data[output * stride] + values[output] * gains[output];
    FARFIELD_UNROLL
    for (int output = 0; output < Outputs; ++output) data[output * stride] = sums[output];
  }

  FARFIELD_INLINE void start_row(Real* row, int /*length*/) { writes_ = writes_ && row != nullptr; }

  /// Each lane in turn keeps a sum, so that the team waits for memory once for all of them.
  FARFIELD_INLINE void add_to_row(Real* row, int index, Values value) {
    FARFIELD_UNROLL
    for (int step = width / 2; step > 0; step /= 2) value += __shfl_xor_sync(whole_warp, value, step);
    if (lane() == kept_) {
      index_ = index;
      sum_ = value;
    }
    if (++kept_ == width) finish_row(row, 0);
  }

  FARFIELD_INLINE void finish_row(Real* row, int /*length*/) {
    if (writes_ && lane() < kept_) row[index_] += sum_;
    kept_ = 0;
    __syncwarp();  // Another lane may be the next to add to that entry.
  }

 private:
  static_assert(width <= 9,
                "the sums that a team keeps at once must be different entries of the shortest row");

  FARFIELD_INLINE static int lane() { return thread_in_block() % width; }

  bool writes_;
  int kept_ = 0;
  int index_ = 0;
  Real sum_ = 0;
};

template <class Real, class Body>
struct TeamLoop : TaskShape {
  static constexpr int blocks = sizeof(Real) == sizeof(float) ? 6 : 4;

  Range items;
  Body body;

  FARFIELD_INLINE void operator()() const {
    const auto item = static_cast<int>(thread_in_grid() / Team<Real>::width);
    const int end = items.end();
    if (!any_lane(item < end)) return;
    Team<Real> team(item < end);
    body(std::min(item, end - 1), team);
  }
};

template <class Real, class Body>
void for_each_team(Device& device, const char* name, Range items, int /*row_length*/, const Body& body) {
  device.launch(name, divide_up(items.limit, TaskShape::threads / Team<Real>::width),
                TeamLoop<Real, Body>{{}, items, body});
}

/// A warp takes a few items, and deals their points to its lanes, so that none idles for a leaf being small.
template <class Real, class Body>
struct PointLoop : TaskShape {
  static constexpr int blocks = TeamLoop<Real, Body>::blocks;
  static constexpr int warp_items = 4;

  Range items;
  Body body;

  FARFIELD_INLINE void operator()() const {
    const auto first = static_cast<int>(thread_in_grid() / warp_size) * warp_items;
    const int last = items.end() - 1;
    if (first > last) return;
    int ends[warp_items];
    FARFIELD_UNROLL
    for (int step = 0; step < warp_items; ++step)
      ends[step] = body.points_of(std::min(first + step, last)).end;
    for (int point = body.points_of(first).begin + lane_in_warp(); point < ends[warp_items - 1];
         point += warp_size) {
      int item = first;
      FARFIELD_UNROLL
      for (int step = 0; step + 1 < warp_items; ++step) item += ends[step] <= point ? 1 : 0;
      body(item, Run{point, point + 1}, Team<Real, 1>(true));
    }
  }
};

template <class Real, class Body>
void for_points_of_each(Device& device, const char* name, Range items, const Body& body) {
  using Task = PointLoop<Real, Body>;
  device.launch(name, divide_up(items.limit, Task::threads / warp_size * Task::warp_items),
                Task{{}, items, body});
}

}  // namespace farfield::FARFIELD_BACKEND
