// How a team shares out tasks. A platform starts the threads, and says how they wait:
//   spin_until(met)   waits actively for a short while, and tells whether the condition was met
//   sleep(job, seen)  returns once `job` is no longer `seen`
//   wake(job)         rouses all that sleep
#pragma once

#include <atomic>

#include "team.h"

using JobNumber = std::atomic<unsigned>;

struct alignas(64) Member {
  std::atomic<int> next{0};  // the first task of its run that nobody has taken
  int end = 0;
  Scratch scratch;
};

template <class Waiting>
struct Pool {
  Member* members = nullptr;  // member 0 is the caller
  int size = 0;
  Task task = nullptr;
  const void* closure = nullptr;
  alignas(64) JobNumber job{0};          // odd while a job is open
  alignas(64) std::atomic<int> busy{0};  // workers that may be reading the job
  std::atomic<int> asleep{0};
  std::atomic<bool> stopping{false};
  Waiting waiting;

  void run(int count, Task new_task, const void* new_closure) {
    if (count == 1 || size == 1) {
      for (int index = 0; index < count; index++) new_task(new_closure, index, members[0].scratch);
      return;
    }
    task = new_task;
    closure = new_closure;
    for (long long i = 0; i < size; i++) {
      members[i].next = int((count * i + size - 1) / size);
      members[i].end = int((count * (i + 1) + size - 1) / size);
    }
    job++;
    if (asleep > 0) waiting.wake(job);
    drain(0);
    job++;
    while (!waiting.spin_until([&] { return busy == 0; })) continue;
  }

  // A worker's life.
  void serve(int self) {
    for (unsigned seen = 0; !stopping;) {
      if (!waiting.spin_until([&] { return job != seen; })) {
        asleep++;
        waiting.sleep(job, seen);
        asleep--;
      }
      seen = job;
      if (seen % 2 == 0) continue;
      busy++;
      if (job == seen) drain(self);  // or else the caller has finished alone and closed the job
      busy--;
    }
  }

  void stop() {
    stopping = true;
    job += 2;
    waiting.wake(job);
  }

  // Does this member's run of tasks, then whatever the others have not reached.
  void drain(int self) {
    for (int i = 0; i < size; i++) {
      Member& owner = members[(self + i) % size];
      // Looking first keeps a finished run's counter from being written by every thread.
      for (int index; owner.next < owner.end && (index = owner.next++) < owner.end;)
        task(closure, index, members[self].scratch);
    }
  }
};
