// A form as a multipole sum: from its trial functions to the strengths of Gauss points, and from the field at
// Gauss points to its test functions.
//
// By parts, the hypersingular layer is a sum of each component of the density's surface curl and, with waves,
// of the normal times the density. Maxwell's kernel is a sum of each component of the current, and of its
// divergence.
#include "fmm/arguments.hpp"
#include "fmm/bem/forms/near_entries.hpp"

namespace farfield::bem {
namespace {

/// The Gauss points of a space's elements.
class SumSide {
 public:
  SumSide(const Form& form, bool is_test, const GaussRules& rules)
      : form_(form),
        integrals_(form.integrals),
        is_test_(is_test),
        space_(is_test ? form.test : form.trial),
        elements_(is_test ? form.elements() : form.surface->panels),
        rules_(rules),
        shares_(space_.by_element()) {
    for_nodes([&](int element, const TriangleRule::Node& node) {
      points.push_back(TriangleRule::point(elements_[element], node));
    });
  }

  [[nodiscard]] int sets() const {
    if (integrals_.family == Family::maxwell) return form_.electric() != 0.0 ? 4 : 3;
    return !integrals_.by_parts() ? 1 : integrals_.has_waves() ? 6 : 3;
  }

  /// Whether it meets the sum's charges or potential (0), or else its dipoles or gradient (1).
  [[nodiscard]] bool has(int kind) const {
    if (integrals_.family == Family::maxwell)
      return kind == 0 ? !is_test_ || form_.electric() != 0.0 : is_test_ && integrals_.has_gradient();
    return (kind == 1) == (!integrals_.by_parts() && (is_test_ ? integrals_.slope : integrals_.dipole));
  }

  /// From the trial functions to such an array of the sum's, or from that to the test functions.
  [[nodiscard]] Sparse map(int kind) const {
    const int width = kind == 1 || integrals_.family == Family::elastic ? 3 : 1;
    SparseRows rows(sets() * width * static_cast<int>(points.size()), space_.size);
    for (int set = 0; set < sets(); ++set) {
      for_nodes([&](int element, const TriangleRule::Node& node) {
        for (int axis = 0; axis < width; ++axis) {
          for (const Share& share : shares_[element]) {
            const Complex value =
                weight(kind, share, node, set, axis) * (share.factor * node.weight * elements_[element].area);
            if (value != 0.0) rows.add(share.function, is_test_ ? std::conj(value) : value);
          }
          rows.end_row();
        }
      });
    }
    return is_test_ ? adjoint_of(rows.matrix()) : rows.matrix();
  }

  [[nodiscard]] Array<double> normals(const Machine& machine) const {
    std::vector<Complex> numbers;
    for_nodes([&](int element, const TriangleRule::Node& /*node*/) {
      numbers.insert(numbers.end(), elements_[element].normal.begin(), elements_[element].normal.end());
    });
    return machine.upload(numbers, 1);
  }

  std::vector<Point> points;

 private:
  template <class Visit>
  void for_nodes(const Visit& visit) const {
    const std::vector<TriangleRule>& rules = triangle_rules();
    for (int element = 0; element < space_.elements; ++element) {
      if (shares_[element].empty()) continue;
      for (const TriangleRule::Node& node :
           rules[is_test_ && integrals_.at_points ? 0 : rules_.rule_of[element]].nodes)
        visit(element, node);
    }
  }

  [[nodiscard]] Complex weight(int kind, const Share& share, const TriangleRule::Node& node, int set,
                               int axis) const {
    const Panel& panel = elements_[share.element];
    const Point value = space_.local_value(panel, node, share.local);
    const Complex k(integrals_.wavenumber[0], integrals_.wavenumber[1]);
    if (integrals_.family == Family::elastic) return value[axis];
    if (integrals_.by_parts()) {
      if (set >= 3) return value[0] * panel.normal[set - 3] * (is_test_ ? -k * k : 1);
      return (panel.corners[(share.local + 2) % 3][set] - panel.corners[(share.local + 1) % 3][set]) /
             (2 * panel.area);
    }
    if (integrals_.family == Family::scalar) return value[0] * (kind == 1 ? panel.normal[axis] : 1);
    if (!is_test_) return set < 3 ? value[set] : 2;
    if (kind == 0)
      return set < 3                ? form_.electric() * value[set]
             : integrals_.at_points ? 0
                                    : -2.0 * form_.electric() / (k * k);
    if (set == 3) return integrals_.at_points ? form_.electric() * value[axis] / (k * k) : 0;
    if (!integrals_.magnetic || axis == set) return 0;
    const Point tested = integrals_.rotated ? cross(panel.normal, value) : value;
    return form_.magnetic[share.element] * tested[3 - axis - set] * (set == (axis + 1) % 3 ? 1 : -1);
  }

