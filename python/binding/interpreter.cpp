#include "interpreter.hpp"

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
thread_local PyThreadState* resting_state = nullptr;

/// A message may quote a file that is not UTF-8.
void raise(PyObject* type, const char* message) {
  const auto size = static_cast<Py_ssize_t>(std::strlen(message));
  PyErr_SetObject(type, nb::steal(PyUnicode_DecodeUTF8(message, size, "backslashreplace")).ptr());
}

/// Calls a function of Python's that may wait for the GIL. An interpreter that is exiting ends its daemon
/// threads there by unwinding them, which would abort the process.
template <class Call>
auto or_wait_for_exit(const Call& call) {
  try {
    return call();
  } catch (...) {
    for (;;) pause();
  }
}

void release_gil() { resting_state = PyEval_SaveThread(); }

void acquire_gil() {
  or_wait_for_exit([] { PyEval_RestoreThread(resting_state); });
}

void run_between(void (*before)(), const std::function<void()>& call, void (*after)()) {
  std::exception_ptr failure;
  before();
  try {
    call();
  } catch (...) {
    failure = std::current_exception();
  }
  after();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

void without_gil(const std::function<void()>& call) {
  next_look = Clock::now() + pause_between_looks;
  run_between(release_gil, call, acquire_gil);
}

void with_gil(const std::function<void()>& call) { run_between(acquire_gil, call, release_gil); }

nb::object call_back(nb::handle function, const nb::tuple& arguments) {
  PyObject* result = or_wait_for_exit([&] { return PyObject_CallObject(function.ptr(), arguments.ptr()); });
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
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
