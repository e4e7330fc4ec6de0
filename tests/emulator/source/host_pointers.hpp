// Catches a kernel that follows a host pointer found in its arguments, under AddressSanitizer.
//
// Any word of the arguments that is the address of a host object has that object poisoned while the kernel
// runs. A word that only looks like an address, or a pointer that is never followed, therefore does no harm.
// The report reads "use-after-poison", or an overflow in an object's last bytes. Pointers that reach the
// kernel through device memory are not seen.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace emulator::detail {

class HiddenHostObjects {
 public:
  // The calling thread's stack holds live objects of the kernel's launcher only above `launch_frame`.
  HiddenHostObjects(const void* arguments, std::size_t bytes, const void* launch_frame);
  ~HiddenHostObjects();
  HiddenHostObjects(const HiddenHostObjects&) = delete;
  HiddenHostObjects& operator=(const HiddenHostObjects&) = delete;

 private:
  std::vector<std::span<std::byte>> hidden_;
};

}  // namespace emulator::detail
