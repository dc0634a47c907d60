// What the kernels need from their platform: threads, each with working memory.
#pragma once

#ifdef _WIN32
#define EXPORT extern "C" __declspec(dllexport)
#else
#define EXPORT extern "C" __attribute__((visibility("default")))
#endif

constexpr int BLOCK_DEPTH = 512;    // of the part of B that is packed at a time,
constexpr int BLOCK_COLUMNS = 256;  // which should stay in the level-2 cache
constexpr int STRIP_ROWS = 48;      // of a transposed A, packed at a time; a multiple of every tile height
constexpr int WORK_FLOATS = 1 << 20;

struct alignas(64) Scratch {
  float block[BLOCK_DEPTH * BLOCK_COLUMNS];
  float strip[BLOCK_DEPTH * STRIP_ROWS];
  float work[WORK_FLOATS];  // for kernels other than the product
};

struct Team;
using Task = void (*)(const void* closure, int index, Scratch& scratch);

int team_size(const Team* team);

// The calling thread's scratch.
Scratch& team_scratch(Team* team);

// Runs tasks 0..count-1 and returns when all are done. Each thread starts on its own run of neighbouring tasks, so
// the rows that a core wrote in one kernel tend to be those it reads in the next.
void team_run(Team* team, int count, Task task, const void* closure);
