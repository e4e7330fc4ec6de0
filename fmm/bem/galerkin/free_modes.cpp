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

FreeModes::FreeModes(const Traces& traces) : traces_(&traces) {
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
    if (!part.modes.empty()) parts_.push_back(std::move(part));
  }
}

// Gram and Schmidt's process, first over the corners that a condition holds. What vanishes there is free.
void FreeModes::find_modes(Part& part) const {
  const auto product = [&](const Motion& first, const Motion& second, bool where_held) {
    double sum = 0;
    for_corners(part, first, [&](int triangle, int corner, int component, double weight, double value) {
      if (where_held &&
          traces_->problem.boundary.triangles[traces_->flux_at(triangle, component)].fixes_flux())
        return;
      sum += (where_held ? 1 : weight) * value *
             part.at(second, traces_->surface.panels[triangle].corners[corner])[component];
    });
    return sum;
  };
  const auto orthonormalise = [&](Motion& motion, std::vector<Motion>& basis, bool where_held) {
    for (const Motion& other : basis) {
      const double share = product(motion, other, where_held);
      for (int place = 0; place < 6; ++place) motion[place] -= share * other[place];
    }
    const double size = std::sqrt(product(motion, motion, where_held));
    if (size < 1e-9) return false;
    for (double& number : basis.emplace_back(motion)) number /= size;
    return true;
  };
  std::vector<Motion> held;
  for (int place = 0; place < (traces_->components == 3 ? 6 : 1); ++place) {
    Motion motion{};
    motion[place] = 1;
    if (!orthonormalise(motion, held, true)) orthonormalise(motion, part.modes, false);
  }
}

void FreeModes::check_balance(const Machine& machine, const std::vector<Complex>& known,
                              const std::optional<Incident>& incident) const {
  if (traces_->components == 1 || parts_.empty()) return;
  const Surface& surface = traces_->surface;
  const auto* source = incident ? std::get_if<PointSource>(&*incident) : nullptr;
  const int loaded =
      source != nullptr ? locate(machine, traces_->problem, surface, {&source->position, 1})[0].region : -1;
  for (const Part& part : parts_) {
    for (const Motion& mode : part.modes) {
      Complex work = 0;
      double gross = 0;
      const auto add = [&](Complex force, double moved) {
        work += force * moved;
        gross += std::abs(force);
      };
      for_corners(part, mode, [&](int triangle, int /*corner*/, int component, double weight, double value) {
        add(-traces_->problem.sign * weight * known[traces_->flux_at(triangle, component)], value);
      });
      for (int axis = 0; axis < 3 && source != nullptr && part.region == loaded; ++axis)
        add(source->strength[axis] / (traces_->flux_unit * part.area * surface.unit * surface.unit),
            part.at(mode, surface.local(source->position))[axis]);
      // Smooth loads that balance, taken at the centroids, miss by about the square of the mesh's fineness.
      if (std::abs(work) <= std::clamp(6.0 / static_cast<double>(part.triangles.size()), 0.002, 0.03) * gross)
        continue;
      refuse(
          "the conditions leave the body at triangle {} free to move, and its loads do not balance: {:.2g}% "
          "of them is left over; "
          "hold some of its surface with a Dirichlet or Robin condition",
          part.triangles[0], 100 * std::abs(work) / gross);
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
