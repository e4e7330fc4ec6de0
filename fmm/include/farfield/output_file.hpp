// A file that appears whole or not at all. It is written under a hidden name beside its destination, and
// renamed by `commit`; destroying it any earlier leaves the folder as it was.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string_view>

#include "farfield/export.hpp"

namespace farfield {

class FARFIELD_API OutputFile {
 public:
  /// Throws `std::invalid_argument` where the path cannot be written.
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// These throw `std::runtime_error`, as on a full disk.
  void write(std::string_view bytes);
  void flush_to_disk();
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path name_;         ///< As the caller gave it.
  std::filesystem::path destination_;  ///< With symbolic links followed, so that they survive.
  std::filesystem::path temporary_;    ///< Empty once committed.
  int descriptor_ = -1;
  std::size_t unflushed_bytes_ = 0;
};

}  // namespace farfield
