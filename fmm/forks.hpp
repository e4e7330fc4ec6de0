// What a child of `fork` inherits. Neither OpenMP's threads nor CUDA survive it.
#pragma once

namespace farfield {

/// How many forks lie between the process that loaded the library and this one.
int fork_depth();

}  // namespace farfield
