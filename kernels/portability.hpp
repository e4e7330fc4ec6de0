// What lets one source compile for every back end.
//
// The build compiles the engine once for each back end, with FARFIELD_BACKEND naming its namespace, so that
// the linker never swaps one back end's inline function for another's.
#pragma once

#ifndef FARFIELD_BACKEND
#define FARFIELD_BACKEND host
#endif

#ifdef __CUDACC__
#define FARFIELD_DEVICE __device__
#define FARFIELD_ANYWHERE __host__ __device__
#define FARFIELD_INLINE __device__ __forceinline__
#define FARFIELD_UNROLL _Pragma("unroll")
#define FARFIELD_ROLLED _Pragma("unroll 1")
#define FARFIELD_LANES
#elif defined(FARFIELD_EMULATED_CUDA_BACKEND)
// Unrolled and instrumented, the GPU's loops would take minutes to compile.
#define FARFIELD_DEVICE
#define FARFIELD_ANYWHERE
#define FARFIELD_INLINE inline
#define FARFIELD_UNROLL
#define FARFIELD_ROLLED
#define FARFIELD_LANES
#else
#define FARFIELD_DEVICE
#define FARFIELD_ANYWHERE
#define FARFIELD_INLINE inline __attribute__((always_inline))
#define FARFIELD_UNROLL _Pragma("GCC unroll 16")
#define FARFIELD_LANES _Pragma("omp simd")
#endif

#if defined(__CUDACC__) || defined(FARFIELD_EMULATED_CUDA_BACKEND)
#define FARFIELD_ON_CUDA
#endif
