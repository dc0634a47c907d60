// What native.cpp needs from Linux, macOS and the BSDs. win32.h gives the same names.
#pragma once

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

#include "pool.h"

inline long long microseconds() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1'000'000LL + now.tv_nsec / 1000;
}

inline void yield_core() { sched_yield(); }

// Lies before the memory that is taken. A length of 0 means that it came from the heap.
struct alignas(64) Mapping {
  void* start;
  size_t length;
};

// Null if there is none. A large block is mapped by itself, so that the system gets it back. glibc would keep every
// size that a growing cache has left behind, which is as much again as the cache.
inline void* take_memory(size_t bytes) {
  constexpr size_t LEAST_MAPPED = 256 << 10, HUGE_PAGE = 2 << 20;
  const size_t alignment = bytes >= 2 * HUGE_PAGE ? HUGE_PAGE : sizeof(Mapping);
  Mapping mapping{nullptr, bytes >= LEAST_MAPPED ? alignment + bytes : 0};
  if (mapping.length > 0) {
    mapping.start = mmap(nullptr, mapping.length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (mapping.start == MAP_FAILED) return nullptr;
  } else if (posix_memalign(&mapping.start, alignment, alignment + bytes) != 0) {
    return nullptr;
  }
  char* const start = static_cast<char*>(mapping.start);
  char* const memory = start + alignment - reinterpret_cast<size_t>(start) % alignment;
#ifdef __linux__
  // Walking down a matrix's columns touches a new 4 kB page at every row.
  if (alignment == HUGE_PAGE) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  reinterpret_cast<Mapping*>(memory)[-1] = mapping;
  return memory;
}

inline void return_memory(void* memory) {
  if (!memory) return;
  const Mapping mapping = static_cast<Mapping*>(memory)[-1];
  if (mapping.length > 0) munmap(mapping.start, mapping.length);
  else free(mapping.start);
}

struct Sleeping {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t alarm = PTHREAD_COND_INITIALIZER;

  ~Sleeping() {
    pthread_cond_destroy(&alarm);
    pthread_mutex_destroy(&mutex);
  }

  void sleep(JobNumber& job, unsigned seen) {
    pthread_mutex_lock(&mutex);
    while (job == seen) pthread_cond_wait(&alarm, &mutex);
    pthread_mutex_unlock(&mutex);
  }

  void wake(JobNumber&) {
    pthread_mutex_lock(&mutex);
    pthread_cond_broadcast(&alarm);
    pthread_mutex_unlock(&mutex);
  }
};

// Calls body() on a thread of its own.
template <class Body>
struct Thread {
  Body body;
  pthread_t handle{};

  bool start(size_t stack_bytes) {
    const auto run = [](void* self) -> void* {
      static_cast<Thread*>(self)->body();
      return nullptr;
    };
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    const bool started = pthread_create(&handle, &attributes, run, this) == 0;
    pthread_attr_destroy(&attributes);
    return started;
  }

  void join() { pthread_join(handle, nullptr); }
};

// A pointer for each thread. When a thread ends, `at_end` receives its pointer.
class ThreadSlot {
  pthread_key_t key;
  bool exists;

 public:
  explicit ThreadSlot(void (*at_end)(void*)) : exists(pthread_key_create(&key, at_end) == 0) {}
  void* get() const { return exists ? pthread_getspecific(key) : nullptr; }
  bool set(void* value) const { return exists && pthread_setspecific(key, value) == 0; }
};
