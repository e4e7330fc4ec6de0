#include "kernel_choice.hpp"

#include <stdexcept>

#include "job.hpp"
#include "row.hpp"
#include "spelling.hpp"

namespace farfield::command {
namespace {

using Complex = std::complex<double>;

const std::string diameter_suffix = "_diameter";
const std::string imaginary_suffix = "_imaginary";

struct KernelKind {
  std::string name;
  std::string parameter;
  bool complex_parameter;
  Kernel (*make)(Complex parameter);
};

const std::vector<KernelKind> kinds = {
    {"laplace", "", false, [](Complex) -> Kernel { return Laplace{}; }},
    {"helmholtz", "k", true, [](Complex k) -> Kernel { return Helmholtz{k}; }},
    {"yukawa", "kappa", false, [](Complex kappa) -> Kernel { return Yukawa{kappa.real()}; }}};

const KernelKind& kind_named(const std::string& name) {
  std::vector<std::string> known;
  for (const KernelKind& kind : kinds) {
    if (kind.name == lower_case(name)) return kind;
    known.push_back(kind.name);
  }
  throw std::invalid_argument(unknown_word("kernel", name, known));
}

/// What a job's "kernel" holds. A plain name has no `parameters`.
struct KernelEntry {
  const KernelKind* kind;
  Job parameters;
};

std::optional<std::string> name_in(const Job& job) {
  const std::optional<Job> section = job.section("kernel");
  return section ? section->text("name") : job.text("kernel");
}

KernelEntry read_entry(const Job& job, bool may_be_per_diameter) {
  const std::optional<Job> section = job.section("kernel");
  const std::optional<std::string> name = name_in(job);
  // An unknown kernel is the better thing to report than its parameters.
  const KernelKind& kind = kind_named(name.value_or("laplace"));
  if (!section) return {&kind, {}};
  std::vector<std::string> keys = {"name"};
  for (const KernelKind& other : kinds) {
    if (other.parameter.empty() || (name && &other != &kind)) continue;
    keys.push_back(other.parameter);
    if (may_be_per_diameter) keys.push_back(other.parameter + diameter_suffix);
  }
  section->allow_only(keys);
  if (!name) job.refuse(R"("kernel" needs a name, as in {"name": "laplace"})");
  return {&kind, *section};
}

/// The key under which `parameters` has the kernel's parameter; empty if it has none.
std::string parameter_key(const KernelKind& kind, const Job& parameters) {
  std::string relative = kind.parameter + diameter_suffix;
  if (!parameters.has(relative)) return parameters.has(kind.parameter) ? kind.parameter : "";
  if (parameters.has(kind.parameter))
    parameters.refuse("give \"" + kind.parameter + "\" or \"" + relative + "\", not both");
  return relative;
}

std::string missing_parameter(const KernelKind& kind) {
  return "the kernel " + kind.name + " needs " + kind.parameter + R"(, as in {"name": ")" + kind.name +
         R"(", ")" + kind.parameter + R"(": 5})";
}

/// Nothing where the kernel has a parameter, and it is not given.
std::optional<KernelChoice> read_choice(const KernelKind& kind, const Job& parameters) {
  if (kind.parameter.empty()) return KernelChoice{kind.name};
  const std::string key = parameter_key(kind, parameters);
  if (key.empty()) return {};
  return KernelChoice{kind.name, key,
                      kind.complex_parameter ? parameters.complex_number(key).value_or(0)
                                             : parameters.number(key).value_or(0)};
}

KernelChoice required_choice(const KernelKind& kind, const Job& parameters, const Job& job) {
  const std::optional<KernelChoice> choice = read_choice(kind, parameters);
  if (!choice) job.refuse(missing_parameter(kind));
  return *choice;
}

}  // namespace

Kernel KernelChoice::kernel() const { return kind_named(name).make(value); }

bool KernelChoice::per_diameter() const { return parameter.ends_with(diameter_suffix); }

Row KernelChoice::row() const {
  Row keys;
  keys.text("kernel", name);
  if (!parameter.empty()) keys.number(parameter, value.real());
  if (value.imag() != 0) keys.number(parameter + imaginary_suffix, value.imag());
  return keys;
}

KernelChoice choose_kernel(const KernelFlags& flags, const Job& job) {
  const std::optional<std::string> in_job = name_in(job);
  const bool replaced = flags.name && in_job && lower_case(*flags.name) != lower_case(*in_job);
  const KernelEntry entry = read_entry(replaced ? Job() : job, false);
  const KernelKind& kind = flags.name ? kind_named(*flags.name) : *entry.kind;
  std::optional<KernelChoice> choice = read_choice(kind, entry.parameters);
  const auto apply = [&](const std::string& parameter, const std::optional<Complex>& value) {
    if (!value) return;
    if (parameter != kind.parameter) {
      throw std::invalid_argument("--" + parameter + " does not apply to the kernel " + kind.name +
                                  "; choose another with --kernel");
    }
    choice = {kind.name, parameter, *value};
  };
  apply("k", flags.k);
  apply("kappa", flags.kappa);
  if (choice) return *choice;
  if (!flags.name) job.refuse(missing_parameter(kind));
  throw std::invalid_argument("--kernel " + kind.name + " needs --" + kind.parameter);
}

std::vector<KernelChoice> each_kernel(const Job& job) {
  std::vector<KernelChoice> choices;
  for (const Job& chosen : job.each("kernel")) {
    const auto [kind, parameters] = read_entry(chosen, true);
    const std::string key = parameter_key(*kind, parameters);
    const bool is_one_value = kind->complex_parameter && parameters.has_pair(key);
    for (const Job& value : is_one_value ? std::vector{parameters} : parameters.each(key)) {
      choices.push_back(required_choice(*kind, value, job));
    }
  }
  return choices;
}

KernelChoice kernel_in_row(const Job& row) {
  KernelChoice choice = required_choice(kind_named(row.text("kernel").value_or("laplace")), row, row);
  choice.value.imag(row.number(choice.parameter + imaginary_suffix).value_or(0));
  return choice;
}

}  // namespace farfield::command
