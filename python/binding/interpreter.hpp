// The library's calls as the interpreter sees them: without the GIL, open to Ctrl-C, with Python's errors.
#pragma once

#include <nanobind/nanobind.h>

#include <functional>
#include <optional>

namespace farfield::python {

/// Runs `call`, which touches no Python object, while other Python threads go on.
void without_gil(const std::function<void()>& call);

/// The same for a call that returns something.
template <class Make>
auto made_without_gil(const Make& make) {
  std::optional<decltype(make())> made;
  without_gil([&] { made = make(); });
  return std::move(*made);  // NOLINT(bugprone-unchecked-optional-access): a failure has been thrown.
}

/// For the library's callbacks, on the thread that is inside `without_gil`.
void with_gil(const std::function<void()>& call);

/// Calls the user's function inside `with_gil`, and throws what it raises.
nanobind::object call_back(nanobind::handle function, const nanobind::tuple& arguments);

/// Guards an object that cannot be re-entered. The package's lock keeps other threads out, but not a signal
/// handler on this one.
class OneCallAtATime {
 public:
  explicit OneCallAtATime(const char* object) : object_(object) {}

  void check_idle() const;
  /// `without_gil`, for an object that is idle.
  void run(const std::function<void()>& call);

 private:
  const char* object_;
  bool running_ = false;
};

/// A `stop_requested` for calls inside `without_gil`. It runs the signal handlers, and throws what they
/// raise.
bool handle_signals();

void translate_exceptions();

}  // namespace farfield::python
