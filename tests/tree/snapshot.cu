// The snapshot, for nvcc.
#include "tests/tree/snapshot.cpp"  // NOLINT(bugprone-suspicious-include)
