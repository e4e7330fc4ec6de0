#include "fmm/bem/galerkin/free_modes.hpp"

#include "fmm/arguments.hpp"
#include "fmm/bem/winding.hpp"

namespace farfield::bem {

Point FreeModes::Part::at(const Motion& motion, const Point& point) const {
  return Point{motion[0], motion[1], motion[2]} +
         1 / std::sqrt(area) * cross({motion[3], motion[4], motion[5]}, point - centre);
}

template <class Visit>
void FreeModes::for_corners(const Part& part, const Motion& motion, const Visit& visit) const {
  for (const int triangle : part.triangles) {
    const Panel& panel = traces_->surface.panels[triangle];
    for (int corner = 0; corner < 3; ++corner) {
      const Point moved = part.at(motion, panel.corners[corner]);
      for (int component = 0; component < traces_->components; ++component)
        visit(triangle, corner, component, panel.area / (3 * part.area), moved[component]);
    }
  }
}

FreeModes::FreeModes(const Machine& machine, const Traces& traces) : machine_(&machine), traces_(&traces) {
  const Problem& problem = traces.problem;
  if (problem.wavenumber != 0.0) return;
  std::map<int, Part> regions;
  for (int triangle = 0; triangle < traces.surface.size(); ++triangle) {
    const int region = problem.region_of(triangle);
    if (region == problem.unbounded()) continue;
    Part& part = regions[region];
    const Panel& panel = traces.surface.panels[triangle];
    part.region = region;
    part.triangles.push_back(triangle);
    part.area += panel.area;
    part.centre = part.centre + panel.area / part.area * (panel.centroid - part.centre);
  }
  for (auto& [region, part] : regions) {
    find_modes(part);
    parts_.push_back(std::move(part));
  }
}

// Gram and Schmidt's process, first over the corners that a condition holds. What vanishes there is free.
void FreeModes::find_modes(Part& part) const {
  const auto product = [&](const Motion& first, const Motion& second, bool where_held) {
    double sum = 0;
    for_corners(part, first, [&](int triangle, int corner, int component, double weight, double value) {
      if (where_held && !is_held(triangle, component)) return;
      sum += weight * value * part.at(second, traces_->surface.panels[triangle].corners[corner])[component];
    });
    return sum;
  };
  const auto orthonormalise = [&](Motion& motion, std::vector<Motion>& basis, bool where_held) {
    for (const Motion& other : basis) {
      const double share = product(motion, other, where_held);
      for (int place = 0; place < 6; ++place) motion[place] -= share * other[place];
    }
    const double size = std::sqrt(product(motion, motion, where_held));
    if (size < 1e-10) return false;
    for (double& number : basis.emplace_back(motion)) number /= size;
    return true;
  };
  for (int place = 0; place < (traces_->components == 3 ? 6 : 1); ++place) {
    Motion motion{};
    motion[place] = 1;
    if (!orthonormalise(motion, part.held, true)) orthonormalise(motion, part.modes, false);
  }
}

bool FreeModes::is_held(int triangle, int component) const {
  return !traces_->problem.boundary.triangles[traces_->flux_at(triangle, component)].fixes_flux();
}

FreeModes::Load FreeModes::load_of(const std::optional<Incident>& incident) const {
  const auto* source = incident ? std::get_if<PointSource>(&*incident) : nullptr;
  if (source == nullptr || traces_->components == 1 || parts_.empty()) return {};
  const Surface& surface = traces_->surface;
  const auto part = std::ranges::find(
      parts_, locate(*machine_, traces_->problem, surface, {&source->position, 1})[0].region, &Part::region);
  if (part == parts_.end()) return {};
  Load load{&*part, surface.local(source->position), source->strength};
  for (Complex& number : load.force) number /= traces_->flux_unit * part->area * surface.unit * surface.unit;
  return load;
}

std::pair<Complex, double> FreeModes::work_along(const Part& part, const Motion& motion,
                                                 const std::vector<Complex>& coefficients,
                                                 const Load& load) const {
  Complex work = 0;
  double along = 0;
  double all = 0;
  double square = 0;
  const auto add = [&](Complex force, double moved) {
    work += force * moved;
    along += std::abs(force * moved);
    all += std::abs(force);
  };
  for_corners(part, motion, [&](int triangle, int /*corner*/, int component, double weight, double value) {
    add(-traces_->problem.sign * weight * coefficients[traces_->flux_at(triangle, component)], value);
    square += weight * value * value;
  });
  for (int axis = 0; axis < 3 && load.part == &part; ++axis)
    add(load.force[axis], part.at(motion, load.position)[axis]);
  return {work, along + 0.03 * all * std::sqrt(square)};
}

void FreeModes::check_balance(const std::vector<Complex>& known,
                              const std::optional<Incident>& incident) const {
  if (traces_->components == 1) return;
  const Load load = load_of(incident);
  for (const Part& part : parts_) {
    for (const Motion& mode : part.modes) {
      const auto [work, gross] = work_along(part, mode, known, load);
      // Smooth loads that balance, taken at the centroids, miss by about the square of the mesh's fineness.
      if (std::abs(work) <= std::clamp(6.0 / static_cast<double>(part.triangles.size()), 0.002, 0.03) * gross)
        continue;
      refuse(
          "the conditions leave the body at triangle {} free to move, and its loads do not balance: {:.3g}% "
          "of them is left over; "
          "hold some of its surface with a Dirichlet or Robin condition",
          part.triangles[0], 100 * std::abs(work) / gross);
    }
  }
}

void FreeModes::balance(std::vector<Complex>& coefficients, const std::optional<Incident>& incident) const {
  if (traces_->components == 1) return;
  const Load load = load_of(incident);
  for (const Part& part : parts_) {
    // Without loads, the reactions may be nothing but errors.
    const bool is_loaded =
        load.part == &part || traces_->problem.body_force != Point{} ||
        std::ranges::any_of(part.triangles, [&](int triangle) {
          const Freedom* own = &traces_->problem.boundary.triangles[traces_->flux_at(triangle)];
          return std::any_of(own, own + 3, [](const Freedom& freedom) { return freedom.known_flux != 0.0; });
        });
    // A traction is constant on its triangle, and so follows a motion only roughly. Each round leaves less.
    for (std::size_t step = 0; step < 8 * part.held.size(); ++step) {
      const Motion& motion = part.held[step % part.held.size()];
      const std::pair<Complex, double> left = work_along(part, motion, coefficients, load);
      if (step < part.held.size() && std::abs(left.first) > left.second / 3 && is_loaded) {
        throw std::runtime_error(
            fmt::format("the mesh is too coarse for the bending of the body at triangle {}: its reactions "
                        "miss its loads by {:.0f}% of both; "
                        "make its triangles narrower than it is thick",
                        part.triangles[0], 100 * std::abs(left.first) / left.second));
      }
      for_corners(part, motion,
                  [&](int triangle, int /*corner*/, int component, double /*weight*/, double value) {
                    if (is_held(triangle, component))
                      coefficients[traces_->flux_at(triangle, component)] +=
                          traces_->problem.sign * value / 3 * left.first;
                  });
    }
  }
}

void FreeModes::anchor(WeakSystem& system) const {
  for (const Part& part : parts_) {
    // A scalar's equations at the vertices are of fluxes.
    const double scale = part.area * (traces_->components == 1 ? 1 / std::sqrt(part.area) : 0.5);
    for (const Motion& mode : part.modes) {
      for_corners(part, mode, [&](int triangle, int corner, int component, double weight, double value) {
        const int place = traces_->value_at(triangle, corner, component);
        if (std::fabs(value) < 1e-8) return;
        system.local.add(system.residuals, place, weight * value);
        system.combine.add(place, system.residuals, scale * weight * value);
      });
      ++system.residuals;
    }
  }
}

void FreeModes::take_out(std::vector<Complex>& coefficients) const {
  for (const Part& part : parts_) {
    for (const Motion& mode : part.modes) {
      Complex amount = 0;
      std::map<int, double> values;
      for_corners(part, mode, [&](int triangle, int corner, int component, double weight, double value) {
        const int place = traces_->value_at(triangle, corner, component);
        amount += weight * value * coefficients[place];
        values[place] = value;
      });
      for (const auto& [place, value] : values) coefficients[place] -= amount * value;
    }
  }
}

}  // namespace farfield::bem
