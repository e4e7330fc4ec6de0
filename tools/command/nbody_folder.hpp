// The folder of a run: its diagnostics table, its snapshots and their series, and its checkpoint.
//
// A checkpoint reaches the disk after all the output of earlier steps. So whenever the run is killed, going
// on from the checkpoint leaves the same files as an unbroken run.
#pragma once

#include <chrono>
#include <cstdio>
#include <map>

#include "nbody_start.hpp"
#include "row.hpp"

namespace farfield::command {

/// The one to go on from, if any. Refuses a folder with a run's files that would be overwritten.
std::optional<std::filesystem::path> checkpoint_to_resume(const std::filesystem::path& folder, bool resume);

/// Makes the folder, and keeps other runs out of it.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  int descriptor_;
};

class RunFolder {
 public:
  /// The folder is locked. Saves a new run, and drops the table's rows from the run's step on.
  RunFolder(const NbodyJob& job, const StartedRun& run);

  void add_diagnostics(const Row& row);
  void add_snapshot();
  void save_checkpoint();

 private:
  using Clock = std::chrono::steady_clock;
  struct Close {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
  };

  void take_stock();
  void save_series();
  [[noreturn]] void fail_table() const;

  std::filesystem::path folder_;
  std::vector<std::string> formats_;
  const StartedRun& run_;
  std::unique_ptr<std::FILE, Close> table_;
  bool has_header_ = false;
  std::map<std::uint64_t, std::string> series_;  ///< The VTU files, by their steps.
  Clock::time_point series_saved_;
};

}  // namespace farfield::command
