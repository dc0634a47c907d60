// The native platform: a thread pool, memory, and which instruction sets this processor runs.
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#ifdef __linux__
#include <sys/auxv.h>
#include <sys/mman.h>
#endif
#ifdef __x86_64__
#include <cpuid.h>
#include <xmmintrin.h>
#endif

#include "team.h"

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

// Waits actively, but lets other threads have the core: a pool that only spins collapses on a busy machine.
template <class Condition>
bool spin_until(Condition met, std::chrono::microseconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  do {
    for (int i = 0; i < 256; i++) {
      if (met()) return true;
      relax();
    }
    std::this_thread::yield();
  } while (std::chrono::steady_clock::now() < deadline);
  return false;
}

// Longer than the gap between two kernels, so that workers sleep only when the work has stopped.
constexpr std::chrono::microseconds PATIENCE{1000};

struct alignas(64) Member {
  std::atomic<int> next{0};  // the first task of its run that nobody has taken
  int end = 0;
  std::unique_ptr<Scratch> scratch{new Scratch};
  std::thread thread;
};

}  // namespace

struct Team {
  std::vector<Member> members;  // member 0 is the caller
  Task task = nullptr;
  const void* closure = nullptr;
  alignas(64) std::atomic<uint64_t> job{0};  // odd while a job is open
  alignas(64) std::atomic<int> busy{0};      // workers that may be reading the job
  std::atomic<int> asleep{0};
  std::atomic<bool> stopping{false};
  std::mutex mutex;
  std::condition_variable alarm;

  explicit Team(int size) : members(size) {}

  ~Team() {
    stopping = true;
    wake();
    for (Member& member : members)
      if (member.thread.joinable()) member.thread.join();
  }

  void wake() {
    const std::lock_guard<std::mutex> lock(mutex);
    alarm.notify_all();
  }

  // Does this member's run of tasks, then whatever the others have not reached.
  void drain(size_t self) {
    for (size_t i = 0; i < members.size(); i++) {
      Member& owner = members[(self + i) % members.size()];
      // Looking first keeps a finished run's counter from being written by every thread.
      for (int index; owner.next < owner.end && (index = owner.next++) < owner.end;)
        task(closure, index, *members[self].scratch);
    }
  }

  void serve(size_t self) {
    [[maybe_unused]] const FlushSubnormals flush;
    for (uint64_t seen = 0; !stopping;) {
      const auto changed = [&] { return job != seen || stopping; };
      if (!spin_until(changed, PATIENCE)) {
        std::unique_lock<std::mutex> lock(mutex);
        asleep++;
        alarm.wait(lock, changed);
        asleep--;
      }
      seen = job;
      if (seen % 2 == 0) continue;
      busy++;
      if (job == seen) drain(self);  // or else the caller has finished alone and closed the job
      busy--;
    }
  }

  void share(int count) {
    const int64_t size = members.size();
    for (int64_t i = 0; i < size; i++) {
      members[i].next = int((count * i + size - 1) / size);
      members[i].end = int((count * (i + 1) + size - 1) / size);
    }
    job++;
    if (asleep > 0) wake();
    drain(0);
    job++;
    while (!spin_until([&] { return busy == 0; }, PATIENCE)) continue;
  }
};

int team_size(const Team* team) { return int(team->members.size()); }

Scratch& team_scratch(Team* team) { return *team->members[0].scratch; }

void team_run(Team* team, int count, Task task, const void* closure) {
  [[maybe_unused]] const FlushSubnormals flush;
  if (count == 1 || team_size(team) == 1) {
    for (int index = 0; index < count; index++) task(closure, index, team_scratch(team));
    return;
  }
  team->task = task;
  team->closure = closure;
  team->share(count);
}

// Null if the system refuses the threads or their memory.
EXPORT Team* dragoman_start_team(int size) {
  try {
    auto team = std::make_unique<Team>(size);
    for (int i = 1; i < size; i++) team->members[i].thread = std::thread(&Team::serve, team.get(), i);
    return team.release();
  } catch (const std::exception&) {
    return nullptr;
  }
}

EXPORT void dragoman_stop_team(Team* team) { delete team; }

EXPORT void* dragoman_allocate(size_t bytes) {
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

EXPORT void dragoman_free(void* memory) { free(memory); }

EXPORT void dragoman_copy(void* to, const void* from, size_t bytes) { memcpy(to, from, bytes); }

EXPORT bool dragoman_portable_runs() { return true; }

#ifdef __x86_64__
EXPORT bool dragoman_avx2_runs() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }

EXPORT bool dragoman_avx512_runs() {
  return dragoman_avx2_runs() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
         __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
         __builtin_cpu_supports("avx512vnni");
}
#endif

#ifdef __aarch64__
EXPORT bool dragoman_neondot_runs() {
#ifdef __linux__
  return getauxval(AT_HWCAP) & HWCAP_ASIMDDP;
#elif defined(__APPLE__)
  return true;
#else
  return false;
#endif
}
#endif

EXPORT bool dragoman_bfloat16_runs() {
#ifdef __x86_64__
  unsigned a = 0, b, c, d;
  return dragoman_avx512_runs() && __get_cpuid_count(7, 1, &a, &b, &c, &d) && (a >> 5 & 1);
#else
  return false;
#endif
}
