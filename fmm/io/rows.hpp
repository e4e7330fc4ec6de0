// The lines of a text that hold one particle each. They are counted first, so that the arrays are allocated
// once, and then parsed in parallel straight into place.
#pragma once

#include <cstddef>
#include <functional>
#include <string_view>
#include <vector>

#include "fmm/io/parallel.hpp"
#include "fmm/io/text.hpp"

namespace farfield::io {

class Rows {
 public:
  using SkipTest = bool (*)(std::string_view line);

  Rows(const Lines& lines, SkipTest is_skipped, const Crew& crew);

  [[nodiscard]] std::size_t size() const { return size_; }

  /// Calls `parse(line, row)` for every row. Where it throws, the earliest line's exception comes out.
  void for_each(const std::function<void(const Line&, std::size_t)>& parse) const;

 private:
  struct Chunk {
    std::string_view text;
    std::size_t first_line = 0;
    std::size_t first_row = 0;
  };

  std::vector<Chunk> chunks_;
  SkipTest is_skipped_;
  Crew crew_;
  std::size_t size_ = 0;
};

}  // namespace farfield::io
