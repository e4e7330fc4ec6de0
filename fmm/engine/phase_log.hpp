// Times the phases of a call by the device's own clock, without making the host wait.
#pragma once

#include <algorithm>
#include <deque>
#include <vector>

#include "farfield/plan.hpp"
#include "kernels/backend.hpp"

namespace farfield::FARFIELD_BACKEND {

class PhaseLog {
 public:
  void clear() { used_ = 0; }

  /// Ends the running phase, and starts one of this name.
  void start(Device& device, const char* name) {
    if (used_ > 0 && marks_[used_ - 1].name == name) return;
    if (used_ == marks_.size()) marks_.emplace_back();
    marks_[used_].name = name;
    device.record(marks_[used_].event);
    ++used_;
  }

  /// Ends the running phase, or moves the end of the last one to here. Times are known after the next wait.
  void finish(Device& device) {
    if (used_ > 0 && marks_[used_ - 1].name == nullptr) --used_;
    start(device, nullptr);
  }

  /// Phases of one name are added up.
  void add_to(std::vector<Phase>& phases) const {
    for (std::size_t mark = 0; mark + 1 < used_; ++mark) {
      if (marks_[mark].name == nullptr) continue;
      auto phase = std::ranges::find(phases, marks_[mark].name, &Phase::name);
      if (phase == phases.end()) phase = phases.insert(phase, {marks_[mark].name});
      phase->seconds += Device::seconds_between(marks_[mark].event, marks_[mark + 1].event);
    }
  }

 private:
  struct Mark {
    const char* name = nullptr;
    Device::Event event;
  };

  std::deque<Mark> marks_;
  std::size_t used_ = 0;
};

}  // namespace farfield::FARFIELD_BACKEND
