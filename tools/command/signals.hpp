// Ctrl-C ends the command at once, by the signal's own default, except while a temporary file exists.
#pragma once

#include <array>
#include <csignal>

namespace farfield::command {

/// While it lives, SIGINT, SIGTERM, SIGHUP and SIGPIPE only make `pending` true. Its destructor delivers
/// them.
class DeferredSignals {
 public:
  DeferredSignals();
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;
  ~DeferredSignals();

  static bool pending();

 private:
  static constexpr std::array signals = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
  std::array<struct sigaction, signals.size()> earlier_{};
};

}  // namespace farfield::command
