#include "fmm/arguments.hpp"

#include <algorithm>
#include <cmath>

#include "fmm/operators/operators.hpp"
#include "fmm/refusals.hpp"

namespace farfield {
namespace {

/// Far more than any machine has.
constexpr int max_threads = 4096;

std::size_t point_count(const char* name, Numbers points) {
  if (points.complex) refuse("{} is complex, but positions are real", name);
  if (points.size % 3 != 0) refuse("{} has {} numbers; it needs three for each point", name, points.size);
  return points.size / 3;
}

std::string in_sets(std::size_t sets) { return sets == 1 ? "" : fmt::format(" in each of {} sets", sets); }

}  // namespace

Job checked_job(const Kernel& kernel, const Options& options) {
  if (std::isnan(options.tolerance) || options.tolerance < 1e-12 || options.tolerance > 1e-1) {
    refuse("tolerance is {}; it must be from 1e-12 to 1e-1", options.tolerance);
  }
  if (options.threads < 0 || options.threads > max_threads) {
    refuse("threads is {}; it must be from 1 to {}, or 0 for the default", options.threads, max_threads);
  }
  const auto* named = std::ranges::find(method_names, options.method);
  if (named == std::end(method_names))
    refuse(R"(unknown method "{}"; use "fmm", "treecode", "direct" or "auto")", options.method);
  const auto method = static_cast<Method>(named - method_names);
  const auto [degree, leaf_size] = options.overrides;
  if (degree != 0 && (degree < 2 || degree > max_degree)) {
    refuse("degree is {}; it must be from 2 to {}, or 0 to follow the tolerance", degree, max_degree);
  }
  if (leaf_size < 0) refuse("leaf_size is {}; it must be positive, or 0 for the default", leaf_size);
  if (options.hessian && components_of(kernel) > 1)
    refuse("hessian is asked for, but a vector kernel gives only its potential and gradient");
  return {spec_of(kernel),
          options.hessian    ? 2
          : options.gradient ? 1
                             : 0,
          options.tolerance,
          method,
          degree,
          leaf_size,
          static_cast<int>(std::clamp<std::size_t>(options.usual_sets, 1, Layout::most_sets)),
          static_cast<double>(std::max<std::size_t>(options.usual_sums, 1)),
          options.normwise};
}

Size checked_size(std::size_t sources, std::optional<std::size_t> targets) {
  const Size size{sources, targets.value_or(sources), targets.has_value()};
  if (size.sources > max_points) refuse("sources has {} points; the limit is {}", size.sources, max_points);
  if (size.targets > max_points) refuse("targets has {} points; the limit is {}", size.targets, max_points);
  return size;
}

Size size_of(Numbers sources, const std::optional<Numbers>& targets) {
  std::optional<std::size_t> target_count;
  if (targets) target_count = point_count("targets", *targets);
  return checked_size(point_count("sources", sources), target_count);
}

void check_strengths(const Strengths& strengths, Family family, const Size& size) {
  const auto& [charges, dipoles, sets, stresslets, normals] = strengths;
  if (sets > max_points) refuse("there are {} sets of strengths; the limit is {}", sets, max_points);
  if (family != Family::scalar && dipoles.size > 0)
    refuse("dipoles is given, but a vector kernel takes none; Stokes and Kelvin take stresslets and normals");
  if (family != Family::elastic && stresslets.size + normals.size > 0)
    refuse("{} is given, but only Stokes and Kelvin take it", stresslets.size > 0 ? "stresslets" : "normals");
  const auto check_triples = [&](const char* name, Numbers array, std::size_t its_sets) {
    if (array.size != 3 * its_sets * size.sources)
      refuse("{} has {} numbers; it needs three for each of {} sources{}", name, array.size, size.sources,
             in_sets(its_sets));
  };
  if (charges.size > 0 || dipoles.size + stresslets.size == 0) {
    if (family != Family::scalar) {
      check_triples("charges", charges, sets);
    } else if (charges.size != sets * size.sources) {
      refuse("charges has {} numbers, but there are {} sources{}", charges.size, size.sources, in_sets(sets));
    }
  }
  if (dipoles.size > 0) check_triples("dipoles", dipoles, sets);
  if (stresslets.size + normals.size == 0) return;
  check_triples("stresslets", stresslets, sets);
  check_triples("normals", normals, 1);
  if (normals.complex) refuse("normals is complex; it must be real");
}

void check_field(const FieldNumbers& field, const Options& options, Family family, std::size_t sets,
                 const Size& size) {
  const bool scalar = family == Family::scalar;
  if (scalar && field[0].size != sets * size.targets)
    refuse("potential has {} numbers, but there are {} targets{}", field[0].size, size.targets,
           in_sets(sets));
  const bool wanted[] = {true, options.gradient, scalar ? options.hessian : field[2].size > 0};
  for (int quantity = 0; quantity < quantity_count; ++quantity) {
    const char* name = quantity_name(quantity, family);
    const int width = width_of(quantity, family);
    if (!wanted[quantity] && field[quantity].size > 0)
      refuse("{} is given, but the plan's options do not ask for it", name);
    if (wanted[quantity] && field[quantity].size != width * sets * size.targets) {
      refuse("{} has {} numbers; it needs {} for each of {} targets{}", name, field[quantity].size,
             width == 1   ? "one"
             : width == 3 ? "three"
                          : "nine",
             size.targets, in_sets(sets));
    }
    if (field[quantity].size > 0 && field[quantity].complex != field[0].complex)
      refuse("{} and potential must be both real or both complex", name);
  }
}

}  // namespace farfield
