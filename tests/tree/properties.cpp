// What holds of every tree, on seeded random clouds with small leaves.
#include <cmath>
#include <map>

#include "fmm/operators/operators.hpp"
#include "tests/support/devices.hpp"
#include "tests/tree/snapshot.hpp"

namespace farfield::testing {
namespace {

using Way = Snapshot::Way;

Snapshot snapshot_on(const std::string& device, const TreeRequest& request) {
#ifdef FARFIELD_WITH_CUDA
  if (device.starts_with("cuda")) return cuda_gpu::take_snapshot(request);
#endif
#ifdef FARFIELD_WITH_AVX512
  if (device == "cpu:avx512") return cpu_avx512::take_snapshot(request);
#endif
#ifdef FARFIELD_WITH_AVX2
  if (device == "cpu:avx2") return cpu_avx2::take_snapshot(request);
#endif
  REQUIRE(device == "cpu:baseline");
  return cpu_baseline::take_snapshot(request);
}

TreeRequest random_request(int seed) {
  const char* kinds[] = {"cube", "sphere", "plummer", "lattice", "clusters", "copies", "outlier", "nested"};
  bench::Random random(seed);
  const auto below = [&](int limit) { return static_cast<int>(random.uniform() * limit); };
  TreeRequest request;
  request.sources = bench::make_points(kinds[seed % 8], 1 + below(400), seed);
  if (below(2) == 0) request.targets = bench::make_points(kinds[below(8)], 1 + below(400), seed + below(2));
  request.leaf_size = 1 + below(12);
  request.proxy_limit = below(20);
  for (int octant = 0; octant < 8; ++octant) {
    const auto operators = shared_operators<double>({.degree = 2, .shape = {8, 16}}, nullptr, {});
    for (const Term& term : operators->tables[multipole_to_local].terms) {
      request.far_lists.insert(request.far_lists.end(), term.cells[octant], term.cells[octant] + term.images);
    }
  }
  return request;
}

/// How far a stored point is from a box's centre along the farthest axis, in half widths.
long double reach(const Snapshot& tree, const Snapshot::Box& box, int kind, int point) {
  long double farthest = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const long double coordinate = tree.stored[kind][axis][point];
    farthest = std::max(farthest, std::fabs(coordinate - box.centre[axis][0] - box.centre[axis][1]));
  }
  return farthest / box.half_width;
}

long double least_reach(const Snapshot& tree, const Snapshot::Box& box, int kind, Snapshot::Span points) {
  long double least = HUGE_VAL;
  for (int point = points.begin; point < points.end; ++point) {
    least = std::min(least, reach(tree, box, kind, point));
  }
  return least;
}

void check_points(const TreeRequest& request, const Snapshot& tree) {
  int misplaced = 0;
  for (int kind = 0; kind < 2; ++kind) {
    const Points& given = kind == 1 && request.targets ? *request.targets : request.sources;
    REQUIRE(tree.point_of[kind].size() == given.size());
    CHECK(tree.boxes[0].points[kind] == Snapshot::Span{0, static_cast<int>(tree.stored[kind][0].size())});
    for (std::size_t member = 0; member < given.size(); ++member) {
      for (int axis = 0; axis < 3; ++axis) {
        misplaced += tree.stored[kind][axis].at(tree.point_of[kind][member]) != given[member][axis];
      }
    }
  }
  CHECK(misplaced == 0);
}

void check_boxes(const TreeRequest& request, const Snapshot& tree) {
  int outside = 0;
  int empty = 0;
  int overfull = 0;
  int out_of_order = 0;
  for (std::size_t index = 0; index < tree.boxes.size(); ++index) {
    const Snapshot::Box& box = tree.boxes[index];
    empty += box.points[0].begin == box.points[0].end && box.points[1].begin == box.points[1].end;
    out_of_order += index > 0 && (box.parent < tree.boxes[index - 1].parent ||
                                  box.level != tree.boxes[box.parent].level + 1);
    for (int kind = 0; kind < 2; ++kind) {
      overfull += box.leaf && box.points[kind].end - box.points[kind].begin > request.leaf_size;
      for (int point = box.points[kind].begin; point < box.points[kind].end; ++point) {
        outside += reach(tree, box, kind, point) > 1;
      }
    }
  }
  CHECK(outside == 0);
  CHECK(empty == 0);
  CHECK(overfull == 0);
  CHECK(out_of_order == 0);
}

/// Expansions are used only a whole box width or more from their box, and each pair is covered once.
void check_meetings(const TreeRequest& request, const Snapshot& tree) {
  const std::size_t sources = tree.stored[0][0].size();
  std::vector<int> times(tree.stored[1][0].size() * sources);
  std::vector<Way> ways(times.size());
  int too_close = 0;
  for (const Snapshot::Meeting& meeting : tree.meetings) {
    const Snapshot::Box& box = tree.boxes[meeting.target_box];
    if (meeting.way == Way::far || meeting.way == Way::to_proxies) {
      too_close += least_reach(tree, box, 0, meeting.sources) < 3;
    }
    if (meeting.source_box >= 0) {
      too_close += least_reach(tree, tree.boxes[meeting.source_box], 1, box.points[1]) < 3;
    }
    for (int target = box.points[1].begin; target < box.points[1].end; ++target) {
      for (int source = meeting.sources.begin; source < meeting.sources.end; ++source) {
        ++times[target * sources + source];
        ways[target * sources + source] = meeting.way;
      }
    }
  }
  CHECK(too_close == 0);
  CHECK(std::ranges::count(times, 1) == std::ssize(times));

  int one_sided = 0;
  for (std::size_t pair = 0; pair < ways.size() && !request.targets; ++pair) {
    one_sided +=
        (ways[pair] == Way::leads) != (ways[pair % sources * sources + pair / sources] == Way::follows);
  }
  CHECK(one_sided == 0);
}

TEST_CASE("every source-target pair is covered exactly once, by a near or a far interaction") {
  on_each_device([](const std::string& device) {
    std::map<Way, int> seen;
    for (int seed = 0; seed < static_cast<int>(sized(240, 24)); ++seed) {
      CAPTURE(seed);
      const TreeRequest request = random_request(seed);
      const Snapshot tree = snapshot_on(device, request);
      check_points(request, tree);
      check_boxes(request, tree);
      check_meetings(request, tree);
      for (const Snapshot::Meeting& meeting : tree.meetings) ++seen[meeting.way];
    }
    CHECK(seen.size() == 6);
  });
}

TEST_CASE("every back end and any number of threads build the same tree") {
  TreeRequest request = random_request(0);
  request.sources = bench::make_points("clusters", sized(60'000, 20'000));
  request.targets = bench::make_points("copies", 20'000);
  request.leaf_size = request.proxy_limit = 100;
  const Snapshot serial = cpu_baseline::take_snapshot(request);
  check_points(request, serial);
  check_boxes(request, serial);
  request.threads = 3;
  on_each_device([&](const std::string& device) { CHECK((snapshot_on(device, request) == serial)); });
}

TEST_CASE("many copies of a point are stored once, however near another point is") {
  TreeRequest request = random_request(0);
  request.sources.assign(1000, {0.5, 0.25, 1});
  request.sources[400][2] = std::nextafter(1.0, 2.0);
  request.sources[700] = {-1, -1, -1};
  request.targets.reset();
  on_each_device([&](const std::string& device) {
    const Snapshot tree = snapshot_on(device, request);
    CHECK(tree.stored[0][0].size() == 3);
    check_points(request, tree);
    check_boxes(request, tree);
    check_meetings(request, tree);
  });
}

}  // namespace
}  // namespace farfield::testing
