#include "fmm/bem/gmres.hpp"

#include <fmt/format.h>

namespace farfield::bem {
namespace {

double norm_of(const std::vector<Complex>& values) {
  double sum = 0;
  for (const Complex value : values) sum += std::norm(value);
  return std::sqrt(sum);
}

/// The small least-squares problem of one cycle, kept triangular by Givens rotations.
class Hessenberg {
 public:
  explicit Hessenberg(double residual) : right_{residual} {}

  /// Returns false, and changes nothing, if the column would make it singular.
  bool append(std::vector<Complex> column) {
    const std::size_t last = columns_.size();
    for (std::size_t row = 0; row < last; ++row) rotations_[row].apply(column[row], column[row + 1]);
    const double size = std::hypot(std::abs(column[last]), std::abs(column[last + 1]));
    if (!std::isnormal(size)) return false;
    rotations_.push_back({column[last] / size, column[last + 1] / size});
    column[last] = size;
    column.pop_back();
    columns_.push_back(std::move(column));
    right_.emplace_back();
    rotations_.back().apply(right_[last], right_[last + 1]);
    return true;
  }

  [[nodiscard]] double residual() const { return std::abs(right_.back()); }
  [[nodiscard]] std::vector<Complex> solution() const { return solved({right_.begin(), right_.end() - 1}); }

  /// By inverse iteration from the solution, in which the weakest directions already stand out.
  [[nodiscard]] double least_singular_value() const {
    std::vector<Complex> vector = solution();
    double growth = 1;
    for (int step = 0; step < 4; ++step) {
      const double size = norm_of(vector) + 1e-300;
      for (std::size_t row = 0; row < vector.size(); ++row) {
        vector[row] /= size;
        for (std::size_t other = 0; other < row; ++other)
          vector[row] -= std::conj(columns_[row][other]) * vector[other];
        vector[row] /= columns_[row][row];
      }
      vector = solved(std::move(vector));
      growth = norm_of(vector);
    }
    return 1 / std::sqrt(growth);
  }

 private:
  struct Rotation {
    Complex cosine;
    Complex sine;

    void apply(Complex& upper, Complex& lower) const {
      const Complex turned = std::conj(cosine) * upper + std::conj(sine) * lower;
      lower = cosine * lower - sine * upper;
      upper = turned;
    }
  };

  [[nodiscard]] std::vector<Complex> solved(std::vector<Complex> vector) const {
    for (std::size_t column = vector.size(); column-- > 0;) {
      vector[column] /= columns_[column][column];
      for (std::size_t row = 0; row < column; ++row) vector[row] -= columns_[column][row] * vector[column];
    }
    return vector;
  }

  std::vector<std::vector<Complex>> columns_;
  std::vector<Rotation> rotations_;
  std::vector<Complex> right_;
};

class Iteration {
 public:
  Iteration(const Machine& machine, const LinearSystem& system, double tolerance,
            std::span<Convergence> progress)
      : machine_(machine),
        algebra_(*machine.algebra),
        system_(system),
        tolerance_(tolerance),
        progress_(progress) {}

  [[nodiscard]] bool is_done() const { return std::ranges::all_of(progress_, &Convergence::done); }

  void run_cycle(const double* b, double* x) {
    start(b, x);
    // A longer cycle converges sooner, until its vectors take too much room or time.
    const double bytes = 8.0 * static_cast<double>(system_.batch.doubles(system_.length));
    const auto steps =
        static_cast<int>(std::clamp(static_cast<double>(machine_.place.memory()) / 4 / bytes, 20.0, 300.0));
    for (int step = 0; step < steps && !is_done(); ++step) {
      system_.apply(vector(step), vector(step + 1));
      for (int set = 0; set < system_.batch.sets; ++set) extend(set, step);
      const Convergence& worst = *std::ranges::max_element(progress_, {}, &Convergence::residual);
      machine_.report("iterating", worst.iterations, worst.residual);
    }
    for (int set = 0; set < system_.batch.sets; ++set) {
      int step = 0;
      for (const Complex factor : problems_[set].solution())
        algebra_.combine(x + offset(set), 1, factor, vector(step++) + offset(set), system_.length,
                         system_.batch.parts);
    }
  }

