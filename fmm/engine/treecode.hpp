// The Barnes-Hut treecode. Each leaf walks down from the root, and opens every box that is too near.
//
// A box's multipole expansion acts through its proxy points. Those are stored after the sources, as more of
// them, so that the whole sum is one pair loop, for any kernel.
#pragma once

#include <numbers>

#include "fmm/engine/phase_log.hpp"
#include "fmm/engine/proxies.hpp"

namespace farfield::FARFIELD_BACKEND {

struct Opening {
  double half_widths = 0;  ///< As in `Recipe`.
  double clearance = 0;    ///< A box is also opened if any of it lies this near, in the caller's units.
};

struct TreecodeRow {
  TreeView tree;
  const int* leaves;
  const int* proxy_bookmarks;
  const float* openings;  ///< Of each box with proxy points, in its half widths.
  int first_proxy;
  bool lists_sources;
  bool lists_proxies;

  template <class Add>
  FARFIELD_INLINE void operator()(int rank, Add add) const {
    const int leaf = leaves[rank];
    if (tree.boxes[leaf].points[target_kind].size() == 0) return;
    RunJoiner sources;
    RunJoiner proxies;
    tree.descend(0, [&](int box) {
      const Run own{first_proxy + proxy_bookmarks[box], first_proxy + proxy_bookmarks[box + 1]};
      if (own.size() > 0 && is_far(leaf, box)) {
        if (lists_proxies) proxies.take(own, add);
        return false;
      }
      if (lists_sources && tree.boxes[box].is_leaf()) sources.take(tree.boxes[box].points[source_kind], add);
      return true;
    });
    sources.take({}, add);
    proxies.take({}, add);
  }

 private:
  [[nodiscard]] FARFIELD_INLINE bool is_far(int leaf, int box) const {
    const double leaf_half = tree.root.half_width(tree.boxes[leaf].level);
    const double per_half = 1 / tree.root.half_width(tree.boxes[box].level);
    double square = 0;
    FARFIELD_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      square += squared_size(std::max(std::fabs(tree.apart(leaf, box, axis)) - leaf_half, 0.0) * per_half);
    return square >= squared_size(openings[box]);
  }
};

/// A box has proxy points if they are fewer than its sources, and if the caller's coordinates can hold them.
inline void count_proxies(Device& device, const TreeView& tree, Run boxes, int count, double tolerance,
                          int* counts) {
  device.for_each("count proxies", {boxes.size()}, [=] FARFIELD_DEVICE(int index) {
    const int box = boxes.begin + index;
    bool serves = tree.boxes[box].level >= 2 && tree.boxes[box].points[source_kind].size() > count;
    for (const DoubleDouble centre : tree.centres[box].axis)
      serves =
          serves && 4e-16 * std::fabs(centre.high) < tolerance * tree.root.half_width(tree.boxes[box].level);
    counts[box] = serves ? count : 0;
  });
}

/// Writes a tier's proxy points and their charges into arrays that start at the first proxy.
template <class Real>
struct PlaceProxies {
  TreeView tree;
  const int* bookmarks;
  PointArrays on_box;
  Rows<Real> charges;
  PointArrays points;
  double* strengths;
  int64_t channel_stride;

  FARFIELD_INLINE void operator()(int row) const {
    const int box = charges.first + row;
    const double half = tree.root.half_width(tree.boxes[box].level);
    for (int place = bookmarks[box], proxy = 0; place < bookmarks[box + 1]; ++place, ++proxy) {
      FARFIELD_UNROLL
      for (int axis = 0; axis < 3; ++axis)
        points.axis[axis][place] = (tree.centres[box].axis[axis] + half * on_box.axis[axis][proxy]).high;
      for (int channel = 0; channel < charges.sets; ++channel)
        strengths[channel * channel_stride + place] =
            charges.channel(channel)[int64_t{row} * charges.length + proxy];
    }
  }
};

/// The error grows with the distance of a box's sources from its centre. So a box is opened from further off
/// the more they crowd to one side, as they do around a dense core.
inline void find_openings(Device& device, const TreeView& tree, int boxes, PointArrays sources,
                          const int* counts, Opening opening, float* openings) {
  device.for_each(
      "find openings", {boxes},
      [=] FARFIELD_DEVICE(int box) {
        if (counts[box] == 0) return;
        const Run points = tree.boxes[box].points[source_kind];
        const int samples = std::min(points.size(), 64);
        const double per_half = 1 / tree.root.half_width(tree.boxes[box].level);
        double square = 0;
        for (int axis = 0; axis < 3; ++axis) {
          double offsets = 0;
          for (int sample = 0; sample < samples; ++sample)
            offsets += sources.axis[axis][points.begin + sample_index(points.size(), sample, samples)] -
                       tree.centres[box].axis[axis].high;
          square += squared_size(offsets * per_half / samples);
        }
        openings[box] = static_cast<float>(std::max(opening.half_widths * (0.9 + 0.4 * std::sqrt(square)),
                                                    opening.clearance * per_half + std::numbers::sqrt3));
      },
      Weight::heavy);
}

inline void scan_proxies(Device& device, int boxes, const int* counts, int* bookmarks) {
  const auto count_of = [=] FARFIELD_DEVICE(int box) { return counts[box]; };
  device.scan("proxy bookmarks", {boxes}, count_of, bookmarks);
}

inline void copy_row(Device& device, double* to, const double* from, int count) {
  device.for_each("copy sources", {count}, [=] FARFIELD_DEVICE(int index) { to[index] = from[index]; });
}

class Treecode {
 public:
  /// Sets the sum's field from the tiers' multipoles, and returns what each leaf took. Unless it is
  /// `whole`, that is the proxy points alone.
  template <class Real>
  List<SourceRun> run(const Translator<Real>& translate, PhaseLog& log, const Tree& tree,
                      const std::vector<Tier<Real>>& tiers, Buffer<Real>& room, const Sum& sum,
                      const Opening& opening, const PairPrecision& precision, bool whole) {
    Device& device = translate.device;
    log.start(device, "proxies");
    const Sum all = with_room_for(device, sum, number_proxies(device, tree, tiers, sum.tolerance));
    for (const Tier<Real>& tier : tiers) {
      if (tier.operators->proxy_count > 0) place_proxies(translate, tree, tier, room, all, sum.sources.count);
    }
    log.start(device, "walk");
    find_openings(device, tree.view, tree.status.boxes, sum.sources.points, counts_.data(), opening,
                  openings_.reserve(device, tree.status.boxes));
    const List<SourceRun> list =
        runs_.build_whole(device, "tree walk", tree.all_leaves(),
                          TreecodeRow{tree.view, tree.leaves, bookmarks_.data(), openings_.data(),
                                      sum.sources.count, whole, true});
    log.start(device, "p2p");
    device.clear(sum.field, int64_t{sum.layout.output_rows()} * sum.targets.count);
    PairWork work = listed_work(all, tree, list);
    work.close_distance = precision.close_distance;
    sum.field_loop()(device, "treecode P2P", work, precision.accuracy);
    return list;
  }

