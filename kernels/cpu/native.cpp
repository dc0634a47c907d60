// The native platform: threads, memory, and which instruction sets this processor runs.
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <mutex>
#include <thread>
#include <unordered_set>
#include <vector>

#ifdef __linux__
#include <sys/auxv.h>
#include <sys/mman.h>
#endif
#ifdef __x86_64__
#include <cpuid.h>
#include <xmmintrin.h>
#endif

#include "pool.h"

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
constexpr std::chrono::microseconds PATIENCE{1000};

struct Waiting {
  std::mutex mutex;
  std::condition_variable alarm;

  // Lets other threads have the core: a pool that only spins collapses on a busy machine.
  template <class Condition>
  static bool spin_until(Condition met) {
    const auto deadline = std::chrono::steady_clock::now() + PATIENCE;
    do {
      for (int i = 0; i < 256; i++) {
        if (met()) return true;
        relax();
      }
      std::this_thread::yield();
    } while (std::chrono::steady_clock::now() < deadline);
    return false;
  }

  void sleep(JobNumber& job, unsigned seen) {
    std::unique_lock<std::mutex> lock(mutex);
    alarm.wait(lock, [&] { return job != seen; });
  }

  void wake(JobNumber&) {
    const std::lock_guard<std::mutex> lock(mutex);
    alarm.notify_all();
  }
};

}  // namespace

struct Team : Pool<Waiting> {
  std::vector<std::thread> threads;

  explicit Team(int count) {
    members = new Member[count];
    size = count;
  }

  ~Team() {
    stop();
    for (std::thread& thread : threads) thread.join();
    delete[] members;
  }
};

int team_size(const Team* team) { return team->size; }

Scratch& team_scratch(Team* team) { return team->members[0].scratch; }

void team_run(Team* team, int count, Task task, const void* closure) {
  [[maybe_unused]] const FlushSubnormals flush;
  team->run(count, task, closure);
}

// What a thread has not returned by its end. A worker that is killed runs no more JavaScript, but this still runs.
static thread_local struct Holdings {
  std::unordered_set<Team*> teams;
  std::unordered_set<void*> blocks;

  ~Holdings() {
    for (Team* team : teams) delete team;
    for (void* block : blocks) free(block);
  }
} holdings;

// Null if the system refuses the threads or their memory.
EXPORT Team* dragoman_start_team(int size) {
  try {
    auto team = std::make_unique<Team>(size);
    for (int member = 1; member < size; member++) {
      team->threads.emplace_back([pool = team.get(), member] {
        [[maybe_unused]] const FlushSubnormals flush;
        pool->serve(member);
      });
    }
    holdings.teams.insert(team.get());
    return team.release();
  } catch (const std::exception&) {
    return nullptr;
  }
}

EXPORT void dragoman_stop_team(Team* team) {
  holdings.teams.erase(team);
  delete team;
}

EXPORT void* dragoman_allocate(size_t bytes) {
  constexpr size_t HUGE_PAGE = 2 << 20;
  const bool large = bytes >= 2 * HUGE_PAGE;
  void* memory = nullptr;
  if (posix_memalign(&memory, large ? HUGE_PAGE : 64, bytes) != 0) return nullptr;
#ifdef __linux__
  // Walking down a matrix's columns touches a new 4 kB page at every row.
  if (large) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  holdings.blocks.insert(memory);
  return memory;
}

EXPORT void dragoman_free(void* memory) {
  holdings.blocks.erase(memory);
  free(memory);
}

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
