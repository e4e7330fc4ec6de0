// The levels that share their operators, with their expansions.
#pragma once

#include <vector>

#include "fmm/engine/device_operators.hpp"
#include "fmm/engine/rows.hpp"
#include "tree/octree.hpp"

namespace farfield::FARFIELD_BACKEND {

/// Levels that share their M2L.
template <class Real>
struct FarLevels {
  const OperatorView<Real>* operators;
  Range parents;  ///< In the list of branches.
};

template <class Real>
struct Tier {
  const OperatorView<Real>* operators;
  Run levels;
  Run boxes;  ///< In the one tier of a kernel without a wavenumber, up to their limit.
  std::vector<FarLevels<Real>> far;
  Range heavy;  ///< In the list of heavy boxes.
  bool has_leaves;
  Rows<Real> multipoles;
  Rows<Real> locals;

  [[nodiscard]] const TableView<Real>& table(int translation) const { return operators->tables[translation]; }
  [[nodiscard]] bool is_whole_tree() const { return levels.begin == 0; }
};

template <class Real>
class TierStorage {
 public:
  /// From the top down. `counts` is empty for a kernel without a wavenumber.
  const std::vector<Tier<Real>>& lay_out(Device& device, const Tree& tree, const std::vector<Rung>& ladder,
                                         const LevelCounts& counts, const Layout& layout,
                                         const DeviceSettings& settings) {
    tiers_.clear();
    const std::vector<const OperatorView<Real>*> views = operators_.of_ladder(device, ladder, settings);
    int64_t size = 0;
    for (std::size_t index = 0; index < ladder.size(); ++index) {
      const auto& [first, end, request] = ladder[index];
      if (request.full_degree && request.far) {
        tiers_.back().far.push_back(
            {views[index],
             parents_of(tree, {first, end}, most_on_level(end - 1, tree.all_branches().limit))});
        continue;
      }
      Range parents = tree.all_branches();
      Tier<Real> tier{views[index],
                      {first, end},
                      {0, Tree::limit_for(tree.status.boxes)},
                      {},
                      tree.all_heavy_boxes(),
                      request.order >= 0,
                      {},
                      {}};
      if (!tier.is_whole_tree()) {
        tier.boxes = {counts.box_begin[first], counts.box_begin[end]};
        parents =
            parents_of(tree, tier.levels, counts.branch_begin[end - 1] - counts.branch_begin[first - 1]);
        tier.heavy = {request.proxies ? std::min(tier.heavy.limit, tier.boxes.size()) : 0,
                      tree.lists.heavy_ranks + tier.boxes.end, tree.lists.heavy_ranks + tier.boxes.begin};
      }
      if (request.far) tier.far.push_back({views[index], parents});
      tier.multipoles = {nullptr,      tier.boxes.begin, tier.boxes.size() + 1, views[index]->row_length,
                         layout.parts, layout.sets};
      size += tier.multipoles.size();
      tiers_.push_back(tier);
    }
    Real* multipoles = multipoles_.reserve(device, size);
    Real* locals = locals_.reserve(device, size);
    for (Tier<Real>& tier : tiers_) {
      tier.multipoles.data = std::exchange(multipoles, multipoles + tier.multipoles.size());
      tier.locals = tier.multipoles.in(std::exchange(locals, locals + tier.multipoles.size()));
    }
    return tiers_;
  }

  [[nodiscard]] const std::vector<Tier<Real>>& latest() const { return tiers_; }

 private:
  static Range parents_of(const Tree& tree, Run levels, int limit) {
    const int* branch_begin = tree.state->branch_begin;
    return {limit, branch_begin + levels.end - 1, branch_begin + levels.begin - 1};
  }

  DeviceOperators<Real> operators_;
  Buffer<Real> multipoles_;
  Buffer<Real> locals_;
  std::vector<Tier<Real>> tiers_;
};

}  // namespace farfield::FARFIELD_BACKEND
