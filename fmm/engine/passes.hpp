// The fast multipole method: one list of passes, for every back end and both working precisions.
#pragma once

#include "fmm/engine/device_operators.hpp"
#include "fmm/engine/leaf_passes.hpp"
#include "fmm/engine/near_work.hpp"
#include "fmm/engine/phase_log.hpp"
#include "fmm/engine/translations.hpp"
#include "fmm/recipe.hpp"
#include "tree/octree.hpp"

namespace farfield::FARFIELD_BACKEND {

/// What the passes keep from one call to the next.
template <class Real>
struct PassStorage {
  DeviceOperators<Real> operators;
  Buffer<Real> multipoles;
  Buffer<Real> locals;
  Buffer<Real> proxies;
};

template <class Kernel, class Pair, class Real>
class Passes {
 public:
  Passes(Device& device, PhaseLog& log, PassStorage<Real>& storage, const Tree& tree, const Sum& sum,
         const Recipe& recipe, const DeviceSettings& settings)
      : device_(device),
        log_(log),
        tree_(tree),
        sum_(sum),
        recipe_(recipe),
        operators_(storage.operators.of_degree(device, recipe.degree, settings)),
        multipoles_(rows(storage.multipoles, Tree::limit_for(tree.status.boxes), operators_.row_length)),
        locals_(rows(storage.locals, Tree::limit_for(tree.status.boxes), operators_.row_length)),
        proxies_(rows(storage.proxies, uses_proxies() ? tree.all_heavy_boxes().limit : 0,
                      operators_.proxy_row_length)) {}

  /// Sets the sum's field. The boxes of levels 0 and 1 all touch, so expansions start at level 2.
  void run() {
    const int deepest_parents = tree_.status.levels - 2;
    particles_to_multipoles();                                                       // P2M
    for (int level = deepest_parents; level >= 2; --level) merge_multipoles(level);  // M2M
    translate_far_boxes();                                                           // M2L
    add_near_field();                                                                // P2P
    if (uses_proxies()) meet_unequal_boxes();                                        // M2P, P2L
    for (int level = 2; level <= deepest_parents; ++level) split_locals(level);      // L2L
    locals_to_particles();                                                           // L2P
  }

 private:
  using Basis = typename Kernel::template Basis<Real>;

  struct Rows {
    Real* data;
    int count;
    int length;
  };

  void particles_to_multipoles() {
    log_.start(device_, "p2m");
    const Rows& moments = locals_;  // Not in use yet.
    clear(moments);
    for_each_team<Real>(device_, "P2M", tree_.all_leaves(), moments.length,
                        SumMoments<Real, Basis>{leaf_pass(moments)});
    clear(multipoles_);
    translate(harmonics_to_multipole, Route::in_place, tree_.leaves, tree_.all_leaves(), source_kind, moments,
              multipoles_);
  }

  void merge_multipoles(int level) {
    log_.start(device_, "m2m");
    translate(multipole_to_multipole, Route::from_children, tree_.branches, tree_.branches_on(level),
              source_kind, multipoles_, multipoles_);
  }

  void translate_far_boxes() {
    log_.start(device_, "m2l");
    clear(locals_);
    translate(multipole_to_local, Route::from_far, tree_.branches, tree_.all_branches(), target_kind,
              multipoles_, locals_);
  }

  void add_near_field() {
    log_.start(device_, "p2p");
    device_.clear(sum_.field, int64_t{Pair::outputs} * sum_.targets.count);
    auto work = listed_work<NearWork>(tree_.leaves, tree_.all_leaves(), tree_.lists.direct);
    work.charges = sum_.charges;
    work.field = sum_.field;
    work.close_distance = recipe_.close_distance;
    work.target_reach = tree_.view.root.mantissa;
    work.mutual = !sum_.separate;
    sum_pairs<Pair, Real>(device_, "P2P", work, recipe_.accuracy);
  }

