// The fast multipole method: one list of passes, for every kernel, back end and working precision.
#pragma once

#include "fmm/engine/leaf_passes.hpp"
#include "fmm/engine/phase_log.hpp"
#include "fmm/engine/proxies.hpp"
#include "fmm/engine/thin_translation.hpp"

namespace farfield::FARFIELD_BACKEND {

/// What the passes keep from one call to the next.
template <class Real>
struct PassStorage {
  TierStorage<Real> tiers;
  Buffer<Real> harmonics;
  ThinStorage<Real> thin;
  Proxies<Real> proxies;
};

inline void add_near_field(Device& device, const Tree& tree, const Sum& sum, const Recipe& recipe) {
  PairWork work = listed_work(sum, tree, tree.lists.direct);
  work.close_distance = recipe.close_distance;
  work.mutual = !sum.separate;
  sum.field_loop()(device, "P2P", work, recipe.accuracy);
}

template <class Real>
class Passes {
 public:
  /// On the storage's latest tiers.
  Passes(Device& device, PhaseLog& log, PassStorage<Real>& storage, const Tree& tree, const Sum& sum,
         const Recipe& recipe)
      : device_(device),
        log_(log),
        storage_(storage),
        tree_(tree),
        sum_(sum),
        recipe_(recipe),
        tiers_(storage.tiers.latest()),
        translate_{device, tree.view, recipe.accuracy} {}

  /// Sets the sum's field, which lacks P2P's part unless it is `whole`.
  void run(bool whole) {
    find_multipoles();
    for (const Tier<Real>& tier : tiers_) translate_far_boxes(tier);                   // M2L
    start_with_near_field(whole);                                                      // P2P
    if (tree_.uses_proxies()) meet_unequal_boxes();                                    // M2P, P2L
    for (int level = top(); level <= deepest_parents(); ++level) split_locals(level);  // L2L
    for (const Tier<Real>& tier : tiers_) locals_to_particles(tier);                   // L2P
  }

  void find_multipoles() {
    for (const Tier<Real>& tier : tiers_) particles_to_multipoles(tier);                   // P2M
    for (int level = deepest_parents(); level >= top(); --level) merge_multipoles(level);  // M2M
  }

 private:
  /// The boxes of levels 0 and 1 all touch, so expansions start at level 2, if not lower.
  [[nodiscard]] int top() const {
    return tiers_.empty() ? tree_.status.levels : std::max(tiers_[0].levels.begin, 2);
  }
  [[nodiscard]] int deepest_parents() const { return tree_.status.levels - 2; }

  void particles_to_multipoles(const Tier<Real>& tier) {
    log_.start(device_, "p2m");
    tier.multipoles.clear(device_);
    if (!tier.has_leaves) return;
    const int inputs = sum_.layout.inputs();
    const Rows<Real> moments = harmonic_rows(tier, inputs, tier.locals);  // Not in use yet.
    with_leaf_pass(tier, moments, [&](const auto& pass) { sum_moments(device_, tree_.all_leaves(), pass); });
    for (int row = 0; row < moments.parts; ++row) {
      translate_(tier.table(from_moments + row % inputs), leaves_of(tier, source_kind), moments, row,
                 tier.multipoles, row / inputs);
    }
  }

  void merge_multipoles(int level) {
    log_.start(device_, "m2m");
    translate_(on(level).table(multipole_to_multipole),
               {Route::from_children, tree_.branches_on(level), tree_.branches, source_kind},
               on(level + 1).multipoles, on(level).multipoles);
  }

  void translate_far_boxes(const Tier<Real>& tier) {
    log_.start(device_, "m2l");
    tier.locals.clear(device_);
    for (const auto& [operators, branches] : tier.far) {
      const Routing parents{Route::from_far, branches, tree_.branches, target_kind};
      translate_(operators->tables[multipole_to_local], parents, tier.multipoles, tier.locals,
                 operators->complex ? 2 : 1);
      for (int set = 0; set < sum_.layout.sets && !operators->factors.empty(); ++set) {
        translate_thinly(translate_, *operators, parents, tier.multipoles.of_set(set),
                         tier.locals.of_set(set), storage_.thin);
      }
    }
  }

