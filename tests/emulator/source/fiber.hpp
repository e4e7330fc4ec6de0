// A stack and a place in it to resume. It is built on Boost's bare context switch, because Boost's own fiber
// class tells AddressSanitizer of a switch only when it uses ucontext, at a system call each time.
#pragma once

#include <boost/context/detail/fcontext.hpp>
#include <cstddef>

namespace emulator::detail {

class Fiber {
 public:
  using Entry = void (*)();  // Never returns.

  // Stands for the stack of whichever host thread switches away from it.
  Fiber() = default;
  // Has a stack of its own, kept for the life of the process.
  explicit Fiber(Entry entry);
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  // Called on the running fiber. Returns when another switches back to it.
  void switch_to(Fiber& next);

  // Drops a suspended fiber's frames without unwinding them. It will next run from its entry.
  void restart();

 private:
  static void start(boost::context::detail::transfer_t transfer) noexcept;
  void arrive(boost::context::detail::transfer_t transfer);

  Entry entry_ = nullptr;
  boost::context::detail::fcontext_t context_ = nullptr;
  const void* stack_bottom_ = nullptr;
  std::size_t stack_bytes_ = 0;
  void* fake_stack_ = nullptr;  // AddressSanitizer's, for use-after-return.
  Fiber* successor_ = nullptr;  // The fiber last switched to.
};

}  // namespace emulator::detail
