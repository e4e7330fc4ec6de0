// Streams and events. All work is done at the call, so they only have to be alive when they are used.
#include <set>

#include "state.hpp"

struct CUstream_st {};

struct CUevent_st {};

using namespace emulator::detail;

namespace {

std::set<cudaStream_t> streams;
std::set<cudaEvent_t> events;

cudaError_t unknown_stream() {
  return fail(cudaErrorInvalidResourceHandle, "the stream was destroyed or never created");
}

cudaError_t check_event(cudaEvent_t event) {
  if (events.contains(event)) return cudaSuccess;
  return fail(cudaErrorInvalidResourceHandle, "the event was destroyed or never created");
}

}  // namespace

cudaError_t emulator::detail::check_stream(cudaStream_t stream) {
  if (stream == cudaStreamPerThread) return cudaSuccess;
  tally.streams.insert(stream);
  return stream == nullptr || streams.contains(stream) ? cudaSuccess : unknown_stream();
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  if (flags > cudaStreamNonBlocking) return fail(cudaErrorInvalidValue, "unknown stream flags");
  const std::lock_guard lock(device_mutex);
  *stream = new CUstream_st;
  streams.insert(*stream);
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const std::lock_guard lock(device_mutex);
  if (streams.erase(stream) == 0) return unknown_stream();
  delete stream;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const std::lock_guard lock(device_mutex);
  if (const cudaError_t error = check_stream(stream)) return error;
  ++tally.synchronisations;
  return cudaSuccess;
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  const std::lock_guard lock(device_mutex);
  return check_stream(stream);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  const std::lock_guard lock(device_mutex);
  *event = new CUevent_st;
  events.insert(*event);
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  const std::lock_guard lock(device_mutex);
  if (const cudaError_t error = check_event(event)) return error;
  events.erase(event);
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  const std::lock_guard lock(device_mutex);
  if (const cudaError_t error = check_event(event)) return error;
  return check_stream(stream);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  const std::lock_guard lock(device_mutex);
  if (const cudaError_t error = check_event(event)) return error;
  ++tally.synchronisations;
  return cudaSuccess;
}
