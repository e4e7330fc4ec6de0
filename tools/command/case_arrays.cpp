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

ResultTable one_column(Numbers numbers) {
  ResultTable table(Field<double>{});
  table.potential = numbers;
  return table;
}

Field<double> real_part(const bench::Sampled& field) {
  std::array<std::vector<double>, 3> parts;
  for (int output = 0; output < 3; ++output) {
    for (const bench::Complex value : field[output]) parts[output].push_back(value.real());
  }
  return {parts[0], parts[1], parts[2]};
}

}  // namespace

void check_array_files(const std::string& stem, const std::vector<std::filesystem::path>& inputs) {
  const DeferredSignals deferred;
  for (const char* array : {"sources", "targets", "charges", "dipoles", "sample", "found", "exact"}) {
    check_spares_inputs(name_of(stem, array), inputs);
    check_results_path(name_of(stem, array));
  }
}

void save_arrays(const std::string& stem, const bench::Case& sum, const bench::Cloud& cloud,
                 const bench::Sample& sample, const bench::Sampled& found, const bench::Sampled& exact) {
  const auto save = [&](const char* array, const ResultTable& table) {
    const DeferredSignals deferred;
    write_results(name_of(stem, array), table, {.stop_requested = DeferredSignals::pending});
  };
  const auto save_field = [&](const char* array, const bench::Sampled& field) {
    if (sum.complex_field()) return save(array, Field<bench::Complex>{field[0], field[1], field[2]});
    save(array, real_part(field));
  };
  if (sum.has_plain_charges()) {
    save("sources", particle_table(cloud.sources, cloud.charges));
  } else {
    save("sources", particle_table(cloud.sources, {}));
    if (sum.charges) save("charges", one_column(cloud.charges));
    if (sum.dipoles) save("dipoles", one_column(cloud.dipoles));
  }
  if (cloud.separate_targets.size() > 0) save("targets", particle_table(cloud.separate_targets, {}));
  save("sample", one_column(std::vector<double>(sample.begin(), sample.end())));
  save_field("found", found);
  save_field("exact", exact);
}

}  // namespace farfield::command
