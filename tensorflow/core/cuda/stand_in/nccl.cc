// NCCL, for floating types. A group runs as it ends.
#include "tensorflow/core/cuda/device/nccl.h"

#include <set>

#include "tensorflow/core/cuda/stand_in/machine.h"

using namespace stand_in;

struct ncclComm {
  int device, size;
};

namespace {

constexpr ncclResult_t kInvalidUsage = 5;
constexpr ncclDataType_t kFloat16 = 6;
// From that one on.
constexpr FloatType kTypes[] = {{2}, {4}, {8}, {2, true}};

struct Member {
  const void* input;
  void* output;
  size_t count;
  FloatType type;
  ncclRedOp_t reduction;
  ncclComm_t communicator;
  CUstream stream;
};

thread_local std::vector<Member> group;

}  // namespace

const char* ncclGetErrorString(ncclResult_t) { return "invalid usage"; }
ncclResult_t ncclGetVersion(int* version) { return *version = 22809, 0; }
ncclResult_t ncclGroupStart() { return group.clear(), 0; }

ncclResult_t ncclCommInitAll(ncclComm_t* communicators, int count, const int* devices) {
  for (int i = 0; i < count; ++i) communicators[i] = new ncclComm{devices[i], count};
  return std::set(devices, devices + count).size() == count ? 0 : kInvalidUsage;
}

ncclResult_t ncclAllReduce(const void* input, void* output, size_t count, ncclDataType_t type,
                           ncclRedOp_t reduction, ncclComm_t communicator, CUstream stream) {
  if (type < kFloat16 || stream->device != communicator->device) return kInvalidUsage;
  group.push_back({input, output, count, kTypes[type - kFloat16], reduction, communicator, stream});
  return 0;
}

ncclResult_t ncclGroupEnd() {
  const auto lock = Lock();
  if (group.empty() || group.size() != group[0].communicator->size) return kInvalidUsage;
  Count("all_reductions");
  for (const Member& member : group) member.stream->Finish();
  const MemoryAccess access;
  const Member& first = group[0];
  for (size_t i = 0; i < first.count; ++i) {
    double total = first.type.Load(first.input, i);
    for (size_t other = 1; other < group.size(); ++other) {
      const double x = first.type.Load(group[other].input, i);
      const double results[] = {total + x, total * x, std::max(total, x), std::min(total, x)};
      total = results[first.reduction];
    }
    for (const Member& member : group) first.type.Store(member.output, i, total);
  }
  return 0;
}
