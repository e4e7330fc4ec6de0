#include "fmm/operators/operators.hpp"

#ifdef __linux__
#include <malloc.h>
#endif

#include <algorithm>
#include <atomic>
#include <memory>

#include "fmm/operators/box_basis.hpp"
#include "fmm/operators/far_operators.hpp"
#include "fmm/operators/tiled_table.hpp"
#include "kernels/range.hpp"
#include "kernels/solid_harmonics.hpp"

namespace farfield {
namespace {

/// A child's cell is its octant, and each child is a mirror image of the lowest.
Images children() {
  Images images{7};
  images.cells[0] = {0, 1, 2, 3, 4, 5, 6, 7};
  return images;
}

template <class Real>
void make_tables(const BoxBasis& basis, const DeviceSettings& settings, Operators<Real>& operators) {
  const auto table = [&](const MatrixXd& matrix, const std::vector<int>& parities, const Images& images = {},
                         int octants = 1) {
    TableBuilder<Real> builder(operators.shape, parities, octants, images.mirrors + 1);
    return std::move(builder.add(matrix, images).table);
  };
  const std::vector<int>& parities = basis.parities();
  const MatrixXd parent_in_child = basis.after_map((basis.samples().array() - 1) / 2);
  const MatrixXd projection = basis.projection();
  MatrixTable<Real>* tables = operators.tables;
  tables[harmonics_to_multipole] = table(basis.in_harmonics(), parities);
  tables[multipole_to_multipole] = table(parent_in_child, parities, children());
  tables[multipole_to_local] = far_table<Real>(basis, operators.degree, operators.shape, settings);
  tables[local_to_local] =
      table(parent_in_child.transpose() / 2, parities, {}, 8);  // The unit of length halves.
  tables[local_to_harmonics] = table(basis.in_harmonics().transpose(), parities);
  tables[multipole_to_proxies] = table(projection, std::vector<int>(projection.cols()));
  tables[proxies_to_local] = table(projection.transpose(), parities);
  for (int kind = 0; kind < translation_count && operators.shape.tiled; ++kind)
    cut_into_tiles(tables[kind], parities);
}

template <class Real>
Operators<Real> make_operators(int degree, TableShape shape, const DeviceSettings& settings) {
  const BoxBasis basis(degree);
  Operators<Real> operators;
  operators.degree = degree;
  operators.shape = shape;
  operators.row_length = host::round_up(basis.size(), row_alignment);
  operators.proxy_row_length = host::round_up(sample_count(degree), row_alignment);
  for (int axis = 0; axis < 3; ++axis) {
    operators.proxy_axes[axis].assign(basis.samples().col(axis).begin(), basis.samples().col(axis).end());
  }
  for (const double factor : host::harmonic_recurrence(degree))
    operators.recurrence.push_back(static_cast<Real>(factor));
  const int longest = std::max(operators.row_length, operators.proxy_row_length);
  for (int reflection = 0; reflection < 8; ++reflection) {
    for (const int parity : basis.parities())
      operators.signs.push_back(static_cast<Real>(reflection_sign(parity, reflection)));
    operators.signs.resize((reflection + 1) * longest, 1);
  }
  make_tables(basis, settings, operators);
#ifdef __GLIBC__
  // The work took several times the tables' memory, which the allocator would keep.
  malloc_trim(0);
#endif
  return operators;
}

}  // namespace

template <class Real>
const Operators<Real>& laplace_operators(int degree, TableShape shape, const DeviceSettings& settings) {
  struct Entry {
    Operators<Real> operators;
    const Entry* next;
  };
  // Threads that race each do the work: a lock could not be interrupted, and would stay shut after a fork.
  // Nothing is freed at exit, when another thread may still be in a sum.
  static std::atomic<const Entry*> newest;
  std::unique_ptr<Entry> made;
  for (const Entry* head = newest;; head = newest) {
    for (const Entry* entry = head; entry != nullptr; entry = entry->next) {
      if (entry->operators.degree == degree && entry->operators.shape == shape) return entry->operators;
    }
    if (!made) made = std::make_unique<Entry>(Entry{make_operators<Real>(degree, shape, settings), nullptr});
    made->next = head;
    if (newest.compare_exchange_strong(head, made.get())) return made.release()->operators;
  }
}

template const Operators<float>& laplace_operators(int, TableShape, const DeviceSettings&);
template const Operators<double>& laplace_operators(int, TableShape, const DeviceSettings&);

}  // namespace farfield