 private:
  [[nodiscard]] std::size_t offset(int set) const {
    return Batch{system_.batch.parts, set}.doubles(system_.length);
  }

  double* vector(int index) {
    if (index == std::ssize(basis_)) basis_.push_back(machine_.allocate<double>(offset(system_.batch.sets)));
    return basis_[index].data();
  }

  double norm(double* own) {
    return algebra_.orthogonalise(own, {}, system_.length, system_.batch.parts)[0].real();
  }

  /// A set that is done rides along as zeros.
  void normalise(double* own, double size, bool done) {
    algebra_.combine(own, 0, done ? 0 : 1 / size, own, system_.length, system_.batch.parts);
  }

  void start(const double* b, double* x) {
    const bool fresh = std::ranges::max(progress_, {}, &Convergence::iterations).iterations == 0;
    fresh ? algebra_.clear(x, offset(system_.batch.sets)) : system_.apply(x, vector(0));
    problems_.clear();
    start_sizes_.clear();
    for (int set = 0; set < system_.batch.sets; ++set) {
      double* residual = vector(0) + offset(set);
      algebra_.combine(residual, fresh ? 0 : -1, 1, b + offset(set), system_.length, system_.batch.parts);
      const double size = norm(residual);
      problems_.emplace_back(size);
      start_sizes_.push_back(norm(x + offset(set)));
      if (size == 0) progress_[set] = {progress_[set].iterations, 0, 1, true};
      normalise(residual, size, progress_[set].done);
    }
  }

  void extend(int set, int step) {
    Convergence& progress = progress_[set];
    if (progress.done) return;
    std::vector<const double*> earlier(step + 1);
    for (int index = 0; index <= step; ++index) earlier[index] = vector(index) + offset(set);
    double* next = vector(step + 1) + offset(set);
    const std::vector<Complex> column =
        algebra_.orthogonalise(next, earlier, system_.length, system_.batch.parts);
    Hessenberg& problem = problems_[set];
    if (!problem.append(column))
      throw std::runtime_error("the equations are singular: the conditions do not decide the field");
    ++progress.iterations;
    progress.residual = problem.residual() / std::max(start_sizes_[set], norm_of(problem.solution()));
    // While the least singular value still falls, it has further to go. No residual is worth less than
    // rounding.
    const double fall = std::min(problem.least_singular_value() / progress.least_gain, 1.0);
    progress.least_gain *= fall;
    const double needed = std::max(tolerance_ * progress.least_gain * fall * fall, 1e-14);
    progress.done = progress.residual <= needed;
    if (!progress.done && progress.iterations >= machine_.options.max_iterations) {
      throw std::runtime_error(
          fmt::format("no convergence in {} iterations: the residual is {:.2g}, and the tolerance needs "
                      "{:.2g}; raise max_iterations, or look for a resonance or overlapping bodies",
                      progress.iterations, progress.residual, needed));
    }
    normalise(next, column.back().real(), progress.done);
  }

  const Machine& machine_;
  Algebra& algebra_;
  const LinearSystem& system_;
  double tolerance_;
  std::span<Convergence> progress_;
  std::vector<Array<double>> basis_;
  std::vector<Hessenberg> problems_;
  std::vector<double> start_sizes_;
};

}  // namespace

void gmres(const Machine& machine, const LinearSystem& system, const double* b, double* x, double tolerance,
           std::span<Convergence> progress) {
  for (Convergence& one : progress) one.done = false;
  for (Iteration iteration(machine, system, tolerance, progress); !iteration.is_done();)
    iteration.run_cycle(b, x);
  machine.algebra->wait();
}

}  // namespace farfield::bem
