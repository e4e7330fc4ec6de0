#include "fmm/bem/galerkin/block_inverse.hpp"

#include "fmm/bem/forms/near_entries.hpp"
#include "kernels/range.hpp"

namespace farfield::bem {
namespace {

/// A form's spaces, sorted both ways.
struct FormIndex {
  explicit FormIndex(const Form& form)
      : job(form.pair_job(3e-2)),
        test(form.test.by_function()),
        trial(form.trial.by_function()),
        test_by_element(form.test.by_element()),
        trial_by_element(form.trial.by_element()) {}

  PairJob job;
  ShareRuns test;
  ShareRuns trial;
  ShareRuns test_by_element;
  ShareRuns trial_by_element;
};

std::vector<int> elements_of(const ShareRuns& by_function, const std::vector<int>& functions) {
  std::vector<int> elements;
  for (const int function : functions) {
    if (function >= by_function.size()) continue;
    for (const Share& share : by_function[function]) elements.push_back(share.element);
  }
  std::ranges::sort(elements);
  elements.erase(std::ranges::unique(elements).begin(), elements.end());
  return elements;
}

class BlockInverter {
 public:
  BlockInverter(const Machine& machine, const WeakSystem& system, const std::vector<int>& unknowns)
      : machine_(machine),
        system_(system),
        unknowns_(unknowns),
        local_(system.local.matrix(system.residuals, system.size)),
        places_(system.size) {
    for (const Form& form : system.forms) {
      if (form.integrals.at_points) continue;
      const FormIndex& index = forms_.emplace_back(form);
      const std::vector<Point> places = function_places(index.test, form.elements());
      for (const Share& share : form.test.shares) places_[share.function] = places[share.function];
    }
    tree_ = ClusterTree(machine, static_cast<int>(unknowns.size()),
                        [&](int index) { return Cluster{places_[unknowns[index]]}; });
    form_.rows = form_.columns = system.size;
    form_.complex = system.forms[0].integrals.parts() == 2;
  }

  Sparse run(BlockSizes sizes) {
    Pattern pattern{tree_.padded_order(), std::vector<std::vector<int>>(tree_.bands())};
    for (int& row : pattern.row_of) row = row < 0 ? row : unknowns_[row];
    // The tree halves its bands in the same way, so that each block is one of its clusters.
    std::vector<std::pair<int, int>> blocks{{0, tree_.bands()}};
    for (std::size_t index = 0; index < blocks.size(); ++index) {
      while (blocks[index].second > sizes.bands) {
        const auto [first, bands] = blocks[index];
        blocks[index].second = bands / 2;
        blocks.emplace_back(first + bands / 2, bands - bands / 2);
      }
    }
    std::vector<std::vector<std::byte>> values(tree_.bands());
    std::vector<std::unique_ptr<Room>> rooms(machine_.workers.team_size());
    machine_.workers.run(static_cast<int>(blocks.size()), [&](int block, int worker) {
      if (!rooms[worker]) rooms[worker] = make_room();
      const auto [first, bands] = blocks[block];
      const std::vector<int> near = neighbourhood(first, bands, sizes.neighbourhood);
      const int size = host::round_up(static_cast<int>(near.size()), band_height);
      std::vector<BandValues> inverse(std::size_t{1} * bands * size);
      if (!machine_.loops.invert(matrix_on(near, size, *rooms[worker]).data(), size, bands, form_.complex,
                                 inverse.data()))
        throw std::runtime_error(
            "the equations are singular: look for triangles that lie on top of each other");
      for (int band = 0; band < bands; ++band) {
        pattern.columns[first + band] = near;
        values[first + band] =
            packed_band(form_, std::span(inverse).subspan(std::size_t{1} * band * size, near.size()));
      }
    });
    return join_bands(machine_, form_, pattern, values);
  }

 private:
  struct Room {
    std::vector<RowMaker> makers;
    std::vector<int> slot_of;
  };

  [[nodiscard]] std::unique_ptr<Room> make_room() const {
    auto room = std::make_unique<Room>(Room{{}, std::vector(system_.residuals, -1)});
    for (const FormIndex& form : forms_)
      room->makers.emplace_back(machine_, form.job, form.trial_by_element, system_.size);
    return room;
  }

