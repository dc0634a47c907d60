// Device memory, page-locked memory, and copies between them.
#include <sys/mman.h>

#include <algorithm>
#include <map>

#include "emulator.h"

namespace emulator {

constexpr size_t PAGE = 4096, ALIGNMENT = 256;

static size_t rounded_up(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

// Each allocation lies between two pages that cannot be touched, as near to the second as its alignment allows.
class Heap {
  std::map<uintptr_t, size_t> sizes;

 public:
  size_t used = 0;

  CUresult allocate(uintptr_t& address, size_t bytes, size_t room) {
    if (const CUresult status = work_status()) return status;
    if (const CUresult status = forbid_in_strict_capture("allocating")) return status;
    if (bytes == 0) return refuse(CUDA_ERROR_INVALID_VALUE, "0 bytes cannot be allocated");
    const size_t inner = rounded_up(bytes, PAGE);
    void* const pages =
        bytes > room ? MAP_FAILED
                     : mmap(nullptr, inner + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) return refuse(CUDA_ERROR_OUT_OF_MEMORY, "out of memory");
    char* const first = static_cast<char*>(pages) + PAGE;
    mprotect(first, inner, PROT_READ | PROT_WRITE);
    if (!setting("SKIP_WORK")) memset(first, 0xff, inner);  // NaN in either type of float
    address = uintptr_t(first) + inner - rounded_up(bytes, ALIGNMENT);
    sizes[address] = bytes;
    used += bytes;
    counts.live_handles++;
    return CUDA_SUCCESS;
  }

  CUresult free(uintptr_t address) {
    if (const CUresult status = context_status()) return status;
    if (const CUresult status = forbid_in_strict_capture("freeing")) return status;
    if (!sizes.count(address)) return refuse(CUDA_ERROR_INVALID_VALUE, "no such allocation");
    const size_t bytes = sizes[address];
    if (is_in_use(address, bytes)) return refuse(CUDA_ERROR_ILLEGAL_STATE, "queued work still uses this memory");
    munmap(reinterpret_cast<void*>(address / PAGE * PAGE - PAGE), rounded_up(bytes, PAGE) + 2 * PAGE);
    sizes.erase(address);
    used -= bytes;
    counts.live_handles--;
    return work_status();
  }

  bool holds(uintptr_t address, size_t bytes) const {
    auto found = sizes.upper_bound(address);
    if (found == sizes.begin()) return false;
    --found;
    return bytes <= found->second && address - found->first <= found->second - bytes;
  }
};

static Heap device_heap, pinned_heap;

static size_t total_bytes() { return setting("MEMORY_BYTES", 16ll << 30); }
static size_t free_bytes() { return total_bytes() - std::min(total_bytes(), device_heap.used); }

bool is_device_memory(uintptr_t address, size_t bytes) { return device_heap.holds(address, bytes); }

static CUresult copy_later(uintptr_t to, const Heap& to_heap, uintptr_t from, const Heap& from_heap, size_t bytes,
                           CUstream stream) {
  if (const CUresult status = stream_status(stream)) return status;
  if (!to_heap.holds(to, bytes) || !from_heap.holds(from, bytes))
    return refuse(CUDA_ERROR_INVALID_VALUE, "a copy must stay within one device and one page-locked allocation");
  enqueue(stream, {{to, from}, [=] { memcpy(reinterpret_cast<void*>(to), reinterpret_cast<void*>(from), bytes); }});
  return CUDA_SUCCESS;
}

}  // namespace emulator

using namespace emulator;

extern "C" {

CUresult cuMemGetInfo(size_t* free, size_t* total) {
  *free = free_bytes();
  *total = total_bytes();
  return work_status();
}

CUresult cuMemAlloc(CUdeviceptr* out, size_t bytes) {
  uintptr_t address = 0;
  const CUresult status = device_heap.allocate(address, bytes, setting("SPILLS") ? SIZE_MAX : free_bytes());
  *out = address;
  counts.allocated_bytes = device_heap.used;
  return status;
}

CUresult cuMemFree(CUdeviceptr address) {
  const CUresult status = device_heap.free(address);
  counts.allocated_bytes = device_heap.used;
  return status;
}

CUresult cuMemAllocHost(void** out, size_t bytes) {
  uintptr_t address = 0;
  const CUresult status = pinned_heap.allocate(address, bytes, SIZE_MAX);
  *out = reinterpret_cast<void*>(address);
  return status;
}

CUresult cuMemFreeHost(void* address) { return pinned_heap.free(uintptr_t(address)); }

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  return copy_later(to, device_heap, uintptr_t(from), pinned_heap, bytes, stream);
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy_later(uintptr_t(to), pinned_heap, from, device_heap, bytes, stream);
}
}
