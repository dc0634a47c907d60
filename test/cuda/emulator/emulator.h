// A stand-in for NVIDIA's driver, NVRTC and cuBLASLt's products that runs on the host. It can show that code is wrong,
// but not that it works on a card. It has no locks, so threads must take turns. test/support/cuda.ts lists its settings.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "runtime.h"

namespace emulator {

constexpr int WARP = 32;

// The environment variable EMULATED_CUDA_<name>. It is read at each use, so that a test can change it.
long long setting(const char* name, long long otherwise = 0);

// In the order of COUNTS in test/support/cuda.ts.
struct Counts {
  double stream_synchronizations, event_synchronizations, launches, products, heuristic_look_ups, graph_launches;
  double live_handles, allocated_bytes, queued;
};
inline Counts counts;

template <class Handle>
inline std::set<const Handle*> live;

template <class Handle>
Handle* adopt(Handle* handle) {
  live<Handle>.insert(handle);
  counts.live_handles++;
  return handle;
}

template <class Handle>
void destroy(Handle* handle) {
  live<Handle>.erase(handle);
  counts.live_handles--;
  delete handle;
}

// Returns the status, which cuGetErrorString then explains by the reason.
CUresult refuse(CUresult status, const std::string& reason);
// As after a kernel's fault on a card, all calls fail so until the context is released.
CUresult break_context(CUresult status, const std::string& reason);
// Each is CUDA_SUCCESS if all is well. The last two include the one before.
CUresult context_status();
CUresult work_status();
CUresult stream_status(CUstream stream);

bool is_device_memory(uintptr_t address, size_t bytes);

// The task runs only when something waits for it. Until then, nothing that `uses` points into may be freed.
struct Work {
  std::vector<uintptr_t> uses;
  std::function<void()> task;
};

// A stream that is being captured adds the work to its graph instead.
void enqueue(CUstream stream, Work work);
bool is_in_use(uintptr_t address, size_t bytes);

// Fails if the stream's capture has been invalidated.
CUresult capture_status(CUstream stream);
// The stream's graph in the making, or null.
std::vector<Work>* capture_of(CUstream stream);
// For a call that is illegal while this stream is captured. It invalidates the capture.
CUresult forbid_in_capture(CUstream stream, const char* call);
// For what NVIDIA calls "potentially unsafe", such as allocating, which only a relaxed capture allows.
CUresult forbid_in_strict_capture(const char* call);

void run_grid(const std::string& name, const Kernel& kernel, int blocks, int threads, const void* arguments);
// Carries out the instruction that all lanes have asked for.
void execute_in_warp(Request* const lanes[WARP]);

inline float from_bfloat16(unsigned bits) { return __builtin_bit_cast(float, bits << 16); }

}  // namespace emulator
