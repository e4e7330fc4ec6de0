// The files of a boundary element job. Each appears whole or not at all.
#pragma once

#include "bem_results.hpp"

namespace farfield::command {

enum class Content { surface, points, far_field, matrix, summary };

struct BemOutput {
  Content content;
  std::filesystem::path path;
  std::string extension;  ///< In lower case.
  std::size_t solutions;  ///< Of the job.

  /// Whether each solution has a file of its own. Otherwise they share one.
  [[nodiscard]] bool is_for_each() const { return content == Content::surface || extension == ".vtu"; }
  /// Numbered from 1, as ParaView reads a series, where there are several.
  [[nodiscard]] std::filesystem::path path_for(std::size_t solution) const;
  /// The key under "output".
  [[nodiscard]] std::string key() const;

  /// For one that `is_for_each`.
  void write(const BemJob& job, const BemResult& result) const;
  /// `fill` gives the text to its argument, in as many pieces as it likes.
  void write_text(const std::function<void(const FieldTable::Sink&)>& fill, std::size_t solution = 0) const;
};

/// Those of the flags, or else of the job. Refuses one that cannot be written, or that is an input or another
/// output.
std::vector<BemOutput> read_outputs(const std::filesystem::path& job_file, const Job& keys, const BemJob& job,
                                    const BemFlags& flags);

}  // namespace farfield::command
