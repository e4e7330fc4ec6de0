// Collects launches, and hands them to a stream in batches.
//
// A batch whose kernels have come in that order before is replayed as a CUDA graph. Each launch is compared
// with its node, which is updated if it differs, so a replay does exactly what the launches would. The graph
// is built node by node: a stream capture would make other threads' calls to CUDA fail while it lasted.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <list>
#include <vector>

#include "kernels/cuda/runtime.cuh"
#include "kernels/cuda/threads.cuh"

namespace farfield::FARFIELD_BACKEND {

struct Launch {
  const char* name;
  const void* kernel;
  dim3 blocks;
  unsigned threads;
  unsigned shared_bytes;
  std::size_t first_byte;  ///< Of its argument, which has the same size in every launch of a kernel.
  std::size_t bytes;
};

struct Batch {
  std::vector<Launch> launches;
  std::vector<std::byte> arguments;

  [[nodiscard]] bool has_kernels_of(const Batch& other) const {
    return std::ranges::equal(launches, other.launches, {}, &Launch::kernel, &Launch::kernel);
  }

  [[nodiscard]] bool differs_at(std::size_t index, const Batch& other) const {
    const Launch& launch = launches[index];
    const dim3 blocks = other.launches[index].blocks;
    return launch.blocks.x != blocks.x || launch.blocks.y != blocks.y ||
           std::memcmp(&arguments[launch.first_byte], &other.arguments[launch.first_byte], launch.bytes) != 0;
  }

  /// Calls `use` with a launch as CUDA describes it.
  template <class Use>
  void describe(std::size_t index, const Use& use) {
    const Launch& launch = launches[index];
    void* argument = &arguments[launch.first_byte];
    use(cudaKernelNodeParams{const_cast<void*>(launch.kernel), launch.blocks, dim3(launch.threads),
                             launch.shared_bytes, &argument, nullptr});
  }
};

/// A batch as a graph: a chain of kernel nodes.
class Replay {
 public:
  explicit Replay(Batch batch) : batch_(std::move(batch)) {}

  [[nodiscard]] const Batch& batch() const { return batch_; }

  void launch(Batch& batch, cudaStream_t stream) {
    if (ready_) {
      ready_ = false;
      update(batch);
    } else {
      build(batch);
    }
    std::swap(batch_, batch);
    ready_ = true;
    check(cudaGraphLaunch(executable_.get(), stream), "cudaGraphLaunch");
  }

 private:
  void build(Batch& batch) {
    check(cudaGraphCreate(graph_.out(), 0), "cudaGraphCreate");
    nodes_.resize(batch.launches.size());
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
      batch.describe(index, [&](const cudaKernelNodeParams& node) {
        const cudaGraphNode_t* before = index > 0 ? &nodes_[index - 1] : nullptr;
        check(cudaGraphAddKernelNode(&nodes_[index], graph_.get(), before, index > 0 ? 1 : 0, &node),
              batch.launches[index].name);
      });
    }
    check(cudaGraphInstantiate(executable_.out(), graph_.get(), 0), "cudaGraphInstantiate");
  }

  void update(Batch& batch) {
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
      if (!batch.differs_at(index, batch_)) continue;
      batch.describe(index, [&](const cudaKernelNodeParams& node) {
        check(cudaGraphExecKernelNodeSetParams(executable_.get(), nodes_[index], &node),
              batch.launches[index].name);
      });
    }
  }

  Batch batch_;
  bool ready_ = false;  ///< The executable graph holds `batch_`.
  Handle<cudaGraph_t, cudaGraphDestroy> graph_;
  Handle<cudaGraphExec_t, cudaGraphExecDestroy> executable_;
  std::vector<cudaGraphNode_t> nodes_;
};

class LaunchQueue {
 public:
  template <class Task>
  void add(const char* name, dim3 blocks, Stamped<Task> argument) {
#ifdef __CUDACC__
    [[maybe_unused]] const void* kernel = reinterpret_cast<const void*>(task_kernel<Task>);
#else
    const void* kernel = emulator::address_of(task_kernel<Task>);
#endif
#if __has_builtin(__builtin_clear_padding)
    __builtin_clear_padding(&argument);  // Or it would count as a change.
#endif
    const std::size_t first = round_up<std::size_t>(queued_.arguments.size(), alignof(std::max_align_t));
    queued_.arguments.resize(first + sizeof(argument));
    std::memcpy(&queued_.arguments[first], static_cast<const void*>(&argument), sizeof(argument));
    queued_.launches.push_back(
        {name, kernel, blocks, Task::threads, Task::shared_bytes, first, sizeof(argument)});
  }

  void submit(cudaStream_t stream) {
    const auto seen = std::ranges::find_if(
        replays_, [&](const Replay& replay) { return replay.batch().has_kernels_of(queued_); });
    if (seen != replays_.end()) {
      replays_.splice(replays_.begin(), replays_, seen);
      const ProfilerRange range("graph");
      seen->launch(queued_, stream);
    } else {
      launch_one_by_one(stream);
      if (queued_.launches.size() >= least_nodes) replays_.emplace_front(queued_);
      if (replays_.size() > most_graphs) replays_.pop_back();
    }
    drop();
  }

  void drop() {
    queued_.launches.clear();
    queued_.arguments.clear();
  }

 private:
  /// A graph's own launch costs about two kernels'.
  static constexpr std::size_t least_nodes = 3;
  /// Enough for a step in which the guard takes every stage.
  static constexpr std::size_t most_graphs = 16;

  void launch_one_by_one(cudaStream_t stream) {
    for (std::size_t index = 0; index < queued_.launches.size(); ++index) {
      const char* name = queued_.launches[index].name;
      const ProfilerRange range(name);
      queued_.describe(index, [&](const cudaKernelNodeParams& launch) {
        check(cudaLaunchKernel(launch.func, launch.gridDim, launch.blockDim, launch.kernelParams,
                               launch.sharedMemBytes, stream),
              name);
      });
    }
  }

  Batch queued_;
  std::list<Replay> replays_;  ///< The latest first.
};

}  // namespace farfield::FARFIELD_BACKEND
