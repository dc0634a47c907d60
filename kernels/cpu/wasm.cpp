// The WebAssembly platform. Each thread is an instance of this module over one shared memory. The host starts them,
// gives each its own stack, and manages the memory above __heap_base.
#include "pool.h"

namespace {

std::atomic<bool> broken{false};

int* word_of(JobNumber& job) { return reinterpret_cast<int*>(&job); }

struct Waiting {
  // There is no clock, so this counts: to some tenths of a millisecond, which is longer than the gap between two kernels.
  template <class Condition>
  static bool spin_until(Condition met) {
    for (int i = 0; i < 1 << 19; i++)
      if (met()) return true;
    if (broken) __builtin_trap();
    // Nor is there a yield. A nap lets the thread that is waited for have the core.
    int unchanging = 0;
    __builtin_wasm_memory_atomic_wait32(&unchanging, 0, 20'000 /* ns */);
    return met();
  }

  static void sleep(JobNumber& job, unsigned seen) {
    while (job == seen) __builtin_wasm_memory_atomic_wait32(word_of(job), seen, -1);
  }

  static void wake(JobNumber& job) { __builtin_wasm_memory_atomic_notify(word_of(job), ~0u); }
};

}  // namespace

struct Team : Pool<Waiting> {};

static Team the_team;

int team_size(const Team* team) { return team->size; }

Scratch& team_scratch(Team* team) { return team->members[0].scratch; }

void team_run(Team* team, int count, Task task, const void* closure) { team->run(count, task, closure); }

EXPORT int dragoman_member_bytes() { return sizeof(Member); }

EXPORT Team* dragoman_start_team(int size, Member* members) {
  the_team.size = size;
  the_team.members = members;
  return &the_team;
}

// Returns when the team stops.
EXPORT void dragoman_serve(int member) { the_team.serve(member); }

// A worker that has trapped will never finish its task, so the caller must trap too, or wait for ever.
EXPORT void dragoman_break_team() { broken = true; }

EXPORT void dragoman_stop_team() { the_team.stop(); }
