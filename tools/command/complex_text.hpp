// Complex numbers as people write them: `5`, `2i`, `5+2i`, or with Python's `j`.
#pragma once

#include <complex>
#include <optional>
#include <string>
#include <string_view>

namespace farfield::command {

/// Nothing unless the whole of `text` is one.
std::optional<std::complex<double>> parse_complex(std::string_view text);

/// Leaves out an imaginary part of 0.
std::string format_complex(std::complex<double> value, int digits);

}  // namespace farfield::command
