#include "case_arrays.hpp"

#include "common.hpp"
#include "farfield/results.hpp"
#include "signals.hpp"

namespace farfield::command {
namespace {

std::string name_of(const std::string& stem, const char* array) { return stem + "-" + array + ".npy"; }

/// A table of results has four columns, as a particle file does: here x, then y, z and the charge or 0.
Field<double> particle_table(const bench::Array& positions, const bench::Array& charges) {
  Field<double> table;
  for (std::size_t point = 0; point < positions.size() / 3; ++point) {
    table.potential.push_back(positions[3 * point]);
    table.gradient.insert(table.gradient.end(), {positions[3 * point + 1], positions[3 * point + 2],
                                                 charges.size() > 0 ? charges[point] : 0});
  }
  return table;
}

}  // namespace

void check_array_files(const std::string& stem, const std::vector<std::filesystem::path>& inputs) {
  const DeferredSignals deferred;
  for (const char* array : {"sources", "targets", "sample", "found", "exact"}) {
    check_spares_inputs(name_of(stem, array), inputs);
    check_results_path(name_of(stem, array));
  }
}

void save_arrays(const std::string& stem, const bench::Cloud& cloud, const bench::Sample& sample,
                 const Field<double>& found, const Field<double>& exact) {
  const auto save = [&](const char* array, const Field<double>& table) {
    const DeferredSignals deferred;
    write_results(name_of(stem, array), table, {.stop_requested = DeferredSignals::pending});
  };
  save("sources", particle_table(cloud.sources, cloud.charges));
  if (cloud.separate_targets.size() > 0) save("targets", particle_table(cloud.separate_targets, {}));
  save("sample", {{sample.begin(), sample.end()}, {}});
  save("found", found);
  save("exact", exact);
}

}  // namespace farfield::command
