// Choosing among three operands.
#include "tensorflow/core/kernels/cpu/elementwise/broadcast.h"
#include "tensorflow/core/ops/math/batching.h"
#include "tensorflow/core/ops/math/formula_op.h"

namespace rillflow {
namespace {

// The older Select does not broadcast, but its condition may be a scalar or choose whole rows.
void SelectShape(ShapeContext& context) {
  const Shape& condition = context.shape(0);
  Shape shape = MergeShapes(context.shape(1), context.shape(2), "the shapes of t and e");
  if (condition.rank() == 1 && shape.rank() != 0) {
    const int64_t rows =
        MergeDims(condition[0], shape.dim(0), "the condition's size and t's first");
    if (shape.has_rank()) shape[0] = rows;
  } else if (condition.rank() > 0) {
    shape = MergeShapes(condition, shape, "the shapes of the condition and t");
  }
  context.set_output_shape(0, std::move(shape));
}

void SelectCpu(KernelContext& context) {
  Dims dims = context.shape(0).dims();
  dims.resize(context.input(1).rank(), 1);
  const Tensor condition = context.input(0).Reshaped(dims);
  RunLoop(FormulaLoop(Formula::kSelect, context.dtype(1)),
          {&condition, &context.input(1), &context.input(2)}, context.output());
}

void SelectGrad(GradContext& context) {
  const Value gradient = context.grad(), zeros = ZerosLike(gradient);
  if (context.needs(1)) context.set(1, Call("Select", {context.input(0), gradient, zeros}));
  if (context.needs(2)) context.set(2, Call("Select", {context.input(0), zeros, gradient}));
}

void SelectV2Grad(GradContext& context) {
  const Value gradient = context.grad();
  SetBroadcastGrad(context, 1, [&] { return Where(context.input(0), gradient, 0); });
  SetBroadcastGrad(context, 2, [&] { return Where(context.input(0), 0, gradient); });
}

void ClipShape(ShapeContext& context) {
  for (int i : {1, 2}) {
    RF_REQUIRE(context.shape(i).is_scalar() || Compatible(context.shape(i), context.shape(0)),
               "a limit must be a scalar or have the shape of t, ", context.shape(0),
               ", but has shape ", context.shape(i));
  }
  SameShapeAsInput(context);
}

void ClipGrad(GradContext& context) {
  const Value gradient = context.grad();
  const Value is_high = Call("Greater", {context.input(0), context.input(2)});
  const Value is_low =
      Call("Less", {Call("Minimum", {context.input(0), context.input(2)}), context.input(1)});
  const Value unless_low = Where(is_low, 0, gradient);
  if (context.needs(0)) context.set(0, Where(is_high, 0, unless_low));
  SetBroadcastGrad(context, 1, [&] { return Where(is_low, gradient, 0); });
  SetBroadcastGrad(context, 2, [&] { return Where(is_high, unless_low, 0); });
}

RF_OP_FAMILY(Selection) {
  Op("Select(condition: bool, t: T, e: T) -> output: T")
      .Shape(SelectShape)
      .Cpu(SelectCpu)
      .Grad(SelectGrad, SaveInput(0))
      .Batch(BatchSelect);
  FormulaOp("SelectV2(condition: bool, t: T, e: T) -> output: T", Formula::kSelect, kAllDTypes)
      .Grad(SelectV2Grad, SaveInput(0));
  FormulaOp("ClipByValue(t: T, clip_value_min: T, clip_value_max: T) -> output: T", Formula::kClip,
            kNumeric)
      .Shape(ClipShape)
      .Grad(ClipGrad, kSaveInputs)
      .Batch(BatchClip);
}

}  // namespace
}  // namespace rillflow
