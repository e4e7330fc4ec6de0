#include "kernel_choice.hpp"

#include <algorithm>
#include <stdexcept>

#include "complex_text.hpp"
#include "job.hpp"
#include "report.hpp"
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
  Kernel (*make)(const KernelChoice&);

  [[nodiscard]] bool is_gravity() const { return parameter == "softening"; }
};

const std::vector<KernelKind> kinds = {
    {"laplace", "", false, [](const KernelChoice&) -> Kernel { return Laplace{}; }},
    {"helmholtz", "k", true, [](const KernelChoice& choice) -> Kernel { return Helmholtz{choice.value}; }},
    {"yukawa", "kappa", false,
     [](const KernelChoice& choice) -> Kernel { return Yukawa{choice.value.real()}; }},
    {"gravity", "softening", false, [](const KernelChoice& choice) -> Kernel {
       return Gravity{choice.value.real(), choice.gravity.shape, choice.gravity.G};
     }}};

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
    if (other.is_gravity()) {
      keys.insert(keys.end(), {"shape", "G"});
    } else if (may_be_per_diameter) {
      keys.push_back(other.parameter + diameter_suffix);
    }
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
  if (kind.is_gravity()) {
    const std::string shape =
        parameters.has("shape") ? parameters.choice("shape", {"plummer", "spline"}) : "plummer";
    return KernelChoice{kind.name,
                        key,
                        parameters.number(key).value_or(0),
                        {0, softening_shape(shape), parameters.number("G").value_or(1)}};
  }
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

Kernel KernelChoice::kernel() const { return vector ? *vector : kind_named(name).make(*this); }

bool KernelChoice::per_diameter() const { return parameter.ends_with(diameter_suffix); }

Row KernelChoice::row() const {
  Row keys;
  keys.text("kernel", name);
  if (!parameter.empty()) keys.number(parameter, value.real());
  if (value.imag() != 0) keys.number(parameter + imaginary_suffix, value.imag());
  if (kind_named(name).is_gravity()) keys.text("shape", name_of(gravity.shape)).number("G", gravity.G);
  return keys;
}

std::string KernelChoice::description() const {
  if (kind_named(name).is_gravity()) {
    return name + " (" +
           (value == 0.0 ? "no softening"
                         : name_of(gravity.shape) + (" softening " + format_complex(value, 6))) +
           ", G = " + format_number(gravity.G, 6) + ")";
  }
  return parameter.empty() ? name : name + " (" + parameter + " = " + format_complex(value, 6) + ")";
}

std::string KernelChoice::settle_softening(const Particles& bodies, const std::filesystem::path& file) {
  if (!kind_named(name).is_gravity() || bodies.softening.empty()) return "";
  const auto [least, most] = std::ranges::minmax(bodies.softening);
  const int digits = format_number(least, 6) == format_number(most, 6) && least != most ? 17 : 6;
  const std::string lengths =
      format_number(least, digits) + (least == most ? "" : " to " + format_number(most, digits));
  if (!parameter.empty())
    return format_complex(value, 6) + " for every body, in place of the file's " + lengths;
  if (least != most) {
    throw std::invalid_argument(
        file.string() + ": has softening lengths from " + lengths +
        R"(, but the kernel has one for all bodies; choose it, as in "kernel": {"name": "gravity", "softening": )" +
        format_number(most, 3) + "}");
  }
  parameter = "softening";
  value = least;
  return lengths + ", from the file";
}

KernelChoice choose_kernel(const KernelFlags& flags, const Job& job) {
  const std::optional<std::string> in_job = name_in(job);
  const bool replaced = flags.name && in_job && lower_case(*flags.name) != lower_case(*in_job);
  const KernelEntry entry = read_entry(replaced ? Job() : job, false);
  const KernelKind& kind = flags.name ? kind_named(*flags.name) : *entry.kind;
  std::optional<KernelChoice> choice = read_choice(kind, entry.parameters);
  const auto applies = [&](const std::string& flag, bool given, bool fits) {
    if (given && !fits) {
      throw std::invalid_argument("--" + flag + " does not apply to the kernel " + kind.name +
                                  "; choose another with --kernel");
    }
    return given;
  };
  Gravity gravity = choice.value_or(KernelChoice{}).gravity;
  if (applies("shape", flags.shape.has_value(), kind.is_gravity()))
    gravity.shape = softening_shape(lower_case(flags.shape.value_or("")));
  if (applies("G", flags.G.has_value(), kind.is_gravity())) gravity.G = flags.G.value_or(0);
  const auto apply = [&](const std::string& parameter, const std::optional<Complex>& value) {
    if (applies(parameter, value.has_value(), parameter == kind.parameter))
      choice = {kind.name, parameter, value.value_or(0)};
  };
  apply("k", flags.k);
  apply("kappa", flags.kappa);
  apply("softening", flags.softening);
  if (choice) choice->gravity = gravity;
  if (choice) return *choice;
  if (!flags.name) job.refuse(missing_parameter(kind));
  throw std::invalid_argument("--kernel " + kind.name + " needs --" + kind.parameter);
}

KernelChoice choose_gravity(const Job& job) {
  if (lower_case(name_in(job).value_or("gravity")) != "gravity")
    job.refuse(R"(the "kernel" of a simulation is "gravity")");
  const Job parameters = job.section("kernel").value_or(Job());
  parameters.allow_only({"name", "softening", "shape", "G"});
  return required_choice(kind_named("gravity"), parameters, job);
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
