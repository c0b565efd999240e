// Ops that report on shapes, or compute with them.
#include "tensorflow/core/ops/array/batching.h"
#include "tensorflow/core/ops/array/family.h"

namespace rillflow {
namespace {

void PublishSizes(ShapeContext& context, int output, const Shape& shape) {
  context.set_output_shape(output, {shape.rank()});
  if (!context.is_tracing() || !shape.has_rank()) return;
  Dims sizes = shape.dims();
  for (int64_t& size : sizes) {
    if (size == kUnknownDim) size = kUnknownValue;
  }
  context.set_output_value(output, Tensor::Ints(sizes, context.output_dtype(output)),
                           /*is_partial=*/true);
}

OpDef& ShapesOp(std::string_view signature) {
  return Op(signature)
      .Types("out_type", kIndices)
      .Shape([](ShapeContext& context) {
        for (int i = 0; i < context.num_inputs(); ++i) PublishSizes(context, i, context.shape(i));
      })
      .Cpu([](KernelContext& context) {
        for (int i = 0; i < context.num_inputs(); ++i) {
          context.set_output(i, Tensor::Ints(context.shape(i).dims(), context.output_dtype(i)));
        }
      })
      .NoGrad()
      .Batch(BatchShapes);
}

// `measure` is negative for what a partial shape does not tell.
OpDef& MeasureOp(std::string_view signature, int64_t (*measure)(const Shape&)) {
  return Op(signature)
      .Shape([measure](ShapeContext& context) {
        context.set_output_shape(0, {});
        if (const int64_t value = measure(context.shape(0)); value >= 0 && context.is_tracing()) {
          context.set_output_value(0, Tensor::Int(value, context.output_dtype(0)));
        }
      })
      .Cpu([measure](KernelContext& context) {
        context.set_output(0, Tensor::Int(measure(context.shape(0)), context.output_dtype(0)));
      })
      .NoGrad();
}

Shape BroadcastOfInputs(const ShapeContext& context) {
  return BroadcastShapes(context.ShapeInput(0, "s0"), context.ShapeInput(1, "s1"));
}

// The axes of the broadcast shape over which a gradient is summed to fit an input.
Tensor SummedAxes(const ShapeContext& context, int input) {
  const Shape shape = context.ShapeInput(input);
  Dims axes;
  if (shape != context.ShapeInput(1 - input)) {
    const int rank = BroadcastOfInputs(context).rank(), added = rank - shape.rank();
    for (int axis = 0; axis < rank; ++axis) {
      if (axis < added || shape[axis - added] == 1) axes.push_back(axis);
    }
  }
  return Tensor::Ints(axes, context.dtype(input));
}

void SummedAxesShape(ShapeContext& context) {
  BroadcastOfInputs(context);
  for (int i : {0, 1}) {
    const bool foldable = context.is_tracing() && context.constant(0) && context.constant(1);
    context.set_output_shape(i, {foldable ? SummedAxes(context, i).size() : kUnknownDim});
  }
}

}  // namespace

RF_OP_FAMILY(ShapeOps) {
  ShapesOp("Shape(input: T; out_type: type = int32) -> output: out_type");
  ShapesOp("ShapeN(input: N * T; out_type: type = int32) -> output: N * out_type");

  MeasureOp("Size(input: T; out_type: type = int32) -> output: out_type",
            [](const Shape& shape) { return shape.num_elements(); })
      .Types("out_type", kIndices)
      .Batch(BatchSize);
  MeasureOp("Rank(input: T) -> output: int32", [](const Shape& shape) -> int64_t {
    return shape.rank();
  }).Batch(BatchRank);

  Op("BroadcastArgs(s0: T, s1: T) -> r0: T")
      .Types("T", kIndices)
      .Shape([](ShapeContext& context) { PublishSizes(context, 0, BroadcastOfInputs(context)); })
      .Cpu([](KernelContext& context) {
        context.set_output(0, Tensor::Ints(BroadcastOfInputs(context).dims(), context.dtype(0)));
      })
      .NoGrad();

  Op("BroadcastGradientArgs(s0: T, s1: T) -> r0: T, r1: T")
      .Types("T", kIndices)
      .Shape(SummedAxesShape)
      .Cpu([](KernelContext& context) {
        for (int i : {0, 1}) context.set_output(i, SummedAxes(context, i));
      })
      .NoGrad();
}

}  // namespace rillflow
