// Constants, placeholders, and the ops that pass their inputs on.
#include <algorithm>

#include "tensorflow/core/batching/rules.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {
namespace {

void ConstShape(ShapeContext& context) {
  const Tensor& value = context.attr("value").as_tensor();
  RF_REQUIRE(value.dtype() == context.output_dtype(0), "the value is ", value, ", but dtype is ",
             context.output_dtype(0));
  context.set_output_shape(0, value.shape());
  context.set_output_value(0, value);
}

void ConstCpu(KernelContext& context) { context.set_output(0, context.attr("value").as_tensor()); }

void DeclaredShape(ShapeContext& context) {
  context.set_output_shape(0, context.attr("shape").as_shape());
}

void DefaultShape(ShapeContext& context) {
  DeclaredShape(context);
  MergeShapes(context.shape(0), context.output_shape(0),
              "the default's shape and the declared one");
}

void UnfedCpu(KernelContext& context) {
  Throw(Code::kInvalidArgument, "You must feed a value for this placeholder, of dtype ",
        context.output_dtype(0), " and shape ", context.output_shape(0));
}

// It fills the place of an output that only the other branch has, so nothing reads it.
void FakeCpu(KernelContext& context) {
  Shape shape = context.output_shape(0).has_rank() ? context.output_shape(0) : Shape{0};
  for (int64_t& size : shape.dims()) size = std::max<int64_t>(size, 0);
  context.set_output(0, Tensor::Zeros(context.output_dtype(0), shape));
}

void NotPinnedCpu(KernelContext& context) {
  Throw(Code::kFailedPrecondition, "memory is pinned only for a GPU, and this build has none");
}

void ForwardShapes(ShapeContext& context) {
  for (int i = 0; i < context.num_inputs(); ++i) context.ForwardInput(i, i);
}

void ForwardCpu(KernelContext& context) {
  for (int i = 0; i < context.num_inputs(); ++i) context.set_output(i, context.input(i));
}

void BatchForward(BatchContext& context) {
  for (int i = 0; i < context.num_inputs(); ++i) {
    context.AddOutput(Call("Identity", {context.input(i)}), context.is_batched(i));
  }
}

void RefuseGradient(GradContext& context) {
  Throw(Mistake::kLookup, "the gradient is disabled here: ", context.attr("message").as_string());
}

OpDef& PassThrough(std::string_view signature) {
  return Op(signature).Traits(kView).Shape(ForwardShapes).Cpu(ForwardCpu).Batch(BatchLeadingAxes());
}

RF_OP_FAMILY(Identities) {
  Op("Const(; value: tensor, dtype: type) -> output: dtype")
      .Shape(ConstShape)
      .Cpu(ConstCpu)
      .NoGrad();
  Op("Placeholder(; dtype: type, shape: shape = unknown) -> output: dtype")
      .Traits(kStateful | kOnlyReads)
      .Shape(DeclaredShape)
      .Cpu(UnfedCpu)
      .NoGrad();
  // It counts as reading state, so that nothing takes its default for a constant.
  Op("PlaceholderWithDefault(input: dtype; shape: shape) -> output: dtype")
      .Traits(kStateful | kOnlyReads)
      .Shape(DefaultShape)
      .Cpu(ForwardCpu)
      .Grad(ForwardGradients)
      .Batch(BatchForward);
  Op("FakeParam(; dtype: type, shape: shape) -> output: dtype")
      .Shape(DeclaredShape)
      .Cpu(FakeCpu)
      .NoGrad();
  Op("NoOp()").Shape(ForwardShapes).Cpu(ForwardCpu).NoGrad();
  Op("IdentityN(input: *T) -> output: *T")
      .Shape(ForwardShapes)
      .Cpu(ForwardCpu)
      .Grad(ForwardGradients)
      .Batch(BatchForward);
  PassThrough("Identity(input: T) -> output: T").Grad(ForwardGradients);
  PassThrough("Snapshot(input: T) -> output: T").Grad(ForwardGradients);
  // Hands a constant to the custom device of the scope.
  PassThrough("_EagerConst(input: T) -> output: T").NoGrad();
  PassThrough("DeepCopy(x: T) -> y: T");
  PassThrough("GuaranteeConst(input: T) -> output: T")
      .Types("T", kPlainData | DType::kString | DType::kVariant)
      .Grad(ForwardGradients);
  Op("CheckPinned(tensor: T) -> output: T")
      .Traits(kStateful)
      .Shape(SameShapeAsInput)
      .Cpu(NotPinnedCpu);
  PassThrough("StopGradient(input: T) -> output: T").NoGrad();
  PassThrough("PreventGradient(input: T; message: string = '') -> output: T").Grad(RefuseGradient);
}

}  // namespace
}  // namespace rillflow
