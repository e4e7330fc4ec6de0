// Times the stages of a run, and shows the current one on standard error if that is a terminal.
#pragma once

#include <chrono>
#include <string>

namespace farfield::command {

class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { erase(); }

  void start(const std::string& stage);

  /// Changes the words, and leaves the clock running.
  void restate(const std::string& stage);

  /// Updates the seconds shown. Cheap enough to call often.
  void tick();

  /// Clears the line, and returns the stage's seconds.
  double finish();

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] double seconds() const;
  void erase();

  bool on_terminal_;
  bool shown_ = false;
  std::string stage_;
  Clock::time_point started_;
  long seconds_shown_ = 0;
};

}  // namespace farfield::command
