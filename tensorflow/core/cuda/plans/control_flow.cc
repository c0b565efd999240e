// Calls, branches and loops. The host decides, and waits for the GPU only if that has the
// condition.
#include "tensorflow/core/cuda/ops/registry.h"
#include "tensorflow/core/cuda/plans/pieces.h"
#include "tensorflow/core/ops/functional/callee.h"

namespace rillflow::cuda {
namespace {

SmallVector<const Tensor*, 8> Arguments(const KernelContext& context, int first) {
  SmallVector<const Tensor*, 8> arguments;
  for (int i = first; i < context.num_inputs(); ++i) arguments.push_back(&context.input(i));
  return arguments;
}

bool CallWith(KernelContext& context, int first, const AttrValue& callee) {
  RunPieces(*callee.as_function(), Arguments(context, first), context.results());
  return true;
}

bool IfGpu(KernelContext& context) {
  return CallWith(context, 1,
                  context.attr(IsTrue(context.input(0)) ? "then_branch" : "else_branch"));
}

bool CaseGpu(KernelContext& context) {
  const std::span<const AttrValue> branches = context.attr("branches").as_list();
  const uint64_t index = context.input(0).IntAt(0);
  return CallWith(context, 1, index < branches.size() ? branches[index] : branches.back());
}

bool WhileGpu(KernelContext& context) {
  const Ref<Function> condition = context.attr("cond").as_function();
  const Ref<Function> body = context.attr("body").as_function();
  const std::span<Tensor> state = context.results();
  SmallVector<const Tensor*, 8> current;
  for (int i = 0; i < state.size(); ++i) current.push_back(&(state[i] = context.input(i)));
  while (true) {
    Tensor goes_on;
    RunPieces(*condition, current, {&goes_on, 1});
    if (!IsTrue(OnHost(goes_on))) return true;
    std::vector<Tensor> next(state.size());
    RunPieces(*body, current, next);
    for (int i = 0; i < state.size(); ++i) {
      const Shape& declared = body->inputs()[i].info().shape;
      RF_REQUIRE(Compatible(next[i].shape(), declared), "the body gave loop variable ", i,
                 " the shape ", next[i].shape(), ", but it must keep shape ", declared);
      state[i] = std::move(next[i]);
    }
    CheckInterruptNowAndThen();
  }
}

RF_GPU_OPS(ControlFlow) {
  for (const char* prefix : {"", "Stateful"}) {
    GpuOp(StrCat(prefix, "PartitionedCall"), [](KernelContext& context) {
      return CallWith(context, 0, context.attr("f"));
    }).TakesEmptyInputs();
  }
  for (const char* prefix : {"", "Stateless"}) {
    GpuOp(StrCat(prefix, "If"), IfGpu).HostInputs({0}).TakesEmptyInputs();
    GpuOp(StrCat(prefix, "Case"), CaseGpu).HostInputs({0}).TakesEmptyInputs();
    GpuOp(StrCat(prefix, "While"), WhileGpu).TakesEmptyInputs();
  }
}

}  // namespace
}  // namespace rillflow::cuda
