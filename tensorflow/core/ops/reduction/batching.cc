#include "tensorflow/core/ops/reduction/batching.h"

namespace rillflow {
namespace {

constexpr DType kSize = DType::kInt64;

// Gives each example a range of segments of its own.
void BatchOwnSegments(BatchContext& context) {
  const Value count = Cast(context.shared(2), kSize), total = count * context.batch_size();
  const Value ids = Cast(context.input(1), kSize), zero = Int(0, kSize);
  Dims column(context.rank(1) + 1, 1);
  column[0] = -1;
  const Value examples = Call("Range", {zero, context.batch_size(), Int(1, kSize)});
  // An id that is out of range must stay so, on the same side.
  const Value inside = ids + Reshape(examples, column) * count;
  const Value bounded = Call("SelectV2", {Call("Less", {ids, count}), inside, total});
  const Value shifted = Call("SelectV2", {Call("Less", {ids, zero}), ids, bounded});
  const Value merged = Apply(context.op(), {context.stacked(0), shifted, total})[0];
  const Value example = Concat({Reshape(count, {1}), DropFirst(ShapeOf(merged, kSize))});
  context.AddOutput(Reshape(merged, context.WithBatchSize(example)));
}

}  // namespace

void BatchL2Loss(BatchContext& context) {
  const DType dtype = context.output_dtype();
  const Value x = Cast(context.input(0), kHalves.contains(dtype) ? DType::kFloat32 : dtype);
  Dims axes;
  for (int axis = 1; axis <= context.rank(0); ++axis) axes.push_back(axis);
  context.AddOutput(Cast(Sum(x * x, axes) * 0.5, dtype));
}

void BatchSegments(BatchContext& context) {
  if (context.is_batched(1) && context.num_inputs() == 3) return BatchOwnSegments(context);
  Values inputs = context.StackInputs(0, 1);
  inputs[0] = MoveAxis(inputs[0], 0, context.rank(1));
  context.AddOutput(MoveAxis(Apply(context.op(), inputs)[0], 1, 0));
}

}  // namespace rillflow
