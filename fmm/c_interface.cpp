// The C interface: turns pointers and names into the public C++ types, and exceptions into statuses.
#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstdio>
#include <new>
#include <set>
#include <string_view>
#include <utility>

#include "farfield/farfield.h"
#include "farfield/plan.hpp"

struct farfield_options {
  farfield::Options options;
  std::optional<double> k;
  double k_imaginary = 0;
  std::optional<double> kappa;
  farfield::Stokes stokes;
  std::optional<double> shear_modulus;
  std::optional<double> poisson_ratio;
  farfield::Gravity gravity;
  std::string shape = name_of(gravity.shape);
};

struct farfield_plan {
  farfield::Plan plan;
  /// Those that the caller has been given pointers to. There are few different ones.
  std::set<std::string> texts = {};
};

namespace farfield {
namespace {

/// Of fixed size, so that a lack of memory can be reported too.
thread_local char error_message[1024];

int fail(int status, const char* message) noexcept {
  std::snprintf(error_message, sizeof error_message, "%s", message);
  return status;
}

template <class Call>
int status_of(const Call& call) noexcept {
  try {
    call();
    return FARFIELD_OK;
  } catch (const std::invalid_argument& error) {
    return fail(FARFIELD_BAD_INPUT, error.what());
  } catch (const MemoryError& error) {
    return fail(FARFIELD_OUT_OF_MEMORY, error.what());
  } catch (const std::bad_alloc&) {
    return fail(FARFIELD_OUT_OF_MEMORY, "the host ran out of memory");
  } catch (const std::range_error& error) {
    return fail(FARFIELD_OUT_OF_RANGE, error.what());
  } catch (const Interrupted& error) {
    return fail(FARFIELD_INTERRUPTED, error.what());
  } catch (const std::exception& error) {
    return fail(FARFIELD_FAILURE, error.what());
  } catch (...) {
    return fail(FARFIELD_FAILURE, "the stop function threw an exception");
  }
}

template <class T>
T* required(const char* name, T* pointer) {
  if (pointer == nullptr) throw std::invalid_argument(fmt::format("{} is a null pointer", name));
  return pointer;
}

/// The value that `name` has in `table`. `kind` says what the table holds.
template <class Value>
Value named(const char* kind, std::string_view name,
            const std::vector<std::pair<std::string, Value>>& table) {
  std::string known;
  for (const auto& [key, value] : table) {
    if (key == name) return value;
    known += fmt::format(R"({}"{}")", known.empty() ? "" : ", ", key);
  }
  // A Fortran string that lacks its NUL runs on into whatever follows it.
  throw std::invalid_argument(fmt::format(R"(unknown {} "{}"; use {})", kind, name.substr(0, 40), known));
}

/// Nine times the product of two results cannot overflow.
std::size_t checked_count(const char* name, std::int64_t count, int least = 0) {
  if (count < least || std::cmp_greater(count, max_points)) {
    throw std::invalid_argument(
        fmt::format("{} is {}; it must be from {} to {}", name, count, least, max_points));
  }
  return static_cast<std::size_t>(count);
}

struct Counts {
  Counts(std::int64_t source_count, std::int64_t target_count)
      : sources(checked_count("source_count", source_count)),
        targets(checked_count("target_count", target_count)) {}
  std::size_t sources;
  std::size_t targets;
};

/// `size` numbers of one of the header's types.
Numbers array(const char* name, const void* data, std::size_t size, int type) {
  if (type < FARFIELD_DOUBLE || type > FARFIELD_COMPLEX_FLOAT) {
    throw std::invalid_argument(
        fmt::format("the type of {} is {}; use FARFIELD_DOUBLE or one of its kin, 0 to 3", name, type));
  }
  Numbers numbers;
  numbers.data = size == 0 ? nullptr : required(name, data);
  numbers.size = size;
  numbers.single = type == FARFIELD_FLOAT || type == FARFIELD_COMPLEX_FLOAT;
  numbers.complex = type == FARFIELD_COMPLEX_DOUBLE || type == FARFIELD_COMPLEX_FLOAT;
  return numbers;
}

Plan& plan_in(farfield_plan* handle) { return required("plan", handle)->plan; }
Options& options_in(farfield_options* handle) { return required("options", handle)->options; }
farfield_options options_or_defaults(const farfield_options* handle) {
  return handle ? *handle : farfield_options{};
}

Plan make_plan(const char* kernel, const farfield_options& given) {
  const auto needed = [&](const char* name, std::optional<double> value) {
    if (value) return *value;
    throw std::invalid_argument(
        fmt::format(R"(the kernel "{}" needs the numeric option "{}")", kernel, name));
  };
  const auto make_kernel = named<std::function<Kernel()>>(
      "kernel", required("kernel", kernel),
      {{"laplace", [] { return Laplace{}; }},
       {"helmholtz", [&] { return Helmholtz{{needed("k", given.k), given.k_imaginary}}; }},
       {"yukawa", [&] { return Yukawa{needed("kappa", given.kappa)}; }},
       {"gravity",
        [&] { return Gravity{given.gravity.softening, softening_shape(given.shape), given.gravity.G}; }},
       {"stokes", [&] { return given.stokes; }},
       {"kelvin",
        [&] {
          return Kelvin{needed("shear_modulus", given.shear_modulus),
                        needed("poisson_ratio", given.poisson_ratio)};
        }},
       {"maxwell", [&] { return Maxwell{{needed("k", given.k), given.k_imaginary}}; }}});
  return Plan(make_kernel(), given.options);
}

void assign(const char* /*name*/, double value, double* option) { *option = value; }
void assign(const char* /*name*/, double value, std::optional<double>* option) { *option = value; }

void assign(const char* name, double value, int* option) {
  if (value != std::trunc(value) || std::abs(value) > INT_MAX) {
    throw std::invalid_argument(
        fmt::format("{} is {}; it must be a whole number that fits an int", name, value));
  }
  *option = static_cast<int>(value);
}

void assign(const char* name, double value, bool* option) {
  if (value != 0 && value != 1) {
    throw std::invalid_argument(fmt::format("{} is {}; it must be 0 or 1", name, value));
  }
  *option = value == 1;
}

void set_number(farfield_options& given, const char* name, double value) {
  Options& options = given.options;
  using Target = std::variant<double*, std::optional<double>*, int*, bool*>;
  const auto target = named<Target>("numeric option", name,
                                    {{"tolerance", &options.tolerance},
                                     {"gradient", &options.gradient},
                                     {"hessian", &options.hessian},
                                     {"threads", &options.threads},
                                     {"degree", &options.overrides.degree},
                                     {"leaf_size", &options.overrides.leaf_size},
                                     {"k", &given.k},
                                     {"k_imaginary", &given.k_imaginary},
                                     {"kappa", &given.kappa},
                                     {"softening", &given.gravity.softening},
                                     {"G", &given.gravity.G},
                                     {"viscosity", &given.stokes.viscosity},
                                     {"shear_modulus", &given.shear_modulus},
                                     {"poisson_ratio", &given.poisson_ratio}});
  std::visit([&](auto* option) { assign(name, value, option); }, target);
}

void set_text(farfield_options& given, const char* name, const char* value) {
  *named<std::string*>(
      "text option", name,
      {{"method", &given.options.method}, {"device", &given.options.device}, {"shape", &given.shape}}) =
      value;
}

double number_in(const Stats& stats, const char* name) {
  std::vector<std::pair<std::string, double>> table = {
      {"threads", stats.threads}, {"degree", stats.degree}, {"passes", stats.passes},
      {"levels", stats.levels},   {"boxes", stats.boxes},   {"leaves", stats.leaves},
      {"bytes", stats.bytes},     {"pairs", stats.pairs},   {"translation_flops", stats.translation_flops}};
  double seconds = 0;
  for (const Phase& phase : stats.seconds) {
    table.emplace_back("seconds." + phase.name, phase.seconds);
    seconds += phase.seconds;
  }
  table.emplace_back("seconds", seconds);
  return named("numeric statistic", name, table);
}

std::string text_in(const Stats& stats, const char* name) {
  return named<std::string>("text statistic", name,
                            {{"device", stats.device},
                             {"instruction_set", stats.instruction_set},
                             {"method", stats.method},
                             {"precision", stats.precision}});
}

struct Points {
  Numbers sources;
  std::optional<Numbers> targets;
};

Points points_in(const farfield_arrays& arrays) {
  const Counts counts(arrays.source_count, arrays.target_count);
  std::optional<Numbers> separate;
  if (arrays.targets != nullptr) {
    separate = array("targets", arrays.targets, 3 * counts.targets, arrays.point_type);
  } else if (counts.targets != counts.sources) {
    // Taking 0 for either meaning would overrun the results of one caller, or leave another's unwritten.
    throw std::invalid_argument(
        fmt::format("target_count is {}; with null targets the sources are the targets, so it must be {}",
                    counts.targets, counts.sources));
  }
  return {array("sources", arrays.sources, 3 * counts.sources, arrays.point_type), separate};
}

Strengths strengths_in(const farfield_arrays& arrays, const Kernel& kernel) {
  const std::size_t sets = checked_count("sets", arrays.sets, 1);
  const std::size_t sources = checked_count("source_count", arrays.source_count);
  const std::size_t size = sets * sources;
  const std::size_t components = components_of(kernel);
  const bool dipoles = arrays.dipoles != nullptr;
  // A Fortran caller of the scalar kernels may declare the struct without its last members.
  const bool stresslets = components > 1 && arrays.stresslets != nullptr;
  const bool charges = arrays.charges != nullptr || !(dipoles || stresslets);
  Strengths strengths(array("charges", arrays.charges, charges ? components * size : 0, arrays.strength_type),
                      array("dipoles", arrays.dipoles, dipoles ? 3 * size : 0, arrays.strength_type), sets);
  if (stresslets) {
    strengths.stresslets = array("stresslets", arrays.stresslets, 3 * size, arrays.strength_type);
    strengths.normals = array("normals", arrays.normals, 3 * sources, arrays.point_type);
  }
  return strengths;
}

FieldNumbers field_in(const farfield_arrays& arrays, const Plan& plan) {
  const Options& options = plan.options();
  const std::size_t size =
      checked_count("sets", arrays.sets, 1) * checked_count("target_count", arrays.target_count);
  // One that the plan does not compute keeps its length, so that the plan refuses it.
  const auto output = [&](const char* name, const void* data, bool wanted, std::size_t width) {
    return array(name, data, wanted || data != nullptr ? width * size : 0, arrays.field_type);
  };
  const std::size_t components = components_of(plan.kernel());
  FieldNumbers field = {output("potential", arrays.potential, true, components),
                        output("gradient", arrays.gradient, options.gradient, 3 * components),
                        output("hessian", arrays.hessian, options.hessian, 9)};
  if (components == 1) return field;
  const bool elastic = is_elastic(plan.kernel());
  if (arrays.hessian != nullptr || (elastic ? arrays.curl : arrays.pressure) != nullptr) {
    throw std::invalid_argument(fmt::format("{} is given, but this kernel has none", arrays.hessian != nullptr
                                                                                         ? "hessian"
                                                                                     : elastic ? "curl"
                                                                                               : "pressure"));
  }
  field[2] = elastic ? output("pressure", arrays.pressure, false, 1) : output("curl", arrays.curl, false, 3);
  return field;
}

void evaluate_arrays(Plan& plan, const farfield_arrays& arrays) {
  const FieldNumbers field = field_in(arrays, plan);
  if (arrays.sources == nullptr && arrays.targets == nullptr)
    return plan.evaluate_into(strengths_in(arrays, plan.kernel()), field);
  const Points points = points_in(arrays);
  plan.step_into(points.sources, strengths_in(arrays, plan.kernel()), field, points.targets);
}

void check_arrays(Plan& plan, const farfield_arrays& arrays, std::int64_t samples, double* error) {
  const FieldNumbers field = field_in(arrays, plan);
  double& result = *required("error", error);
  result = plan.check(field, strengths_in(arrays, plan.kernel()), checked_count("samples", samples));
}

// The functions for one set of real charges.

template <Scalar T>
farfield_arrays real_arrays(Counts counts, const T* charges = nullptr, T* potential = nullptr,
                            T* gradient = nullptr) {
  farfield_arrays arrays{};
  arrays.source_count = static_cast<std::int64_t>(counts.sources);
  arrays.target_count = static_cast<std::int64_t>(counts.targets);
  arrays.sets = 1;
  arrays.charges = charges;
  arrays.potential = potential;
  arrays.gradient = gradient;
  arrays.point_type = arrays.strength_type = arrays.field_type =
      std::same_as<T, float> ? FARFIELD_FLOAT : FARFIELD_DOUBLE;
  return arrays;
}

template <Scalar T>
void set_points(Plan& plan, Counts counts, const T* sources, const T* targets) {
  farfield_arrays arrays = real_arrays<T>(counts);
  arrays.sources = sources;
  arrays.targets = targets;
  const Points points = points_in(arrays);
  plan.set_points(points.sources, points.targets);
}

template <Scalar T>
void evaluate_into(Plan& plan, Counts counts, const T* charges, T* potential, T* gradient) {
  evaluate_arrays(plan, real_arrays(counts, charges, potential, gradient));
}

template <Scalar T>
void check(Plan& plan, Counts counts, const T* charges, const T* potential, const T* gradient,
           std::int64_t samples, double* error) {
  // A check only reads the field.
  check_arrays(plan, real_arrays(counts, charges, const_cast<T*>(potential), const_cast<T*>(gradient)),
               samples, error);
}

template <Scalar T>
void sum(const char* kernel, farfield_options given, Counts counts, const T* sources, const T* charges,
         const T* targets, T* potential, T* gradient) {
  given.options.gradient = gradient != nullptr;
  given.options.hessian = false;
  Plan plan = make_plan(kernel, given);
  set_points(plan, counts, sources, targets);
  evaluate_into(plan, counts, charges, potential, gradient);
}

}  // namespace
}  // namespace farfield

