#include "fiber.hpp"

#include <sys/mman.h>

#include "sanitizer.hpp"
#include "state.hpp"

namespace emulator::detail {
namespace {

namespace context = boost::context::detail;

// CUDA's limit on a thread's local memory, doubled for the sanitizers. Only touched pages cost anything.
constexpr std::size_t stack_bytes = std::size_t{1} << 20;
constexpr std::size_t guard_bytes = 65536;

// Stacks that all ended on a page boundary would compete for the same few cache sets.
std::size_t next_stagger() {
  static std::size_t fibers = 0;
  return fibers++ * 576 % 32768;
}

}  // namespace

Fiber::Fiber(Entry entry) : entry_(entry), stack_bytes_(stack_bytes - next_stagger()) {
  void* memory = mmap(nullptr, guard_bytes + stack_bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED || mprotect(memory, guard_bytes, PROT_NONE) != 0) {
    abort_with("cannot map a stack for a kernel's thread");
  }
  stack_bottom_ = static_cast<std::byte*>(memory) + guard_bytes;
  restart();
}

void Fiber::restart() {
  unpoison(stack_bottom_, stack_bytes_);
  std::byte* top = static_cast<std::byte*>(const_cast<void*>(stack_bottom_)) + stack_bytes_;
  context_ = context::make_fcontext(top, stack_bytes_, start);
}

void Fiber::switch_to(Fiber& next) {
  if (&next == this) return;
  successor_ = &next;
  if (sanitizer_present()) {
    __sanitizer_start_switch_fiber(&fake_stack_, next.stack_bottom_, next.stack_bytes_);
  }
  arrive(context::jump_fcontext(next.context_, this));
}

void Fiber::arrive(context::transfer_t transfer) {
  Fiber& previous = *static_cast<Fiber*>(transfer.data);
  previous.context_ = transfer.fctx;
  // This is also how the bounds of a host thread's stack become known.
  if (sanitizer_present()) {
    __sanitizer_finish_switch_fiber(fake_stack_, &previous.stack_bottom_, &previous.stack_bytes_);
  }
}

void Fiber::start(context::transfer_t transfer) noexcept {
  Fiber& self = *static_cast<Fiber*>(transfer.data)->successor_;
  self.arrive(transfer);
  self.entry_();
}

}  // namespace emulator::detail
