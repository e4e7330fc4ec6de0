// The pair loops of every kernel. The build compiles this file once for each back end.
#include "fmm/engine/pair_loops.hpp"

#include "kernels/kernel_list.hpp"
#include "kernels/vector_pairs.hpp"

namespace farfield::FARFIELD_BACKEND {

PairLoops pair_loops_of(std::string_view kernel) {
  if (kernel == name_of(Family::elastic)) {
    return {false,
            3 * LaplaceKernel::cost,
            {{sum_in_either<ElasticPair<0, false>>, sum_in_either<ElasticPair<0, true>>},
             {sum_in_either<ElasticPair<1, false>>, sum_in_either<ElasticPair<1, true>>}},
            sum_pairs<VectorMagnitudes<ElasticPair<1, true>>, double, PairWork>};
  }
  if (kernel == name_of(Family::electric)) {
    return {true,
            HelmholtzKernel::cost,
            {{sum_in_either<ElectricPair<0>>}, {sum_in_either<ElectricPair<1>>}},
            sum_pairs<VectorMagnitudes<ElectricPair<1>>, double, PairWork>};
  }
  PairLoops loops;
  AllKernels::with_named(kernel, [&]<class Kernel>(Kernel /*tag*/) { loops = loops_of<Kernel>(); });
  return loops;
}

}  // namespace farfield::FARFIELD_BACKEND
