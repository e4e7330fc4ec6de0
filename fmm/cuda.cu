// All that runs on a GPU but the pair loops, for nvcc. Apart, each file would read CUB's headers again.
#include "fmm/bem/back_end.cpp"
#include "fmm/engine/engine.cpp"
