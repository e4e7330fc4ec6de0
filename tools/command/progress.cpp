#include "progress.hpp"

#include <unistd.h>

#include <cstdio>

namespace farfield::command {

Progress::Progress() : on_terminal_(::isatty(STDERR_FILENO) != 0) {}

void Progress::start(const std::string& stage) {
  started_ = Clock::now();
  restate(stage);
}

void Progress::restate(const std::string& stage) {
  erase();
  stage_ = stage;
  seconds_shown_ = 0;
  shown_ = on_terminal_;
  if (shown_) std::fprintf(stderr, "%s...", stage_.c_str());
  tick();
}

void Progress::tick() {
  if (!shown_ || static_cast<long>(seconds()) == seconds_shown_) return;
  seconds_shown_ = static_cast<long>(seconds());
  std::fprintf(stderr, "\r%s... %ld s", stage_.c_str(), seconds_shown_);
}

double Progress::finish() {
  erase();
  return seconds();
}

double Progress::seconds() const { return std::chrono::duration<double>(Clock::now() - started_).count(); }

void Progress::erase() {
  if (shown_) std::fputs("\r\x1b[K", stderr);
  shown_ = false;
}

}  // namespace farfield::command
