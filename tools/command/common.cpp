#include "common.hpp"

#include <stdexcept>

#include "job.hpp"
#include "spelling.hpp"

namespace farfield::command {

void choose_device(const CommonFlags& flags, const Job& job, Options& options) {
  options.device = lower_case(flags.device.value_or(job.text("device").value_or(options.device)));
  options.threads = flags.threads.value_or(job.count("threads").value_or(options.threads));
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
