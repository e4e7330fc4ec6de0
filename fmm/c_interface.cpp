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

/// Three times the result cannot overflow.
std::size_t checked_count(const char* name, std::int64_t count) {
  if (count < 0 || std::cmp_greater(count, max_points)) {
    throw std::invalid_argument(fmt::format("{} is {}; it must be from 0 to {}", name, count, max_points));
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

template <class T>
std::span<T> array(const char* name, T* data, std::size_t size) {
  return size == 0 ? std::span<T>() : std::span(required(name, data), size);
}

/// One that the plan does not compute keeps its length, so that the plan refuses it.
template <class T>
std::span<T> gradient_array(const Plan& plan, T* data, Counts counts) {
  return array("gradient", data, data != nullptr || plan.options().gradient ? 3 * counts.targets : 0);
}

Plan& plan_in(farfield_plan* handle) { return required("plan", handle)->plan; }
Options& options_in(farfield_options* handle) { return required("options", handle)->options; }
Options options_or_defaults(const farfield_options* handle) { return handle ? handle->options : Options{}; }

Kernel kernel_named(const char* name) {
  return named<Kernel>("kernel", required("kernel", name), {{"laplace", Laplace{}}});
}

void assign(const char* /*name*/, double value, double* option) { *option = value; }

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

void set_number(Options& options, const char* name, double value) {
  using Target = std::variant<double*, int*, bool*>;
  const auto target = named<Target>("numeric option", name,
                                    {{"tolerance", &options.tolerance},
                                     {"gradient", &options.gradient},
                                     {"threads", &options.threads},
                                     {"degree", &options.overrides.degree},
                                     {"leaf_size", &options.overrides.leaf_size}});
  std::visit([&](auto* option) { assign(name, value, option); }, target);
}

void set_text(Options& options, const char* name, const char* value) {
  *named<std::string*>("text option", name, {{"method", &options.method}, {"device", &options.device}}) =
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

template <Scalar T>
void set_points(Plan& plan, Counts counts, const T* sources, const T* targets) {
  std::optional<Numbers> separate;
  if (targets != nullptr) {
    separate = std::span(targets, 3 * counts.targets);
  } else if (counts.targets != counts.sources) {
    // Taking 0 for either meaning would overrun the results of one caller, or leave another's unwritten.
    throw std::invalid_argument(
        fmt::format("target_count is {}; with null targets the sources are the targets, so it must be {}",
                    counts.targets, counts.sources));
  }
  plan.set_points(array("sources", sources, 3 * counts.sources), separate);
}

template <Scalar T>
void evaluate_into(Plan& plan, Counts counts, const T* charges, T* potential, T* gradient) {
  plan.evaluate(
      array("charges", charges, counts.sources),
      FieldView<T>{array("potential", potential, counts.targets), gradient_array(plan, gradient, counts)});
}

template <Scalar T>
void check(Plan& plan, Counts counts, const T* charges, const T* potential, const T* gradient,
           std::int64_t samples, double* error) {
  const farfield::FieldNumbers field{array("potential", potential, counts.targets),
                                     gradient_array(plan, gradient, counts)};
  double& result = *required("error", error);
  result = plan.check(field, array("charges", charges, counts.sources), checked_count("samples", samples));
}

template <Scalar T>
void sum(const char* kernel, Options options, Counts counts, const T* sources, const T* charges,
         const T* targets, T* potential, T* gradient) {
  options.gradient = gradient != nullptr;
  Plan plan(kernel_named(kernel), options);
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
  return status_of([&] { set_number(options_in(options), required("name", name), value); });
}

int farfield_options_set_text(farfield_options* options, const char* name, const char* value) {
  return status_of([&] { set_text(options_in(options), required("name", name), required("value", value)); });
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
    *plan = new farfield_plan{Plan(kernel_named(kernel), options_or_defaults(options))};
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
