#include "fmm/io/rows.hpp"

namespace farfield::io {
namespace {

// A few milliseconds of parsing: enough to pay for a thread, and short enough to share out evenly.
constexpr std::size_t chunk_bytes = 1 << 20;

}  // namespace

Rows::Rows(const Lines& lines, SkipTest is_skipped, const Crew& crew) : is_skipped_(is_skipped), crew_(crew) {
  for (std::string_view rest = lines.rest(); !rest.empty(); rest.remove_prefix(chunks_.back().text.size())) {
    const std::size_t line_end = rest.find('\n', chunk_bytes);
    chunks_.push_back({line_end == std::string_view::npos ? rest : rest.substr(0, line_end + 1)});
  }

  std::vector<std::size_t> line_counts(chunks_.size());
  std::vector<std::size_t> row_counts(chunks_.size());
  run_in_parallel(chunks_.size(), crew_, [&](std::size_t index) {
    Lines chunk(chunks_[index].text, 0);
    std::size_t rows = 0;
    while (const auto line = chunk.next()) rows += is_skipped_(line->text) ? 0 : 1;
    line_counts[index] = chunk.next_number();
    row_counts[index] = rows;
  });

  std::size_t line_number = lines.next_number();
  for (std::size_t index = 0; index < chunks_.size(); ++index) {
    chunks_[index].first_line = line_number;
    chunks_[index].first_row = size_;
    line_number += line_counts[index];
    size_ += row_counts[index];
  }
}

void Rows::for_each(const std::function<void(const Line&, std::size_t)>& parse) const {
  run_in_parallel(chunks_.size(), crew_, [&](std::size_t index) {
    Lines chunk(chunks_[index].text, chunks_[index].first_line);
    std::size_t row = chunks_[index].first_row;
    while (const auto line = chunk.next()) {
      if (!is_skipped_(line->text)) parse(*line, row++);
    }
  });
}

}  // namespace farfield::io
