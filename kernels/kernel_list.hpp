// The kernels that the engine is compiled for.
#pragma once

#include <string_view>

#include "kernels/helmholtz.hpp"
#include "kernels/laplace.hpp"
#include "kernels/spline.hpp"
#include "kernels/yukawa.hpp"

namespace farfield::FARFIELD_BACKEND {

template <class... Kernels>
struct KernelList {
  /// Calls `use(kernel)` with the one of this name.
  template <class Use>
  static void with_named(std::string_view name, const Use& use) {
    ((name == Kernels::name ? use(Kernels{}) : void()), ...);
  }
};

using AllKernels = KernelList<LaplaceKernel, HelmholtzKernel, YukawaKernel, SplineKernel>;

}  // namespace farfield::FARFIELD_BACKEND
