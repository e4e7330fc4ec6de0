#include "interpreter.hpp"

#include <nanobind/nanobind.h>
#include <unistd.h>

#include <chrono>
#include <cstring>
#include <exception>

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

}  // namespace

void without_gil(const std::function<void()>& call) {
  next_look = Clock::now() + pause_between_looks;
  std::exception_ptr failure;
  PyThreadState* state = PyEval_SaveThread();
  try {
    call();
  } catch (...) {
    failure = std::current_exception();
  }
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    // An interpreter that is exiting ends its daemon threads by unwinding them, which would abort the
    // process.
    for (;;) pause();
  }
  if (failure) std::rethrow_exception(failure);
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
