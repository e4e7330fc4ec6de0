#include "signals.hpp"

#include <atomic>

namespace farfield::command {
namespace {

// Atomic, since any of the threads may take the signal.
std::atomic<int> received = 0;

void remember(int signal) { received = signal; }

}  // namespace

DeferredSignals::DeferredSignals() {
  struct sigaction deferral{};
  deferral.sa_handler = remember;
  deferral.sa_flags = SA_RESTART;
  for (std::size_t index = 0; index < signals.size(); ++index) {
    sigaction(signals[index], nullptr, &earlier_[index]);
    // What nohup has set to be ignored stays ignored.
    if (earlier_[index].sa_handler != SIG_IGN) sigaction(signals[index], &deferral, nullptr);
  }
}

DeferredSignals::~DeferredSignals() {
  for (std::size_t index = 0; index < signals.size(); ++index) {
    sigaction(signals[index], &earlier_[index], nullptr);
  }
  if (pending()) std::raise(received.exchange(0));
}

bool DeferredSignals::pending() { return received != 0; }

}  // namespace farfield::command
