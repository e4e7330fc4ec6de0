// The pair loops of every kernel. The build compiles this file once for each back end.
#include "fmm/engine/pair_loops.hpp"

#include "kernels/kernel_list.hpp"

namespace farfield::FARFIELD_BACKEND {

PairLoops pair_loops_of(std::string_view kernel) {
  PairLoops loops;
  AllKernels::with_named(kernel, [&]<class Kernel>(Kernel /*tag*/) { loops = loops_of<Kernel>(); });
  return loops;
}

}  // namespace farfield::FARFIELD_BACKEND
