// Numbers as text files spell them: `-1.5e-3`, `+2`, Fortran's `1.5D-03`, and `1,5` where that is the style.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace farfield::io {

/// The whole of `text` as a finite number whose decimal mark is `decimal_mark`, a point or a comma.
std::optional<double> parse_number(std::string_view text, char decimal_mark = '.');

/// The length of the finite number that starts `text`. It is 0 where there is none, and may be 0 for a
/// rare spelling that `parse_number` takes.
std::size_t parse_leading_number(std::string_view text, char decimal_mark, double& value);

/// Why `parse_number` gave nothing, and what to do: `is "nan"; every number must be finite`.
std::string why_no_number(std::string_view text, char decimal_mark = '.');

/// Whether `text` is a number whose comma cannot be a thousands separator: `1,5` or `0,125`, not `1,125`.
bool proves_decimal_comma(std::string_view text);

/// Whether `word` stands where a number was meant: it starts like one, or marks one as missing.
bool resembles_number(std::string_view word);

}  // namespace farfield::io
