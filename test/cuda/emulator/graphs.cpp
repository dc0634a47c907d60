// Stream capture and graphs. Captured work does not run. A graph keeps its kernels' arguments as they were then, but
// reads memory, page-locked memory too, as it is at each replay.
#include <map>
#include <thread>

#include "emulator.h"

struct CUgraph_st {
  std::vector<emulator::Work> nodes;
};

struct CUgraphExec_st {
  std::vector<emulator::Work> nodes;
  std::vector<uintptr_t> addresses;  // those of its uses that were in device memory
};

namespace emulator {

struct Capture {
  CUstreamCaptureMode mode;
  std::thread::id thread;
  bool is_invalidated = false;
  std::vector<Work> nodes = {};
};
static std::map<CUstream, Capture> captures;

CUresult capture_status(CUstream stream) {
  if (!captures.count(stream) || !captures.at(stream).is_invalidated) return CUDA_SUCCESS;
  return refuse(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, "an earlier call invalidated the capture");
}

std::vector<Work>* capture_of(CUstream stream) { return captures.count(stream) ? &captures.at(stream).nodes : nullptr; }

CUresult forbid_in_capture(CUstream stream, const char* call) {
  if (!captures.count(stream)) return CUDA_SUCCESS;
  captures.at(stream).is_invalidated = true;
  return refuse(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, std::string(call) + " is not allowed during a capture");
}

CUresult forbid_in_strict_capture(const char* call) {
  for (const auto& [stream, capture] : captures) {
    const bool is_mine = capture.thread == std::this_thread::get_id();
    if (capture.mode == CU_STREAM_CAPTURE_MODE_GLOBAL || (capture.mode == CU_STREAM_CAPTURE_MODE_THREAD_LOCAL && is_mine))
      return forbid_in_capture(stream, call);
  }
  return CUDA_SUCCESS;
}

}  // namespace emulator

using namespace emulator;

extern "C" {

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
  if (const CUresult status = stream_status(stream)) return status;
  if (unsigned(mode) > CU_STREAM_CAPTURE_MODE_RELAXED) return refuse(CUDA_ERROR_INVALID_VALUE, "unknown mode");
  if (captures.count(stream)) return refuse(CUDA_ERROR_ILLEGAL_STATE, "the stream is being captured already");
  captures.insert({stream, {mode, std::this_thread::get_id()}});
  return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
  *graph = nullptr;
  if (!captures.count(stream)) return refuse(CUDA_ERROR_ILLEGAL_STATE, "the stream is not being captured");
  const Capture& capture = captures.at(stream);
  if (capture.mode != CU_STREAM_CAPTURE_MODE_RELAXED && capture.thread != std::this_thread::get_id())
    return refuse(CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD, "another thread began the capture");
  const CUresult status = stream_status(stream);
  if (status == CUDA_SUCCESS) *graph = adopt(new CUgraph_st{capture.nodes});
  captures.erase(stream);
  return status;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* runnable, CUgraph graph, unsigned long long flags) {
  if (const CUresult status = work_status()) return status;
  if (!live<CUgraph_st>.count(graph)) return refuse(CUDA_ERROR_INVALID_VALUE, "no such graph");
  if (flags) return refuse(CUDA_ERROR_NOT_SUPPORTED, "flags are not emulated");
  *runnable = adopt(new CUgraphExec_st{graph->nodes, {}});
  for (const Work& node : graph->nodes)
    for (const uintptr_t used : node.uses)
      if (is_device_memory(used, 1)) (*runnable)->addresses.push_back(used);
  return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec runnable, CUstream stream) {
  if (const CUresult status = stream_status(stream)) return status;
  if (!live<CUgraphExec_st>.count(runnable)) return refuse(CUDA_ERROR_INVALID_VALUE, "no such graph");
  if (const CUresult status = forbid_in_capture(stream, "launching a graph")) return status;
  for (const uintptr_t address : runnable->addresses)
    if (!is_device_memory(address, 1)) return break_context(CUDA_ERROR_ILLEGAL_ADDRESS, "the graph uses freed memory");
  counts.graph_launches++;
  for (const Work& node : runnable->nodes) enqueue(stream, node);
  return CUDA_SUCCESS;
}

// Launches that are queued still run.
CUresult cuGraphExecDestroy(CUgraphExec runnable) {
  if (!live<CUgraphExec_st>.count(runnable)) return refuse(CUDA_ERROR_INVALID_VALUE, "no such graph");
  destroy(runnable);
  return work_status();
}

CUresult cuGraphDestroy(CUgraph graph) {
  if (!live<CUgraph_st>.count(graph)) return refuse(CUDA_ERROR_INVALID_VALUE, "no such graph");
  destroy(graph);
  return work_status();
}
}
