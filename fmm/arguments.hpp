// Checks all that can be checked of a plan's arguments without reading an array or knowing the device.
#pragma once

#include <fmt/format.h>

#include <optional>
#include <stdexcept>

#include "farfield/plan.hpp"
#include "fmm/recipe.hpp"

namespace farfield {

template <class... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw std::invalid_argument(fmt::format(format, std::forward<Arguments>(arguments)...));
}

Job checked_job(const Kernel& kernel, const Options& options);
Size checked_size(std::size_t sources, std::optional<std::size_t> targets);
Size size_of(Numbers sources, const std::optional<Numbers>& targets);
void check_strengths(const Strengths& strengths, Family family, const Size& size);
void check_field(const FieldNumbers& field, const Options& options, Family family, std::size_t sets,
                 const Size& size);

}  // namespace farfield
