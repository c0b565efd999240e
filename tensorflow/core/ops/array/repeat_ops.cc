// Ops that repeat a tensor.
#include "tensorflow/core/kernels/cpu/movement/rearrange.h"
#include "tensorflow/core/ops/array/batching.h"
#include "tensorflow/core/ops/array/family.h"

namespace rillflow {
namespace {

void BroadcastToShape(ShapeContext& context) {
  const Shape& input = context.shape(0);
  Shape output = context.ShapeInput(1);
  if (!output.has_rank()) return;
  const int added = output.rank() - input.rank();
  for (int axis = 0; axis < input.rank(); ++axis) {
    RF_REQUIRE(added >= 0 && (input[axis] == 1 || Compatible(input[axis], output[added + axis])),
               "the shape ", input, " cannot be broadcast to ", output);
    if (input[axis] != 1 && input[axis] != kUnknownDim) output[added + axis] = input[axis];
  }
  context.set_output_shape(0, std::move(output));
}

void TileShape(ShapeContext& context) {
  const PartialInts multiples = PartialInts::Vector(context, 1, "multiples");
  Shape shape = WithAxisPerEntry(context.shape(0), context.shape(1).dim(0), "multiples");
  for (int axis = 0; axis < shape.rank(); ++axis) {
    shape[axis] = MultiplyDims(shape[axis], multiples.Size(axis, "multiples"));
  }
  context.set_output_shape(0, std::move(shape));
}

// Splits each axis in two, [multiple, size], and sums over the first of each pair.
void TileGrad(GradContext& context) {
  const Value multiples = Cast(context.input(1), kSizeType);
  const Value pairs = Call("Pack", {multiples, context.ShapeOfInput(0, kSizeType)}, {{"axis", 1}});
  const Value axes = Call("Range", {Int(0, kSizeType), CountOf(pairs), Int(2, kSizeType)});
  context.set(0, Call("Sum", {Reshape(context.grad(), Reshape(pairs, {-1})), axes}));
}

Kernel Repeating(void (*repeat)(const Tensor&, const Tensor&)) {
  return [repeat](KernelContext& context) {
    const Tensor& input = context.input(0);
    if (input.size() == context.output_shape(0).num_elements()) {
      context.set_output(0, input.Reshaped(context.output_shape(0)));
    } else {
      repeat(input, context.output());
    }
  };
}

}  // namespace

RF_OP_FAMILY(RepeatOps) {
  Op("BroadcastTo(input: T, shape: Tidx) -> output: T")
      .Types("Tidx", kIndices)
      .Traits(kRearranges)
      .Shape(BroadcastToShape)
      .Cpu(Repeating(Broadcast))
      .Grad([](GradContext& context) { context.set(0, context.Unbroadcast(0, context.grad())); })
      .Batch(BatchBroadcastTo);

  Op("Tile(input: T, multiples: Tmultiples) -> output: T")
      .Types("Tmultiples", kIndices)
      .Traits(kRearranges)
      .Shape(TileShape)
      .Cpu(Repeating(Tile))
      .Grad(TileGrad, SaveInput(1))
      .Batch(BatchTile);
}

}  // namespace rillflow
