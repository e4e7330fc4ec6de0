// A tree built on any back end, copied to the host in plain terms.
#pragma once

#include <array>
#include <optional>
#include <vector>

namespace farfield {

struct TreeRequest {
  std::vector<std::array<double, 3>> sources;
  std::optional<std::vector<std::array<double, 3>>> targets;
  int leaf_size = 0;
  int proxy_limit = 0;
  int threads = 1;
  std::vector<int> far_lists;  ///< The cells that M2L's terms draw on, octant by octant.
};

struct Snapshot {
  struct Span {
    int begin;
    int end;
    bool operator==(const Span&) const = default;
  };

  struct Box {
    Span points[2];
    int parent;
    int level;
    bool leaf;
    double half_width;
    double centre[3][2];  ///< High and low parts.
    bool operator==(const Box&) const = default;
  };

  enum class Way { far, leads, follows, own, from_proxies, to_proxies };

  /// A target box takes a run of sources, which are all of `source_box` where that is not -1.
  struct Meeting {
    Way way;
    int target_box;
    int source_box;
    Span sources;
    bool operator==(const Meeting&) const = default;
  };

  std::vector<Box> boxes;
  std::vector<Meeting> meetings;
  std::vector<double> stored[2][3];  ///< For each kind and axis.
  std::vector<int> point_of[2];      ///< For each of the caller's points.
  bool operator==(const Snapshot&) const = default;
};

// clang-format off
namespace cpu_baseline { Snapshot take_snapshot(const TreeRequest& request); }
namespace cpu_avx2 { Snapshot take_snapshot(const TreeRequest& request); }
namespace cpu_avx512 { Snapshot take_snapshot(const TreeRequest& request); }
namespace cuda_gpu { Snapshot take_snapshot(const TreeRequest& request); }
// clang-format on

}  // namespace farfield
