// A form's every entry. Between triangles it is the Gauss sum of all pairs plus the near corrections, which a
// GPU and the host work out at the same time.
#include <future>

#include "fmm/bem/forms/near_entries.hpp"

namespace farfield::bem {
namespace {

class DenseSum {
 public:
  DenseSum(const Form& form, double gain, const DenseView& view)
      : form_(form), gain_(gain), view_(view), test_(form.test.by_element()) {}

  void add(int row, int column, Complex value) const {
    double* entry = view_.entry(row, column);
    entry[0] += gain_ * value.real();
    if (view_.parts == 2) entry[1] += (view_.conjugate ? -gain_ : gain_) * value.imag();
  }

  /// Some columns of one element's rows, which have every column.
  void add_rows(int element, const double* rows, int begin, int end) const {
    const int parts = form_.integrals.parts();
    for (const Share& share : test_[element]) {
      const double* row = rows + std::size_t{1} * share.local * form_.trial.size * parts;
      if (view_.column_step == 1 && view_.parts == parts && !view_.conjugate) {
        double* entries = view_.entry(share.function, 0);
        const double factor = gain_ * share.factor;
        for (int place = begin * parts; place < end * parts; ++place) entries[place] += factor * row[place];
        continue;
      }
      for (int column = begin; column < end; ++column) {
        const double* value = row + std::size_t{1} * column * parts;
        add(share.function, column, share.factor * Complex(value[0], parts == 2 ? value[1] : 0));
      }
    }
  }

  /// Each point has functions of its own.
  void add_points(const Machine& machine, double tolerance) const {
    const PairJob job = form_.pair_job(tolerance);
    const ShareRuns trial = form_.trial.by_element();
    const std::vector<int> triangles = first_indices(form_.surface->size());
    const int parts = form_.integrals.parts();
    machine.for_each(test_.size(), 8, [&](int element) {
      const ElementRows rows = RowMaker(machine, job, trial, form_.trial.size).rows_of(element, triangles);
      for (const Share& share : test_[element]) {
        for (std::size_t index = 0; index < rows.columns.size(); ++index) {
          const double* value = &rows.values[(index * form_.integrals.rows() + share.local) * parts];
          add(share.function, rows.columns[index],
              share.factor * Complex(value[0], parts == 2 ? value[1] : 0));
        }
      }
    });
  }

  void add_triangles(const Machine& machine, double tolerance) const {
    const Demand demand{tolerance, 0, form_.surface->single_norm};
    const double triangles = form_.surface->size();
    GaussRules rules = GaussRules::cheapest(machine, form_, demand, [&](double points, double near) {
      return (points * points + 20) * triangles + 300 * near;
    });
    rules = GaussRules(form_, demand, std::ranges::max(rules.rule_of));
    const ShareRuns trial = form_.trial.by_function();
    const bool beside = machine.place.gpu >= 0;
    const std::size_t for_element =
        std::size_t{1} * form_.trial.size * form_.integrals.rows() * form_.integrals.parts();
    const auto take = [&](int first, int count, const double* rows) {
      const int stretch = beside ? form_.trial.size : 512;
      const auto add_stretch = [&](int index) {
        for (int element = 0; element < count; ++element)
          add_rows(first + element, rows + element * for_element, index * stretch,
                   std::min((index + 1) * stretch, form_.trial.size));
      };
      beside ? add_stretch(0) : machine.for_each((form_.trial.size + stretch - 1) / stretch, 1, add_stretch);
    };
    const DenseJob job{form_.integrals,
                       form_.surface->panels,
                       form_.magnetic,
                       triangle_rules()[rules.plainest].nodes,
                       trial.begin,
                       trial.shares,
                       take};

    // Only the calling thread may ask whether to stop.
    std::atomic<bool> stopped = false;
    const std::function<bool()> stop_requested =
        beside ? [&] { return stopped.load(); } : machine.options.stop_requested;
    std::future<void> sums = std::async(beside ? std::launch::async : std::launch::deferred, [&] {
      machine.sum_dense_rows({machine.place.gpu, machine.workers.count(), stop_requested}, job);
    });
    Sparse corrections;
    try {
      corrections = near_corrections(machine, form_, rules, tolerance, false);
      while (beside && sums.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready)
        machine.workers.throw_if_stopped();
    } catch (...) {
      stopped = true;
      throw;
    }
    sums.get();
    visit_entries(corrections, [&](int row, int column, Complex value) { add(row, column, value); });
  }

 private:
  const Form& form_;
  double gain_;
  DenseView view_;
  ShareRuns test_;
};

}  // namespace

void assemble_dense(const Machine& machine, const Form& form, double tolerance, double gain,
                    const DenseView& view) {
  const std::size_t length = std::size_t{1} * form.trial.size * view.parts;
  machine.for_each(form.test.size, 64, [&](int row) { std::fill_n(view.matrix + row * length, length, 0); });
  if (form.is_empty()) return;
  const DenseSum sum(form, gain, view);
  form.integrals.at_points ? sum.add_points(machine, tolerance) : sum.add_triangles(machine, tolerance);
}

}  // namespace farfield::bem
