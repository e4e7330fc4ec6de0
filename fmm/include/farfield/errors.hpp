// The exceptions that are farfield's own. Besides these, bad input throws std::invalid_argument, a result
// outside its type's range throws std::range_error, and any other failure throws std::runtime_error.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

#include "farfield/export.hpp"

namespace farfield {

/// The job does not fit in the device's memory.
class FARFIELD_API MemoryError : public std::runtime_error {
 public:
  MemoryError(const std::string& message, std::size_t bytes_needed)
      : std::runtime_error(message), bytes_needed_(bytes_needed) {}
  [[nodiscard]] std::size_t bytes_needed() const { return bytes_needed_; }

 private:
  std::size_t bytes_needed_;
};

/// `Options::stop_requested` returned true.
class FARFIELD_API Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("the computation was stopped on request") {}
};

}  // namespace farfield
