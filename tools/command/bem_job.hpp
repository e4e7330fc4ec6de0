// What `farfield bem` is asked to do: its flags, laid over its job file.
#pragma once

#include <variant>

#include "bem_geometry.hpp"
#include "common.hpp"
#include "farfield/bem.hpp"
#include "kernel_choice.hpp"

namespace farfield::command {

/// What is empty was not given.
struct BemFlags {
  std::optional<double> tolerance;
  std::vector<std::string> outputs;
};

struct SweepStep {
  KernelChoice kernel;
  std::optional<double> frequency = {};  ///< Where that gave the kernel.
};

/// A solution for each step and each incident field, of which the fields run fastest.
struct FieldProblem {
  std::vector<SweepStep> steps;
  bem::Conditions conditions;
  std::map<std::string, std::string> condition_words;  ///< By group.
  bem::Side side = bem::Side::exterior;
  std::vector<bem::Incident> incidents;
  std::vector<std::string> incident_words;
  /// Uniform fields around bodies with only Neumann conditions.
  bool flow = false;
  std::vector<std::string> monostatic;  ///< The radar's polarizations, in place of incident fields.
  double reference = 0;                 ///< The amplitude of a wave of 0 dB.

  [[nodiscard]] std::size_t solutions_of_a_step() const { return std::max<std::size_t>(incidents.size(), 1); }
  [[nodiscard]] std::size_t solutions() const { return steps.size() * solutions_of_a_step(); }
};

struct CapacitanceProblem {
  std::vector<std::string> conductors;
  bem::Dielectrics dielectrics;
};

struct BemJob {
  Scene scene;
  std::variant<FieldProblem, CapacitanceProblem> problem;
  bem::Options options;
  std::optional<PointSet> points;
  bool gradient = false;  ///< At the points.
  std::optional<PointSet> directions;
};

/// Reads the files that the job names. The library's outline refuses the rest of what is wrong with it.
BemJob read_bem_job(const Job& job, const BemFlags& flags, const CommonFlags& common);

}  // namespace farfield::command