  /// The block's own unknowns, and then the others that are nearest to any of them.
  [[nodiscard]] std::vector<int> neighbourhood(int first, int bands, std::size_t count) const {
    std::vector<int> near;
    for (int band = first; band < first + bands; ++band) {
      for (const int member : tree_.members(band)) near.push_back(unknowns_[member]);
    }
    const auto distance_to = [&](const Point& point) {
      double least = HUGE_VAL;
      for (const int own : near) least = std::min(least, dot(places_[own] - point, places_[own] - point));
      return std::sqrt(least);
    };
    const std::size_t others = std::min(count, unknowns_.size()) - near.size();
    std::vector<std::pair<double, int>> found;
    for (double reach = tree_.band(first).radius + 1e-3 * tree_.whole().radius + 1e-12; found.size() < others;
         reach *= 1.5) {
      found.clear();
      tree_.search(
          [&](const Cluster& cluster) { return distance_to(cluster.centre) <= reach + cluster.radius; },
          [&](int index) {
            const double distance = distance_to(places_[unknowns_[index]]);
            if (distance <= reach &&
                (distance > 0 || std::ranges::find(near, unknowns_[index]) == near.end()))
              found.emplace_back(distance, unknowns_[index]);
          });
    }
    std::ranges::sort(found);
    for (std::size_t index = 0; index < others; ++index) near.push_back(found[index].second);
    return near;
  }

  /// In bands, and padded with the identity.
  std::vector<BandValues> matrix_on(const std::vector<int>& near, int size, Room& room) const {
    std::vector<BandValues> matrix(std::size_t{1} * size / band_height * size);
    const auto entry = [&](int row, int column, int part) -> double& {
      return matrix[row / band_height * size + column].parts[part][row % band_height];
    };
    for (int slot = 0; slot < std::ssize(near); ++slot) room.slot_of[near[slot]] = slot;
    const auto add = [&](int row, int function, double factor, const double* value, int parts) {
      for (int part = 0; part < parts && room.slot_of[function] >= 0; ++part)
        entry(row, room.slot_of[function], part) += factor * value[part];
    };
    for (std::size_t index = 0; index < forms_.size(); ++index) {
      const FormIndex& form = forms_[index];
      const int parts = form.job.integrals.parts();
      const std::vector<int> triangles = elements_of(form.trial, near);
      for (const int element : triangles.empty() ? triangles : elements_of(form.test, near)) {
        const ElementRows rows = room.makers[index].rows_of(element, triangles);
        for (const Share& share : form.test_by_element[element]) {
          for (std::size_t column = 0; column < rows.columns.size() && room.slot_of[share.function] >= 0;
               ++column)
            add(room.slot_of[share.function], rows.columns[column], share.factor,
                &rows.values[(column * form.job.integrals.rows() + share.local) * parts], parts);
        }
      }
    }
    for (int slot = 0; slot < std::ssize(near); ++slot) {
      visit_row(local_, near[slot], [&](int column, Complex value) {
        add(slot, column, value.real(), std::array{1.0}.data(), 1);
      });
      // A whole body may lie within the neighbourhood, with its rigid motions or its inner pressure.
      if (!form_.complex) entry(slot, slot, 0) *= 1.02;
    }
    for (int slot = static_cast<int>(near.size()); slot < size; ++slot) entry(slot, slot, 0) = 1;
    for (const int function : near) room.slot_of[function] = -1;
    return matrix;
  }

  const Machine& machine_;
  const WeakSystem& system_;
  const std::vector<int>& unknowns_;
  Sparse local_;
  std::vector<Point> places_;
  std::vector<FormIndex> forms_;
  ClusterTree tree_;
  Sparse form_;
};

}  // namespace

Sparse block_inverse(const Machine& machine, const WeakSystem& system, const std::vector<int>& unknowns,
                     BlockSizes sizes) {
  return BlockInverter(machine, system, unknowns).run(sizes);
}

}  // namespace farfield::bem