using namespace farfield;

const char* farfield_error_message() { return error_message; }
const char* farfield_version() { return FARFIELD_VERSION; }

void farfield_copy_text(const char* text, char* string, int length) {
  if (string == nullptr || length <= 0) return;
  const std::size_t copied = std::string_view(text ? text : "").copy(string, length);
  std::fill(string + copied, string + length, ' ');
}

int farfield_options_create(farfield_options** options) {
  return status_of([&] {
    *required("options", options) = nullptr;
    *options = new farfield_options;
  });
}

void farfield_options_destroy(farfield_options* options) { delete options; }

int farfield_options_set_number(farfield_options* options, const char* name, double value) {
  return status_of([&] { set_number(*required("options", options), required("name", name), value); });
}

int farfield_options_set_text(farfield_options* options, const char* name, const char* value) {
  return status_of(
      [&] { set_text(*required("options", options), required("name", name), required("value", value)); });
}

int farfield_options_set_stop(farfield_options* options, int (*stop)(void*), void* context) {
  return status_of([&] {
    options_in(options).stop_requested = nullptr;
    if (stop != nullptr) options->options.stop_requested = [stop, context] { return stop(context) != 0; };
  });
}

int farfield_options_set_stream(farfield_options* options, void* stream) {
  return status_of([&] { options_in(options).stream = stream; });
}

