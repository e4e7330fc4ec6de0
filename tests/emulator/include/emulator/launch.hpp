// Kernel launch. The arguments are copied byte for byte, and the whole grid runs before the call returns,
// so a failure inside the kernel is the launch's own result.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "types.hpp"

namespace emulator::detail {

using ErasedFunction = void (*)();

struct Kernel {
  ErasedFunction function;
  void (*run_thread)(ErasedFunction function, const void* arguments);
  const void* arguments;
  // The same with zeros for padding, where stale bytes could pass for a pointer. Null if unknown.
  const void* arguments_without_padding;
  std::size_t argument_bytes;
};

[[gnu::visibility("default")]] cudaError_t launch(const cudaLaunchConfig_t* config, const Kernel& kernel);
[[gnu::visibility("default")]] const void* register_kernel(const Kernel& kernel);

template <class T>
const void* without_padding([[maybe_unused]] T& object) {
#if __has_builtin(__builtin_clear_padding)
  if constexpr (std::is_trivially_copyable_v<T>) {
    __builtin_clear_padding(&object);
    return &object;
  }
#endif
  return nullptr;
}

template <class... Parameters>
cudaError_t pack_and_launch(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                            std::type_identity_t<Parameters>... arguments) {
  static_assert((!std::is_reference_v<Parameters> && ...), "a kernel takes its arguments by value");
  static_assert((std::is_trivially_copy_constructible_v<Parameters> && ...),
                "a kernel's arguments reach the device as plain bytes");
  const auto packed = [arguments...](ErasedFunction function) {
    reinterpret_cast<void (*)(Parameters...)>(function)(arguments...);
  };
  using Packed = decltype(packed);
  const auto run_thread = [](ErasedFunction function, const void* bytes) {
    (*static_cast<Packed*>(bytes))(function);
  };
  auto copy = packed;
  return launch(config, {reinterpret_cast<ErasedFunction>(kernel), run_thread, &packed, without_padding(copy),
                         sizeof(packed)});
}

}  // namespace emulator::detail

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               Arguments&&... arguments) {
  return emulator::detail::pack_and_launch(config, kernel, std::forward<Arguments>(arguments)...);
}
