// The operators of one degree where the device can read them. The CPU reads the process's own.
#pragma once

#include <vector>

#include "fmm/operators/operators.hpp"
#include "kernels/pair_work.hpp"
#include "kernels/product_work.hpp"
#include "kernels/transfer.hpp"

namespace farfield::FARFIELD_BACKEND {

template <class Real>
struct OperatorView {
  int degree = -1;
  int row_length = 0;  ///< Of a stored expansion.
  int proxy_count = 0;
  int proxy_row_length = 0;
  PointArrays proxies;  ///< On the box [-1, 1]^3.
  const Real* recurrence = nullptr;
  TableView<Real> tables[translation_count];
};

template <class Real>
class DeviceOperators {
 public:
  /// Keeps the two degrees used last: the tolerance's own, and the one that the points may have called for.
  const OperatorView<Real>& of_degree(Device& device, int degree, const DeviceSettings& settings) {
    if (copies_[latest_].view.degree != degree) latest_ = 1 - latest_;
    Copy& copy = copies_[latest_];
    if (copy.view.degree != degree)
      copy.load(device, laplace_operators<Real>(degree, table_shape<Real>, settings));
    return copy.view;
  }

  [[nodiscard]] const OperatorView<Real>& latest() const { return copies_[latest_].view; }

 private:
  struct Copy {
    void load(Device& device, const Operators<Real>& operators) {
      view.degree = -1;
      std::size_t used = 0;
      const auto reach = [&]<class T>(const std::vector<T>& values) {
        return static_cast<const T*>(
            arrays[used++].to_read(device, values.data(), values.size() * sizeof(T)));
      };
      view.row_length = operators.row_length;
      view.proxy_count = sample_count(operators.degree);
      view.proxy_row_length = operators.proxy_row_length;
      for (int axis = 0; axis < 3; ++axis) {
        view.proxies.axis[axis] = upload(device, proxy_axes[axis], operators.proxy_axes[axis]);
      }
      view.recurrence = reach(operators.recurrence);
      const Real* signs = reach(operators.signs);
      for (int kind = 0; kind < translation_count; ++kind) {
        const MatrixTable<Real>& table = operators.tables[kind];
        view.tables[kind] = {table.octants,
                             table.cells,
                             static_cast<int>(table.terms.size()),
                             static_cast<int>(table.columns.size()),
                             static_cast<int>(table.column_of.size()),
                             reach(table.terms),
                             reach(table.columns),
                             reach(table.column_of),
                             reach(table.strips),
                             reach(table.inputs),
                             reach(table.values),
                             reach(table.tiles),
                             reach(table.layer_begin),
                             signs,
                             static_cast<int>(operators.signs.size() / 8)};
      }
      view.degree = operators.degree;
    }

    OperatorView<Real> view;
    Buffer<double> proxy_axes[3];
    Staging arrays[2 + 8 * translation_count];
  };

  Copy copies_[2];
  int latest_ = 0;
};

}  // namespace farfield::FARFIELD_BACKEND
