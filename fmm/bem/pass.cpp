#include "fmm/bem/pass.hpp"

#include <future>

#include "fmm/bem/sparse_rows.hpp"

namespace farfield::bem {
namespace {

/// From densities to the charges (0) or dipoles (1) of the Gauss points.
Sparse spreading(const Layers& layers, const Sources& sources, int kind) {
  const Surface& surface = *layers.surface;
  const int width = kind == 0 ? 1 : 3;
  SparseRows rows(width * sources.begin.back(), surface.size());
  for (int triangle = 0; triangle < surface.size(); ++triangle) {
    const Column& column = layers.columns[triangle];
    for (int source = sources.begin[triangle]; source < sources.begin[triangle + 1]; ++source) {
      for (int axis = 0; axis < width; ++axis) {
        rows.add(triangle,
                 sources.weights[source] *
                     (kind == 0 ? column.charge : column.dipole * surface.panels[triangle].normal[axis]));
        rows.end_row();
      }
    }
  }
  return rows.matrix();
}

/// From the potential (0) or the gradient (1) at some rows to those rows.
Sparse gathering(const Layers& layers, const std::vector<int>& some, int kind) {
  const int width = kind == 0 ? 1 : 3;
  SparseRows rows(static_cast<int>(layers.rows.size()), width * static_cast<int>(some.size()));
  for (int target = 0; target < std::ssize(some); ++target) {
    const Row& row = layers.rows[some[target]];
    for (int axis = 0; axis < width; ++axis)
      rows.add(width * target + axis, kind == 0 ? row.value : row.slope * row.direction[axis]);
    rows.end_row(some[target]);
  }
  return rows.matrix();
}

Plan plan_between(const Kernel& kernel, const farfield::Options& options, SumPoints points) {
  Plan plan(kernel, options);
  plan.set_points(points.sources,
                  points.targets == points.sources ? std::nullopt : std::optional<Numbers>(points.targets));
  return plan;
}

Sparse near_corrections(const Machine& machine, const PassJob& job, const Sources& sources,
                        std::vector<Phase>& seconds) {
  Stopwatch watch;
  const RowSet& rows = job.rows;
  Pattern pattern{rows.tree->padded_order(), std::vector<std::vector<int>>(rows.tree->bands())};
  for (int& row : pattern.row_of) row = row < 0 ? row : rows.rows[row];
  std::vector<std::size_t> with_waves(pattern.columns.size());
  machine.for_each(pattern.columns.size(), 16, [&](int band) {
    Quadrature::Near near = job.quadrature.near_triangles(rows, band);
    pattern.columns[band] = std::move(near.triangles);
    with_waves[band] = near.with_waves;
  });
  watch.book(seconds, "search");

  Sparse form;
  form.rows = static_cast<int>(job.layers.rows.size());
  form.columns = job.layers.surface->size();
  form.complex = job.kinds.complex;
  form.single = job.sum_tolerance >= 5e-7;
  Integrand integrand = job.layers.integrand(job.integral_tolerance, job.kinds.slopes);
  integrand.subtracted = sources.view();
  Integrand still = integrand;
  still.wavenumber = 0;
  const Sparse matrix = fill_bands(machine, form, pattern, [&](int band, BandValues* entries) {
    const std::vector<int> some = rows.band(band);
    double sums[band_height] = {};
    double* static_sums = job.static_slopes != nullptr ? sums : nullptr;
    const Band points = job.layers.band_of(some);
    const std::span<const int> columns = pattern.columns[band];
    machine.loops.integrate(integrand, points, columns.first(with_waves[band]), entries, static_sums);
    machine.loops.integrate(still, points, columns.subspan(with_waves[band]), entries + with_waves[band],
                            static_sums);
    for (std::size_t lane = 0; lane < some.size() && job.static_slopes != nullptr; ++lane)
      (*job.static_slopes)[some[lane]] = sums[lane];
  });
  Sparse uploaded = machine.upload(matrix);
  watch.book(seconds, "corrections");
  return uploaded;
}

/// The multipole sum's part of them.
void add_static_slopes(const Machine& machine, const PassJob& job, const Sources& sources,
                       const std::vector<Point>& targets) {
  const Surface& surface = *job.layers.surface;
  std::vector<Point> dipoles(sources.points.size());
  for (int triangle = 0; triangle < surface.size(); ++triangle) {
    for (int source = sources.begin[triangle]; source < sources.begin[triangle + 1]; ++source)
      dipoles[source] = sources.weights[source] * surface.panels[triangle].normal;
  }
  const std::vector<double> gradient =
      plan_between(Laplace{}, machine.plan_options(job.sum_tolerance, true, job.use),
                   {sources.points, targets})
          .evaluate_as<double>({{}, dipoles})
          .gradient;
  for (std::size_t target = 0; target < targets.size(); ++target) {
    const int row = job.rows.rows[target];
    const double* own = &gradient[3 * target];
    (*job.static_slopes)[row] += dot({own[0], own[1], own[2]}, job.layers.rows[row].direction);
  }
}

Numbers sum_array(const Machine& machine, Array<double>& array, std::size_t length, Batch batch) {
  if (array.size < batch.doubles(length)) array = machine.allocate<double>(batch.doubles(length));
  Numbers numbers;
  numbers.data = array.data();
  numbers.size = length * batch.sets;
  numbers.complex = batch.parts == 2;
  return numbers;
}

}  // namespace

Kernel scalar_kernel(Complex wavenumber) {
  return wavenumber.real() != 0 ? Kernel{Helmholtz{wavenumber}} : Yukawa{wavenumber.imag()};
}

Plan plan_beside(const Machine& machine, const Kernel& kernel, const farfield::Options& options,
                 SumPoints points, const std::function<void()>& meanwhile) {
  // Only the calling thread may ask whether to stop.
  const std::thread::id caller = std::this_thread::get_id();
  const auto building = std::make_shared<std::atomic<bool>>(machine.place.gpu >= 0);
  std::future<Plan> plan = std::async(*building ? std::launch::async : std::launch::deferred, [&] {
    farfield::Options own = options;
    if (own.stop_requested && std::this_thread::get_id() != caller)
      own.stop_requested = [building, asked = options.stop_requested] { return !*building && asked(); };
    Plan made = plan_between(kernel, own, points);
    *building = false;
    return made;
  });
  if (machine.place.gpu < 0) {
    Plan made = plan.get();
    meanwhile();
    return made;
  }
  meanwhile();
  return plan.get();
}

Pass make_pass(const Machine& machine, const PassJob& job, std::vector<Phase>& seconds) {
  Stopwatch watch;
  const Layers& layers = job.layers;
  const double entry_bytes = (job.kinds.complex ? 2 : 1) * (job.sum_tolerance >= 5e-7 ? 4 : 8) + 1;
  check_room(
      machine.place,
      entry_bytes * job.quadrature.likely_corrections(machine, job.rows) +
          300 * job.quadrature.source_count(),
      machine.options.quadrature > 0 ? "with this quadrature and tolerance, the operator" : "the operator");
  const Sources sources = job.quadrature.sources(machine);
  std::vector<Point> targets;
  targets.reserve(job.rows.rows.size());
  for (const int row : job.rows.rows) targets.push_back(layers.rows[row].point);
  Sparse corrections;
  Pass pass{plan_beside(machine, scalar_kernel(layers.surface->wavenumber),
                        machine.plan_options(job.sum_tolerance, job.kinds.slopes, job.use),
                        {sources.points, targets}, [&] {
                          watch.book(seconds, "tree");
                          corrections = near_corrections(machine, job, sources, seconds);
                          watch = {};
                        })};
  pass.corrections = corrections;
  if (job.kinds.charges) pass.to_strengths[0] = machine.upload(spreading(layers, sources, 0));
  if (job.kinds.dipoles) pass.to_strengths[1] = machine.upload(spreading(layers, sources, 1));
  if (job.kinds.values) pass.from_field[0] = machine.upload(gathering(layers, job.rows.rows, 0));
  if (job.kinds.slopes) pass.from_field[1] = machine.upload(gathering(layers, job.rows.rows, 1));
  watch.book(seconds, "tree");
  if (job.static_slopes != nullptr) add_static_slopes(machine, job, sources, targets);
  watch.book(seconds, "corrections");
  return pass;
}

void Pass::add(const Machine& machine, const double* x, double* y, Batch batch, double gain,
               SumArrays& arrays, std::vector<Phase>& seconds) {
  Stopwatch watch;
  Algebra& algebra = *machine.algebra;
  const bool solid = is_elastic(plan.kernel());
  const std::size_t results = plan.target_count() * sets * (solid ? 3 : 1);
  FieldNumbers field{sum_array(machine, arrays.field[0], results, batch)};
  if (plan.options().gradient) field[1] = sum_array(machine, arrays.field[1], 3 * results, batch);
  if (plan.options().gradient && solid) field[2] = sum_array(machine, arrays.field[2], results / 3, batch);
  Strengths strengths({}, {}, std::size_t{1} * batch.sets * sets);
  for (int kind = 0; kind < 2; ++kind) {
    if (to_strengths[kind].empty()) continue;
    (kind == 0 ? strengths.charges
     : solid   ? strengths.stresslets
               : strengths.dipoles) =
        sum_array(machine, arrays.strengths[kind], to_strengths[kind].rows, batch);
    algebra.multiply(to_strengths[kind], x, arrays.strengths[kind].data(), batch, 1, false);
  }
  strengths.normals = std::span(tractions.normals[0].data(), tractions.normals[0].size);
  algebra.wait();
  plan.evaluate_into(strengths, field);
  for (int kind = 0; kind < 2 && field[2].size > 0; ++kind) {
    sum_array(machine, arrays.slopes, results, batch);
    algebra.multiply(tractions.from_field[kind], arrays.field[1 + kind].data(), arrays.slopes.data(), batch,
                     1, kind > 0);
  }
  algebra.multiply(from_field[0], arrays.field[0].data(), y, batch, gain, true);
  algebra.multiply(from_field[1], (solid ? arrays.slopes : arrays.field[1]).data(), y, batch, gain, true);
  watch.book(seconds, "sum");
  algebra.multiply(corrections, x, y, batch, gain, true);
  algebra.wait();
  watch.book(seconds, "near");
}

Pass Pass::adjoint(const Machine& machine) const {
  const auto transposed = [&](const Sparse& matrix) {
    return machine.upload(adjoint_of(machine.download(matrix)));
  };
  Pass other{plan.adjoint(!to_strengths[1].empty()),
             {transposed(from_field[0]), transposed(from_field[1])},
             {transposed(to_strengths[0]), transposed(to_strengths[1])},
             transposed(corrections),
             sets,
             {{tractions.normals[1], tractions.normals[0]}}};
  other.tractions.find_slopes(machine, true);
  return other;
}

std::size_t Pass::bytes() const {
  std::size_t bytes = plan.stats().bytes + corrections.bytes();
  for (int kind = 0; kind < 2; ++kind) {
    bytes += to_strengths[kind].bytes() + from_field[kind].bytes() + tractions.normals[kind].bytes() +
             tractions.from_field[kind].bytes();
  }
  return bytes;
}

std::size_t SumArrays::bytes() const {
  return strengths[0].bytes() + strengths[1].bytes() + field[0].bytes() + field[1].bytes() +
         field[2].bytes() + slopes.bytes();
}

void Tractions::find_slopes(const Machine& machine, bool traction) {
  const auto size = static_cast<int>(normals[1].size);
  if (size == 0) return;
  const std::vector<Complex> normal = machine.download(normals[1].data(), size, 1);
  SparseRows maps[] = {{size, 3 * size}, {size, size / 3}};
  for (int row = 0; row < size; ++row) {
    const int first = row / 3 * 3;
    for (int axis = 0; axis < 3; ++axis) {
      maps[0].add(3 * row + axis, normal[first + axis]);
      if (traction) maps[0].add(3 * (first + axis) + row % 3, normal[first + axis]);
    }
    maps[1].add(row / 3, traction ? -normal[row] : 0);
    for (SparseRows& map : maps) map.end_row();
  }
  for (int kind = 0; kind < 2; ++kind) from_field[kind] = machine.upload(maps[kind].matrix());
}

}  // namespace farfield::bem
