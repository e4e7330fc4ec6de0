// The engine relies on IEEE defaults: infinities without traps, subnormal numbers, rounding to nearest. Its
// caller may have other settings, as a Fortran program that traps overflow does.
#pragma once

#include <cfenv>

#include "kernels/portability.hpp"

namespace farfield::FARFIELD_BACKEND {

/// Gives this thread the defaults while it lives, and then its own settings and flags back.
class StandardArithmetic {
 public:
  StandardArithmetic() {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
  }
  StandardArithmetic(const StandardArithmetic&) = delete;
  StandardArithmetic& operator=(const StandardArithmetic&) = delete;
  ~StandardArithmetic() { std::fesetenv(&callers_); }

 private:
  std::fenv_t callers_{};
};

}  // namespace farfield::FARFIELD_BACKEND
