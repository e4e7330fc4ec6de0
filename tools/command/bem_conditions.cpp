#include "bem_conditions.hpp"

#include <algorithm>

#include "complex_text.hpp"
#include "report.hpp"

namespace farfield::command {
namespace {

const std::vector<std::string> condition_kinds = {"dirichlet", "neumann", "robin", "pressure", "conductor"};

/// The one key of an object such as {"neumann": 0}, apart from its `details`.
std::string kind_in(const Job& object, const std::vector<std::string>& kinds,
                    std::vector<std::string> details = {}) {
  std::vector<std::string> keys = object.keys();
  std::erase_if(keys, [&](const std::string& key) { return std::ranges::count(details, key) > 0; });
  details.insert(details.begin(), kinds.begin(), kinds.end());
  object.allow_only(details);
  if (keys.size() == 1) return keys[0];
  std::string listed = kinds[0];
  for (std::size_t index = 1; index < kinds.size(); ++index)
    listed += (index + 1 < kinds.size() ? ", " : " and ") + kinds[index];
  object.refuse("give exactly one of " + listed);
}

/// Three numbers, each of which may be complex. It is 0 where the key is absent.
std::array<bem::Complex, 3> vector_in(const Job& job, const std::string& key) {
  if (!job.has(key)) return {};
  const std::vector<Job> items = job.each(key);
  if (items.size() != 3) job.refuse('"' + key + "\" must be a list of 3 numbers");
  const auto number = [&](int axis) { return items[axis].needed(&Job::complex_number, key); };
  return {number(0), number(1), number(2)};
}

std::string vector_in_words(std::span<const bem::Complex> vector) {
  return "(" + format_complex(vector[0], 6) + ", " + format_complex(vector[1], 6) + ", " +
         format_complex(vector[2], 6) + ")";
}

/// Appends the term in words.
bem::Values term_in(const Job& job, const std::string& key, std::string& words) {
  if (job.has_list(key) && !job.has_pair(key)) {
    std::vector<bem::Complex> numbers;
    for (const Job& item : job.each(key)) {
      if (item.has_list(key) && !item.has_pair(key)) {
        std::ranges::copy(vector_in(item, key), std::back_inserter(numbers));
      } else {
        numbers.push_back(item.needed(&Job::complex_number, key));
      }
    }
    words += numbers.size() == 3 ? vector_in_words(numbers) : "a list";
    return numbers;
  }
  const bem::Complex constant = job.needed(&Job::complex_number, key);
  words += format_complex(constant, 6);
  if (!job.has_pair(key)) return constant;
  return [=](std::span<const Point> centroids) {
    if (centroids.size() != 2) return std::vector(centroids.size(), constant);
    job.refuse(
        R"(on two triangles, a pair is ambiguous; write "1+2i" for one number, or ["1", "2"] for two)");
  };
}

/// Returns the kind of condition.
std::string add_condition(const Job& object, const std::string& group, FieldProblem& problem) {
  std::string kind = kind_in(object, condition_kinds);
  std::string& words = problem.condition_words[group];
  bem::Robin& condition = problem.conditions[group];
  if (kind == "dirichlet") {
    words = "Dirichlet, u = ";
    condition = bem::Dirichlet(term_in(object, kind, words));
  } else if (kind == "neumann") {
    words = is_elastic(problem.steps[0].kernel.kernel()) ? "Neumann, traction = " : "Neumann, du/dn = ";
    condition = bem::Neumann(term_in(object, kind, words));
  } else if (kind == "pressure") {
    words = "a pressure of ";
    condition = bem::Pressure(term_in(object, kind, words));
  } else if (kind == "conductor") {
    if (!object.needed(&Job::flag, kind)) object.refuse(R"("conductor" can only be true)");
    words = "a perfect conductor";
    condition = bem::Conductor();
  } else {
    const Job terms = object.object(kind, R"({"a": 1, "b": 2, "g": 0}, for a u + b du/dn = g)");
    terms.allow_only({"a", "b", "g"});
    condition.a = term_in(terms, "a", words += "Robin, a = ");
    condition.b = term_in(terms, "b", words += ", b = ");
    condition.g = term_in(terms, "g", words += ", g = ");
  }
  return kind;
}

/// Whether the object is one condition for the whole mesh. A group may be named like a kind of condition.
bool is_bare(const Job& conditions) {
  const std::vector<std::string> keys = conditions.keys();
  if (keys.size() != 1 || keys[0] == "*") return false;
  const std::optional<Job> inner = conditions.section(keys[0]);
  if (!inner) return true;
  return keys[0] == "robin" &&
         std::ranges::none_of(condition_kinds, [&](const std::string& kind) { return inner->has(kind); });
}

void add_incident(const Job& object, FieldProblem& problem) {
  std::string kind =
      kind_in(object, {"plane_wave", "point_source", "uniform_field"}, {"polarization", "strength"});
  const std::string detail = kind == "plane_wave" ? "polarization" : "strength";
  object.allow_only(kind == "uniform_field" ? std::vector{kind} : std::vector{kind, detail});
  const Point vector = object.needed(&Job::numbers<3>, kind);
  const std::array<bem::Complex, 3> more = vector_in(object, detail);
  if (kind == "plane_wave") problem.incidents.emplace_back(bem::PlaneWave{vector, more});
  if (kind == "point_source") problem.incidents.emplace_back(bem::PointSource{vector, more});
  if (kind == "uniform_field") problem.incidents.emplace_back(bem::UniformField{vector});
  problem.flow = problem.flow && kind == "uniform_field" && vector != Point{};
  std::ranges::replace(kind, '_', ' ');
  problem.incident_words.push_back(kind + " " +
                                   vector_in_words(std::vector<bem::Complex>(vector.begin(), vector.end())) +
                                   (object.has(detail) ? ", " + detail + " " + vector_in_words(more) : ""));
}

}  // namespace

void read_conditions(const Job& job, FieldProblem& problem) {
  const bool conducts = problem.steps[0].kernel.name == "maxwell" && !job.has("conditions");
  if (!job.has("conditions") && !conducts)
    job.refuse(R"(a job needs "conditions", such as {"*": {"dirichlet": 1}}, or else "capacitance": {})");
  const Job conditions =
      conducts ? Job() : job.object("conditions", R"({"lid": {"dirichlet": 1}, "*": {"neumann": 0}})");
  std::vector<std::string> kinds;
  if (conducts) {
    problem.conditions["*"] = bem::Conductor();
    problem.condition_words["*"] = "a perfect conductor";
  } else if (is_bare(conditions)) {
    kinds.push_back(add_condition(conditions, "*", problem));
  } else {
    for (const std::string& group : conditions.keys())
      kinds.push_back(add_condition(conditions.object(group, R"({"dirichlet": 1})"), group, problem));
  }
  if (!job.has("incident")) return;
  problem.flow = !problem.steps[0].kernel.vector && std::ranges::count(kinds, "neumann") == std::ssize(kinds);
  for (const Job& one : job.each("incident"))
    add_incident(one.object("incident", R"({"plane_wave": [0, 0, 1]})"), problem);
}

}  // namespace farfield::command
