#include "common.hpp"

#include <stdexcept>

#include "job.hpp"
#include "spelling.hpp"

namespace farfield::command {

void choose_device(const CommonFlags& flags, const Job& job, Options& options) {
  options.device = lower_case(flags.device.value_or(job.text("device").value_or(options.device)));
  options.threads = flags.threads.value_or(job.count("threads").value_or(options.threads));
}

std::string choose_kernel_name(const std::optional<std::string>& flag, const Job& job) {
  const std::optional<Job> kernel = job.section("kernel");
  const std::optional<std::string> name = kernel ? kernel->text("name") : job.text("kernel");
  if (kernel) {
    // An unknown kernel is the better thing to report than its parameters.
    if (name && !flag) kernel_named(lower_case(*name));
    kernel->allow_only({"name"});
    if (!name) job.refuse(R"("kernel" needs a name, as in {"name": "laplace"})");
  }
  return lower_case(flag.value_or(name.value_or("laplace")));
}

Kernel kernel_named(const std::string& name) {
  if (name == "laplace") return Laplace{};
  throw std::invalid_argument(unknown_word("kernel", name, {"laplace"}));
}

Particles read_sources(const std::filesystem::path& file, int threads) {
  Particles sources = read_particles(file, threads);
  if (sources.charges.size() != sources.size()) {
    throw std::invalid_argument(file.string() + ": has no charges, only the columns " + sources.columns +
                                "; sources need a fourth column, which a header calls q, charge or mass");
  }
  return sources;
}

void check_spares_inputs(const std::filesystem::path& output,
                         const std::vector<std::filesystem::path>& inputs) {
  for (const std::filesystem::path& input : inputs) {
    std::error_code one_is_missing;
    if (std::filesystem::equivalent(output, input, one_is_missing)) {
      throw std::invalid_argument(output.string() + ": the output would overwrite the input " +
                                  input.string() + "; choose another name");
    }
  }
}

}  // namespace farfield::command
