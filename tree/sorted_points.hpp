// The plan's own copy of one kind of point, in the tree's order.
//
// The caller's points are the members. Sorting gives each a slot, and each slot leads to a stored point. A
// leaf of copies of one point keeps its slots but stores the point once. Within a leaf, slots are in the
// caller's order, whatever the threads did.
#pragma once

#include "kernels/backend.hpp"
#include "tree/bounds.hpp"

namespace farfield::FARFIELD_BACKEND {

struct SortedPoints {
  PointArrays points;
  int count = 0;
  int members = 0;
  const int* member_in = nullptr;  ///< For each slot; null where the order is the caller's.
  const int* point_in = nullptr;   ///< For each slot; null where nothing is merged.

  [[nodiscard]] FARFIELD_INLINE int member(int slot) const {
    return member_in != nullptr ? member_in[slot] : slot;
  }
  [[nodiscard]] FARFIELD_INLINE int point(int slot) const {
    return point_in != nullptr ? point_in[slot] : slot;
  }
};

class PointStorage {
 public:
  PointArrays reserve(Device& device, int count) {
    PointArrays arrays;
    for (int axis = 0; axis < 3; ++axis) arrays.axis[axis] = axes_[axis].reserve(device, count);
    return arrays;
  }

 private:
  Buffer<double> axes_[3];
};

/// The points as the caller ordered them, for a sum without a tree. With a bad point, nothing is copied.
inline SortedPoints copy_points(Device& device, const Cloud& cloud, const Bounds* bounds,
                                PointStorage& storage) {
  const PointArrays points = storage.reserve(device, cloud.count);
  device.for_each("copy points", {cloud.count}, [=] FARFIELD_DEVICE(int point) {
    if (!bounds->are_good()) return;
    FARFIELD_UNROLL
    for (int axis = 0; axis < 3; ++axis) points.axis[axis][point] = cloud(point, axis);
  });
  return {points, cloud.count, cloud.count};
}

}  // namespace farfield::FARFIELD_BACKEND