int farfield_sum(const char* kernel, const farfield_options* options, int64_t source_count,
                 const double* sources, const double* charges, int64_t target_count, const double* targets,
                 double* potential, double* gradient) {
  return status_of([&] {
    sum(kernel, options_or_defaults(options), {source_count, target_count}, sources, charges, targets,
        potential, gradient);
  });
}

int farfield_sum_float(const char* kernel, const farfield_options* options, int64_t source_count,
                       const float* sources, const float* charges, int64_t target_count, const float* targets,
                       float* potential, float* gradient) {
  return status_of([&] {
    sum(kernel, options_or_defaults(options), {source_count, target_count}, sources, charges, targets,
        potential, gradient);
  });
}

int farfield_plan_create(const char* kernel, const farfield_options* options, farfield_plan** plan) {
  return status_of([&] {
    *required("plan", plan) = nullptr;
    *plan = new farfield_plan{make_plan(kernel, options_or_defaults(options))};
  });
}

void farfield_plan_destroy(farfield_plan* plan) { delete plan; }

int farfield_set_points(farfield_plan* plan, int64_t source_count, const double* sources,
                        int64_t target_count, const double* targets) {
  return status_of([&] { set_points(plan_in(plan), {source_count, target_count}, sources, targets); });
}

int farfield_set_points_float(farfield_plan* plan, int64_t source_count, const float* sources,
                              int64_t target_count, const float* targets) {
  return status_of([&] { set_points(plan_in(plan), {source_count, target_count}, sources, targets); });
}

