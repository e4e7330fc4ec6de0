// The only file that includes CLI11, which is slow to compile.
#include "command_line.hpp"

#include <CLI/CLI.hpp>
#include <charconv>
#include <stdexcept>
#include <type_traits>

#include "farfield/devices.hpp"
#include "info.hpp"
#include "spelling.hpp"
#include "sum.hpp"

namespace farfield::command {
namespace {

constexpr const char* sum_footer = R"(Examples:
  farfield sum protein.pqr --tolerance 1e-9 --check --output potential.csv
  farfield sum charges.csv --targets grid.npy --gradient --output field.npy
  farfield sum job.json --dry-run

A table has the columns x y z q, or a header that names them. A job is a JSON object such as
  {"sources": "charges.csv", "gradient": true, "tolerance": 1e-6, "output": "field.csv"}
whose keys are these options' names and whose paths start from its own folder. Flags override it.
The result has a row for each target: potential, then gx, gy, gz.)";

// CLI11 would take an empty value, as from an unset shell variable, for none at all, and 010 for eight.
template <class T>
T parse_value(const std::string& flag, const std::string& text) {
  if (text.empty() || text.starts_with("--")) throw std::invalid_argument(flag + " needs a value");
  if constexpr (std::is_same_v<T, std::string>) {
    return text;
  } else {
    T value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error == std::errc() && end == text.data() + text.size()) return value;
    throw std::invalid_argument(flag + " must be " +
                                (std::is_integral_v<T> ? "a whole number" : "a number such as 1e-6") +
                                ", not \"" + text + "\"");
  }
}

template <class T>
void add_value(CLI::App& app, const std::string& names, const std::string& placeholder,
               std::optional<T>& value, const std::string& help) {
  const auto store = [&value, flag = names.substr(names.find("--"))](const std::string& text) {
    value = parse_value<T>(flag, text);
  };
  app.add_option_function<std::string>(names, store, help)
      ->type_name(placeholder)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
}

// With a --no- form, to override a job.
void add_switch(CLI::App& app, const std::string& name, std::optional<bool>& value, const std::string& help) {
  app.add_flag_callback("--" + name, [&value] { value = true; }, help)->disable_flag_override();
  app.add_flag_callback(
         "--no-" + name, [&value] { value = false; }, "Turn off a job's \"" + name + "\"")
      ->disable_flag_override();
}

void add_common_flags(CLI::App& app, CommonFlags& flags) {
  add_value(app, "--device", "NAME", flags.device, "auto (default), cpu, cuda or cuda:N");
  add_value(app, "--threads", "N", flags.threads, "CPU threads (default: all)");
  app.add_flag("--json", flags.json, "Print one JSON object on standard output");
  app.add_flag("--dry-run", flags.dry_run, "Show what was understood and the memory needed, and stop");
}

CLI::App* add_sum(CLI::App& app, SumFlags& flags, CommonFlags& common) {
  CLI::App& sum = *app.add_subcommand("sum", "Sum the potential, and its gradient, of a file of charges");
  sum.add_option("FILE", flags.file, "Particles (table, NPY or PQR; - for standard input) or a .json job")
      ->type_name("");
  add_value(sum, "--kernel", "NAME", flags.kernel, "laplace (default): 1 / (4 pi r)");
  add_value(sum, "--targets", "FILE", flags.targets, "Where to evaluate (default: at the sources)");
  add_switch(sum, "gradient", flags.gradient, "Also compute the gradient of the potential");
  add_value(sum, "--tolerance", "NUMBER", flags.tolerance, "Relative L2 error, 1e-1 to 1e-12 (default 1e-6)");
  add_value(sum, "--method", "NAME", flags.method, "fmm, direct, or auto (default) for the faster");
  add_switch(sum, "check", flags.check, "Measure the error, and fail if it exceeds the tolerance");
  add_value(sum, "-o,--output", "FILE", flags.output, "A .csv or .npy file (default: standard output)");
  add_common_flags(sum, common);
  return sum.footer(sum_footer);
}

void refuse_leftovers(CLI::App& app) {
  std::vector<std::string> leftovers = app.remaining();
  std::erase(leftovers, "--");
  if (leftovers.empty()) return;
  const std::string& word = leftovers.front();
  std::vector<std::string> known;
  if (word.starts_with('-')) {
    for (const CLI::Option* option : app.get_options()) {
      for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
    }
    throw std::invalid_argument(unknown_word("option", word.substr(0, word.find('=')), known));
  }
  for (const CLI::App* subcommand : app.get_subcommands([](CLI::App*) { return true; })) {
    known.push_back(subcommand->get_name());
  }
  if (!known.empty()) throw std::invalid_argument(unknown_word("subcommand", word, known));
  throw std::invalid_argument("unexpected argument \"" + word + "\"; see farfield " + app.get_name() +
                              " --help");
}

}  // namespace

ExitStatus run_command_line(int argc, const char* const* argv) {
  CLI::App app("Sums of Green's functions over particles, by the fast multipole method.", "farfield");
  app.set_version_flag("--version", "farfield " + version(), "Print the version and exit");
  app.allow_extras()->require_subcommand(0, 1);
  app.footer("Exit status: 0 done, 1 the computation failed, 2 bad input.");

  CommonFlags common;
  SumFlags sum_flags;
  CLI::App* sum = add_sum(app, sum_flags, common);
  CLI::App* info = app.add_subcommand("info", "Show the version, the devices, and why no GPU is in use");
  add_common_flags(*info, common);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    app.exit(help_or_version);
    return ExitStatus::done;
  } catch (const CLI::ParseError& error) {
    throw std::invalid_argument(std::string(error.what()) + "; see --help");
  }
  refuse_leftovers(app);
  for (CLI::App* subcommand : app.get_subcommands()) refuse_leftovers(*subcommand);

  if (info->parsed()) return run_info(common);
  if (!sum->parsed()) throw std::invalid_argument("a subcommand is needed\n\n" + app.help());
  if (sum_flags.file.empty()) {
    throw std::invalid_argument("sum needs a particle file or a job; see farfield sum --help");
  }
  return run_sum(sum_flags, common);
}

}  // namespace farfield::command
