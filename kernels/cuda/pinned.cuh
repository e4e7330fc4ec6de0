// Host memory that copies and kernels reach directly.
//
// Pinning takes longer than a small sum, so a plan's blocks pass to the next plan. They are the library's own
// memory, and so outlive a `cudaDeviceReset`, after which they are pinned again.
#pragma once

#include <sys/mman.h>

#include <memory>
#include <mutex>
#include <new>

#include "kernels/cuda/runtime.cuh"

namespace farfield::FARFIELD_BACKEND {

template <class T>
class Pinned {
 public:
  Pinned() = default;
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;
  ~Pinned() {
    if (block_ == nullptr) return;
    const std::lock_guard lock(spares().mutex);
    block_->next = spares().first;
    spares().first = block_;
  }

  T* on_host() {
    if (on_device_ == nullptr) take();
    return static_cast<T*>(block_->memory);
  }

  /// For the GPU that was current at the first use.
  T* on_device() {
    on_host();
    return static_cast<T*>(on_device_);
  }

 private:
  struct Block {
    void* memory = nullptr;
    Block* next = nullptr;
  };

  struct Spares {
    std::mutex mutex;
    Block* first = nullptr;
  };

  static Spares& spares() {
    static Spares& spares = *new Spares;
    return spares;
  }

  void take() {
    if (const std::lock_guard lock(spares().mutex); block_ == nullptr && spares().first != nullptr) {
      block_ = spares().first;
      spares().first = block_->next;
    }
    if (block_ == nullptr) block_ = new_block();
    if (is_pageable(block_->memory)) {
      check(cudaHostRegister(block_->memory, sizeof(T), cudaHostRegisterPortable | cudaHostRegisterMapped),
            "cudaHostRegister");
    }
    check(cudaHostGetDevicePointer(&on_device_, block_->memory, 0), "cudaHostGetDevicePointer");
  }

  static Block* new_block() {
    auto block = std::make_unique<Block>();
    block->memory = mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block->memory == MAP_FAILED) throw std::bad_alloc();
    // After a fork, a write could otherwise move this process to a copy of the page that the GPU reads.
    madvise(block->memory, sizeof(T), MADV_DONTFORK);
    return block.release();
  }

  Block* block_ = nullptr;
  void* on_device_ = nullptr;
};

}  // namespace farfield::FARFIELD_BACKEND
