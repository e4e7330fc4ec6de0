#include "fmm/bem/layer_matrix.hpp"

#include "fmm/bem/sparse_rows.hpp"

namespace farfield::bem {
namespace {

RowSet row_set(const Machine& machine, const Layers& layers, std::vector<int> rows) {
  if (layers.is_on_surface() && rows.size() == layers.rows.size())
    return {std::move(rows), {layers.surface, &layers.surface->tree}};
  const auto tree = std::make_shared<ClusterTree>(machine, static_cast<int>(rows.size()), [&](int index) {
    return Cluster{layers.rows[rows[index]].point, layers.rows[rows[index]].direction};
  });
  return {std::move(rows), tree};
}

}  // namespace

bool annihilates_constants(const Layers& layers, Layers::Kinds kinds) {
  const auto differs = [&](const Column& column) { return column.dipole != layers.columns[0].dipole; };
  return kinds.slopes && kinds.dipoles && layers.is_on_surface() && layers.surface->mesh.report().closed &&
         std::ranges::none_of(layers.columns, differs);
}

LayerMatrix::LayerMatrix(const Machine& machine, Layers layers, const Allowance& allowance, Use use)
    : machine_(&machine), rows_(static_cast<int>(layers.rows.size())), columns_(layers.surface->size()) {
  const Layers::Kinds kinds = layers.kinds();
  complex_ = kinds.complex;
  gain_ = layers.normalise();
  if (gain_ != 0) add_passes(layers, kinds, allowance, use);
  SparseRows diagonal(rows_, columns_);
  for (int row = 0; row < std::ssize(layers.diagonal); ++row) {
    diagonal.add(row, layers.diagonal[row]);
    diagonal.end_row();
  }
  local_ = machine.upload(diagonal.matrix());
}

LayerMatrix::LayerMatrix(const Machine& machine, std::vector<Pass> passes, double gain, const Sparse& local,
                         bool complex, std::vector<Phase> seconds)
    : machine_(&machine),
      rows_(local.rows),
      columns_(local.columns),
      complex_(complex),
      gain_(gain),
      passes_(std::move(passes)),
      local_(machine.upload(local)),
      seconds_(std::move(seconds)) {}

void LayerMatrix::add_passes(Layers& layers, Layers::Kinds kinds, const Allowance& allowance, Use use) {
  const Machine& machine = *machine_;
  Stopwatch watch;
  RowSet left = row_set(machine, layers, first_indices(rows_));
  Quadrature quadrature = Quadrature::cheapest(machine, layers, kinds, allowance, left, use.products);
  const bool annihilates = annihilates_constants(layers, kinds);
  std::vector<double> static_slopes(annihilates ? rows_ : 0);
  for (int attempt = 0;; ++attempt) {
    // A tighter sum serves the rows that are a little close. After a few other rules, it serves any.
    const std::vector<double> needed = quadrature.needed_precision(machine, left);
    const double tightest = attempt < 4 ? std::max(allowance.sum * std::pow(0.1, 1 + 2 * attempt), 1e-12) : 0;
    double sum_tolerance = allowance.sum;
    std::vector<int> taken;
    std::vector<int> others;
    for (std::size_t index = 0; index < needed.size(); ++index) {
      (needed[index] >= tightest ? taken : others).push_back(left.rows[index]);
      if (needed[index] >= tightest) sum_tolerance = std::min(sum_tolerance, needed[index]);
    }
    if (!taken.empty()) {
      const RowSet rows = others.empty() ? left : row_set(machine, layers, std::move(taken));
      watch.book(seconds_, "search");
      passes_.push_back(make_pass(machine,
                                  {layers, kinds, quadrature, rows, 0.1 * allowance.least(), sum_tolerance,
                                   use, annihilates ? &static_slopes : nullptr},
                                  seconds_));
      watch = {};
    }
    if (others.empty()) break;
    left = row_set(machine, layers, std::move(others));
    quadrature = Quadrature(layers, kinds, allowance, quadrature.plainest() + 1, false);
  }
  if (annihilates) layers.diagonal.resize(rows_);
  for (int row = 0; row < rows_ && annihilates; ++row)
    layers.diagonal[row] -= gain_ * static_slopes[row] * layers.rows[row].slope * layers.columns[row].dipole;
}

void LayerMatrix::apply(const double* x, double* y, Batch batch) {
  machine_->algebra->clear(y, batch.doubles(rows_));
  add(x, y, batch);
}

void LayerMatrix::add(const double* x, double* y, Batch batch) {
  Algebra& algebra = *machine_->algebra;
  algebra.multiply(local_, x, y, batch, 1, true);
  for (Pass& pass : passes_) pass.add(*machine_, x, y, batch, gain_, arrays_, seconds_);
  algebra.wait();
  products_ += batch.sets;
}

std::vector<Complex> LayerMatrix::apply(std::span<const Complex> x) {
  const bool complex = complex_ || std::ranges::any_of(x, [](Complex value) { return value.imag() != 0; });
  const Batch batch{complex ? 2 : 1, static_cast<int>(x.size() / columns_)};
  const Array<double> y = machine_->allocate<double>(batch.doubles(rows_));
  apply(machine_->upload(x, batch.parts).data(), y.data(), batch);
  return machine_->download(y.data(), y.size / batch.parts, batch.parts);
}

LayerMatrix LayerMatrix::adjoint() const {
  LayerMatrix other(*machine_);
  other.rows_ = columns_;
  other.columns_ = rows_;
  other.complex_ = complex_;
  other.gain_ = gain_;
  other.local_ = machine_->upload(adjoint_of(machine_->download(local_)));
  for (const Pass& pass : passes_) other.passes_.push_back(pass.adjoint(*machine_));
  return other;
}

Stats LayerMatrix::stats() const {
  Stats stats{machine_->place.name(), 0, 0, local_.bytes(), products_, seconds_};
  for (const Pass& pass : passes_) {
    stats.sources += pass.plan.source_count();
    stats.corrections += pass.corrections.column_of.size * pass.corrections.height;
    stats.bytes += pass.bytes();
  }
  stats.bytes += arrays_.bytes();
  return stats;
}

void assemble_dense(const Machine& machine, const Layers& layers, double tolerance, const DenseView& view) {
  const Integrand integrand = layers.integrand(tolerance, layers.kinds().slopes);
  const std::vector<int> rows = first_indices(layers.rows.size());
  const std::vector<int> columns = first_indices(layers.columns.size());
  machine.for_each(bands_for(rows.size()), 1, [&](int band) {
    const std::span<const int> some = band_in(rows, band);
    std::vector<BandValues> entries(columns.size());
    machine.loops.integrate(integrand, layers.band_of(some), columns, entries.data(), nullptr);
    for (std::size_t lane = 0; lane < some.size(); ++lane) {
      for (const int column : columns) {
        double* entry = view.entry(some[lane], column);
        entry[0] = entries[column].parts[0][lane];
        if (view.parts == 2) entry[1] = (view.conjugate ? -1 : 1) * entries[column].parts[1][lane];
      }
    }
  });
}

}  // namespace farfield::bem
