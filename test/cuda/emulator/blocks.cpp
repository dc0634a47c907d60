// Runs a grid one block at a time, with each thread a fiber. Blocks, warps and lanes take their turns in an order that
// keeps changing, and a warp runs as far ahead of the others as the barriers let it.
#include <sys/mman.h>

#include <numeric>

#include "emulator.h"

// Saves the registers that a callee must keep, and goes on from another stack. swapcontext would also make a system
// call for the signal mask, which takes many times longer.
extern "C" void emulator_switch(void** save, void* resume);
asm(R"(
  .pushsection .text
emulator_switch:
  .irp name, rbp, rbx, r12, r13, r14, r15
  push %\name
  .endr
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  .irp name, r15, r14, r13, r12, rbx, rbp
  pop %\name
  .endr
  ret
  .popsection
)");

namespace emulator {
namespace {

constexpr int FIBERS = 1024, SAVED_REGISTERS = 6;
constexpr size_t STACK_BYTES = (128 << 10) + 576;  // not a power of two, or all stacks would share their cache sets

void meet(Request& request);
void misaligned(const char* file, int line);

Runtime runtime{0, 0, 0, 0, meet, misaligned};
const Kernel* running;
const void* running_arguments;
void *scheduler, *fibers[FIBERS];
Request* requests[FIBERS];
int lane_mask;  // turn t of a warp is that of lane t ^ lane_mask
CUresult problem;
std::string problem_text;

unsigned random_below(unsigned limit) {
  static uint64_t state;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (state >> 32) * limit >> 32;
}

std::vector<int> shuffled(int count) {
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (int i = 1; i < count; i++) std::swap(order[i], order[random_below(i + 1)]);
  return order;
}

// A lane hands over to the next directly, and the warp's last to the scheduler.
void meet(Request& request) {
  const int thread = runtime.thread, next_turn = (thread ^ lane_mask) + 1;
  requests[thread] = &request;
  if (next_turn % WARP == 0) return emulator_switch(&fibers[thread], scheduler);
  runtime.thread = next_turn ^ lane_mask;
  emulator_switch(&fibers[thread], fibers[runtime.thread]);
}

void misaligned(const char* file, int line) {
  const char* const slash = strrchr(file, '/');
  problem = CUDA_ERROR_MISALIGNED_ADDRESS;
  problem_text = std::string("misaligned address at ") + (slash ? slash + 1 : file) + ":" + std::to_string(line);
  emulator_switch(&fibers[runtime.thread], scheduler);
}

void fiber_main() {
  static Request ending{Instruction::exit, 0, {}, nullptr, 0};
  running->run(running_arguments);
  meet(ending);
}

void start_fiber(int thread) {
  static char* const stacks = static_cast<char*>(
      mmap(nullptr, FIBERS * STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  // The switch returns into fiber_main, with the stack aligned as after a call.
  void** const entry = reinterpret_cast<void**>(stacks + (thread + 1) * STACK_BYTES) - 2;
  *entry = reinterpret_cast<void*>(fiber_main);
  fibers[thread] = entry - SAVED_REGISTERS;
}

std::string whereabouts(int thread) {
  const char* const names[] = {"", "sync_block", "from_lane", "transposed", "multiply_add"};
  const Request& request = *requests[thread];
  const std::string subject = "thread " + std::to_string(thread);
  if (request.instruction == Instruction::exit) return subject + " has ended";
  return subject + " waits at " + names[int(request.instruction)] + " on line " + std::to_string(request.line);
}

bool are_together(int first, int count, int step) {
  for (int thread = first + step; thread < first + count; thread += step) {
    if (requests[thread]->instruction == requests[first]->instruction &&
        requests[thread]->line == requests[first]->line)
      continue;
    problem = CUDA_ERROR_ILLEGAL_INSTRUCTION;
    problem_text = whereabouts(first) + ", but " + whereabouts(thread);
    return false;
  }
  return true;
}

// As far as the next barrier, or the end.
void run_warp(int first) {
  for (;;) {
    lane_mask = random_below(WARP);
    runtime.thread = first + lane_mask;
    emulator_switch(&scheduler, fibers[runtime.thread]);
    if (problem || !are_together(first, WARP, 1)) return;
    const Instruction instruction = requests[first]->instruction;
    if (instruction == Instruction::exit || instruction == Instruction::sync_block) return;
    execute_in_warp(requests + first);
  }
}

void run_block() {
  memset(running->shared_begin, 0xff, running->shared_end - running->shared_begin);
  for (int thread = 0; thread < runtime.threads; thread++) start_fiber(thread);
  do {
    for (const int warp : shuffled(runtime.threads / WARP)) {
      run_warp(warp * WARP);
      if (problem) return;
    }
  } while (are_together(0, runtime.threads, WARP) && requests[0]->instruction != Instruction::exit);
}

}  // namespace

void run_grid(const std::string& name, const Kernel& kernel, int blocks, int threads, const void* arguments) {
  *kernel.runtime = &runtime;
  running = &kernel;
  running_arguments = arguments;
  runtime.blocks = blocks;
  runtime.threads = threads;
  problem = CUDA_SUCCESS;
  for (const int block : shuffled(blocks)) {
    runtime.block = block;
    run_block();
    if (problem)
      return void(break_context(problem, "in block " + std::to_string(block) + " of " + name + ", " + problem_text));
  }
}

}  // namespace emulator