int farfield_evaluate(farfield_plan* plan, int64_t source_count, const double* charges, int64_t target_count,
                      double* potential, double* gradient) {
  return status_of(
      [&] { evaluate_into(plan_in(plan), {source_count, target_count}, charges, potential, gradient); });
}

int farfield_evaluate_float(farfield_plan* plan, int64_t source_count, const float* charges,
                            int64_t target_count, float* potential, float* gradient) {
  return status_of(
      [&] { evaluate_into(plan_in(plan), {source_count, target_count}, charges, potential, gradient); });
}

int farfield_check(farfield_plan* plan, int64_t source_count, const double* charges, int64_t target_count,
                   const double* potential, const double* gradient, int64_t samples, double* error) {
  return status_of([&] {
    check(plan_in(plan), {source_count, target_count}, charges, potential, gradient, samples, error);
  });
}

int farfield_check_float(farfield_plan* plan, int64_t source_count, const float* charges,
                         int64_t target_count, const float* potential, const float* gradient, int64_t samples,
                         double* error) {
  return status_of([&] {
    check(plan_in(plan), {source_count, target_count}, charges, potential, gradient, samples, error);
  });
}

int farfield_evaluate_arrays(farfield_plan* plan, const farfield_arrays* arrays) {
  return status_of([&] { evaluate_arrays(plan_in(plan), *required("arrays", arrays)); });
}

int farfield_check_arrays(farfield_plan* plan, const farfield_arrays* arrays, int64_t samples,
                          double* error) {
  return status_of([&] { check_arrays(plan_in(plan), *required("arrays", arrays), samples, error); });
}

int farfield_stats_number(const farfield_plan* plan, const char* name, double* value) {
  return status_of([&] {
    *required("value", value) = number_in(required("plan", plan)->plan.stats(), required("name", name));
  });
}

int farfield_stats_text(farfield_plan* plan, const char* name, const char** value) {
  return status_of([&] {
    std::string text = text_in(plan_in(plan).stats(), required("name", name));
    *required("value", value) = plan->texts.insert(std::move(text)).first->c_str();
  });
}
