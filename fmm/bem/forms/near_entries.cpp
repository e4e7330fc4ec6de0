#include "fmm/bem/forms/near_entries.hpp"

#include <unordered_map>

#include "fmm/arguments.hpp"
#include "kernels/range.hpp"

namespace farfield::bem {
namespace {

/// The test functions in bands of neighbours. A thread takes a run of bands, and works out the rows of every
/// element that they touch, so that no two threads write the same entry.
class BandMaker {
 public:
  BandMaker(const Machine& machine, const Form& form, const GaussRules& rules, double tolerance, bool single)
      : machine_(machine),
        form_(form),
        rules_(rules),
        job_(form.pair_job(tolerance, rules.rule_of.data())),
        test_(form.test.by_function()),
        trial_(form.trial.by_element()) {
    std::vector<int> functions = first_indices(form.test.size);
    std::erase_if(functions, [&](int function) { return test_[function].empty(); });
    const std::vector<Point> places = function_places(test_, form.elements());
    const ClusterTree tree(machine, static_cast<int>(functions.size()),
                           [&](int index) { return Cluster{places[functions[index]]}; });
    pattern_ = {tree.padded_order(), std::vector<std::vector<int>>(tree.bands())};
    for (int& row : pattern_.row_of) row = row < 0 ? row : functions[row];
    values_.resize(tree.bands());
    matrix_.rows = form.test.size;
    matrix_.columns = form.trial.size;
    matrix_.complex = form.integrals.parts() == 2;
    matrix_.single = single;
  }

  Sparse run() {
    // Longer runs repeat fewer elements, and shorter ones even out the threads.
    const int bands = static_cast<int>(values_.size());
    const int in_run = std::clamp(bands / 16, 4, 128);
    std::vector<std::unique_ptr<RowMaker>> makers(machine_.workers.team_size());
    machine_.workers.run(host::divide_up(bands, in_run), [&](int part, int worker) {
      if (!makers[worker])
        makers[worker] = std::make_unique<RowMaker>(machine_, job_, trial_, form_.trial.size);
      std::unordered_map<int, ElementRows> rows;
      for (int band = part * in_run;
           band < std::min((part + 1) * in_run, bands) && !machine_.workers.stopping(worker); ++band)
        make_band(band, *makers[worker], rows);
    });
    return join_bands(machine_, matrix_, pattern_, values_);
  }

 private:
  void make_band(int band, RowMaker& maker, std::unordered_map<int, ElementRows>& rows) {
    const auto functions = std::span(pattern_.row_of).subspan(std::size_t{band_height} * band, band_height);
    std::vector<std::tuple<int, Share, const ElementRows*>> parts;
    std::vector<int> near;
    for (int lane = 0; lane < band_height && functions[lane] >= 0; ++lane) {
      for (const Share& share : test_[functions[lane]]) {
        const auto [place, is_new] = rows.try_emplace(share.element);
        if (is_new) {
          rules_.near_triangles(form_.elements()[share.element], near);
          place->second = maker.rows_of(share.element, near);
        }
        parts.emplace_back(lane, share, &place->second);
      }
    }
    std::vector<int>& columns = pattern_.columns[band];
    std::vector<BandValues> entries;
    const int value_parts = form_.integrals.parts();
    const int stride = form_.integrals.rows() * value_parts;
    for (const auto& [lane, share, own] : parts) {
      for (std::size_t index = 0; index < own->columns.size(); ++index) {
        int& slot = maker.slot_of[own->columns[index]];
        if (slot < 0) {
          slot = static_cast<int>(columns.size());
          columns.push_back(own->columns[index]);
          entries.emplace_back();
        }
        for (int part = 0; part < value_parts; ++part)
          entries[slot].parts[part][lane] +=
              share.factor * own->values[index * stride + share.local * value_parts + part];
      }
    }
    for (const int column : columns) maker.slot_of[column] = -1;
    values_[band] = packed_band(matrix_, entries);
  }

  const Machine& machine_;
  const Form& form_;
  const GaussRules& rules_;
  PairJob job_;
  ShareRuns test_;
  ShareRuns trial_;
  Pattern pattern_;
  std::vector<std::vector<std::byte>> values_;
  Sparse matrix_;
};

}  // namespace

RowMaker::RowMaker(const Machine& machine, const PairJob& job, const ShareRuns& trial, int functions)
    : slot_of(functions, -1), machine_(&machine), job_(&job), trial_(&trial) {}

ElementRows RowMaker::rows_of(int element, std::span<const int> triangles) {
  const Integrals& integrals = job_->integrals;
  const int parts = integrals.parts();
  const int local_rows = integrals.rows();
  const int row_length = integrals.columns() * parts;
  blocks_.resize(triangles.size() * integrals.block_size());
  if (const int other = machine_->form_loops.integrate(*job_, element, triangles, blocks_.data()); other >= 0)
    refuse(
        "triangles {} and {} lie on each other, or far closer than they are wide; part them, or refine the "
        "mesh there",
        element, other);
  ElementRows rows;
  rows.columns.reserve(triangles.size() * integrals.columns());
  for (const int triangle : triangles) {
    for (const Share& share : (*trial_)[triangle]) {
      if (slot_of[share.function] >= 0) continue;
      slot_of[share.function] = static_cast<int>(rows.columns.size());
      rows.columns.push_back(share.function);
    }
  }
  rows.values.resize(rows.columns.size() * local_rows * parts);
  const double* block = blocks_.data();
  for (const int triangle : triangles) {
    for (const Share& share : (*trial_)[triangle]) {
      double* values = &rows.values[std::size_t{1} * slot_of[share.function] * local_rows * parts];
      for (int row = 0; row < local_rows; ++row) {
        for (int part = 0; part < parts; ++part)
          *values++ += share.factor * block[row * row_length + share.local * parts + part];
      }
    }
    block += integrals.block_size();
  }
  for (const int column : rows.columns) slot_of[column] = -1;
  return rows;
}

Sparse near_corrections(const Machine& machine, const Form& form, const GaussRules& rules, double tolerance,
                        bool single) {
  return BandMaker(machine, form, rules, tolerance, single).run();
}

}  // namespace farfield::bem
