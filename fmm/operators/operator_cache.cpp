// The operators that the process keeps between plans.
//
// No thread waits for another: a wait could not be interrupted, and would never end after a fork. So threads
// that race each do the work. Nothing is freed at exit, when another thread may still be in a sum.
#include <algorithm>
#include <atomic>
#include <list>
#include <mutex>

#include "fmm/operators/operators.hpp"

namespace farfield {
namespace {

/// For each precision. Enough for all levels of a few sums, and a bound on a sweep over wavenumbers.
constexpr std::size_t most_kept_bytes = std::size_t{256} << 20;

template <class Real>
SharedOperators<Real> kept_for_good(const OperatorRequest& request, const DeviceSettings& settings) {
  struct Entry {
    SharedOperators<Real> operators;
    const Entry* next;
  };
  static std::atomic<const Entry*> newest;
  std::unique_ptr<Entry> made;
  for (const Entry* head = newest;; head = newest) {
    for (const Entry* entry = head; entry != nullptr; entry = entry->next) {
      if (entry->operators->request == request) return entry->operators;
    }
    if (!made) {
      made = std::make_unique<Entry>(Entry{
          std::make_shared<Operators<Real>>(make_operators<Real>(request, nullptr, settings)), nullptr});
    }
    made->next = head;
    if (newest.compare_exchange_strong(head, made.get())) return made.release()->operators;
  }
}

template <class Real>
std::size_t bytes_of(const Operators<Real>& operators) {
  // The basis has about a number for each function and each sample of an octant, twice over.
  std::size_t bytes =
      operators.basis ? std::size_t{2} * sample_count(operators.degree) * operators.row_length : 0;
  for (const MatrixTable<Real>& table : operators.tables)
    bytes += sizeof(table) + table.terms.size() * sizeof(Term) + table.values.size() * sizeof(Real) +
             table.inputs.size() + table.strips.size() * sizeof(Strip);
  return bytes;
}

}  // namespace

template <class Real>
SharedOperators<Real> shared_operators(const OperatorRequest& request, const Operators<Real>* child,
                                       const DeviceSettings& settings) {
  if (request.values == nullptr && !request.full_degree) return kept_for_good<Real>(request, settings);
  struct Cache {
    std::mutex mutex;
    std::list<SharedOperators<Real>> latest_first;
  };
  static Cache& cache = *new Cache;
  auto& kept = cache.latest_first;
  if (const std::unique_lock lock(cache.mutex, std::try_to_lock); lock) {
    const auto found = std::ranges::find(kept, request, &Operators<Real>::request);
    if (found != kept.end()) {
      kept.splice(kept.begin(), kept, found);
      return *found;
    }
  }
  SharedOperators<Real> made = std::make_shared<Operators<Real>>(make_operators(request, child, settings));
  if (const std::unique_lock lock(cache.mutex, std::try_to_lock);
      lock && bytes_of(*made) <= most_kept_bytes) {
    kept.push_front(made);
    std::size_t bytes = 0;
    kept.remove_if([&](const auto& operators) { return (bytes += bytes_of(*operators)) > most_kept_bytes; });
  }
  return made;
}

template SharedOperators<float> shared_operators(const OperatorRequest&, const Operators<float>*,
                                                 const DeviceSettings&);
template SharedOperators<double> shared_operators(const OperatorRequest&, const Operators<double>*,
                                                  const DeviceSettings&);

}  // namespace farfield
