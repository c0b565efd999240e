// The part of NCCL 2's interface that is used. Its header comes only with 200 MB of library.
#pragma once

#include <cuda.h>

extern "C" {

using ncclComm_t = struct ncclComm*;
// Zero is success.
using ncclResult_t = int;
using ncclDataType_t = int;
using ncclRedOp_t = int;

const char* ncclGetErrorString(ncclResult_t result);
ncclResult_t ncclGetVersion(int* version);
ncclResult_t ncclCommInitAll(ncclComm_t* communicators, int count, const int* devices);
ncclResult_t ncclGroupStart();
ncclResult_t ncclGroupEnd();
ncclResult_t ncclAllReduce(const void* input, void* output, size_t count, ncclDataType_t type,
                           ncclRedOp_t reduction, ncclComm_t communicator, CUstream stream);
}