  void start_with_near_field(bool whole) {
    log_.start(device_, "p2p");
    device_.clear(sum_.field, int64_t{sum_.layout.output_rows()} * sum_.targets.count);
    if (whole) add_near_field(device_, tree_, sum_, recipe_);
  }

  void meet_unequal_boxes() {
    log_.start(device_, "proxies");
    // Proxy charges cancel each other in part, which a bare estimate of `1 / r` would spoil.
    const Accuracy accuracy = std::max(recipe_.accuracy, Accuracy::single);
    for (const Tier<Real>& tier : tiers_) {
      storage_.proxies.to_targets(translate_, tree_, tier, sum_, tree_.lists.from_proxies, accuracy);
      storage_.proxies.from_sources(translate_, tree_, tier, sum_, accuracy);
    }
  }

  void split_locals(int level) {
    log_.start(device_, "l2l");
    translate_(on(level).table(local_to_local),
               {Route::from_parent, tree_.branches_on(level), tree_.branches, target_kind}, on(level).locals,
               on(level + 1).locals);
  }

  void locals_to_particles(const Tier<Real>& tier) {
    log_.start(device_, "l2p");
    if (!tier.has_leaves) return;
    // The series of polynomials gives its own gradient.
    const int outputs = tier.is_whole_tree() && sum_.layout.order == 1 ? 1 : sum_.layout.outputs();
    const Rows<Real> coefficients = harmonic_rows(tier, outputs, tier.multipoles);  // No longer in use.
    for (int row = 0; row < coefficients.parts; ++row) {
      translate_(tier.table(to_series + row % outputs), leaves_of(tier, target_kind), tier.locals,
                 row / outputs, coefficients, row);
    }
    with_leaf_pass(tier, coefficients,
                   [&](const auto& pass) { sum_series(device_, tree_.all_leaves(), pass); });
  }

  [[nodiscard]] const Tier<Real>& on(int level) const {
    return *std::ranges::find_if(tiers_, [&](const Tier<Real>& tier) { return level < tier.levels.end; });
  }

  [[nodiscard]] Routing leaves_of(const Tier<Real>& tier, Kind needed) const {
    if (tier.is_whole_tree()) return {Route::in_place, tree_.all_leaves(), tree_.leaves, needed};
    return {Route::in_place, {tier.boxes.size()}, nullptr, needed};
  }

  /// Zeros, so many for each channel. Polynomials are as many as their basis, and may fit the `spare`
  /// rows.
  Rows<Real> harmonic_rows(const Tier<Real>& tier, int for_channel, const Rows<Real>& spare) {
    const Rows<Real> rows{spare.data, spare.first, spare.count, tier.operators->harmonic_length,
                          for_channel * sum_.layout.channels()};
    return (tier.is_whole_tree() && for_channel == 1 ? rows : rows.in(device_, storage_.harmonics))
        .clear(device_);
  }

  template <class Use>
  void with_leaf_pass(const Tier<Real>& tier, const Rows<Real>& rows, const Use& use) const {
    const WaveHarmonics<Real>& waves = tier.operators->harmonics;
    if (tier.is_whole_tree()) {
      use(LeafPass<Real, Polynomials<Real>>{
          sum_, tree_.view, tree_.leaves, {waves.solid, tier.operators->full_degree}, rows});
    } else {
      use(LeafPass<Real, WaveHarmonics<Real>>{sum_, tree_.view, tree_.leaves, waves, rows});
    }
  }

  Device& device_;
  PhaseLog& log_;
  PassStorage<Real>& storage_;
  const Tree& tree_;
  const Sum& sum_;
  Recipe recipe_;
  const std::vector<Tier<Real>>& tiers_;
  Translator<Real> translate_;
};

}  // namespace farfield::FARFIELD_BACKEND
