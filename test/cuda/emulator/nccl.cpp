// NCCL for ranks that are all alike: a sum over n of them is n times this one's numbers.
#include <nccl.h>

#include "emulator.h"

struct ncclComm {
  int ranks;
};

using namespace emulator;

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
  *communicator = adopt(new ncclComm{ranks});
  return ncclSuccess;
}

ncclResult_t ncclAllReduce(const void* from, void* to, size_t count, ncclDataType_t type, ncclRedOp_t operation,
                           ncclComm_t communicator, cudaStream_t stream) {
  if (stream_status(stream) || !live<ncclComm>.count(communicator)) return ncclInvalidUsage;
  if (from != to || type != ncclFloat32 || operation != ncclSum || !is_device_memory(uintptr_t(to), 4 * count))
    return ncclInvalidArgument;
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
