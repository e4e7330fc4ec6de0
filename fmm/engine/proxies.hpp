// M2P and P2L: a box's expansion meets points through its proxy points, in the pair loops.
#pragma once

#include "fmm/engine/sum.hpp"
#include "fmm/engine/tier.hpp"
#include "fmm/engine/translations.hpp"

namespace farfield::FARFIELD_BACKEND {

/// Work between the sum's own sources and targets, with a row of `list` for each leaf.
inline PairWork listed_work(const Sum& sum, const Tree& tree, const List<SourceRun>& list) {
  PairWork work = sum.pair_work();
  work.encounter = Encounter::near;
  work.items = tree.all_leaves();
  work.listing = {tree.view, tree.leaves, list.bookmarks, list.entries, nullptr, 1 / sum.whole.scale};
  work.target_reach = tree.view.root.mantissa;
  return work;
}

template <class To, class From>
void convert_numbers(Device& device, To* to, const From* from, int64_t count) {
  // Rows are padded to this.
  constexpr int stretch = row_alignment;
  device.for_each("convert proxies", {static_cast<int>(count / stretch)}, [=] FARFIELD_DEVICE(int index) {
    for (int64_t place = int64_t{index} * stretch; place < int64_t{index + 1} * stretch; ++place)
      to[place] = static_cast<To>(from[place]);
  });
}

template <class Real>
class Proxies {
 public:
  /// Adds the field of the listed boxes of a tier to each leaf's targets. The sum's sets start at
  /// `first_set`.
  void to_targets(const Translator<Real>& translate, const Tree& tree, const Tier<Real>& tier, const Sum& sum,
                  const List<int>& list, Accuracy accuracy, int first_set = 0) {
    if (tier.heavy.limit == 0) return;
    Device& device = translate.device;
    const Rows<Real> rows = rows_for(device, tier, sum).clear(device);
    for (int channel = 0; channel < rows.sets; ++channel) {
      translate(tier.table(multipole_to_proxies),
                {Route::to_listed, tier.heavy, tree.lists.heavy_boxes, source_kind}, tier.multipoles,
                first_set * sum.layout.parts + channel, rows, channel);
    }
    PairWork work = work_for(tree, tier, sum, rows, {list.bookmarks});
    work.encounter = Encounter::from_proxies;
    work.listing.boxes = list.entries;
    work.sources = tier.operators->proxies;
    convert_numbers(device, values_.reserve(device, rows.size()), rows.data, rows.size());
    work.strengths = values_.data();
    work.strength_stride = rows.size() / rows.sets;
    sum.loops->field[sum.layout.order][0](device, "M2P", work, accuracy);
  }

  /// Adds the field of larger leaves to the local expansions of a tier.
  void from_sources(const Translator<Real>& translate, const Tree& tree, const Tier<Real>& tier,
                    const Sum& sum, Accuracy accuracy) {
    if (tier.heavy.limit == 0) return;
    Device& device = translate.device;
    const Rows<Real> rows = rows_for(device, tier, sum);
    PairWork work = work_for(tree, tier, sum, rows, tree.lists.to_proxies);
    work.encounter = Encounter::to_proxies;
    work.items = tree.all_heavy_boxes();
    work.listing.listed = tree.lists.heavy_boxes;
    work.targets = tier.operators->proxies;
    work.field = values_.reserve(device, rows.size());
    work.field_stride = rows.size() / rows.sets;
    device.clear(work.field, rows.size());
    sum.loops->field[0][sum.layout.dipoles ? 1 : 0](device, "P2L", work, accuracy);
    convert_numbers(device, rows.data, values_.data(), rows.size());
    translate(tier.table(proxies_to_local),
              {Route::from_listed, tier.heavy, tree.lists.heavy_boxes, target_kind}, rows, tier.locals);
  }

 private:
  /// Channel after channel, as the pair loops have them.
  Rows<Real> rows_for(Device& device, const Tier<Real>& tier, const Sum& sum) {
    return Rows<Real>{nullptr,
                      0,
                      tier.heavy.limit + 1,
                      round_up(tier.operators->proxy_count, row_alignment),
                      1,
                      sum.layout.channels()}
        .in(device, rows_);
  }

  static PairWork work_for(const Tree& tree, const Tier<Real>& tier, const Sum& sum, const Rows<Real>& rows,
                           const List<SourceRun>& list) {
    PairWork work = listed_work(sum, tree, list);
    work.targets_are_sources = false;
    work.proxies = {tier.boxes, tree.lists.heavy_ranks, tier.operators->proxy_count, rows.length};
    return work;
  }

  Buffer<Real> rows_;
  Buffer<double> values_;
};

}  // namespace farfield::FARFIELD_BACKEND
