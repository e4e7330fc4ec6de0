#include "fmm/bem/clusters.hpp"

namespace farfield::bem {
namespace {

struct Located {
  Point point;
  int index;
};

void halve(std::span<Located> points, int first_count) {
  meshing::Bounds bounds;
  for (const Located& located : points) bounds.include(located.point);
  const Point extent = bounds.upper - bounds.lower;
  const auto axis = std::ranges::max_element(extent) - extent.begin();
  std::nth_element(points.begin(), points.begin() + first_count, points.end(),
                   [axis](const Located& a, const Located& b) { return a.point[axis] < b.point[axis]; });
}

Cluster merged(std::span<const Cluster> parts) {
  Cluster whole;
  for (const Cluster& part : parts) {
    whole.centre = whole.centre + 1.0 / static_cast<double>(parts.size()) * part.centre;
    whole.direction =
        whole.direction + (dot(whole.direction, part.direction) < 0 ? -1.0 : 1.0) * part.direction;
  }
  if (length(whole.direction) > 0) whole.direction = meshing::unit(whole.direction);
  for (const Cluster& part : parts) {
    const Point offset = part.centre - whole.centre;
    const double turn = turn_between(part.direction, whole.direction);
    whole.widest = std::max(whole.widest, part.widest);
    whole.radius = std::max(whole.radius, length(offset) + part.radius);
    whole.thickness = std::max(whole.thickness,
                               std::fabs(dot(offset, whole.direction)) + part.thickness + turn * part.radius);
    whole.spread = std::max(whole.spread, turn + part.spread);
  }
  return whole;
}

}  // namespace

ClusterTree::ClusterTree(const Machine& machine, int count, const std::function<Cluster(int)>& single)
    : order_(count), leaves_(bands_for(count)), nodes_(2 * leaves_.size() - 1) {
  std::vector<Located> points(count);
  machine.for_each(count, 4096, [&](int index) { points[index] = {single(index).centre, index}; });
  std::vector<std::vector<Branch>> levels{{{0, 0, bands()}}};
  for (int in_part = 1; !levels.back().empty();
       in_part = std::max(1, static_cast<int>(levels.back().size() / 64))) {
    const std::vector<Branch>& level = levels.back();
    machine.for_each(level.size(), in_part, [&](int index) {
      const Branch branch = level[index];
      const int first = branch.first_band * band_height;
      if (branch.bands > 1)
        halve(std::span(points).subspan(first, std::min(branch.bands * band_height, count - first)),
              branch.first().bands * band_height);
    });
    std::vector<Branch> next;
    for (const Branch& branch : level) {
      if (branch.bands > 1) next.insert(next.end(), {branch.first(), branch.second()});
    }
    levels.push_back(std::move(next));
  }
  std::ranges::transform(points, order_.begin(), &Located::index);
  for (; !levels.empty(); levels.pop_back()) {
    machine.for_each(levels.back().size(), 512, [&](int index) {
      const Branch branch = levels.back()[index];
      if (branch.bands > 1) {
        nodes_[branch.node] = merged(std::array{nodes_[branch.first().node], nodes_[branch.second().node]});
        return;
      }
      Cluster parts[band_height];
      const Cluster* end = std::ranges::transform(members(branch.first_band), parts, std::cref(single)).out;
      nodes_[branch.node] = merged({+parts, end});
      leaves_[branch.first_band] = branch.node;
    });
  }
}

std::vector<int> ClusterTree::padded_order() const {
  std::vector<int> padded = order_;
  padded.resize(leaves_.size() * band_height, -1);
  return padded;
}

}  // namespace farfield::bem
