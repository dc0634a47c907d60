// Streams and events. Work runs as late as CUDA allows, so that a missing wait gives a wrong answer.
#include <deque>

#include "emulator.h"

struct CUstream_st {
  std::deque<emulator::Work> waiting;
  uint64_t done = 0;

  uint64_t end() const { return done + waiting.size(); }

  void run_until(uint64_t position) {
    for (; done < position; done++, emulator::counts.queued--) {
      if (emulator::work_status() == CUDA_SUCCESS) waiting.front().task();
      waiting.pop_front();
    }
  }
};

struct CUevent_st {
  CUstream stream = nullptr;
  uint64_t position = 0;
  bool is_captured = false;
};

namespace emulator {

static CUresult no_such(const std::string& what) { return refuse(CUDA_ERROR_INVALID_HANDLE, "no such " + what); }

CUresult stream_status(CUstream stream) {
  if (!live<CUstream_st>.count(stream)) return no_such("stream");
  if (const CUresult status = work_status()) return status;
  return capture_status(stream);
}

void enqueue(CUstream stream, Work work) {
  if (std::vector<Work>* const nodes = capture_of(stream)) return nodes->push_back(std::move(work));
  stream->waiting.push_back(std::move(work));
  counts.queued++;
}

bool is_in_use(uintptr_t address, size_t bytes) {
  for (const CUstream_st* stream : live<CUstream_st>)
    for (const auto& work : stream->waiting)
      for (const uintptr_t used : work.uses)
        if (used - address < bytes) return true;
  return false;
}

}  // namespace emulator

using namespace emulator;

extern "C" {

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  if (const CUresult status = work_status()) return status;
  if (flags > CU_STREAM_NON_BLOCKING) return refuse(CUDA_ERROR_INVALID_VALUE, "unknown flags");
  *stream = adopt(new CUstream_st);
  return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream) {
  if (const CUresult status = context_status()) return status;
  if (!live<CUstream_st>.count(stream)) return no_such("stream");
  if (const CUresult status = forbid_in_capture(stream, "waiting for the stream")) return status;
  counts.stream_synchronizations++;
  stream->run_until(stream->end());
  return work_status();
}

CUresult cuStreamDestroy(CUstream stream) {
  if (const CUresult status = context_status()) return status;
  if (!live<CUstream_st>.count(stream)) return no_such("stream");
  stream->run_until(stream->end());
  for (const CUevent_st* event : live<CUevent_st>)
    if (event->stream == stream) *const_cast<CUevent>(event) = {};
  destroy(stream);
  return work_status();
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  if (const CUresult status = work_status()) return status;
  if (flags & ~(CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING))
    return refuse(CUDA_ERROR_INVALID_VALUE, "unknown flags");
  *event = adopt(new CUevent_st);
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  if (const CUresult status = stream_status(stream)) return status;
  if (!live<CUevent_st>.count(event)) return no_such("event");
  *event = {stream, stream->end(), capture_of(stream) != nullptr};
  return CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  if (const CUresult status = stream_status(stream)) return status;
  if (!live<CUevent_st>.count(event)) return no_such("event");
  if (flags || event->is_captured || capture_of(stream)) return refuse(CUDA_ERROR_NOT_SUPPORTED, "this is not emulated");
  enqueue(stream, {{}, [awaited = *event] {
                     if (live<CUstream_st>.count(awaited.stream)) awaited.stream->run_until(awaited.position);
                   }});
  return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent event) {
  if (const CUresult status = work_status()) return status;
  if (!live<CUevent_st>.count(event)) return no_such("event");
  if (event->is_captured) {
    forbid_in_capture(event->stream, "waiting for an event");
    return refuse(CUDA_ERROR_CAPTURED_EVENT, "the event was last recorded in a capture");
  }
  counts.event_synchronizations++;
  if (event->stream) event->stream->run_until(event->position);
  return work_status();
}

CUresult cuEventDestroy(CUevent event) {
  if (const CUresult status = context_status()) return status;
  if (!live<CUevent_st>.count(event)) return no_such("event");
  destroy(event);
  return work_status();
}
}
