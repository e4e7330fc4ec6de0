// The runtime's memory calls: they check their pointers against the arena, and count.
#include <algorithm>
#include <cstring>
#include <emulator/algorithm.hpp>
#include <map>

#include "arena.hpp"
#include "page_guard.hpp"
#include "state.hpp"

using namespace emulator::detail;

namespace {

// The size of each pinned allocation, the highest address first.
std::map<const std::byte*, std::size_t, std::greater<>> pinned;

std::size_t available_bytes() { return memory_limit - std::min(memory_limit, allocated_bytes()); }

cudaError_t check_device_bytes(const char* role, const void* pointer, std::size_t bytes) {
  if (is_allocated(pointer, bytes)) return cudaSuccess;
  return fail(cudaErrorInvalidValue, std::string(role) + " (" + std::to_string(bytes) +
                                         " bytes) is not within one live device allocation");
}

cudaError_t check_copy_end(const char* role, const void* pointer, std::size_t bytes) {
  if (pointer == nullptr) return fail(cudaErrorInvalidValue, std::string(role) + " is null");
  return in_device_range(pointer) ? check_device_bytes(role, pointer, bytes) : cudaSuccess;
}

cudaMemcpyKind direction(const void* to, const void* from) {
  if (in_device_range(from)) return in_device_range(to) ? cudaMemcpyDeviceToDevice : cudaMemcpyDeviceToHost;
  return in_device_range(to) ? cudaMemcpyHostToDevice : cudaMemcpyHostToHost;
}

void count(emulator::Copies& copies, std::size_t bytes) {
  ++copies.count;
  copies.bytes += bytes;
}

}  // namespace

cudaError_t cudaMalloc(void** pointer, std::size_t bytes) {
  const std::lock_guard lock(device_mutex);
  *pointer = nullptr;
  if (bytes == 0) return cudaSuccess;
  if (bytes <= available_bytes()) *pointer = allocate(bytes);
  if (*pointer == nullptr) {
    return fail(cudaErrorMemoryAllocation,
                std::to_string(bytes) + " bytes requested, " + std::to_string(available_bytes()) + " free");
  }
  ++tally.allocations;
  return cudaSuccess;
}

cudaError_t cudaFree(void* pointer) {
  const std::lock_guard lock(device_mutex);
  if (pointer == nullptr || release(pointer)) return cudaSuccess;
  return fail(cudaErrorInvalidValue, "the pointer to free is not the start of a live device allocation");
}

bool emulator::detail::is_pinned(const void* pointer) {
  const auto* address = static_cast<const std::byte*>(pointer);
  const auto found = pinned.lower_bound(address);
  return found != pinned.end() && address < found->first + found->second;
}

cudaError_t cudaHostRegister(void* pointer, std::size_t bytes, unsigned /*flags*/) {
  const std::lock_guard lock(device_mutex);
  if (is_pinned(pointer)) return fail(cudaErrorInvalidValue, "the memory is pinned already");
  pinned[static_cast<std::byte*>(pointer)] = bytes;
  ++tally.allocations;
  return cudaSuccess;
}

cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned /*flags*/) {
  const std::lock_guard lock(device_mutex);
  if (!is_pinned(on_host)) return fail(cudaErrorInvalidValue, "the memory is not pinned");
  *on_device = on_host;
  return cudaSuccess;
}

// The one pool keeps nothing, so that a use after a free is seen.
struct CUmemPoolHandle_st {};

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  static CUmemPoolHandle_st only;
  *pool = &only;
  const bool good = properties->allocType == cudaMemAllocationTypePinned &&
                    properties->location.type == cudaMemLocationTypeDevice;
  return good ? cudaSuccess : fail(cudaErrorInvalidValue, "a pool is of pinned memory on a device");
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t /*pool*/, cudaMemPoolAttr /*attribute*/, void* /*value*/) {
  return cudaSuccess;
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, std::size_t bytes, cudaMemPool_t /*pool*/,
                                    cudaStream_t /*stream*/) {
  return cudaMalloc(pointer, bytes);
}

cudaError_t cudaMemGetInfo(std::size_t* free_bytes, std::size_t* total_bytes) {
  const std::lock_guard lock(device_mutex);
  *free_bytes = available_bytes();
  *total_bytes = memory_limit;
  return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  const std::lock_guard lock(device_mutex);
  *attributes = is_allocated(pointer, 1) ? cudaPointerAttributes{cudaMemoryTypeDevice, 0}
                : is_pinned(pointer) ? cudaPointerAttributes{cudaMemoryTypeHost, 0}
                                     : cudaPointerAttributes{cudaMemoryTypeUnregistered, cudaInvalidDeviceId};
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  const std::lock_guard lock(device_mutex);
  if (const cudaError_t error = check_stream(stream)) return error;
  if (kind > cudaMemcpyDefault) return fail(cudaErrorInvalidMemcpyDirection, "unknown kind of copy");
  if (bytes == 0) return cudaSuccess;
  if (const cudaError_t error = check_copy_end("the copy's destination", to, bytes)) return error;
  if (const cudaError_t error = check_copy_end("the copy's source", from, bytes)) return error;
  const cudaMemcpyKind actual = direction(to, from);
  if (kind != cudaMemcpyDefault && kind != actual) {
    constexpr const char* names[] = {"host to host", "host to device", "device to host", "device to device"};
    return fail(cudaErrorInvalidValue,
                std::string("the kind says ") + names[kind] + ", but the pointers go from " + names[actual]);
  }
  if (actual == cudaMemcpyHostToDevice) count(tally.host_to_device, bytes);
  if (actual == cudaMemcpyDeviceToHost) count(tally.device_to_host, bytes);
  if (actual != cudaMemcpyDeviceToDevice && !is_pinned(to) && !is_pinned(from)) tally.pageable_bytes += bytes;
  const DeviceAccess access;
  std::memcpy(to, from, bytes);
  return cudaSuccess;
}

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  if (const cudaError_t error = cudaMemcpyAsync(to, from, bytes, kind)) return error;
  return cudaStreamSynchronize(nullptr);
}

cudaError_t cudaMemcpyPeerAsync(void* /*to*/, int /*to_device*/, const void* /*from*/, int /*from_device*/,
                                std::size_t /*bytes*/, cudaStream_t /*stream*/) {
  return fail(cudaErrorInvalidDevice, "there is one device");
}

cudaError_t cudaMemsetAsync(void* pointer, int value, std::size_t bytes, cudaStream_t stream) {
  const std::lock_guard lock(device_mutex);
  if (const cudaError_t error = check_stream(stream)) return error;
  if (bytes == 0) return cudaSuccess;
  if (const cudaError_t error = check_device_bytes("the memory to set", pointer, bytes)) return error;
  const DeviceAccess access;
  std::memset(pointer, value, bytes);
  return cudaSuccess;
}

cudaError_t emulator::detail::use_temporary_storage(void* storage, std::size_t given_bytes,
                                                    std::size_t needed_bytes) {
  const std::lock_guard lock(device_mutex);
  if (given_bytes < needed_bytes) {
    return fail(cudaErrorInvalidValue, "the temporary storage has " + std::to_string(given_bytes) +
                                           " bytes, and needs " + std::to_string(needed_bytes));
  }
  if (const cudaError_t error = check_device_bytes("the temporary storage", storage, given_bytes)) {
    return error;
  }
  const DeviceAccess access;
  fill_with_garbage(storage, needed_bytes);
  return cudaSuccess;
}
