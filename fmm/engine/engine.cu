// The engine, for nvcc.
#include "fmm/engine/engine.cpp"  // NOLINT(bugprone-suspicious-include)
