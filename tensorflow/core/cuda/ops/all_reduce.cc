// Combining tensors of several GPUs, and leaving the result on each.
#include <algorithm>
#include <map>
#include <set>

#include "tensorflow/core/cuda/device/nccl.h"
#include "tensorflow/core/cuda/device/recording.h"
#include "tensorflow/core/cuda/ops/registry.h"

namespace rillflow::cuda {
namespace {

// In the order of their numbers.
constexpr DType kNcclTypes[] = {DType::kInt8,    DType::kUInt8,   DType::kInt32,   DType::kUInt32,
                                DType::kInt64,   DType::kUInt64,  DType::kFloat16, DType::kFloat32,
                                DType::kFloat64, DType::kBFloat16};
constexpr std::string_view kNcclReductions[] = {"sum", "prod", "max", "min"};

void Check(ncclResult_t result, const char* call) {
  if (result == 0) return;
  Throw(Code::kInternal, call, " failed: ", RF_IMPORT(NcclLibrary, ncclGetErrorString)(result));
}

#define RF_NCCL(function, ...) Check(RF_IMPORT(NcclLibrary, function)(__VA_ARGS__), #function)

std::optional<ncclDataType_t> NcclType(DType dtype) {
  const auto* found = std::ranges::find(kNcclTypes, dtype);
  return found == std::end(kNcclTypes) ? std::nullopt : std::optional(found - kNcclTypes);
}

std::vector<ncclComm_t> Connect(const std::vector<Gpu*>& gpus) {
  std::vector<int> ordinals;
  for (Gpu* gpu : gpus) {
    ordinals.push_back(gpu->ordinal());
    // Within one process, NCCL's kernels may write to a peer's result directly.
    const Gpu::Scope scope(*gpu);
    for (Gpu* peer : gpus) gpu->pool().OpenTo(peer->handle());
  }
  std::vector<ncclComm_t> communicators(gpus.size());
  RF_NCCL(ncclCommInitAll, communicators.data(), gpus.size(), ordinals.data());
  return communicators;
}

void ThroughNccl(KernelContext& context, const std::vector<Gpu*>& gpus, ncclDataType_t type) {
  // All GPUs must see the collectives in one order.
  static std::mutex mutex;
  static auto& connected = *new std::map<std::vector<Gpu*>, std::vector<ncclComm_t>>;
  for (int i = 0; i < gpus.size(); ++i) {
    const Gpu::Scope scope(*gpus[i]);
    context.set_output(i, NewTensor(context.dtype(i), context.shape(i)));
  }
  const ncclRedOp_t reduction =
      std::ranges::find(kNcclReductions, context.attr("reduction").as_string()) - kNcclReductions;
  std::lock_guard lock(mutex);
  std::vector<ncclComm_t>& communicators = connected[gpus];
  if (communicators.empty()) communicators = Connect(gpus);
  RF_NCCL(ncclGroupStart);
  ncclResult_t result = 0;
  for (int i = 0; i < gpus.size() && result == 0; ++i) {
    result = RF_IMPORT(NcclLibrary, ncclAllReduce)(
        context.input(i).data(), context.results()[i].mutable_data(), context.input(i).size(), type,
        reduction, communicators[i], gpus[i]->Queue());
  }
  RF_NCCL(ncclGroupEnd);
  Check(result, "ncclAllReduce");
}

bool AllReduceGpu(KernelContext& context) {
  RequireNotRecording();
  std::vector<Gpu*> gpus;
  std::set<int> ordinals;
  for (int i = 0; i < context.num_inputs(); ++i) {
    gpus.push_back(Gpu::Of(context.input(i)));
    if (gpus[i]) ordinals.insert(gpus[i]->ordinal());
  }
  const std::optional<ncclDataType_t> type = NcclType(context.dtype(0));
  // NCCL refuses two members on one piece of hardware.
  if (type && gpus.size() > 1 && ordinals.size() == gpus.size() && NcclLibrary().is_loaded()) {
    ThroughNccl(context, gpus, *type);
    return true;
  }
  RunExpansion(context);
  for (int i = 0; i < gpus.size(); ++i) {
    if (gpus[i]) context.set_output(i, gpus[i]->Hold(context.results()[i]));
  }
  return true;
}

RF_GPU_OPS(AllReduce) { GpuOp("_AllReduce", AllReduceGpu).TakesEmptyInputs(); }

}  // namespace
}  // namespace rillflow::cuda
