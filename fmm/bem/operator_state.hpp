// What a public operator holds.
#pragma once

#include <mutex>

#include "fmm/bem/layer_matrix.hpp"

namespace farfield::bem {

struct Operator::State {
  State(const Kernel& kernel, const Mesh& mesh, std::size_t most_rows, const Options& options)
      : machine(checked_place(kernel, options, most_rows, mesh.size()), options),
        surface(std::make_shared<Surface>(machine, kernel, mesh)),
        complex(farfield::is_complex(kernel)) {}

  Machine machine;
  std::shared_ptr<const Surface> surface;
  bool complex;
  bool has_adjoint = true;
  std::unique_ptr<LayerMatrix> matrices[2];  ///< The second is the adjoint, once it has been used.
  std::function<void(const DenseView&)> assemble;
  std::mutex turn;
};

}  // namespace farfield::bem
