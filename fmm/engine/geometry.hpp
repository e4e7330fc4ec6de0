// What the engine makes of the caller's points: a tree or a plain copy, and what the kernel can do on them.
#pragma once

#include "fmm/engine/caller_io.hpp"
#include "fmm/engine/origins.hpp"
#include "fmm/softening.hpp"
#include "tree/octree.hpp"

namespace farfield::FARFIELD_BACKEND {

struct Geometry {
  Method method = Method::direct;
  double extent = 0;
  bool single = false;  ///< The caller's positions were.
  Reach reach;
  TreeShape shape;
  const Tree* tree = nullptr;  ///< Null for the direct method.
  LevelCounts counts;          ///< Empty for a kernel without a scale.
  Origins origins;             ///< For an elastic kernel.
};

/// Nothing is stored yet, so that a refusal changes nothing. Only a kernel with a scale needs the `bounds`.
inline Geometry plan_geometry(Device& device, const Job& job, const Size& size, const Clouds& clouds,
                              const Bounds& bounds) {
  Geometry geometry;
  const bool scaled = !job.kernel.polynomial && size.sources > 0 && size.targets > 0;
  const double whole = scaled ? bounds.extent() : 0;
  double served = whole;
  if (scaled) check_phase(job, whole);
  const bool too_wide = scaled && job.method != Method::direct && is_too_wide(job, whole);
  const bool small =
      static_cast<double>(size.sources) * static_cast<double>(size.targets) <= most_unasked_pairs;
  if (too_wide && (!small || size.separate)) {
    // Expansions can still serve one of the clouds, if the other is only distant.
    Buffer<Bounds> own;
    for (int kind = 0; kind < clouds.kinds && is_too_wide(job, served); ++kind) {
      find_bounds(device, {{clouds.of[kind]}}, own.records(device));
      served = read(device, own.data()).extent();
    }
    if (is_too_wide(job, served) && !small) refuse_wavelengths(job, whole);
  }
  if (too_wide && is_too_wide(job, served)) return geometry;
  geometry.method = method_for(job, size, tuning, served);
  geometry.reach = reach_for(job, served, whole);
  geometry.shape = {leaf_size_for(job, size, tuning), proxy_limit_for(job, tuning),
                    geometry.reach.widest_proxies, geometry.reach.smallest_root,
                    narrowest_proxies(job.kernel.softening)};
  return geometry;
}

inline LevelCounts read_levels(Device& device, const Tree& tree) {
  LevelCounts counts{std::ldexp(tree.status.root.mantissa, tree.status.root.exponent),
                     std::vector<int>(tree.status.levels + 1, tree.status.boxes),
                     std::vector<int>(tree.status.levels + 1, tree.status.branches)};
  device.fetch(counts.box_begin.data(), tree.state->level_begin, tree.status.levels);
  device.fetch(counts.branch_begin.data(), tree.state->branch_begin, tree.status.levels);
  device.wait();
  return counts;
}

/// What a sum that is launched behind an unfinished build takes for granted: that the tree is like the last
/// one.
struct Premises {
  TreeStatus assumed;
  TreeRoom room;
  Measure measure;
  int limits[4];  ///< Of the boxes, leaves, branches and heavy boxes.

  [[nodiscard]] FARFIELD_ANYWHERE bool hold(const TreeStatus& status, const Bounds& bounds) const {
    const bool complete = status.outcome == Outcome::complete && status.levels <= room.levels &&
                          status.leaves <= room.leaves && status.entries[0] <= room.entries[0] &&
                          status.entries[1] <= room.entries[1] && status.entries[2] <= room.entries[2];
    const bool within =
        status.boxes <= limits[0] && status.leaves <= limits[1] && status.branches <= limits[2] &&
        status.heavy_boxes <= limits[3] &&
        (assumed.entries[1] + assumed.entries[2] > 0 || status.entries[1] + status.entries[2] == 0);
    return complete && within && status.levels == assumed.levels && status.points[0] == assumed.points[0] &&
           status.points[1] == assumed.points[1] && status.root.mantissa == assumed.root.mantissa &&
           status.root.exponent == assumed.root.exponent && measure.matches(Measure(bounds));
  }
};

/// Holds back the work that follows, unless the premises hold of `tree`, which has the status that is
/// assumed.
inline Premises gate_on_premises(Device& device, const Tree& tree, const TreeRoom& room,
                                 const Measure& measure, const Bounds* bounds, int* gate) {
  const Premises premises{tree.status,
                          room,
                          measure,
                          {Tree::limit_for(tree.status.boxes), tree.all_leaves().limit,
                           tree.all_branches().limit, tree.all_heavy_boxes().limit}};
  const TreeStatus* status = &tree.state->status;
  device.for_each("check premises", {1},
                  [=] FARFIELD_DEVICE(int /*index*/) { *gate = premises.hold(*status, *bounds) ? 1 : 0; });
  device.gate_on(gate);
  return premises;
}

}  // namespace farfield::FARFIELD_BACKEND
