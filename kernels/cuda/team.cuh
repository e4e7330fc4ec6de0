// A team works on a run of points a pack at a time; cpu/team.hpp says what each step does. On a GPU it is a
// warp, and each thread holds one lane.
#pragma once

#include "kernels/cuda/device.cuh"

namespace farfield::FARFIELD_BACKEND {

template <class Real>
struct Team {
  using Values = Real;
  static constexpr int width = warp_size;

  template <class Map>
  FARFIELD_INLINE Values read(const double* data, Run run, Map map) const {
    return lane_in_warp() < run.size() ? static_cast<Real>(map(data[run.begin + lane_in_warp()])) : Real{0};
  }

  FARFIELD_INLINE void add(double* data, Run run, Values value, double gain) const {
    if (lane_in_warp() < run.size()) data[run.begin + lane_in_warp()] += value * gain;
  }

  FARFIELD_INLINE void start_row(Real* /*row*/, int /*length*/) const {}
  FARFIELD_INLINE void add_to_row(Real* row, int index, Values value) const {
    FARFIELD_UNROLL
    for (int step = warp_size / 2; step > 0; step /= 2) value += __shfl_xor_sync(whole_warp, value, step);
    if (lane_in_warp() == 0) row[index] += value;
  }
  FARFIELD_INLINE void finish_row(Real* /*row*/, int /*length*/) const {}
};

template <class Real, class Body>
__global__ void team_kernel(int items, Body body) {
  const int64_t item = thread_in_grid() / warp_size;
  if (item < items) body(static_cast<int>(item), Team<Real>{});
}

template <class Real, class Body>
void for_each_team(Device& device, const char* name, int items, int /*row_length*/, const Body& body) {
  constexpr int warps = 4;
  device.launch(name, team_kernel<Real, Body>, divide_up(items, warps), warps * warp_size, 0, items, body);
}

}  // namespace farfield::FARFIELD_BACKEND
