#include "fmm/bem/machine.hpp"

#include "fmm/arguments.hpp"

namespace farfield::bem {
namespace {

const BackEnd& back_end_at([[maybe_unused]] const Place& place) {
#ifdef FARFIELD_WITH_CUDA
  if (place.gpu >= 0) return cuda_gpu::bem_back_end;
#endif
#ifdef FARFIELD_WITH_AVX512
  if (place.instruction_set == "avx512") return cpu_avx512::bem_back_end;
#endif
#ifdef FARFIELD_WITH_AVX2
  if (place.instruction_set == "avx2") return cpu_avx2::bem_back_end;
#endif
  return cpu_baseline::bem_back_end;
}

DeviceSettings settings_for(const Place& place, const Options& options) {
  return {place.gpu, options.threads > 0 ? options.threads : omp_get_max_threads(), options.stop_requested};
}

}  // namespace

Place checked_place(const Kernel& kernel, const Options& options, std::size_t rows, std::size_t columns) {
  if (std::isnan(options.tolerance) || options.tolerance < 1e-8 || options.tolerance > 1e-1)
    refuse("tolerance is {}; for boundary elements it must be from 1e-8 to 1e-1", options.tolerance);
  if (options.scheme != "auto" && options.scheme != "collocation" && options.scheme != "galerkin")
    refuse(R"(unknown scheme "{}"; use "collocation", "galerkin" or "auto")", options.scheme);
  if (const int points = options.quadrature; points != 0 && points != 1 && points != 3 && points != 7)
    refuse("quadrature is {}; it must be 1, 3 or 7 points, or 0 for the cheapest", points);
  if (options.max_iterations < 1) refuse("max_iterations is {}; it must be positive", options.max_iterations);
  if (std::holds_alternative<Gravity>(kernel))
    refuse("boundary elements do not take the kernel Gravity; use Laplace");
  checked_job(kernel, {.threads = options.threads});
  if (rows > max_points / 2) refuse("there are {} points or rows; the limit is {}", rows, max_points / 2);
  const Size size = checked_size(columns, rows);
  const std::optional<Place> named = named_place(options.device);
  return named ? *named : automatic_place(size, -1);
}

void check_room(const Place& place, double bytes, std::string_view what) {
  for (const Place& holder : {place, fastest_cpu_place()}) {
    if (bytes <= static_cast<double>(holder.memory())) continue;
    throw MemoryError(
        fmt::format("{} needs {:.0f} bytes, and {} has {}", what, bytes, holder.name(), holder.memory()),
        static_cast<std::size_t>(std::min(bytes, 1e19)));
  }
}

Machine::Machine(const Place& its_place, const Options& its_options)
    : place(its_place),
      options(its_options),
      workers(settings_for(place, options)),
      loops(back_end_at(place.gpu < 0 ? place : fastest_cpu_place()).loops),
      form_loops(back_end_at(place.gpu < 0 ? place : fastest_cpu_place()).form_loops),
      sum_dense_rows(back_end_at(place).sum_dense_rows),
      algebra(back_end_at(place).make_algebra(settings_for(place, options))) {}

Sparse Machine::moved(Sparse matrix, bool to_device) const {
  const auto move = [&]<class T>(Array<T>& array) {
    if (place.gpu < 0) return;
    const Array<T> there = to_device ? allocate<T>(array.size) : host_array<T>(array.size);
    algebra->copy(there.data(), array.data(), array.bytes());
    array = there;
  };
  move(matrix.bookmarks);
  move(matrix.column_of);
  move(matrix.values);
  move(matrix.row_of);
  return matrix;
}

Array<double> Machine::upload(std::span<const Complex> values, int parts) const {
  std::vector<double> real;
  for (std::size_t index = 0; index < values.size() && parts == 1; ++index)
    real.push_back(values[index].real());
  const Array<double> vector = allocate<double>(values.size() * parts);
  algebra->copy(vector.data(), parts == 1 ? static_cast<const void*>(real.data()) : values.data(),
                vector.bytes());
  return vector;
}

std::vector<Complex> Machine::download(const double* vector, std::size_t size, int parts) const {
  if (parts == 2) {
    std::vector<Complex> values(size);
    algebra->copy(values.data(), vector, size * sizeof(Complex));
    return values;
  }
  std::vector<double> real(size);
  algebra->copy(real.data(), vector, size * sizeof(double));
  return {real.begin(), real.end()};
}

farfield::Options Machine::plan_options(double tolerance, bool gradient, Use use) const {
  return {.gradient = gradient,
          .tolerance = std::clamp(tolerance, 1e-12, 1e-1),
          .device = place.gpu < 0 ? "cpu:" + place.instruction_set : place.name(),
          .threads = workers.count(),
          .stop_requested = options.stop_requested,
          .usual_sets = static_cast<std::size_t>(use.sets),
          .usual_sums = static_cast<std::size_t>(use.products),
          .normwise = true};
}

void Machine::report(const char* stage, int iteration, double residual) const {
  if (options.progress) options.progress({stage, iteration, residual});
}

void add_seconds(std::vector<Phase>& phases, std::string_view name, double seconds) {
  auto phase = std::ranges::find(phases, name, &Phase::name);
  if (phase == phases.end()) phase = phases.insert(phase, {std::string(name)});
  phase->seconds += seconds;
}

}  // namespace farfield::bem
