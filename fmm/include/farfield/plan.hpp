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
  bool hessian = false;  ///< Not for a vector kernel.
  /// The relative L2 error allowed in each output: 1e-1 to 1e-12, or to 1e-6 for single-precision results.
  double tolerance = 1e-6;
  /// "fmm", "treecode", "direct", or "auto" for the fastest.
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
  /// How many sets of strengths a sum will usually have. Any number works, but the tree suits this one.
  std::size_t usual_sets = 1;
  /// How many sums the plan will do. The automatic method spreads the cost of its set-up over them.
  std::size_t usual_sums = 1;
  /// For iterative solvers. The sum is then one linear map, whose error is about `tolerance` times the norm
  /// of its matrix times that of the strengths. No result is checked or repeated.
  bool normwise = false;
};

struct Phase {
  std::string name;
  double seconds = 0;
};

/// What the latest `set_points` and `evaluate` did.
struct Stats {
  std::string device;           ///< "cpu" or "cuda:0".
  std::string instruction_set;  ///< Empty on a GPU.
  std::string method;           ///< "fmm", "treecode" or "direct".
  std::string precision;        ///< The working precision: "single" or "double".
  int threads = 0;
  int degree = 0;  ///< Of the expansions, in boxes well under a wavelength; 0 for a direct sum.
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
  std::size_t bytes =
      0;  ///< For the plan and one set of charges, given arrays on the host. Those come on top.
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

  /// Writes the field into the caller's host or GPU arrays. They are complex if the kernel or a strength is.
  void evaluate(const Strengths& strengths, FieldView<double> field) {
    evaluate_into(strengths, numbers_of(field));
  }
  void evaluate(const Strengths& strengths, FieldView<float> field) {
    evaluate_into(strengths, numbers_of(field));
  }
  template <Scalar T>
  void evaluate(const Strengths& strengths, FieldView<std::complex<T>> field) {
    evaluate_into(strengths, numbers_of(field));
  }

  /// Returns the field on the host, in the number type of the charges.
  template <NumberRange Charges>
  [[nodiscard]] Field<ValueIn<Charges>> evaluate(const Charges& charges) {
    return evaluate_as<ValueIn<Charges>>(charges);
  }

  /// Returns the field on the host, in number type `T`.
  template <Value T>
  [[nodiscard]] Field<T> evaluate_as(const Strengths& strengths) {
    const std::size_t count = checked_count(strengths);
    const std::size_t numbers = count * static_cast<std::size_t>(components_of(kernel()));
    Field<T> field{std::vector<T>(numbers), std::vector<T>(options().gradient ? 3 * numbers : 0),
                   std::vector<T>(options().hessian ? 9 * count : 0),
                   std::vector<T>(is_elastic(kernel()) ? count : 0),
                   std::vector<T>(std::holds_alternative<Maxwell>(kernel()) ? numbers : 0)};
    evaluate_into(strengths, numbers_of(field));
    return field;
  }

  /// `set_points` and then `evaluate`, with the same bits. For points that have moved a little, in arrays on
  /// the plan's GPU, it waits for the device once instead of twice.
  template <Value T>
  void step(Numbers sources, const Strengths& strengths, FieldView<T> field,
            std::optional<Numbers> targets = {}) {
    step_into(sources, strengths, numbers_of(field), targets);
  }

  /// The same two for a number type that is known only at run time. They write to the arrays of `field`.
  void evaluate_into(const Strengths& strengths, const FieldNumbers& field);
  void step_into(Numbers sources, const Strengths& strengths, const FieldNumbers& field,
                 const std::optional<Numbers>& targets = {});

  /// The error of a `Field` or `FieldView`, measured against a double-precision direct sum at `samples`
  /// targets and at some where the field stands out: the worst of its outputs and sets, in the measure that
  /// `tolerance` bounds.
  template <class AnyField>
  [[nodiscard]] double check(const AnyField& field, const Strengths& strengths, std::size_t samples = 256) {
    return check_numbers(numbers_of(field), strengths, samples);
  }

  /// A new plan for the sum as a matrix: from strengths to the potential alone, on these points and this
  /// device.
  [[nodiscard]] Plan as_operator() const;
  /// Likewise for that matrix's conjugate transpose, from charges at the targets to the potential at the
  /// sources. The adjoint of the map from dipoles is that plan's gradient, which `gradient` asks for.
  [[nodiscard]] Plan adjoint(bool gradient = false) const;

  [[nodiscard]] Stats stats() const;
  [[nodiscard]] Estimate estimate(std::size_t sources, std::optional<std::size_t> targets = {}) const;
  /// Throws what `set_points` would for these counts, so that a caller need not make the arrays first.
  void check_counts(std::size_t sources, std::optional<std::size_t> targets = {}) const;
  [[nodiscard]] const Kernel& kernel() const;
  [[nodiscard]] const Options& options() const;
  [[nodiscard]] bool has_points() const;
  [[nodiscard]] std::size_t source_count() const;
  [[nodiscard]] std::size_t target_count() const;

 private:
  /// The targets, times the sets of these strengths.
  [[nodiscard]] std::size_t checked_count(const Strengths& strengths) const;
  double check_numbers(const FieldNumbers& field, const Strengths& strengths, std::size_t samples);

  class State;
  std::unique_ptr<State> state_;
};

namespace detail {
/// Complex if the kernel's type or the charges are, and in single precision if all the arrays are.
template <class AnyKernel, class Charges, class... Points>
struct ResultOf {
  using Real = std::common_type_t<ScalarIn<Charges>, ScalarIn<Points>...>;
  using type =
      std::conditional_t<is_complex(AnyKernel{}) || !Scalar<ValueIn<Charges>>, std::complex<Real>, Real>;
};
}  // namespace detail

/// The field at the sources themselves. It is in single precision when positions and charges both are.
template <class AnyKernel = Laplace, NumberRange Sources, NumberRange Charges>
[[nodiscard]] auto evaluate(const AnyKernel& kernel, const Sources& sources, const Charges& charges,
                            const Options& options = {}) {
  using Result = typename detail::ResultOf<AnyKernel, Charges, Sources>::type;
  return Plan(kernel, options).set_points(sources).template evaluate_as<Result>(charges);
}

/// The field at separate targets.
template <class AnyKernel = Laplace, NumberRange Sources, NumberRange Charges, NumberRange Targets>
[[nodiscard]] auto evaluate(const AnyKernel& kernel, const Sources& sources, const Charges& charges,
                            const Targets& targets, const Options& options = {}) {
  using Result = typename detail::ResultOf<AnyKernel, Charges, Sources, Targets>::type;
  return Plan(kernel, options).set_points(sources, targets).template evaluate_as<Result>(charges);
}

}  // namespace farfield
