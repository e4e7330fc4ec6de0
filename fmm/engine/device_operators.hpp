// The operators of a ladder where the device can read them. The CPU reads the process's own.
#pragma once

#include <deque>
#include <list>
#include <vector>

#include "fmm/ladder.hpp"
#include "kernels/pair_work.hpp"
#include "kernels/polynomials.hpp"
#include "kernels/product_work.hpp"
#include "kernels/transfer.hpp"
#include "kernels/wave_harmonics.hpp"

namespace farfield::FARFIELD_BACKEND {

template <class Real>
struct OperatorView {
  bool complex = false;
  int harmonic_length = 0;
  int row_length = 0;
  int proxy_count = 0;
  PointArrays proxies;  ///< On the box [-1, 1]^3.
  WaveHarmonics<Real> harmonics = {};
  std::vector<TableView<Real>> tables;
  std::vector<ThinTerm> factors;
  int full_degree = 0;
};

template <class Real>
class DeviceOperators {
 public:
  /// For each rung. It keeps those of the two ladders used last: the tolerance's own, and the one that the
  /// points may have called for.
  std::vector<const OperatorView<Real>*> of_ladder(Device& device, const std::vector<Rung>& ladder,
                                                   const DeviceSettings& settings) {
    std::vector<const OperatorView<Real>*> views(ladder.size());
    const Operators<Real>* child = nullptr;
    ++uses_;
    for (auto rung = std::ssize(ladder) - 1; rung >= 0; --rung) {
      const OperatorRequest& request = ladder[rung].request;
      auto copy =
          std::ranges::find_if(copies_, [&](const Copy& held) { return held.operators->request == request; });
      if (copy == copies_.end()) {
        std::list<Copy> loaded;
        loaded.emplace_back(device, shared_operators(request, child, settings));
        copies_.splice(copies_.begin(), loaded);
        copy = copies_.begin();
        latest_load_ = uses_;
      }
      copy->latest_use = uses_;
      views[rung] = &copy->view;
      child = copy->operators.get();
    }
    if (latest_load_ == uses_)
      copies_.remove_if([&](const Copy& held) { return held.latest_use < uses_ - 1; });
    return views;
  }

 private:
  struct Copy {
    Copy(Device& device, SharedOperators<Real> shared) : operators(std::move(shared)) {
      const auto reach = [&]<class T>(const std::vector<T>& values) -> const T* {
        if (values.empty()) return nullptr;
        return static_cast<const T*>(
            arrays.emplace_back().to_read(device, values.data(), values.size() * sizeof(T)));
      };
      const std::complex<double> square = operators->request.wavenumber * operators->request.wavenumber;
      const RadialPlan plan(operators->degree, {square.real(), square.imag()},
                            sizeof(Real) == 4 ? 1e-8 : 1e-17);
      view = {operators->request.complex,
              operators->harmonic_length,
              operators->row_length,
              static_cast<int>(operators->proxy_axes[0].size()),
              {},
              {{operators->degree, upload(device, recurrence, harmonic_recurrence<Real>(operators->degree))},
               plan,
               upload(device, radial_table, plan.table<Real>())},
              {},
              operators->factors,
              operators->request.full_degree.value_or(0)};
      for (int axis = 0; axis < 3; ++axis)
        view.proxies.axis[axis] = upload(device, proxy_axes[axis], operators->proxy_axes[axis]);
      for (const MatrixTable<Real>& table : operators->tables) {
        view.tables.push_back({table.octants, table.cells, static_cast<int>(table.terms.size()),
                               static_cast<int>(table.columns.size()),
                               static_cast<int>(table.column_of.size()), reach(table.terms),
                               reach(table.columns), reach(table.column_of), reach(table.strips),
                               reach(table.inputs), reach(table.values), reach(table.tiles),
                               reach(table.layer_begin), reach(table.input_signs), reach(table.output_signs),
                               static_cast<int>(table.input_signs.size() / 8)});
      }
    }

    SharedOperators<Real> operators;
    int64_t latest_use = 0;
    OperatorView<Real> view;
    Buffer<Real> recurrence;
    Buffer<Real> radial_table;
    Buffer<double> proxy_axes[3];
    std::deque<Staging> arrays;
  };

  std::list<Copy> copies_;
  int64_t uses_ = 0;
  int64_t latest_load_ = 0;
};

}  // namespace farfield::FARFIELD_BACKEND
