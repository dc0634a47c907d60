// The native platform: threads and memory. It links to no C++ library, so one small build runs on any release of a
// system, whatever else the process has loaded.
#include <string.h>

#include <new>

#ifdef _WIN32
#include "win32.h"
#else
#include "posix.h"
#endif
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "processor.h"

namespace {

#ifdef __x86_64__
void relax() { _mm_pause(); }

// Subnormal numbers are up to a hundred times slower on x86. JavaScript needs them, so the mode is put back.
struct FlushSubnormals {
  unsigned saved = _mm_getcsr();
  FlushSubnormals() { _mm_setcsr(saved | 0x8040); }
  ~FlushSubnormals() { _mm_setcsr(saved); }
};
#else
void relax() {}
struct FlushSubnormals {};
#endif

// Longer than the gap between two kernels, so that workers sleep only when the work has stopped.
constexpr long long PATIENCE_MICROSECONDS = 1000;

// The systems' own sizes go down to musl's 128 kB.
constexpr size_t STACK_BYTES = 2 << 20;

struct Waiting : Sleeping {
  // Lets other threads have the core: a pool that only spins collapses on a busy machine.
  template <class Condition>
  static bool spin_until(Condition met) {
    const long long deadline = microseconds() + PATIENCE_MICROSECONDS;
    do {
      for (int i = 0; i < 256; i++) {
        if (met()) return true;
        relax();
      }
      yield_core();
    } while (microseconds() < deadline);
    return false;
  }
};

struct Worker {
  Pool<Waiting>* pool;
  int member;

  void operator()() const {
    [[maybe_unused]] const FlushSubnormals flush;
    pool->serve(member);
  }
};

}  // namespace

struct Team : Pool<Waiting> {
  Thread<Worker>* threads = nullptr;
  int started = 0;

  bool start(int count) {
    members = static_cast<Member*>(take_memory(count * sizeof *members));
    threads = static_cast<Thread<Worker>*>(take_memory(count * sizeof *threads));
    if (!members || !threads) return false;
    for (size = 0; size < count; size++) new (members + size) Member;
    for (; started < count - 1; started++) {
      new (threads + started) Thread<Worker>{{this, started + 1}};
      if (!threads[started].start(STACK_BYTES)) return false;
    }
    return true;
  }

  ~Team() {
    stop();
    for (int i = 0; i < started; i++) threads[i].join();
    return_memory(threads);
    return_memory(members);
  }
};

int team_size(const Team* team) { return team->size; }

Scratch& team_scratch(Team* team) { return team->members[0].scratch; }

void team_run(Team* team, int count, Task task, const void* closure) {
  [[maybe_unused]] const FlushSubnormals flush;
  team->run(count, task, closure);
}

namespace {

// Lies before each block that a thread has been given, and joins them in a ring.
struct alignas(64) Holding {
  Holding *previous = this, *next = this;
  Team* team = nullptr;  // if the block is one
};

Holding* holding_of(void* block) { return static_cast<Holding*>(block) - 1; }

void release(Holding* holding) {
  holding->previous->next = holding->next;
  holding->next->previous = holding->previous;
  if (holding->team) holding->team->~Team();
  return_memory(holding);
}

// A worker that is killed runs no more JavaScript, but this still runs.
void release_ring(void* start) {
  Holding* const ring = static_cast<Holding*>(start);
  if (!ring) return;
  while (ring->next != ring) release(ring->next);
  release(ring);
}

const ThreadSlot rings(release_ring);

Holding* new_holding(size_t bytes) {
  void* const memory = bytes < size_t(-1) / 2 ? take_memory(sizeof(Holding) + bytes) : nullptr;
  return memory ? new (memory) Holding : nullptr;
}

Holding* own_ring() {
  if (void* const known = rings.get()) return static_cast<Holding*>(known);
  Holding* const ring = new_holding(0);
  if (rings.set(ring)) return ring;
  return_memory(ring);
  return nullptr;
}

}  // namespace

// Null if there is no memory. What a thread has not freed is freed when it ends.
EXPORT void* dragoman_allocate(size_t bytes) {
  Holding* const ring = own_ring();
  Holding* const holding = ring ? new_holding(bytes) : nullptr;
  if (!holding) return nullptr;
  holding->previous = ring;
  holding->next = ring->next;
  ring->next = ring->next->previous = holding;
  return holding + 1;
}

EXPORT void dragoman_free(void* block) {
  if (block) release(holding_of(block));
}

// Null if the system refuses the threads or their memory.
EXPORT Team* dragoman_start_team(int size) {
  void* const block = dragoman_allocate(sizeof(Team));
  if (!block) return nullptr;
  Team* const team = holding_of(block)->team = new (block) Team;
  if (team->start(size)) return team;
  dragoman_free(block);
  return nullptr;
}

EXPORT void dragoman_stop_team(Team* team) { dragoman_free(team); }

EXPORT void dragoman_copy(void* to, const void* from, size_t bytes) { memcpy(to, from, bytes); }
