// The operators of one degree on the device, in the working precision.
#pragma once

#include <algorithm>
#include <vector>

#include "fmm/operators/operators.hpp"
#include "kernels/pair_work.hpp"
#include "kernels/product_work.hpp"
#include "kernels/solid_harmonics.hpp"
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
    if (copy.view.degree != degree) copy.load(device, laplace_operators(degree, settings));
    return copy.view;
  }

  [[nodiscard]] const OperatorView<Real>& latest() const { return copies_[latest_].view; }

 private:
  struct Copy {
    void load(Device& device, const Operators& operators) {
      view.degree = -1;
      view.row_length = round_up(harmonic_count(operators.degree), row_alignment);
      view.proxy_count = sample_count(operators.degree);
      view.proxy_row_length = round_up(view.proxy_count, row_alignment);
      for (int axis = 0; axis < 3; ++axis) {
        view.proxies.axis[axis] = upload(device, proxy_axes[axis], operators.proxy_axes[axis]);
      }
      view.recurrence = upload(device, recurrence, rounded(harmonic_recurrence(operators.degree)));

      const int sign_stride = std::max(view.row_length, view.proxy_row_length);
      std::vector<Real> all_signs(8 * sign_stride, 1);
      for (int reflection = 1; reflection < 8; ++reflection) {
        std::ranges::transform(operators.parities, &all_signs[reflection * sign_stride], [&](int parity) {
          return static_cast<Real>(reflection_sign(parity, reflection));
        });
      }
      upload(device, signs, all_signs);
      for (int kind = 0; kind < translation_count; ++kind) {
        const MatrixTable& table = operators.tables[kind];
        view.tables[kind] = {upload(device, values[kind], rounded(table.values)),
                             upload(device, matrices[kind], table.matrices),
                             upload(device, terms[kind], table.terms),
                             static_cast<int>(table.terms.size()),
                             table.octants,
                             signs.data(),
                             sign_stride};
      }
      view.degree = operators.degree;
    }

    static std::vector<Real> rounded(const std::vector<double>& exact) {
      std::vector<Real> result(exact.size());
      std::ranges::transform(exact, result.begin(), [](double value) { return static_cast<Real>(value); });
      return result;
    }

    OperatorView<Real> view;
    Buffer<double> proxy_axes[3];
    Buffer<Real> recurrence;
    Buffer<Real> signs;
    Buffer<Real> values[translation_count];
    Buffer<Matrix> matrices[translation_count];
    Buffer<Term> terms[translation_count];
  };

  Copy copies_[2];
  int latest_ = 0;
};

}  // namespace farfield::FARFIELD_BACKEND
