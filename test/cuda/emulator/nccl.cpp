// NCCL for ranks that are all alike: a sum over n of them is n times this one's numbers. With
// EMULATED_CUDA_NCCL_FOLDER, ranks are processes that really exchange their numbers, as files there.
#include <nccl.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "emulator.h"

struct ncclComm {
  int ranks, rank, sums = 0;
};

using namespace emulator;

static bool sum_through_files(const std::string& folder, ncclComm& group, float* numbers, size_t count) {
  const std::string stem = folder + "/" + std::to_string(group.sums++) + "-", own = stem + std::to_string(group.rank);
  std::ofstream(own + ".draft").write(reinterpret_cast<char*>(numbers), 4 * count);
  rename((own + ".draft").c_str(), own.c_str());
  std::fill_n(numbers, count, 0);
  std::vector<float> share(count);
  for (int rank = 0; rank < group.ranks; rank++) {
    const std::string path = stem + std::to_string(rank);
    for (int milliseconds = 0; access(path.c_str(), R_OK) && milliseconds < 120'000; milliseconds++) usleep(1000);
    std::ifstream file(path);
    if (!file.read(reinterpret_cast<char*>(share.data()), 4 * count) || file.peek() != EOF) return false;
    for (size_t i = 0; i < count; i++) numbers[i] += share[i];
  }
  return true;
}

extern "C" {

const char* ncclGetErrorString(ncclResult_t) { return "the stand-in for NCCL refused"; }

ncclResult_t ncclGetVersion(int* version) {
  *version = NCCL_VERSION_CODE;
  return ncclSuccess;
}

ncclResult_t ncclGetUniqueId(ncclUniqueId* id) {
  for (int i = 0; i < NCCL_UNIQUE_ID_BYTES; i++) id->internal[i] = char(3 * i);
  return ncclSuccess;
}

ncclResult_t ncclCommInitRank(ncclComm_t* communicator, int ranks, ncclUniqueId id, int rank) {
  ncclUniqueId expected;
  ncclGetUniqueId(&expected);
  if (work_status() || rank < 0 || rank >= ranks || memcmp(&id, &expected, sizeof id)) return ncclInvalidArgument;
  *communicator = adopt(new ncclComm{ranks, rank});
  return ncclSuccess;
}

ncclResult_t ncclAllReduce(const void* from, void* to, size_t count, ncclDataType_t type, ncclRedOp_t operation,
                           ncclComm_t communicator, cudaStream_t stream) {
  if (stream_status(stream) || !live<ncclComm>.count(communicator)) return ncclInvalidUsage;
  if (from != to || type != ncclFloat32 || operation != ncclSum || !is_device_memory(uintptr_t(to), 4 * count))
    return ncclInvalidArgument;
  if (const char* const folder = getenv("EMULATED_CUDA_NCCL_FOLDER")) {
    // At once: if this rank's stream were left to wait, the others would wait with it.
    if (cuStreamSynchronize(stream)) return ncclUnhandledCudaError;
    return sum_through_files(folder, *communicator, static_cast<float*>(to), count) ? ncclSuccess : ncclRemoteError;
  }
  enqueue(stream, {{uintptr_t(to)}, [numbers = static_cast<float*>(to), count, ranks = communicator->ranks] {
                     for (size_t i = 0; i < count; i++) numbers[i] *= ranks;
                   }});
  return ncclSuccess;
}

ncclResult_t ncclCommAbort(ncclComm_t communicator) {
  if (!live<ncclComm>.count(communicator)) return ncclInvalidArgument;
  destroy(communicator);
  return ncclSuccess;
}
}
