// A file or a pipe, read once from front to back. Its start is known before the rest is read, so that a
// large file of the wrong kind is refused at once.
#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace farfield::io {

class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  /// The first megabyte. The view lasts until `bytes` or `text` is called.
  [[nodiscard]] std::string_view start() const { return contents_; }

  std::string_view bytes();

  /// The bytes without a byte-order mark, and with every line ending in LF or CRLF.
  std::string_view text();

 private:
  struct Close {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
  };

  bool read_block();

  std::unique_ptr<std::FILE, Close> file_;
  std::string contents_;
  std::size_t expected_bytes_ = 0;  ///< 0 for a pipe.
};

std::string_view without_byte_order_mark(std::string_view text);

/// Refuses a file that starts as UTF-16 or gzip does.
void check_is_plain(std::string_view start);

}  // namespace farfield::io
