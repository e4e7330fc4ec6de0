#include "scheduler.hpp"

#include <bit>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <deque>
#include <emulator/algorithm.hpp>
#include <utility>
#include <vector>

#include "cooperation.hpp"
#include "fiber.hpp"
#include "sanitizer.hpp"
#include "state.hpp"

uint3 threadIdx;
uint3 blockIdx;
dim3 blockDim;
dim3 gridDim;

namespace emulator::detail {
namespace {

// A thread's turn is its place in the thread order.
struct Grid {
  Kernel kernel;
  bool reverse;
  std::size_t shared_bytes;
  std::uint64_t blocks;
  unsigned block_threads;
  std::uint64_t started_blocks = 0;
  unsigned started_threads = 0;
  unsigned live = 0;
  unsigned turn = 0;
  unsigned ready_count = 0;
  std::uint64_t ready[max_block_threads / 64] = {};  // A bit for each turn that was woken.
};

Grid grid;
char failure[896];

Fiber host;
Fiber* running = nullptr;  // Null outside a kernel.
std::deque<Fiber> fibers;
std::vector<Fiber*> idle_fibers;
Fiber* fiber_of_turn[max_block_threads];

// Poisoned margins, each as long as the most that a block may have, lie on both sides of shared memory.
alignas(16) std::byte shared_with_margins[3 * max_shared_bytes];
std::byte* const shared = shared_with_margins + max_shared_bytes;

// Maps turns to numbers and numbers to turns.
template <class T>
T in_order(T position, T count) {
  return grid.reverse ? count - 1 - position : position;
}

uint3 unflatten(std::uint64_t number, dim3 extent) {
  if (number < extent.x) return {static_cast<unsigned>(number), 0, 0};
  const std::uint64_t row = number / extent.x;
  return {static_cast<unsigned>(number % extent.x), static_cast<unsigned>(row % extent.y),
          static_cast<unsigned>(row / extent.y)};
}

void give_turn(unsigned turn) {
  grid.turn = turn;
  threadIdx = unflatten(in_order(turn, grid.block_threads), blockDim);
}

void start_block() {
  blockIdx = unflatten(in_order(grid.started_blocks++, grid.blocks), gridDim);
  grid.started_threads = 0;
  grid.live = grid.block_threads;
  fill_with_garbage(shared, grid.shared_bytes);
}

void run_threads();

Fiber& take_idle_fiber() {
  if (idle_fibers.empty()) return fibers.emplace_back(run_threads);
  Fiber& fiber = *idle_fibers.back();
  idle_fibers.pop_back();
  return fiber;
}

Fiber& take_ready_thread() {
  unsigned word = 0;
  while (grid.ready[word] == 0) ++word;
  give_turn(word * 64 + std::countr_zero(grid.ready[word]));
  grid.ready[word] &= grid.ready[word] - 1;
  --grid.ready_count;
  return *fiber_of_turn[grid.turn];
}

Fiber& choose_fiber() {
  if (grid.ready_count > 0) return take_ready_thread();
  if (grid.live == 0) {
    if (grid.started_blocks == grid.blocks) return host;
    start_block();
  }
  if (grid.started_threads < grid.block_threads) return take_idle_fiber();
  resolve_standstill();
  return take_ready_thread();
}

void switch_to(Fiber& next) { std::exchange(running, &next)->switch_to(next); }

void run_threads() {
  for (;;) {
    while (grid.ready_count == 0 && grid.started_threads < grid.block_threads) {
      give_turn(grid.started_threads++);
      grid.kernel.run_thread(grid.kernel.function, grid.kernel.arguments);
      --grid.live;
    }
    idle_fibers.push_back(running);
    switch_to(choose_fiber());
  }
}

void require_kernel() {
  if (running == nullptr) abort_with("host code called a function that only a kernel may call");
}

void resize_shared_memory(std::size_t bytes) {
  if (grid.blocks > 0 && bytes == grid.shared_bytes) return;
  poison(shared_with_margins, sizeof(shared_with_margins));
  unpoison(shared, bytes);
}

void restart_fibers() {
  idle_fibers.clear();
  for (Fiber& fiber : fibers) {
    fiber.restart();
    idle_fibers.push_back(&fiber);
  }
}

}  // namespace

const char* run_grid(const cudaLaunchConfig_t& config, const Kernel& kernel) {
  gridDim = config.gridDim;
  blockDim = config.blockDim;
  resize_shared_memory(config.dynamicSmemBytes);
  grid = {.kernel = kernel,
          .reverse = order == ThreadOrder::reverse,
          .shared_bytes = config.dynamicSmemBytes,
          .blocks = std::uint64_t{gridDim.x} * gridDim.y * gridDim.z,
          .block_threads = blockDim.x * blockDim.y * blockDim.z};
  running = &host;
  switch_to(choose_fiber());
  running = nullptr;
  if (grid.live == 0) return nullptr;
  restart_fibers();
  forget_waiting_threads();
  return failure;
}

unsigned running_thread() {
  require_kernel();
  return in_order(grid.turn, grid.block_threads);
}

unsigned live_threads() { return grid.live; }

void wait() {
  fiber_of_turn[grid.turn] = running;
  switch_to(choose_fiber());
}

void wake(unsigned thread) {
  const unsigned turn = in_order(thread, grid.block_threads);
  grid.ready[turn / 64] |= std::uint64_t{1} << turn % 64;
  ++grid.ready_count;
}

void abandon_grid(const char* format, ...) {
  std::va_list values;
  va_start(values, format);
  const int length =
      std::snprintf(failure, sizeof(failure), "in block (%u, %u, %u), ", blockIdx.x, blockIdx.y, blockIdx.z);
  std::vsnprintf(failure + length, sizeof(failure) - length, format, values);
  va_end(values);
  switch_to(host);
  abort_with("an abandoned thread was resumed");
}

}  // namespace emulator::detail

void* emulator::shared_memory() {
  detail::require_kernel();
  return detail::shared;
}
