#include "tensorflow/core/cuda/plans/plan.h"

#include <algorithm>

#include "tensorflow/core/cuda/ops/registry.h"
#include "tensorflow/core/cuda/ops/variables.h"
#include "tensorflow/core/runtime/op_log.h"

namespace rillflow::cuda {
namespace {

using Slots = std::vector<Tensor>;

void RunNode(const Step& step, Slots& slots) {
  const Node& node = *step.node;
  SmallVector<const Tensor*, 6> inputs;
  for (int slot : step.inputs) inputs.push_back(&slots[slot]);
  Results results = RunOp(*node.op, node.attrs, inputs);
  for (int i = 0; i < step.outputs.size(); ++i) {
    // Fused programs count on the shapes that were inferred.
    RF_REQUIRE(Compatible(results[i].shape(), node.outputs[i].shape), "a result has shape ",
               results[i].shape(), ", but tracing found ", node.outputs[i].shape);
    slots[step.outputs[i]] = std::move(results[i]);
  }
}

// The variable's own memory, if nothing but this step reads its present value any more.
Tensor Claim(const Step& step, const Tensor& handle, const TensorType& type, Slots& slots) {
  SmallVector<int, 2> released;
  Tensor present;
  const Tensor claimed = ClaimValue(handle, type, [&](const Tensor& stored) {
    for (int slot : step.expired) {
      const Tensor& read = slots[slot];
      if (read.buffer() != stored.buffer() || read.data() != stored.data()) continue;
      if (read.shape() != type.shape || read.dtype() != type.dtype) continue;
      released.push_back(slot);
      slots[slot] = Tensor();
    }
    if (!stored.is_unshared()) present = stored;
  });
  for (int slot : released) slots[slot] = claimed ? claimed : present;
  return claimed;
}

void RunFusion(const Step& step, Slots& slots) {
  const Fusion& fusion = *step.fusion;
  const auto is_on_gpu = [&](int slot) { return HomeOf(slots[slot]); };
  const auto is_small = [](const Step& member) {
    return StaysOnHost(member.node->outputs[0].dtype, member.node->outputs[0].shape);
  };
  if (std::ranges::all_of(fusion.members, is_small) &&
      std::ranges::none_of(step.inputs, is_on_gpu)) {
    for (const Step& member : fusion.members) RunNode(member, slots);
    return;
  }
  for (int i = 0; i < step.outputs.size(); ++i) {
    const TensorType& type = fusion.results[i];
    const int handle = fusion.destinations[i];
    const Tensor claimed = handle < 0 ? Tensor() : Claim(step, slots[handle], type, slots);
    slots[step.outputs[i]] = claimed ? claimed : NewTensor(type.dtype, type.shape);
  }
  SmallVector<Tensor, 8> tensors;
  for (int slot : step.inputs) tensors.push_back(slots[slot]);
  for (int slot : step.outputs) tensors.push_back(slots[slot]);
  fusion.program.Run(tensors);
}

}  // namespace

void Plan::Run(TensorPointers inputs, std::span<Tensor> outputs) const {
  Slots slots = constants_;
  for (int i = 0; i < inputs.size(); ++i) {
    const bool moves = gathers_inputs_ && Gpu::Of(*inputs[i]) != &Gpu::Current();
    slots[i] = moves ? Gpu::Current().CopyFromHost(*inputs[i]) : *inputs[i];
  }
  for (const Step& step : steps_) {
    const Node& node = step.node ? *step.node : *step.fusion->members.back().node;
    std::optional<LoggedOp> logged;
    if (IsLoggingOps())
      logged.emplace(OpStage::kRan, step.node ? node.op->name : "Fused", node.name);
    try {
      step.node ? RunNode(step, slots) : RunFusion(step, slots);
    } catch (Error& error) {
      error.Blame(node.op->name);
      AppendOrigin(error, node);
      throw;
    }
    for (int slot : step.expired) slots[slot] = Tensor();
  }
  for (int i = 0; i < outputs.size(); ++i) outputs[i] = slots[outputs_[i]];
}

}  // namespace rillflow::cuda
