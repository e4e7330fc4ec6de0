// The library's calls as the interpreter sees them: without the GIL, open to Ctrl-C, with Python's errors.
#pragma once

#include <functional>

namespace farfield::python {

/// Runs `call`, which touches no Python object, while other Python threads go on.
void without_gil(const std::function<void()>& call);

/// A `stop_requested` for calls inside `without_gil`. It runs the signal handlers, and throws what they
/// raise.
bool handle_signals();

void translate_exceptions();

}  // namespace farfield::python
