// Sums of a Green's function over points: make a plan, set its points, evaluate any number of times.
//
// A plan owns all its state, keeps no pointer to the caller's arrays, and never changes an input. Different
// plans may run on different threads at once. Every call returns with its results complete.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "farfield/arrays.hpp"
#include "farfield/errors.hpp"
#include "farfield/export.hpp"
#include "farfield/kernels.hpp"

namespace farfield {

/// The most sources, and the most targets, that a plan takes.
inline constexpr std::size_t max_points = 1'000'000'000;

/// For studies of the method. 0 leaves the choice to the plan.
struct Overrides {
  /// From 2 to 36. The result is then not checked, and `tolerance` only picks the working precision.
  int degree = 0;
  /// A box with more points is split.
  int leaf_size = 0;
};

struct Options {
  bool gradient = false;
  /// The relative L2 error allowed in each output: 1e-1 to 1e-12, or to 1e-6 for single-precision results.
  double tolerance = 1e-6;
  /// "fmm", "direct", or "auto" for the faster.
  std::string method = "auto";
  /// "cpu", "cuda", "cuda:1", or "auto". "cpu:avx2" and the like name one of `instruction_sets()`.
  std::string device = "auto";
  /// CPU threads; 0 takes OpenMP's default.
  int threads = 0;
  /// Polled on the calling thread during long calls. When it returns true the call throws `Interrupted`.
  std::function<bool()> stop_requested = {};
  Overrides overrides = {};
  /// A `cudaStream_t` of the plan's GPU, which must outlive the plan. Calls then follow the work queued in
  /// it. With null the plan makes its own, which follows the legacy default stream.
  void* stream = nullptr;
};

struct Phase {
  std::string name;
  double seconds = 0;
};

/// What the latest `set_points` and `evaluate` did.
struct Stats {
  std::string device;           ///< "cpu" or "cuda:0".
  std::string instruction_set;  ///< Empty on a GPU.
  std::string method;           ///< "fmm" or "direct".
  std::string precision;        ///< The working precision: "single" or "double".
  int threads = 0;
  int degree = 0;  ///< Of the expansions; 0 for a direct sum.
  int passes = 0;  ///< 1, or more where the measured error called for a higher degree.
  int levels = 0;
  std::size_t boxes = 0;
  std::size_t leaves = 0;
  std::size_t bytes = 0;  ///< Held by the plan on its device.
  std::vector<Phase> seconds;
  double pairs = 0;              ///< Directed pairs in one pass of the "p2p" phase.
  double translation_flops = 0;  ///< Floating-point operations in one pass of the "m2l" phase.
};

/// What a job would do, known from its size alone.
struct Estimate {
  std::string device;
  std::string method;
  std::size_t bytes = 0;  ///< For the plan, given arrays on the host. Those come on top.
};

class FARFIELD_API Plan {
 public:
  explicit Plan(const Kernel& kernel, const Options& options = {});
  Plan(Plan&& other) noexcept;
  Plan& operator=(Plan&& other) noexcept;
  ~Plan();

  /// Builds the tree, reusing the plan's buffers. Without `targets`, the sources are the targets.
  /// Bad lengths or values leave the earlier points in place. After a failure in the tree there are none.
  Plan& set_points(Numbers sources, std::optional<Numbers> targets = {});

  /// Writes the field into the caller's host or GPU arrays.
  void evaluate(Numbers charges, FieldView<double> field);
  void evaluate(Numbers charges, FieldView<float> field);

  /// Returns the field on the host, in the precision of the charges.
  template <NumberRange Charges>
  [[nodiscard]] Field<ScalarIn<Charges>> evaluate(const Charges& charges) {
    return evaluate_as<ScalarIn<Charges>>(charges);
  }

  /// Returns the field on the host, in precision `T`.
  template <Scalar T>
  [[nodiscard]] Field<T> evaluate_as(Numbers charges) {
    Field<T> field{std::vector<T>(target_count()),
                   std::vector<T>(options().gradient ? 3 * target_count() : 0)};
    evaluate(charges, FieldView<T>{field.potential, field.gradient});
    return field;
  }

  /// The error of a `Field` or `FieldView`, measured against a double-precision direct sum at `samples`
  /// targets and at some where the field stands out: the worse of potential and gradient, in the measure that
  /// `tolerance` bounds.
  template <class AnyField>
  [[nodiscard]] double check(const AnyField& field, Numbers charges, std::size_t samples = 256) {
    return check_numbers(field.potential, field.gradient, charges, samples);
  }

  /// A new plan for the sum as a matrix: from charges to the potential alone, on these points and this
  /// device.
  [[nodiscard]] Plan as_operator() const;
  /// Likewise for that matrix's adjoint, from charges at the targets to the potential at the sources.
  [[nodiscard]] Plan adjoint() const;

  [[nodiscard]] Stats stats() const;
  [[nodiscard]] Estimate estimate(std::size_t sources, std::optional<std::size_t> targets = {}) const;
  /// Throws what `set_points` would for these counts, so that a caller need not make the arrays first.
  void check_counts(std::size_t sources, std::optional<std::size_t> targets = {}) const;
  [[nodiscard]] const Options& options() const;
  [[nodiscard]] bool has_points() const;
  [[nodiscard]] std::size_t source_count() const;
  [[nodiscard]] std::size_t target_count() const;

 private:
  double check_numbers(Numbers potential, Numbers gradient, Numbers charges, std::size_t samples);

  class State;
  std::unique_ptr<State> state_;
};

/// The field at the sources themselves. It is in single precision when positions and charges both are.
template <NumberRange Sources, NumberRange Charges>
[[nodiscard]] auto evaluate(const Kernel& kernel, const Sources& sources, const Charges& charges,
                            const Options& options = {}) {
  using Result = std::common_type_t<ScalarIn<Sources>, ScalarIn<Charges>>;
  return Plan(kernel, options).set_points(sources).template evaluate_as<Result>(charges);
}

/// The field at separate targets.
template <NumberRange Sources, NumberRange Charges, NumberRange Targets>
[[nodiscard]] auto evaluate(const Kernel& kernel, const Sources& sources, const Charges& charges,
                            const Targets& targets, const Options& options = {}) {
  using Result = std::common_type_t<ScalarIn<Sources>, ScalarIn<Charges>, ScalarIn<Targets>>;
  return Plan(kernel, options).set_points(sources, targets).template evaluate_as<Result>(charges);
}

}  // namespace farfield
