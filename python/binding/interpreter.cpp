#include "interpreter.hpp"

#include <cxxabi.h>
#include <nanobind/nanobind.h>
#include <unistd.h>

#include <chrono>
#include <cstring>
#include <exception>
#include <memory>
#include <string>

#include "farfield/errors.hpp"

namespace farfield::python {
namespace {

namespace nb = nanobind;
using Clock = std::chrono::steady_clock;

/// Taking the GIL from a busy thread costs 5 ms, so a shorter pause would slow the sum.
constexpr std::chrono::milliseconds pause_between_looks{100};

thread_local Clock::time_point next_look;

/// A message may quote a file that is not UTF-8.
void raise(PyObject* type, const char* message) {
  const auto size = static_cast<Py_ssize_t>(std::strlen(message));
  PyErr_SetObject(type, nb::steal(PyUnicode_DecodeUTF8(message, size, "backslashreplace")).ptr());
}

/// An interpreter that is exiting ends its daemon threads by unwinding them, which would abort the process.
[[noreturn]] void wait_for_exit() {
  for (;;) pause();
}

}  // namespace

void without_gil(const std::function<void()>& call) {
  next_look = Clock::now() + pause_between_looks;
  std::exception_ptr failure;
  PyThreadState* state = PyEval_SaveThread();
  try {
    call();
  } catch (const abi::__forced_unwind&) {  // From a callback that asked for the GIL.
    wait_for_exit();
  } catch (...) {
    failure = std::current_exception();
  }
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    wait_for_exit();
  }
  if (failure) std::rethrow_exception(failure);
}

void OneCallAtATime::check_idle() const {
  if (running_) throw std::runtime_error(std::string("the ") + object_ + " is in the middle of another call");
}

void OneCallAtATime::run(const std::function<void()>& call) {
  check_idle();
  running_ = true;
  const std::unique_ptr<bool, void (*)(bool*)> reset(&running_, [](bool* flag) { *flag = false; });
  without_gil(call);
}

bool handle_signals() {
  if (Clock::now() < next_look) return false;
  // Python runs its handlers on the main thread alone.
  if (gettid() == getpid()) {
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  }
  next_look = Clock::now() + pause_between_looks;
  return false;
}

void translate_exceptions() {
  nb::register_exception_translator([](const std::exception_ptr& failure, void* /*payload*/) {
    try {
      std::rethrow_exception(failure);
    } catch (const MemoryError& error) {
      raise(PyExc_MemoryError, error.what());
    } catch (const std::invalid_argument& error) {
      raise(PyExc_ValueError, error.what());
    } catch (const std::range_error& error) {
      raise(PyExc_ValueError, error.what());
    } catch (const std::runtime_error& error) {
      raise(PyExc_RuntimeError, error.what());
    }
  });
}

}  // namespace farfield::python
