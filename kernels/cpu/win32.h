// What native.cpp needs from Windows. posix.h gives the same names, and says what they do.
#pragma once

#define WIN32_LEAN_AND_MEAN
#include <malloc.h>
#include <windows.h>

#include "pool.h"

inline long long microseconds() {
  LARGE_INTEGER ticks, per_second;
  QueryPerformanceCounter(&ticks);
  QueryPerformanceFrequency(&per_second);
  return (long long)(1e6 * ticks.QuadPart / per_second.QuadPart);
}

inline void yield_core() { SwitchToThread(); }

inline void* take_memory(size_t bytes) { return _aligned_malloc(bytes, 64); }

inline void return_memory(void* memory) { _aligned_free(memory); }

// With no lock, since a process that exits kills its other threads wherever they are, and then stops their team.
struct Sleeping {
  static void sleep(JobNumber& job, unsigned seen) {
    while (job == seen) WaitOnAddress(&job, &seen, sizeof seen, INFINITE);
  }

  static void wake(JobNumber& job) { WakeByAddressAll(&job); }
};

template <class Body>
struct Thread {
  Body body;
  HANDLE handle = nullptr, finished = nullptr;

  static DWORD WINAPI run(void* self) {
    static_cast<Thread*>(self)->body();
    SetEvent(static_cast<Thread*>(self)->finished);
    return 0;
  }

  bool start(size_t stack_bytes) {
    finished = CreateEventW(nullptr, TRUE, FALSE, nullptr);
    if (!finished) return false;
    handle = CreateThread(nullptr, stack_bytes, run, this, STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr);
    if (!handle) CloseHandle(finished);
    return handle != nullptr;
  }

  // A thread takes the loader's lock to end, which a caller that is itself ending may hold. So its body's end is
  // enough. One that was killed never gets there, and has only its handle to say so.
  void join() {
    const HANDLE either[] = {finished, handle};
    WaitForMultipleObjects(2, either, FALSE, INFINITE);
    CloseHandle(finished);
    CloseHandle(handle);
  }
};

class ThreadSlot {
  DWORD index;

 public:
  explicit ThreadSlot(void (*at_end)(void*)) : index(FlsAlloc(at_end)) {}
  void* get() const { return FlsGetValue(index); }
  bool set(void* value) const { return FlsSetValue(index, value); }
};
