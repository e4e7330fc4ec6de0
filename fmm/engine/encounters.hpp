// Which points meet in each pair loop: tiles and neighbour bookmarks, told in the terms of pair_work.hpp.
#pragma once

#include <algorithm>
#include <string_view>

#include "tree/near_lists.hpp"

namespace farfield::FARFIELD_BACKEND {

enum class Encounter : int {
  all,           ///< Every target and source. An item is a tile of targets and a slice of the sources.
  near,          ///< P2P, in the frame of the target leaf.
  from_proxies,  ///< M2P: the proxy charges of boxes at a leaf's targets, each in that box's frame.
  to_proxies,  ///< P2L: the potential of larger leaves' sources at a box's proxy points, in that box's units.
};

/// Each slice has a field of its own.
struct Tiling {
  Frame frame;
  int source_count = 0;
  Range target_range;
  int tile_targets = 0;
  int first_tile = 0;
  int slices = 1;
  int64_t slice_stride = 0;
};

/// Item `i` is box `listed[i]`, and has row `i` of the list.
struct Listing {
  TreeView tree;
  const int* listed = nullptr;
  const int64_t* bookmarks = nullptr;
  const SourceRun* runs = nullptr;
  const int* boxes = nullptr;  ///< In place of the runs, for M2P.
  double unit = 1;             ///< The sum's unit of length.
};

/// The boxes whose proxy points a loop has. Each heavy one among them has a row of values.
struct ProxyBoxes {
  Run boxes;
  const int* heavy_ranks = nullptr;
  int count = 0;
  int row_length = 0;

  [[nodiscard]] FARFIELD_INLINE bool has(int box) const { return box >= boxes.begin && box < boxes.end; }

  [[nodiscard]] FARFIELD_INLINE int64_t start_of(int box) const {
    return int64_t{heavy_ranks[box] - heavy_ranks[boxes.begin]} * row_length;
  }
};

/// One type for every encounter, so that each kind of pair is compiled once.
struct PairWork : PairArrays {
  Encounter encounter = Encounter::all;
  Tiling tiling;
  Listing listing;
  ProxyBoxes proxies;

  [[nodiscard]] bool is_even() const { return encounter == Encounter::all; }

  [[nodiscard]] FARFIELD_INLINE int parts(int item) const {
    if (encounter == Encounter::all || encounter == Encounter::near) return 1;
    const auto entries = static_cast<int>(listing.bookmarks[item + 1] - listing.bookmarks[item]);
    if (encounter == Encounter::from_proxies) return entries;
    return entries > 0 && proxies.has(listing.listed[item]) ? 1 : 0;
  }

  [[nodiscard]] FARFIELD_INLINE PairBlock block(int item, int part) const {
    if (encounter == Encounter::all) return tile(item);
    const TreeView& tree = listing.tree;
    const int own = listing.listed[item];
    const int64_t first = listing.bookmarks[item];
    const int framed = encounter == Encounter::from_proxies ? listing.boxes[first + part] : own;
    const Frame frame = tree.frame(framed);
    const double zoom = frame.scale * listing.unit;
    PairBlock block{
        frame, frame, tree.boxes[own].points[target_kind], first, listing.bookmarks[item + 1], 0, 0,
        zoom,  zoom};
    // This puts the proxy points on the faces of the box whose frame the other points are in.
    const Frame proxy_frame{{}, tree.root.mantissa};
    if (encounter == Encounter::from_proxies) {
      block.source_frame = proxy_frame;
      block.last_run = first + (proxies.has(framed) ? 1 : 0);
      block.strength_shift = proxies.start_of(framed);
    } else if (encounter == Encounter::to_proxies) {
      block.target_frame = proxy_frame;
      block.targets = {0, proxies.count};
      block.field_shift = proxies.start_of(own);
      block.gain = tree.root.mantissa;
    }
    return block;
  }

  [[nodiscard]] FARFIELD_INLINE SourceRun run(const PairBlock& block, int64_t index) const {
    if (encounter == Encounter::from_proxies) return {{0, proxies.count}};
    if (encounter != Encounter::all) return listing.runs[index];
    if (!mutual) return {part_of(tiling.source_count, static_cast<int>(index), tiling.slices)};
    if (index == 0) return {{0, block.targets.begin}, Role::follows};
    return index == 1 ? SourceRun{block.targets, Role::own}
                      : SourceRun{{block.targets.end, tiling.source_count}, Role::leads};
  }

 private:
  [[nodiscard]] FARFIELD_INLINE PairBlock tile(int item) const {
    const int first = (tiling.first_tile + item / tiling.slices) * tiling.tile_targets;
    const int slice = item % tiling.slices;
    return {tiling.frame,
            tiling.frame,
            {first, std::clamp(tiling.target_range.end(), first, first + tiling.tile_targets)},
            slice,
            slice + (mutual ? 3 : 1),
            0,
            slice * tiling.slice_stride};
  }
};

using PairLoop = void (*)(Device& device, const char* name, const PairWork& work, Accuracy accuracy);

/// All that is compiled for one kernel.
struct PairLoops {
  bool complex = false;
  double cost = 1;
  PairLoop field[quantity_count][2] = {};  ///< For each order, without and with dipoles.
  PairLoop magnitudes = nullptr;           ///< In double precision, whatever the grade.
  PairLoop plain_magnitudes = nullptr;     ///< Of charges, up to the gradient. Null where that saves little.
};

/// By the name of a scalar kernel, or of a family of vector kernels.
PairLoops pair_loops_of(std::string_view kernel);

}  // namespace farfield::FARFIELD_BACKEND
