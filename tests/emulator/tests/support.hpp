// What the emulator's tests share: device arrays, a short launch, and a way to watch a process die.
#pragma once

#include <cuda_runtime.h>
#include <doctest/doctest.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <emulator.hpp>
#include <functional>
#include <string>
#include <vector>

#ifdef __SANITIZE_ADDRESS__
inline constexpr bool sanitized = true;
#else
inline constexpr bool sanitized = false;
#endif

inline constexpr unsigned full_mask = 0xFFFFFFFF;

template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(std::size_t size) : size_(size) {
    REQUIRE(cudaMalloc(&data_, bytes()) == cudaSuccess);
  }
  explicit DeviceArray(const std::vector<T>& values) : DeviceArray(values.size()) {
    REQUIRE(cudaMemcpy(data_, values.data(), bytes(), cudaMemcpyHostToDevice) == cudaSuccess);
  }
  ~DeviceArray() { cudaFree(data_); }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;

  T* data() const { return data_; }
  std::size_t bytes() const { return size_ * sizeof(T); }
  std::vector<T> read() const {
    std::vector<T> values(size_);
    REQUIRE(cudaMemcpy(values.data(), data_, bytes(), cudaMemcpyDeviceToHost) == cudaSuccess);
    return values;
  }

 private:
  T* data_ = nullptr;
  std::size_t size_;
};

template <class Body>
__global__ void __launch_bounds__(1024) run_body(Body body) {
  body();
}

template <class Body>
cudaError_t launch(dim3 grid, dim3 block, std::size_t shared_bytes, const Body& body) {
  cudaLaunchConfig_t config{};
  config.gridDim = grid;
  config.blockDim = block;
  config.dynamicSmemBytes = shared_bytes;
  return cudaLaunchKernelEx(&config, run_body<Body>, body);
}

inline void in_both_orders(const std::function<void(bool reverse)>& test) {
  const emulator::ThreadOrder original = emulator::thread_order();
  for (const bool reverse : {false, true}) {
    CAPTURE(reverse);
    emulator::set_thread_order(reverse ? emulator::ThreadOrder::reverse : emulator::ThreadOrder::forward);
    test(reverse);
  }
  emulator::set_thread_order(original);
}

inline bool mentions(cudaError_t error, const char* words) {
  return std::string(cudaGetErrorString(error)).find(words) != std::string::npos;
}

struct Ending {
  int status;
  std::string errors;

  bool faulted() const { return WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV; }
  bool touched_poison() const { return status != 0 && errors.find("use-after-poison") != std::string::npos; }
};

inline Ending run_in_child(const std::function<void()>& body) {
  int ends[2];
  REQUIRE(pipe(ends) == 0);
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    const rlimit no_core{0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    std::signal(SIGSEGV, SIG_DFL);
    std::signal(SIGABRT, SIG_DFL);
    dup2(ends[1], STDERR_FILENO);
    body();
    _exit(0);
  }
  close(ends[1]);
  Ending ending{};
  char buffer[4096];
  for (ssize_t bytes = 0; (bytes = read(ends[0], buffer, sizeof(buffer))) > 0;) {
    ending.errors.append(buffer, bytes);
  }
  close(ends[0]);
  waitpid(child, &ending.status, 0);
  return ending;
}
