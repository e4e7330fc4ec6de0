// What a kernel's thread sees of the others: its indices, shared memory, barriers and warp operations.
// A thread runs undisturbed until it calls one of these, so the lanes of a warp are never in lockstep.
#pragma once

#include <cstdint>
#include <cstring>
#include <source_location>
#include <type_traits>

#include "types.hpp"

inline constexpr int warpSize = 32;

#pragma GCC visibility push(default)

// Plain globals, since one thread of one kernel runs at a time.
extern uint3 threadIdx;
extern uint3 blockIdx;
extern dim3 blockDim;
extern dim3 gridDim;

namespace emulator {

// Stands for `extern __shared__`: dynamicSmemBytes long, aligned to 16, and garbage as each block starts.
void* shared_memory();

// Stands for the register `%globaltimer`.
std::uint64_t nanoseconds();

// Stand for `count` of PTX's `mma.sync.aligned.m16n8k8`, in TF32 or FP64, each on a lane's own fragments.
void mma_m16n8k8(int count, float (*sums)[4], const float (*rows)[4], const float (*matrix)[2]);
void mma_m16n8k8(int count, double (*sums)[4], const double (*rows)[4], const double (*matrix)[2]);

namespace detail {

enum class WarpOperation {
  synchronise,
  shuffle,
  shuffle_xor,
  shuffle_up,
  shuffle_down,
  ballot,
  match_any,
  reduce_or,
  matrix_product
};

// Returns whether any thread's predicate held.
bool block_barrier(bool predicate, std::source_location site);
std::uint64_t warp_operation(WarpOperation operation, unsigned mask, std::uint64_t value, int operand = 0,
                             int width = warpSize);

}  // namespace detail
}  // namespace emulator

#pragma GCC visibility pop

namespace emulator::detail {

template <class T>
concept WarpValue = std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);

template <WarpValue T>
std::uint64_t to_bits(T value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof(T));
  return bits;
}

template <WarpValue T>
T shuffle(WarpOperation operation, unsigned mask, T value, int operand, int width) {
  const std::uint64_t bits = warp_operation(operation, mask, to_bits(value), operand, width);
  std::memcpy(&value, &bits, sizeof(T));
  return value;
}

}  // namespace emulator::detail

// NOLINTBEGIN(bugprone-reserved-identifier)

inline void __syncthreads(std::source_location site = std::source_location::current()) {
  emulator::detail::block_barrier(false, site);
}

inline int __syncthreads_or(int predicate, std::source_location site = std::source_location::current()) {
  return emulator::detail::block_barrier(predicate != 0, site);
}

inline void __syncwarp(unsigned mask = 0xFFFFFFFF) {
  emulator::detail::warp_operation(emulator::detail::WarpOperation::synchronise, mask, 0);
}

template <class T>
T __shfl_sync(unsigned mask, T value, int source_lane, int width = warpSize) {
  return emulator::detail::shuffle(emulator::detail::WarpOperation::shuffle, mask, value, source_lane, width);
}

template <class T>
T __shfl_xor_sync(unsigned mask, T value, int lane_mask, int width = warpSize) {
  using namespace emulator::detail;
  return shuffle(WarpOperation::shuffle_xor, mask, value, lane_mask, width);
}

template <class T>
T __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = warpSize) {
  using namespace emulator::detail;
  return shuffle(WarpOperation::shuffle_up, mask, value, static_cast<int>(delta), width);
}

template <class T>
T __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = warpSize) {
  using namespace emulator::detail;
  return shuffle(WarpOperation::shuffle_down, mask, value, static_cast<int>(delta), width);
}

inline unsigned __ballot_sync(unsigned mask, int predicate) {
  using namespace emulator::detail;
  return static_cast<unsigned>(warp_operation(WarpOperation::ballot, mask, predicate != 0));
}

inline unsigned __reduce_or_sync(unsigned mask, unsigned value) {
  using namespace emulator::detail;
  return static_cast<unsigned>(warp_operation(WarpOperation::reduce_or, mask, value));
}

template <class T>
unsigned __match_any_sync(unsigned mask, T value) {
  using namespace emulator::detail;
  return static_cast<unsigned>(warp_operation(WarpOperation::match_any, mask, to_bits(value)));
}

// NOLINTEND(bugprone-reserved-identifier)
