#include "fmm/operators/operators.hpp"

#include <array>
#include <atomic>
#include <memory>

#include "fmm/operators/box_basis.hpp"
#include "fmm/operators/far_operators.hpp"
#include "fmm/operators/table_builder.hpp"

namespace farfield {
namespace {

MatrixTable single_matrix(const MatrixXd& matrix) {
  MatrixTable table;
  table.terms.push_back({add_matrix(table, {matrix, {}})});
  return table;
}

/// A term for each child, which is a mirror image of the one in the highest octant. Its offset is the
/// child's octant, bit by bit.
MatrixTable child_table(const MatrixXd& matrix, bool children_are_targets) {
  MatrixTable table;
  table.octants = children_are_targets ? 8 : 1;
  const int index = add_matrix(table, {matrix, {}});
  for (int octant = 0; octant < 8; ++octant) {
    table.terms.push_back({index,
                           7 - octant,
                           children_are_targets ? 1U << octant : 1U,
                           {octant & 1, octant >> 1 & 1, octant >> 2}});
  }
  return table;
}

Operators make_operators(int degree, const DeviceSettings& settings) {
  const BoxBasis basis(degree);
  Operators operators;
  operators.degree = degree;
  operators.parities = basis.parities();
  for (int axis = 0; axis < 3; ++axis) {
    operators.proxy_axes[axis].assign(basis.samples().col(axis).begin(), basis.samples().col(axis).end());
  }
  const MatrixXd parent_in_child = basis.after_map((basis.samples().array() + 1) / 2);
  const MatrixXd projection = basis.projection();
  MatrixTable* tables = operators.tables;
  tables[harmonics_to_multipole] = single_matrix(basis.in_harmonics());
  tables[multipole_to_multipole] = child_table(parent_in_child, false);
  tables[multipole_to_local] = far_table(basis, degree, settings);
  tables[local_to_local] = child_table(parent_in_child.transpose() / 2, true);  // The unit of length halves.
  tables[local_to_harmonics] = single_matrix(basis.in_harmonics().transpose());
  tables[multipole_to_proxies] = single_matrix(projection);
  tables[proxies_to_local] = single_matrix(projection.transpose());
  return operators;
}

}  // namespace

const Operators& laplace_operators(int degree, const DeviceSettings& settings) {
  // Threads that race each do the work: a lock could not be interrupted, and would stay shut after a fork.
  // Nothing is freed at exit, when another thread may still be in a sum.
  static std::array<std::atomic<const Operators*>, max_degree + 1> cache;
  const Operators* kept = cache.at(degree);
  if (kept != nullptr) return *kept;
  auto made = std::make_unique<const Operators>(make_operators(degree, settings));
  return cache[degree].compare_exchange_strong(kept, made.get()) ? *made.release() : *kept;
}

}  // namespace farfield
