// The WebAssembly platform: one thread. The host manages the memory above __heap_base.
#include "team.h"

static Scratch scratch;

int team_size(const Team*) { return 1; }

Scratch& team_scratch(Team*) { return scratch; }

void team_run(Team*, int count, Task task, const void* closure) {
  for (int index = 0; index < count; index++) task(closure, index, scratch);
}
