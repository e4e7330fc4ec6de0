// The `farfield` command. Here every failure becomes a message and an exit status.
#include <algorithm>
#include <csignal>
#include <iostream>
#include <new>
#include <stdexcept>
#include <string_view>

#include "command_line.hpp"
#include "json_object.hpp"

namespace farfield::command {
namespace {

ExitStatus fail(ExitStatus status, const std::string& message, bool json) {
  std::cerr << "farfield: " << message << '\n';
  if (json) JsonObject().text("failure", message).count("status", static_cast<int>(status)).print(std::cout);
  return status;
}

ExitStatus run(std::span<char* const> words) {
  // Looked for here, so that even a command line that does not parse gets its object.
  const bool json = std::ranges::any_of(words, [](std::string_view word) { return word == "--json"; });
  try {
    const ExitStatus status = run_command_line(words);
    if (!std::cout.flush()) {
      throw std::runtime_error("standard output could not be written; is the disk full?");
    }
    return status;
  } catch (const std::invalid_argument& error) {
    return fail(ExitStatus::bad_input, error.what(), json);
  } catch (const std::bad_alloc&) {
    return fail(ExitStatus::failed, "out of memory; --dry-run shows how much is needed", json);
  } catch (const std::exception& error) {
    return fail(ExitStatus::failed, error.what(), json);
  }
}

}  // namespace
}  // namespace farfield::command

int main(int argc, char** argv) {
  // A file-size limit is then an error like a full disk, and the temporary file is removed.
  std::signal(SIGXFSZ, SIG_IGN);
  return static_cast<int>(farfield::command::run({argv, argv + argc}));
}
