#include "nbody_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <charconv>
#include <csignal>
#include <fstream>
#include <utility>

namespace farfield::command {
namespace {

namespace fs = std::filesystem;

constexpr const char* checkpoint_name = "checkpoint.ffn";
constexpr const char* table_name = "diagnostics.csv";
constexpr const char* series_name = "snapshots.pvd";
constexpr const char* snapshot_prefix = "snapshot_";

/// The whole number that follows `prefix` at the text's start.
std::optional<std::uint64_t> number_after(std::string_view prefix, std::string_view text) {
  std::uint64_t number = 0;
  if (!text.starts_with(prefix)) return {};
  if (std::from_chars(text.data() + prefix.size(), text.data() + text.size(), number).ec != std::errc())
    return {};
  return number;
}

/// The length of the table's header and of its whole rows before `step`.
std::uintmax_t bytes_before(const fs::path& table, std::uint64_t step) {
  std::ifstream lines(table, std::ios::binary);
  std::uintmax_t bytes = 0;
  for (std::string line; std::getline(lines, line) && !lines.eof(); bytes += line.size() + 1) {
    if (bytes > 0 && number_after("", line).value_or(0) >= step) break;
  }
  return bytes;
}

}  // namespace

std::optional<fs::path> checkpoint_to_resume(const fs::path& folder, bool resume) {
  std::error_code missing;
  if (fs::exists(folder / checkpoint_name, missing)) {
    if (resume) return folder / checkpoint_name;
    throw std::invalid_argument(
        folder.string() + ": holds a run already; go on with it by --resume, or choose another --output");
  }
  if (fs::exists(folder, missing) && !fs::is_directory(folder))
    throw std::invalid_argument(folder.string() +
                                ": is a file, but the output of a run is a folder; choose another --output");
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) {
    const std::string name = entry.path().filename().string();
    if (name == table_name || name == series_name || number_after(snapshot_prefix, name)) {
      throw std::invalid_argument(folder.string() +
                                  ": has no checkpoint, and a new run could overwrite its " + name +
                                  "; choose another --output");
    }
  }
  return {};
}

FolderLock::FolderLock(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  descriptor_ = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor_ < 0 || ::access(folder.c_str(), W_OK) != 0)
    throw std::invalid_argument(folder.string() + ": cannot be written: " +
                                (error ? error.message() : std::generic_category().message(errno)));
  // Some network file systems have no locks, which is no reason to fail.
  if (::flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw std::invalid_argument(folder.string() + ": is in use by another run");
}

FolderLock::~FolderLock() { ::close(descriptor_); }

RunFolder::RunFolder(const NbodyJob& job, const StartedRun& run)
    : folder_(job.output), formats_(job.formats), run_(run) {
  take_stock();
  if (!fs::exists(folder_ / checkpoint_name)) save_checkpoint();
  const std::uintmax_t kept = bytes_before(folder_ / table_name, run.notes.next_output());
  has_header_ = kept > 0;
  table_.reset(std::fopen((folder_ / table_name).c_str(), "abe"));
  if (!table_ || ::ftruncate(::fileno(table_.get()), static_cast<off_t>(kept)) != 0) fail_table();
}

/// Lists the earlier snapshots, and removes what a killed process was writing.
void RunFolder::take_stock() {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    const std::string name = entry.path().filename().string();
    const std::optional<std::uint64_t> step = number_after(snapshot_prefix, name);
    if (step && *step < run_.notes.next_output() && name.ends_with(".vtu")) series_[*step] = name;
    if (const auto writer = static_cast<pid_t>(number_after(".farfield-", name).value_or(0));
        writer > 0 && name.ends_with(".tmp")) {
      if (writer == ::getpid() || (::kill(writer, 0) != 0 && errno == ESRCH)) fs::remove(entry.path());
    }
  }
}

void RunFolder::add_diagnostics(const Row& row) {
  const std::string text = to_csv({row});
  const std::size_t start = std::exchange(has_header_, true) ? text.find('\n') + 1 : 0;
  if (std::fputs(&text[start], table_.get()) < 0 || std::fflush(table_.get()) != 0) fail_table();
}

void RunFolder::add_snapshot() {
  if (formats_.empty()) return;
  Particles bodies = run_.simulation.bodies();
  bodies.families = run_.notes.families;
  const std::string step = std::to_string(run_.notes.step);
  const std::string stem =
      snapshot_prefix + std::string(6 - std::min<std::size_t>(step.size(), 6), '0') + step + '.';
  for (const std::string& format : formats_) {
    write_particles(folder_ / (stem + format), bodies);
    if (format == "vtu") series_[run_.notes.step] = stem + format;
  }
  // Each time in full, a long series of small snapshots would take longer to list than to write.
  if (Clock::now() - series_saved_ > std::chrono::seconds(1)) save_series();
}

void RunFolder::save_series() {
  std::vector<SeriesEntry> entries;
  entries.reserve(series_.size());
  for (const auto& [step, name] : series_)
    entries.push_back({run_.notes.start_time + static_cast<double>(step) * run_.notes.dt, name});
  if (!entries.empty()) write_series(folder_ / series_name, entries);
  series_saved_ = Clock::now();
}

void RunFolder::save_checkpoint() {
  if (table_ && ::fsync(::fileno(table_.get())) != 0 && errno != EINVAL) fail_table();
  run_.simulation.save(folder_ / checkpoint_name, run_.notes.text());
  save_series();
}

void RunFolder::fail_table() const {
  const std::string reason = std::generic_category().message(errno);
  throw std::runtime_error((folder_ / table_name).string() + ": writing failed: " + reason);
}

}  // namespace farfield::command
