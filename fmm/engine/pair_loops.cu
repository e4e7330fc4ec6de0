// The pair loops, for nvcc.
#include "fmm/engine/pair_loops.cpp"  // NOLINT(bugprone-suspicious-include)
