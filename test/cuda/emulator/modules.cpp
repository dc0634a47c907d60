// Modules and launches. A "cubin" here is a shared object that nvrtc.cpp has built.
#include <dlfcn.h>
#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

#include <list>

#include "emulator.h"

struct CUfunc_st {
  std::string name;
  const emulator::Kernel* kernel;
  CUmodule module;
};

struct CUmod_st {
  int file;  // kept open, since the loader would take another with the same number for the same library
  void* library;
  std::list<CUfunc_st> functions;
};

namespace emulator {

constexpr unsigned MOST_THREADS = 1024, MOST_SHARED_BYTES = 48 << 10;

}  // namespace emulator

using namespace emulator;

extern "C" {

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  if (const CUresult status = work_status()) return status;
  Elf64_Ehdr header;
  memcpy(&header, image, sizeof header);
  if (memcmp(header.e_ident, ELFMAG, SELFMAG) || header.e_machine != EM_X86_64)
    return refuse(CUDA_ERROR_INVALID_IMAGE, "the emulated NVRTC did not make this image");
  const ssize_t bytes = header.e_shoff + header.e_shnum * header.e_shentsize;  // the table of sections comes last
  const int file = memfd_create("module", MFD_CLOEXEC);
  const std::string path = "/proc/self/fd/" + std::to_string(file);
  void* const library = write(file, image, bytes) == bytes ? dlopen(path.c_str(), RTLD_NOW) : nullptr;
  if (!library) {
    close(file);
    const char* const reason = dlerror();
    return refuse(CUDA_ERROR_INVALID_IMAGE, reason ? reason : "the image could not be stored");
  }
  *module = adopt(new CUmod_st{file, library, {}});
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  if (const CUresult status = work_status()) return status;
  if (!live<CUmod_st>.count(module)) return refuse(CUDA_ERROR_INVALID_HANDLE, "no such module");
  const void* const kernel = dlsym(module->library, (std::string("kernel_") + name).c_str());
  if (!kernel) return refuse(CUDA_ERROR_NOT_FOUND, std::string("no kernel is called ") + name);
  *function = &module->functions.emplace_back(CUfunc_st{name, static_cast<const Kernel*>(kernel), module});
  live<CUfunc_st>.insert(*function);
  return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
  if (const CUresult status = context_status()) return status;
  if (!live<CUmod_st>.count(module)) return refuse(CUDA_ERROR_INVALID_HANDLE, "no such module");
  if (is_in_use(uintptr_t(module), 1)) return refuse(CUDA_ERROR_ILLEGAL_STATE, "queued work still uses this module");
  for (const CUfunc_st& function : module->functions) live<CUfunc_st>.erase(&function);
  dlclose(module->library);
  close(module->file);
  destroy(module);
  return work_status();
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned grid_y, unsigned grid_z, unsigned threads,
                        unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream stream, void** parameters,
                        void** extra) {
  if (const CUresult status = stream_status(stream)) return status;
  if (!live<CUfunc_st>.count(function)) return refuse(CUDA_ERROR_INVALID_HANDLE, "no such kernel");
  const Kernel& kernel = *function->kernel;
  if (blocks == 0 || blocks > INT32_MAX) return refuse(CUDA_ERROR_INVALID_VALUE, "the grid is empty or too large");
  if (threads == 0 || threads > MOST_THREADS || int(threads) > kernel.most_threads)
    return refuse(CUDA_ERROR_INVALID_VALUE, "the block is empty or exceeds the launch bound");
  if (kernel.shared_end - kernel.shared_begin > MOST_SHARED_BYTES)
    return refuse(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, "too much shared memory");
  if (!parameters || extra) return refuse(CUDA_ERROR_INVALID_VALUE, "arguments must come as a list of pointers");
  if (grid_y != 1 || grid_z != 1 || block_y != 1 || block_z != 1 || threads % WARP || shared_bytes)
    return refuse(CUDA_ERROR_NOT_SUPPORTED, "only one dimension, whole warps and static shared memory are emulated");
  if (++counts.launches == setting("FAILING_LAUNCH"))
    return break_context(CUDA_ERROR_LAUNCH_FAILED, "the launch was told to fail");
  const char* const broken = getenv("EMULATED_CUDA_BROKEN_KERNEL");
  if (setting("SKIP_WORK") || (broken && function->name == broken)) return CUDA_SUCCESS;

  // Any word of the arguments may be a pointer, so all count as used.
  std::vector<uintptr_t> words(kernel.argument_bytes / sizeof(uintptr_t) + 2);
  memcpy(words.data(), parameters[0], kernel.argument_bytes);
  words.back() = uintptr_t(function->module);
  enqueue(stream, {words, [=] { run_grid(function->name, *function->kernel, blocks, threads, words.data()); }});
  return CUDA_SUCCESS;
}
}
