#include "fmm/io/input_file.hpp"

#include <cerrno>
#include <system_error>

#include "fmm/io/text.hpp"

namespace farfield::io {
namespace {

constexpr std::size_t block_bytes = 1 << 20;

[[noreturn]] void refuse_unreadable() { refuse("cannot be read: " + std::generic_category().message(errno)); }

}  // namespace

InputFile::InputFile(const std::filesystem::path& path) : file_(std::fopen(path.c_str(), "rbe")) {
  if (!file_) refuse_unreadable();
  std::error_code has_no_size;
  const std::uintmax_t size = std::filesystem::file_size(path, has_no_size);
  expected_bytes_ = has_no_size ? 0 : size;
  read_block();
}

bool InputFile::read_block() {
  if (std::feof(file_.get()) != 0) return false;
  const std::size_t before = contents_.size();
  contents_.resize(before + block_bytes);
  contents_.resize(before + std::fread(&contents_[before], 1, block_bytes, file_.get()));
  if (std::ferror(file_.get()) != 0) refuse_unreadable();
  return true;
}

std::string_view InputFile::bytes() {
  contents_.reserve(expected_bytes_ + block_bytes);
  while (read_block()) {
  }
  return contents_;
}

std::string_view InputFile::text() {
  const std::string_view all = bytes();
  for (std::size_t at = all.find('\r'); at != std::string_view::npos; at = all.find('\r', at + 1)) {
    if (contents_[at + 1] != '\n') contents_[at] = '\n';
  }
  return without_byte_order_mark(all);
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

void check_is_plain(std::string_view start) {
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
    refuse("is UTF-16 text; save it as UTF-8");
  }
  if (start.starts_with("\x1F\x8B")) refuse("is compressed with gzip; unpack it, or pipe it in with zcat");
}

}  // namespace farfield::io
