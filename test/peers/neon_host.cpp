// Runs the kernels in a process of their own, so that an emulator can. neon.test.ts sends the requests.
#include <dlfcn.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "../../kernels/cpu/team.h"

extern "C" Team* dragoman_start_team(int size);

enum Action { ALLOCATE, FREE, UPLOAD, DOWNLOAD, RUN };

struct Request {
  double action, address, bytes;
};

struct Call {
  char name[64];
  double arguments[64];
};

int main(int, char** pipes) {
  FILE* const in = fopen(pipes[1], "rb");
  FILE* const out = fopen(pipes[2], "wb");
  Team* const team = dragoman_start_team(2);
  for (Request request; fread(&request, sizeof request, 1, in) == 1; fflush(out)) {
    void* const memory = reinterpret_cast<void*>(uintptr_t(request.address));
    const size_t bytes = request.bytes;
    if (request.action == ALLOCATE) {
      const double address = uintptr_t(aligned_alloc(64, (bytes / 64 + 1) * 64));
      fwrite(&address, sizeof address, 1, out);
    }
    if (request.action == FREE) free(memory);
    if (request.action == UPLOAD && fread(memory, 1, bytes, in) != bytes) return 1;
    if (request.action == DOWNLOAD) fwrite(memory, 1, bytes, out);
    if (Call call; request.action == RUN && fread(&call, sizeof call, 1, in) == 1)
      reinterpret_cast<void (*)(Team*, const double*)>(dlsym(RTLD_DEFAULT, call.name))(team, call.arguments);
  }
  _Exit(0);
}
