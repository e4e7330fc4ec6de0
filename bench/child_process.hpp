// Work in a process of its own, which starts with no cached operators and has its own peak of memory.
//
// CUDA does not survive a fork, so the parent must leave every call that touches a device to its children.
#pragma once

#include <functional>
#include <string>

namespace farfield::bench {

/// Returns what `work` does, and calls `while_waiting` a few times a second. `std::invalid_argument` is
/// thrown again here; any other failure, or the child's death, throws `std::runtime_error`.
std::string in_child_process(const std::function<std::string()>& work,
                             const std::function<void()>& while_waiting);

}  // namespace farfield::bench
