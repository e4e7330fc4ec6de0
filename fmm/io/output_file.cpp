#include "farfield/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

namespace farfield {
namespace {

namespace fs = std::filesystem;

// A flush cannot be interrupted, so none is left more than a slow disk writes in about half a second.
constexpr std::size_t most_unflushed_bytes = 64 << 20;
constexpr int most_links = 40;

std::string last_error() { return std::generic_category().message(errno); }

[[noreturn]] void refuse_path(const fs::path& path, const std::string& reason) {
  throw std::invalid_argument(path.string() + ": cannot be written: " + reason);
}

fs::path follow_links(fs::path path) {
  std::error_code not_a_link;
  for (int link = 0; link < most_links; ++link) {
    const fs::path target = fs::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = path.parent_path() / target;
  }
  return path;
}

}  // namespace

OutputFile::OutputFile(const fs::path& path) : name_(path), destination_(follow_links(path)) {
  struct stat earlier{};
  const bool replaces = ::stat(destination_.c_str(), &earlier) == 0;
  if (!replaces && errno != ENOENT) refuse_path(name_, last_error());
  if (replaces && !S_ISREG(earlier.st_mode)) refuse_path(name_, "it is a folder, a device or a pipe");
  if (replaces && ::access(destination_.c_str(), W_OK) != 0) refuse_path(name_, last_error());

  const std::string stem = ".farfield-" + std::to_string(::getpid()) + "-";
  for (int attempt = 0; descriptor_ < 0; ++attempt) {
    temporary_ = destination_.parent_path() / (stem + std::to_string(attempt) + ".tmp");
    descriptor_ = ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ < 0 && errno != EEXIST) {
      refuse_path(name_, errno == ENOENT ? "its folder does not exist" : last_error());
    }
  }
  // Some file systems have no permissions to keep, which is no reason to fail.
  if (replaces) static_cast<void>(::fchmod(descriptor_, earlier.st_mode & 0777));
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  unflushed_bytes_ += bytes.size();
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) bytes.remove_prefix(written);
  }
  if (unflushed_bytes_ >= most_unflushed_bytes) flush_to_disk();
}

void OutputFile::flush_to_disk() {
  if (unflushed_bytes_ > 0 && ::fsync(descriptor_) != 0 && errno != EINVAL) fail();
  unflushed_bytes_ = 0;
}

void OutputFile::commit() {
  flush_to_disk();
  if (::close(std::exchange(descriptor_, -1)) != 0) fail();
  if (std::rename(temporary_.c_str(), destination_.c_str()) != 0) fail();
  temporary_.clear();
}

void OutputFile::fail() const {
  const std::string reason = last_error();
  throw std::runtime_error(name_.string() + ": writing failed, and nothing was changed: " + reason);
}

}  // namespace farfield
