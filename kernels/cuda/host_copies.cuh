// Copies between the GPU and pageable host memory. CUDA's own go through pinned memory on one thread, which
// is several times slower than the bus. Here all threads fill or empty one piece while another is on the bus.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "kernels/cpu/workers.hpp"
#include "kernels/cuda/pinned.cuh"
#include "kernels/range.hpp"

namespace farfield::FARFIELD_BACKEND {

class HostCopies {
 public:
  /// Larger pieces cost fewer calls. Smaller ones start the bus sooner, and take less time to pin.
  static constexpr std::size_t piece_bytes = std::size_t{1} << 21;

  explicit HostCopies(int threads) : workers_({.threads = std::min(threads, most_threads)}) {}

  /// `from` is free again on return.
  void upload(std::byte* to, const std::byte* from, std::size_t size, cudaStream_t stream) {
    for (std::size_t first = 0; first < size; first += piece_bytes) {
      const std::size_t bytes = std::min(piece_bytes, size - first);
      Piece& piece = pieces_[turn_++ % piece_count];
      copy_on_host(piece.when_idle(), from + first, bytes);
      piece.send(to + first, piece.memory.on_host(), bytes, stream);
    }
  }

  /// Complete on return.
  void download(std::byte* to, const std::byte* from, std::size_t size, cudaStream_t stream) {
    const std::size_t count = divide_up(size, piece_bytes);
    const auto bytes_of = [&](std::size_t index) {
      return std::min(piece_bytes, size - index * piece_bytes);
    };
    for (std::size_t index = 0, sent = 0; index < count; ++index) {
      for (; sent < std::min(count, index + piece_count); ++sent) {
        Piece& piece = pieces_[sent % piece_count];
        piece.send(piece.memory.on_host(), from + sent * piece_bytes, bytes_of(sent), stream);
      }
      copy_on_host(to + index * piece_bytes, pieces_[index % piece_count].when_idle(), bytes_of(index));
    }
  }

 private:
  static constexpr std::size_t piece_count = 2;
  /// These fill the bus.
  static constexpr int most_threads = 8;

  struct Piece {
    struct Bytes {
      std::byte bytes[piece_bytes];
    };

    void send(void* to, const void* from, std::size_t bytes, cudaStream_t stream) {
      if (sent.get() == nullptr) {
        check(cudaEventCreateWithFlags(sent.out(), cudaEventDisableTiming), "cudaEventCreateWithFlags");
      }
      check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), "cudaMemcpyAsync");
      check(cudaEventRecord(sent.get(), stream), "cudaEventRecord");
    }

    std::byte* when_idle() {
      if (sent.get() != nullptr) check(cudaEventSynchronize(sent.get()), "cudaEventSynchronize");
      return memory.on_host()->bytes;
    }

    Pinned<Bytes> memory;
    Handle<cudaEvent_t, cudaEventDestroy> sent;
  };

  void copy_on_host(std::byte* to, const std::byte* from, std::size_t bytes) {
    const int parts = workers_.count();
    workers_.run(parts, [=](int part, int /*worker*/) {
      const Run run = part_of(static_cast<int>(bytes), part, parts);
      std::memcpy(to + run.begin, from + run.begin, run.size());
    });
  }

  Workers workers_;
  Piece pieces_[piece_count];
  std::size_t turn_ = 0;
};

}  // namespace farfield::FARFIELD_BACKEND