  void meet_unequal_boxes() {
    log_.start(device_, "proxies");
    const NearLists& lists = tree_.lists;
    const Range heavy = tree_.all_heavy_boxes();
    // Proxy charges cancel each other in part, which a bare estimate of `1 / r` would spoil.
    const Accuracy accuracy = std::max(recipe_.accuracy, Accuracy::single);

    clear(proxies_);
    translate(multipole_to_proxies, Route::to_listed, lists.heavy_boxes, heavy, source_kind, multipoles_,
              proxies_);
    auto from = listed_work<FromProxiesWork<Real>>(tree_.leaves, tree_.all_leaves(), lists.from_proxies);
    from.sources = operators_.proxies;
    from.charges = proxies_.data;
    from.field = sum_.field;
    from.heavy_ranks = lists.heavy_ranks;
    sum_pairs<Pair, Real>(device_, "M2P", from, accuracy);

    clear(proxies_);
    auto to = listed_work<ToProxiesWork<Real>>(lists.heavy_boxes, heavy, lists.to_proxies);
    to.targets = operators_.proxies;
    to.charges = sum_.charges;
    to.field = proxies_.data;
    sum_pairs<typename Kernel::template Pair<false>, Real>(device_, "P2L", to, accuracy);
    translate(proxies_to_local, Route::from_listed, lists.heavy_boxes, heavy, target_kind, proxies_, locals_);
  }

  void split_locals(int level) {
    log_.start(device_, "l2l");
    translate(local_to_local, Route::from_parent, tree_.branches, tree_.branches_on(level), target_kind,
              locals_, locals_);
  }

  void locals_to_particles() {
    log_.start(device_, "l2p");
    const Rows& coefficients = multipoles_;  // No longer in use.
    clear(coefficients);
    translate(local_to_harmonics, Route::in_place, tree_.leaves, tree_.all_leaves(), target_kind, locals_,
              coefficients);
    for_points_of_each<Real>(device_, "L2P", tree_.all_leaves(),
                             SumSeries<Real, Basis, Pair>{leaf_pass(coefficients)});
  }

  [[nodiscard]] bool uses_proxies() const { return tree_.status.entries[1] + tree_.status.entries[2] > 0; }

  /// With one more, which stays zero.
  Rows rows(Buffer<Real>& buffer, int count, int length) {
    return {buffer.reserve(device_, int64_t{count + 1} * length), count + 1, length};
  }

  void clear(const Rows& rows) { device_.clear(rows.data, int64_t{rows.count} * rows.length); }

  void translate(Translation translation, Route route, const int* listed, Range groups, Kind needed,
                 const Rows& from, const Rows& to) {
    const ProductArrays<Real> arrays{
        operators_.tables[translation], groups, from.data, from.length, from.count - 1, to.data, to.length};
    // The others cost little, and their rounding would add up from level to level.
    const Accuracy least = translation == multipole_to_local ? Accuracy::rough : Accuracy::single;
    add_products<Real>(device_, "translation",
                       TranslationWork<Real>{arrays, route, tree_.view, listed, needed},
                       std::max(recipe_.accuracy, least));
  }

  [[nodiscard]] LeafPass<Real, Basis> leaf_pass(const Rows& rows) const {
    return {sum_,      tree_.view, tree_.leaves, {operators_.degree, operators_.recurrence},
            rows.data, rows.length};
  }

  /// Between the sum's own sources and targets, until told otherwise.
  template <class Work, class Entry>
  Work listed_work(const int* listed, Range items, const List<Entry>& list) const {
    Work work;
    work.sources = sum_.sources.points;
    work.targets = sum_.targets.points;
    work.field_stride = sum_.targets.count;
    work.items = items;
    work.tree = tree_.view;
    work.listed = listed;
    work.list = list;
    work.unit = 1 / sum_.whole.scale;
    work.proxy_count = operators_.proxy_count;
    work.proxy_row_length = operators_.proxy_row_length;
    return work;
  }

  Device& device_;
  PhaseLog& log_;
  const Tree& tree_;
  const Sum& sum_;
  Recipe recipe_;
  const OperatorView<Real>& operators_;
  Rows multipoles_;
  Rows locals_;
  Rows proxies_;
};

}  // namespace farfield::FARFIELD_BACKEND