  /// Adds what the latest run left out, for any sum on the same points.
  List<SourceRun> add_sources(Device& device, const Tree& tree, const Sum& sum,
                              const PairPrecision& precision) {
    const List<SourceRun> list =
        source_runs_.build_whole(device, "tree walk", tree.all_leaves(),
                                 TreecodeRow{tree.view, tree.leaves, bookmarks_.data(), openings_.data(),
                                             sum.sources.count, true, false});
    PairWork work = listed_work(sum, tree, list);
    work.close_distance = precision.close_distance;
    sum.field_loop()(device, "treecode P2P", work, precision.accuracy);
    return list;
  }

 private:
  template <class Real>
  static Run boxes_of(const Tree& tree, const Tier<Real>& tier) {
    return {tier.boxes.begin, std::min(tier.boxes.end, tree.status.boxes)};
  }

  /// Returns how many there are.
  template <class Real>
  int number_proxies(Device& device, const Tree& tree, const std::vector<Tier<Real>>& tiers,
                     double tolerance) {
    const int boxes = tree.status.boxes;
    int* counts = counts_.reserve(device, boxes);
    device.clear(counts, boxes);
    for (const Tier<Real>& tier : tiers)
      count_proxies(device, tree.view, boxes_of(tree, tier), tier.operators->proxy_count, tolerance, counts);
    scan_proxies(device, boxes, counts, bookmarks_.reserve(device, boxes + 1));
    return read(device, bookmarks_.data() + boxes);
  }

  /// The sum on a copy of its sources, with uncharged ones after them.
  Sum with_room_for(Device& device, const Sum& sum, int proxies) {
    Sum all = sum;
    const int count = sum.sources.count + proxies;
    all.sources = {points_.reserve(device, count), count, count};
    const int rows = sum.layout.input_rows();
    all.strengths = strengths_.reserve(device, int64_t{rows} * count);
    device.clear(strengths_.data(), int64_t{rows} * count);
    for (int axis = 0; axis < 3; ++axis)
      copy_row(device, all.sources.points.axis[axis], sum.sources.points.axis[axis], sum.sources.count);
    for (int row = 0; row < rows; ++row)
      copy_row(device, strengths_.data() + int64_t{row} * count, sum.strength_row(row), sum.sources.count);
    return all;
  }

  template <class Real>
  void place_proxies(const Translator<Real>& translate, const Tree& tree, const Tier<Real>& tier,
                     Buffer<Real>& room, const Sum& all, int first_proxy) {
    Device& device = translate.device;
    const Run boxes = boxes_of(tree, tier);
    const Rows<Real> charges = Rows<Real>{nullptr,
                                          boxes.begin,
                                          boxes.size() + 1,
                                          round_up(tier.operators->proxy_count, row_alignment),
                                          1,
                                          all.layout.channels()}
                                   .in(device, room)
                                   .clear(device);
    translate(tier.table(multipole_to_proxies), {Route::row_by_row, {boxes.size()}}, tier.multipoles,
              charges);
    PointArrays points = all.sources.points;
    for (double*& axis : points.axis) axis += first_proxy;
    device.for_each(
        "place proxies", {boxes.size()},
        PlaceProxies<Real>{tree.view, bookmarks_.data(), tier.operators->proxies, charges, points,
                           strengths_.data() + first_proxy, int64_t{all.layout.inputs()} * all.sources.count},
        Weight::heavy);
  }

  Buffer<int> counts_;
  Buffer<int> bookmarks_;
  Buffer<float> openings_;
  PointStorage points_;
  Buffer<double> strengths_;
  ListStorage<SourceRun> runs_;
  ListStorage<SourceRun> source_runs_;
};

}  // namespace farfield::FARFIELD_BACKEND
