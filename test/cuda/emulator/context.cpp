// The device, its one context, and errors.
#include <cstdio>

#include "emulator.h"

namespace emulator {

static bool initialized;
static int context_holders;
static thread_local bool context_is_current;
static const CUcontext THE_CONTEXT = reinterpret_cast<CUcontext>(&context_holders);

struct Failure {
  CUresult status = CUDA_SUCCESS;
  std::string reason;
};
static Failure last_refusal, fault;

long long setting(const char* name, long long otherwise) {
  char variable[64] = "EMULATED_CUDA_";
  const char* const value = getenv(strcat(variable, name));
  return value && *value ? atoll(value) : otherwise;
}

CUresult refuse(CUresult status, const std::string& reason) {
  last_refusal = {status, reason};
  return status;
}

CUresult break_context(CUresult status, const std::string& reason) {
  fault = {status, reason};
  return refuse(status, reason);
}

CUresult context_status() {
  return context_holders && context_is_current ? CUDA_SUCCESS
                                               : refuse(CUDA_ERROR_INVALID_CONTEXT, "no context is current");
}

CUresult work_status() { return fault.status ? refuse(fault.status, fault.reason) : context_status(); }

static CUresult device_status(CUdevice device) {
  if (!initialized) return refuse(CUDA_ERROR_NOT_INITIALIZED, "cuInit has not succeeded");
  return device == 0 ? CUDA_SUCCESS : refuse(CUDA_ERROR_INVALID_DEVICE, "there is only device 0");
}

}  // namespace emulator

using namespace emulator;

// With C linkage and outside any namespace, a definition that differs from NVIDIA's prototype does not compile.
extern "C" {

void emulator_counts(Counts* out) { *out = counts; }

CUresult cuGetErrorString(CUresult status, const char** text) {
  *text = status == last_refusal.status ? last_refusal.reason.c_str() : nullptr;
  return *text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuInit(unsigned flags) {
  if (flags) return refuse(CUDA_ERROR_INVALID_VALUE, "the flags must be 0");
  if (setting("NO_DEVICE")) return refuse(CUDA_ERROR_NO_DEVICE, "there is no device");
  initialized = true;
  return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version) {
  *version = setting("DRIVER_VERSION", CUDA_VERSION);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) { return device_status(*device = ordinal); }

CUresult cuDeviceGetCount(int* count) {
  *count = 1;
  return device_status(0);
}

CUresult cuDeviceGetPCIBusId(char* id, int length, CUdevice device) {
  snprintf(id, length, "0000:%02llx:00.0", setting("BUS"));
  return device_status(device);
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  snprintf(name, length, "Emulated GPU");
  return device_status(device);
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  const int capability = setting("CAPABILITY", 90);
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: *value = 4; break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = capability / 10; break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *value = capability % 10; break;
    case CU_DEVICE_ATTRIBUTE_INTEGRATED: *value = setting("INTEGRATED"); break;
    default: return refuse(CUDA_ERROR_NOT_SUPPORTED, "this attribute is not emulated");
  }
  return device_status(device);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  if (const CUresult status = device_status(device)) return status;
  context_holders++;
  counts.live_handles++;
  *context = THE_CONTEXT;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  if (const CUresult status = device_status(device)) return status;
  if (!context_holders) return refuse(CUDA_ERROR_INVALID_CONTEXT, "the context is not retained");
  counts.live_handles--;
  if (--context_holders == 0) fault = {}, context_is_current = false;
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  if (context && (context != THE_CONTEXT || !context_holders))
    return refuse(CUDA_ERROR_INVALID_CONTEXT, "no such context");
  context_is_current = context;
  return CUDA_SUCCESS;
}
}
