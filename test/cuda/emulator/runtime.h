// What a compiled kernel and the emulated driver know of each other. It includes nothing, so kernels compile fast.
#pragma once

namespace emulator {

enum class Instruction { exit, sync_block, from_lane, transposed, multiply_add };

// One thread's part in an instruction that threads carry out together.
struct Request {
  Instruction instruction;
  int line;
  unsigned operands[6];
  float* sums;
  unsigned result;
};

struct Runtime {
  int thread, threads, block, blocks;
  // Returns once all threads concerned have asked, and the instruction is done.
  void (*meet)(Request&);
  // Ends the launch.
  void (*misaligned)(const char* file, int line);
};

// Exported as kernel_<name>.
struct Kernel {
  void (*run)(const void* arguments);
  int argument_bytes, most_threads;
  const Runtime** runtime;
  char *shared_begin, *shared_end;
};

}  // namespace emulator