  const Form& form_;
  const Integrals& integrals_;
  bool is_test_;
  const Space& space_;
  std::span<const Panel> elements_;
  const GaussRules& rules_;
  ShareRuns shares_;
};

Pass pass_of(const Machine& machine, const Form& form, const GaussRules& rules, const Demand& demand, Use use,
             std::vector<Phase>& seconds) {
  Stopwatch watch;
  const Integrals& integrals = form.integrals;
  const Complex k(integrals.wavenumber[0], integrals.wavenumber[1]);
  const bool solid = integrals.family == Family::elastic;
  double points = 0;
  for (const int rule : rules.rule_of) points += triangle_rules()[rule].size();
  if (points > max_points / 20.0)
    refuse("the mesh needs {} Gauss points; the limit is {}", points, max_points / 20);
  const double entries = rules.likely_near() * static_cast<double>(form.test.shares.size()) *
                         integrals.columns() / (form.trial.basis == Basis::constant ? 1 : 4);
  check_room(machine.place,
             12 * integrals.parts() * entries + 300 * points * (integrals.family == Family::scalar ? 1 : 3),
             "the operator");
  const SumSide sources(form, false, rules);
  const SumSide targets(form, true, rules);
  use.sets *= sources.sets();
  // Rounding the large terms of the charge must spare those of the current.
  const double median_radians = std::abs(k) * form.surface->mesh.report().median_edge / form.surface->unit;
  const double rounding = integrals.family == Family::maxwell
                              ? demand.sum * std::min(median_radians * median_radians, 1.0)
                              : demand.sum;
  Sparse corrections;
  Pass pass{plan_beside(
      machine, solid ? Kelvin{1, (1 - integrals.softness) / 2} : scalar_kernel(k),
      machine.plan_options(demand.sum, targets.has(1), use), {sources.points, targets.points}, [&] {
        watch.book(seconds, "tree");
        corrections =
            machine.upload(near_corrections(machine, form, rules, demand.tolerance, rounding >= 5e-7));
        watch.book(seconds, "corrections");
      })};
  pass.corrections = corrections;
  pass.sets = sources.sets();
  Sparse maps[4];
  machine.for_each(4, 1, [&](int index) {
    if (const SumSide& side = index < 2 ? targets : sources; side.has(index % 2))
      maps[index] = side.map(index % 2);
  });
  for (int kind = 0; kind < 2; ++kind) {
    pass.from_field[kind] = machine.upload(maps[kind]);
    pass.to_strengths[kind] = machine.upload(maps[2 + kind]);
  }
  if (solid && sources.has(1)) pass.tractions.normals[0] = sources.normals(machine);
  if (solid && targets.has(1)) pass.tractions.normals[1] = targets.normals(machine);
  pass.tractions.find_slopes(machine, integrals.traction);
  watch.book(seconds, "tree");
  return pass;
}

/// In the time of one near pair's block.
std::function<double(double, double)> cost_for(const Form& form, Use use) {
  const double tests =
      static_cast<double>(form.test.shares.size()) / form.integrals.rows() / form.surface->size();
  return [=](double points, double near) {
    return points * use.products * 4 + near * tests * (1 + use.products / 50.0);
  };
}

}  // namespace

LayerMatrix matrix_of(const Machine& machine, const Form& form, const Demand& demand, Use use, double gain) {
  std::vector<Pass> passes;
  std::vector<Phase> seconds;
  Stopwatch watch;
  Form left = form;
  for (int plainest = -1; !left.is_empty(); ++plainest) {
    const GaussRules rules = plainest < 0 ? GaussRules::cheapest(machine, left, demand, cost_for(form, use))
                                          : GaussRules(left, demand, plainest);
    plainest = rules.plainest;
    const ShareRuns shares = left.test.by_element();
    std::vector<double> terms(shares.size());
    machine.for_each(terms.size(), 256, [&](int element) {
      terms[element] = shares[element].empty() ? 0 : rules.largest_term(element);
    });
    // A tighter sum serves the terms that are a little large. Points that are closer still get other Gauss
    // points.
    const double most = form.integrals.at_points && plainest + 1 < std::ssize(triangle_rules())
                            ? std::pow(30, 1 + passes.size())
                            : HUGE_VAL;
    Demand own = demand;
    for (const double term : terms) own.sum = std::min(own.sum, term <= most ? demand.tolerance / term : 1);
    Form taken = left;
    taken.test = left.test.weighted([&](const Share& share) { return terms[share.element] <= most ? 1 : 0; });
    watch.book(seconds, "search");
    if (!taken.is_empty()) passes.push_back(pass_of(machine, taken, rules, own, use, seconds));
    watch = {};
    left.test = left.test.weighted([&](const Share& share) { return terms[share.element] <= most ? 0 : 1; });
  }
  return {machine,
          std::move(passes),
          gain,
          SparseRows(form.test.size, form.trial.size).matrix(),
          form.integrals.parts() == 2,
          std::move(seconds)};
}

}  // namespace farfield::bem
