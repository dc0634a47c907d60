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

// Null if there is none.
inline void* take_memory(size_t bytes) {
  constexpr size_t HUGE_PAGE = 2 << 20;
  const bool large = bytes >= 2 * HUGE_PAGE;
  void* memory = nullptr;
  if (posix_memalign(&memory, large ? HUGE_PAGE : 64, bytes) != 0) return nullptr;
#ifdef __linux__
  // Walking down a matrix's columns touches a new 4 kB page at every row.
  if (large) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

inline void return_memory(void* memory) { free(memory); }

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
