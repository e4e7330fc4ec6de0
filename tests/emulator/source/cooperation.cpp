#include "cooperation.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <emulator.hpp>
#include <utility>

#include "scheduler.hpp"

namespace emulator::detail {
namespace {

struct Barrier {
  std::source_location site;
  unsigned arrivals = 0;
  unsigned threads[max_block_threads] = {};
  bool any_so_far = false;
  bool any = false;  // Of the barrier last released, which every thread leaves before the next is.
};

struct Lane {
  WarpOperation operation;
  unsigned mask;
  int source;
  std::uint64_t value;
  std::uint64_t result;
};

struct Warp {
  unsigned waiting;  // A bit for each lane.
  Lane lanes[warpSize];
};

Barrier barrier;
Warp warps[max_block_threads / warpSize];

bool same_site(std::source_location first, std::source_location second) {
  return first.line() == second.line() && first.column() == second.column() &&
         (first.file_name() == second.file_name() || std::strcmp(first.file_name(), second.file_name()) == 0);
}

template <class Predicate>
unsigned lanes_where(const Warp& warp, unsigned mask, Predicate predicate) {
  unsigned found = 0;
  for (int lane = 0; lane < warpSize; ++lane) {
    if ((mask >> lane & 1) != 0 && predicate(warp.lanes[lane])) found |= 1U << lane;
  }
  return found;
}

// Those of the lane's mask that wait in the same operation with the same mask.
unsigned partners(const Warp& warp, const Lane& lane) {
  return lanes_where(warp, lane.mask & warp.waiting, [&](const Lane& other) {
    return other.operation == lane.operation && other.mask == lane.mask;
  });
}

// A shuffle that would leave the lane's segment reads the lane itself. Only xor may read an earlier segment.
int source_lane(WarpOperation operation, int lane, int operand, int width) {
  const int first = lane & -width;
  const int last = first + width - 1;
  operand &= warpSize - 1;
  switch (operation) {
    case WarpOperation::shuffle:
      return first + (operand & (width - 1));
    case WarpOperation::shuffle_xor:
      return (lane ^ operand) <= last ? lane ^ operand : lane;
    case WarpOperation::shuffle_up:
      return lane - operand >= first ? lane - operand : lane;
    case WarpOperation::shuffle_down:
      return lane + operand <= last ? lane + operand : lane;
    default:
      return lane;
  }
}

void complete(Warp& warp, unsigned first_thread, WarpOperation operation, unsigned mask) {
  constexpr std::uint64_t garbage = std::uint64_t{garbage_word} << 32 | garbage_word;
  const unsigned votes = lanes_where(warp, mask, [](const Lane& lane) { return lane.value != 0; });
  std::uint64_t bits = 0;
  for (unsigned rest = mask; rest != 0; rest &= rest - 1) bits |= warp.lanes[std::countr_zero(rest)].value;
  for (unsigned rest = mask; rest != 0; rest &= rest - 1) {
    const int number = std::countr_zero(rest);
    Lane& lane = warp.lanes[number];
    if (operation == WarpOperation::ballot) {
      lane.result = votes;
    } else if (operation == WarpOperation::reduce_or) {
      lane.result = bits;
    } else if (operation == WarpOperation::match_any) {
      lane.result = lanes_where(warp, mask, [&](const Lane& other) { return other.value == lane.value; });
    } else {
      // Reading a lane outside the mask is allowed, but the value is undefined.
      lane.result = (mask >> lane.source & 1) != 0 ? warp.lanes[lane.source].value : garbage;
    }
    wake(first_thread + number);
  }
  warp.waiting &= ~mask;
}

}  // namespace

bool block_barrier(bool predicate, std::source_location site) {
  const unsigned thread = running_thread();
  if (barrier.arrivals == 0) {
    barrier.site = site;
  } else if (!same_site(site, barrier.site)) {
    abandon_grid("divergent barrier: thread %u waits at %s:%u, but thread %u at %s:%u", barrier.threads[0],
                 barrier.site.file_name(), barrier.site.line(), thread, site.file_name(), site.line());
  }
  barrier.threads[barrier.arrivals++] = thread;
  barrier.any_so_far |= predicate;
  wait();
  return barrier.any;
}

std::uint64_t warp_operation(WarpOperation operation, unsigned mask, std::uint64_t value, int operand,
                             int width) {
  const unsigned thread = running_thread();
  const int number = static_cast<int>(thread % warpSize);
  if ((mask >> number & 1) == 0) {
    abandon_grid("thread %u is not in the mask 0x%08x of its own warp operation", thread, mask);
  }
  if (width > warpSize || width < 1 || !std::has_single_bit(static_cast<unsigned>(width))) {
    abandon_grid("thread %u shuffles with width %d, which is not a power of two up to 32", thread, width);
  }
  Warp& warp = warps[thread / warpSize];
  Lane& lane = warp.lanes[number];
  lane = {operation, mask, source_lane(operation, number, operand, width), value, 0};
  warp.waiting |= 1U << number;
  if ((warp.waiting & mask) == mask && partners(warp, lane) == mask) {
    complete(warp, thread - number, operation, mask);
  }
  wait();
  return lane.result;
}

bool is_last_of_warp(WarpOperation operation) {
  const unsigned thread = running_thread();
  const Warp& warp = warps[thread / warpSize];
  return std::popcount(warp.waiting) == warpSize - 1 &&
         partners(warp, {operation, ~0U, 0, 0, 0}) == warp.waiting;
}

void resolve_standstill() {
  if (barrier.arrivals != live_threads()) {
    const Warp* warp = std::ranges::find_if(warps, [](const Warp& each) { return each.waiting != 0; });
    const Lane& lane = warp->lanes[std::countr_zero(warp->waiting)];
    abandon_grid("warp %td waits in an operation with mask 0x%08x, but lanes 0x%08x do not take part",
                 warp - warps, lane.mask, lane.mask & ~partners(*warp, lane));
  }
  std::for_each_n(barrier.threads, std::exchange(barrier.arrivals, 0), wake);
  barrier.any = std::exchange(barrier.any_so_far, false);
}

void forget_waiting_threads() {
  barrier = {};
  for (Warp& warp : warps) warp.waiting = 0;
}

}  // namespace emulator::detail
