// What `farfield sum` is asked to do: its flags, laid over its job file if it has one.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "common.hpp"
#include "kernel_choice.hpp"

namespace farfield::command {

/// What is empty was not given.
struct SumFlags {
  std::string file;
  KernelFlags kernel;
  std::optional<std::string> dipoles;
  std::optional<std::string> targets;
  std::optional<bool> gradient;
  std::optional<bool> hessian;
  std::optional<double> tolerance;
  std::optional<std::string> method;
  std::optional<bool> check;
  std::optional<std::string> output;
};

struct SumJob {
  std::filesystem::path sources;
  std::optional<std::filesystem::path> dipoles;
  std::optional<std::filesystem::path> targets;
  std::optional<std::filesystem::path> output;
  KernelChoice kernel;
  Options options;
  bool check = false;

  [[nodiscard]] bool writes_vtu() const;
};

/// Refuses a bad job and an output that cannot or must not be written. Reads no particles.
SumJob resolve_sum_job(const SumFlags& flags, const CommonFlags& common);

}  // namespace farfield::command
