#include "bench/child_process.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <new>
#include <stdexcept>
#include <string_view>
#include <system_error>

namespace farfield::bench {
namespace {

// The first byte of the child's answer.
constexpr char done = 'd';
constexpr char refused = 'r';
constexpr char failed = 'f';

constexpr int poll_milliseconds = 250;

std::string answer_of(const std::function<std::string()>& work) {
  try {
    return done + work();
  } catch (const std::invalid_argument& error) {
    return refused + std::string(error.what());
  } catch (const std::bad_alloc&) {
    return failed + std::string("out of memory; --dry-run shows how much is needed");
  } catch (const std::exception& error) {
    return failed + std::string(error.what());
  }
}

// Leaves by `_exit`, since the buffers and destructors that it inherited are the parent's.
[[noreturn]] void serve(const std::function<std::string()>& work, pid_t parent, int pipe) {
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (::getppid() != parent) ::_exit(1);
  const std::string answer = answer_of(work);
  for (std::string_view rest = answer; !rest.empty();) {
    const ssize_t written = ::write(pipe, rest.data(), rest.size());
    if (written < 0 && errno != EINTR) ::_exit(1);
    if (written > 0) rest.remove_prefix(written);
  }
  ::_exit(0);
}

std::string read_to_end(int pipe, const std::function<void()>& while_waiting) {
  std::string text;
  std::array<char, 4096> buffer{};
  for (pollfd request{pipe, POLLIN, 0};; while_waiting()) {
    if (::poll(&request, 1, poll_milliseconds) <= 0) continue;
    const ssize_t count = ::read(pipe, buffer.data(), buffer.size());
    if (count == 0 || (count < 0 && errno != EINTR)) return text;
    if (count > 0) text.append(buffer.data(), count);
  }
}

}  // namespace

std::string in_child_process(const std::function<std::string()>& work,
                             const std::function<void()>& while_waiting) {
  std::array<int, 2> pipe{};
  if (::pipe(pipe.data()) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  const pid_t parent = ::getpid();
  const pid_t child = ::fork();
  if (child == 0) serve(work, parent, pipe[1]);
  const int fork_error = errno;
  ::close(pipe[1]);
  std::string answer = read_to_end(pipe[0], while_waiting);
  ::close(pipe[0]);
  if (child < 0) throw std::system_error(fork_error, std::generic_category(), "fork");

  int status = 0;
  ::waitpid(child, &status, 0);
  if (WIFSIGNALED(status)) {
    throw std::runtime_error(std::string("its process was ended by a signal: ") +
                             ::strsignal(WTERMSIG(status)) +
                             (WTERMSIG(status) == SIGKILL ? "; did the memory run out?" : ""));
  }
  if (status != 0 || answer.empty()) throw std::runtime_error("its process ended without an answer");
  const char outcome = answer.front();
  answer.erase(0, 1);
  if (outcome == refused) throw std::invalid_argument(answer);
  if (outcome == failed) throw std::runtime_error(answer);
  return answer;
}

}  // namespace farfield::bench
