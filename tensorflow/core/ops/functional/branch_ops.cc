// Running one of several functions.
#include <algorithm>

#include "tensorflow/core/ops/functional/batching.h"
#include "tensorflow/core/ops/functional/callee.h"
#include "tensorflow/core/ops/functional/twin.h"

namespace rillflow {
namespace {

SmallVector<Ref<Function>, 2> Branches(const OpContext& context) {
  const AttrValue* listed = context.attrs().Find("branches");
  if (!listed) {
    return {context.attr("then_branch").as_function(), context.attr("else_branch").as_function()};
  }
  SmallVector<Ref<Function>, 2> branches;
  for (const AttrValue& branch : listed->as_list()) branches.push_back(branch.as_function());
  return branches;
}

void BranchShape(ShapeContext& context) {
  const auto branches = Branches(context);
  RF_REQUIRE(!branches.empty(), "it needs at least one branch");
  for (const Ref<Function>& branch : branches) {
    CheckArguments(context, 1, *branch);
    CheckResults(context, *branch);
  }
  const std::span<const AttrValue> declared = DeclaredShapes(context);
  if (!context.is_tracing()) return;
  for (int i = 0; i < context.num_outputs(); ++i) {
    ValueInfo common = branches[0]->outputs()[i].info();
    for (const Ref<Function>& branch : branches) {
      const ValueInfo& result = branch->outputs()[i].info();
      common.shape = RelaxShapes(common.shape, result.shape);
      common.contents = RelaxContents(common.contents, result.contents);
    }
    if (!declared.empty()) {
      common.shape = MergeShapes(common.shape, declared[i].as_shape(),
                                 "the branches' shape and the declared one");
    }
    context.set_output_shape(i, std::move(common.shape));
    context.set_output_contents(i, std::move(common.contents));
  }
}

void CaseShape(ShapeContext& context) {
  WithRank(context.shape(0), 0, "branch_index");
  BranchShape(context);
}

void IfCpu(KernelContext& context) {
  RunCallee(context, 1, *Branches(context)[IsTrue(context.input(0)) ? 0 : 1]);
}

// The last branch also serves every index that is out of range.
void CaseCpu(KernelContext& context) {
  const std::span<const AttrValue> branches = context.attr("branches").as_list();
  const uint64_t index = context.input(0).IntAt(0);
  RunCallee(context, 1, *branches[std::min(index, branches.size() - 1)].as_function());
}

void ToBoolCpu(KernelContext& context) {
  *context.output().mutable_data<bool>() = IsTrue(context.input(0));
}

// For a Case with a branch for each type of device, and a last one for all others.
void DeviceIndexCpu(KernelContext& context) {
  const std::span<const AttrValue> names = context.attr("device_names").as_list();
  *context.output().mutable_data<int32_t>() =
      std::ranges::find(names, "CPU", &AttrValue::as_string) - names.begin();
}

RF_OP_FAMILY(BranchOps) {
  Op("ToBool(input: T) -> output: bool").Shape(ScalarOutputs).Cpu(ToBoolCpu).NoGrad();
  Op("DeviceIndex(; device_names: list(string)) -> index: int32")
      .Shape(ScalarOutputs)
      .Cpu(DeviceIndexCpu)
      .NoGrad();
  for (const char* prefix : {"", "Stateless"}) {
    DifferentiateByTwin(
        Op(StrCat(prefix,
                  "If(cond: Tcond, input: *Tin; Tout: list(type), then_branch: func, "
                  "else_branch: func, output_shapes: list(shape) = []) -> output: *Tout"))
            .Traits(kMayBlock)
            .Shape(BranchShape)
            .Cpu(IfCpu)
            .Batch(BatchBranches),
        MakeBranchTwin);
    DifferentiateByTwin(
        Op(StrCat(prefix,
                  "Case(branch_index: int32, input: *Tin; Tout: list(type), branches: list(func), "
                  "output_shapes: list(shape) = []) -> output: *Tout"))
            .Traits(kMayBlock)
            .Shape(CaseShape)
            .Cpu(CaseCpu)
            .Batch(BatchBranches),
        MakeBranchTwin);
  }
}

}  // namespace
}  // namespace rillflow
