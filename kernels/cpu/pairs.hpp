// P2P on the CPU: shares the blocks among threads.
//
// Where the targets are the sources, each thread owns one stretch of the points. A pair within a stretch is
// computed once for both ends, and a pair across two is computed by each owner for its own end. No thread
// writes another's results, and the stretches depend on the input and the thread count alone.
#pragma once

#include <algorithm>

#include "kernels/cpu/device.hpp"
#include "kernels/cpu/pair_block.hpp"

namespace farfield::FARFIELD_BACKEND {

/// `owned` is the stretch of points that this thread may write, or empty to compute every pair one way.
template <class Summer, class Work>
void sum_item(Summer& summer, const Work& work, int item, Run owned) {
  for (int part = 0, parts = work.parts(item); part < parts; ++part) {
    const PairBlock block = work.block(item, part);
    if (block.targets.size() == 0) continue;
    summer.start(block);
    for (int64_t index = block.first_run; index < block.last_run && owned.size() > 0; ++index) {
      const auto [points, role] = work.run(block, index);
      if (role == Role::leads) {
        summer.add_sources({std::max(points.begin, owned.begin), std::min(points.end, owned.end)}, true);
      }
    }
    for (int64_t index = block.first_run; index < block.last_run; ++index) {
      const auto [points, role] = work.run(block, index);
      if (role == Role::own || owned.size() == 0) {
        summer.add_sources(points, false);
      } else if (points.begin < owned.begin || points.end > owned.end) {
        summer.add_sources({points.begin, std::min(points.end, owned.begin)}, false);
        summer.add_sources({std::max(points.begin, owned.end), points.end}, false);
      }
    }
    summer.finish();
  }
}

/// The running total of the pairs in mutual work, item by item.
template <class Work>
void count_pairs(Device& device, const Work& work, int64_t* totals) {
  const auto pairs_of = [&](int item) {
    const PairBlock block = work.block(item, 0);
    int64_t sources = 0;
    for (int64_t index = block.first_run; index < block.last_run; ++index) {
      sources += work.run(block, index).points.size();
    }
    return sources * block.targets.size();
  };
  device.scan("count pairs", work.items, pairs_of, totals, Weight::heavy);
}

template <class Real, class Work>
void sum_with(Device& device, const Work& work, const TileLoops<Real>& loops) {
  Workers& workers = device.workers();
  const bool mutual = work.mutual && loops.terms[1] != nullptr;
  const int count = work.items.end();
  const int parts = std::min(count, mutual ? workers.count() : 64 * workers.count());
  int64_t* totals = nullptr;
  if (mutual && parts > 1) {
    totals = device.pair_totals.reserve(device, count + 1);
    count_pairs(device, work, totals);
  }
  const auto first_item = [&](int part) {
    if (totals == nullptr || part == parts) return part_of(count, part, parts).begin;
    return static_cast<int>(std::lower_bound(totals, totals + count, totals[count] / parts * part) - totals);
  };
  const int rows = work.sets * (loops.inputs + loops.outputs);
  auto* rooms = device.scratch<typename BlockSummer<Real>::Row>(workers.team_size() * rows);
  workers.run(parts, [&](int part, int worker) {
    const Run items{first_item(part), first_item(part + 1)};
    if (items.size() == 0) return;
    Run owned;
    if (mutual) {
      owned = {work.block(items.begin, 0).targets.begin, work.block(items.end - 1, 0).targets.end};
    }
    BlockSummer<Real> summer(work, loops, rooms + worker * rows, owned.end, workers, worker);
    for (int item = items.begin; item < items.end && !summer.stopped(); ++item) {
      sum_item(summer, work, item, owned);
    }
  });
}

/// Adds `Pair` over all the work's pairs, in precision `Real`, which is the one that `accuracy` names.
template <class Pair, class Real, class Work>
void sum_pairs(Device& device, const char* /*name*/, const Work& work, Accuracy accuracy) {
  sum_with(device, work, tile_loops_for<Pair, Real>(accuracy));
}

}  // namespace farfield::FARFIELD_BACKEND
