#include "tensorflow/core/ops/array/batching.h"

#include "tensorflow/core/ops/array/family.h"

namespace rillflow {
namespace {

// The attribute `axis`, which names one of `rank` axes of an example, as an axis of the batch.
Attrs WithShiftedAxis(const BatchContext& context, int rank) {
  const int axis = CanonicalAxis(context.attr("axis").as_int(), rank);
  return Attrs(context.attrs()).Set("axis", axis + 1);
}

// Repeats input `value` up to the shape in input `shape`.
void Spread(BatchContext& context, int value, int shape) {
  const Value& sizes = context.shared(shape);
  const int64_t rank = context.shape(shape).dim(0);
  if (rank < 0) context.Decline();
  context.AddOutput(
      Call("BroadcastTo", {context.Aligned(value, rank), context.WithBatchSize(sizes)}));
}

// Puts a colon before the subscript, which is inputs 1 to 3 and the masks.
void ReapplyStrided(BatchContext& context, Values inputs) {
  for (int i : {1, 2, 3}) inputs[i] = Prepend(i == 3, Cast(context.shared(i), kSizeType));
  Attrs masks;
  for (const char* mask : {"begin_mask", "end_mask"}) {
    masks.Set(mask, context.attr(mask).as_int() << 1 | 1);
  }
  for (const char* mask : {"ellipsis_mask", "new_axis_mask", "shrink_axis_mask"}) {
    masks.Set(mask, context.attr(mask).as_int() << 1);
  }
  context.Reapply(inputs, masks);
}

// Coordinates index leading axes, so a batch that is last rides along.
void ReapplyWithBatchLast(BatchContext& context, Values inputs, int data) {
  inputs[data] = MoveAxis(inputs[data], 0, -1);
  context.AddOutput(MoveAxis(Apply(context.op(), inputs, context.attrs())[0], -1, 0));
}

}  // namespace

void BatchShapes(BatchContext& context) {
  for (int i = 0; i < context.num_inputs(); ++i) {
    context.AddOutput(context.ExampleShape(i, context.output_dtype(i)), /*is_batched=*/false);
  }
}

void BatchSize(BatchContext& context) {
  context.AddOutput(Cast(ProductOf(context.ExampleShape(0)), context.output_dtype()),
                    /*is_batched=*/false);
}

void BatchRank(BatchContext& context) {
  context.AddOutput(RankOf(context.input(0)) - 1, /*is_batched=*/false);
}

void BatchReshape(BatchContext& context) {
  // In an empty batch, -1 could stand for any size.
  const Shape& known = context.output_shape();
  const Value sizes =
      known.is_fully_defined() ? Ints(known.dims(), kSizeType) : Reshape(context.shared(1), {-1});
  context.AddOutput(Reshape(context.stacked(0), context.WithBatchSize(sizes)));
}

void BatchExpandDims(BatchContext& context) {
  context.Reapply({context.input(0), ShiftAxes(context.shared(1), context.rank(0) + 1)});
}

void BatchSqueeze(BatchContext& context) {
  Dims axes = context.attr("squeeze_dims").as_ints();
  for (int64_t& axis : axes) axis = CanonicalAxis(axis, context.rank(0)) + 1;
  if (!axes.empty()) return context.Reapply(context.inputs(), {{"squeeze_dims", axes}});
  // A batch of one must keep its axis.
  if (!context.output_shape().is_fully_defined()) context.Decline();
  BatchReshape(context);
}

void BatchEnsureShape(BatchContext& context) {
  const Shape shape = Concatenate({kUnknownDim}, context.attr("shape").as_shape());
  context.Reapply(context.inputs(), {{"shape", shape}});
}

void BatchTranspose(BatchContext& context) {
  context.Reapply({context.input(0), Prepend(0, ShiftAxes(context.shared(1), context.rank(0)))});
}

void BatchBroadcastTo(BatchContext& context) { Spread(context, /*value=*/0, /*shape=*/1); }
void BatchFill(BatchContext& context) { Spread(context, /*value=*/1, /*shape=*/0); }

void BatchFilledLike(BatchContext& context) {
  const Value like = Constant(Tensor::Zeros(context.output_dtype(), {}));
  const Value element = Apply(context.op(), {like})[0];
  context.AddOutput(Call("Fill", {context.ExampleShape(0), element}), /*is_batched=*/false);
}

void BatchOneHot(BatchContext& context) {
  context.Reapply(context.StackInputs(0, 1), WithShiftedAxis(context, context.rank(0) + 1));
}

void BatchTile(BatchContext& context) {
  context.Reapply({context.input(0), Prepend(1, context.shared(1))});
}

void BatchPad(BatchContext& context) {
  Values inputs = context.StackInputs(0, 1);
  inputs[1] = Concat({Reshape(Ints({0, 0}, inputs[1].dtype()), {1, 2}), inputs[1]});
  context.Reapply(inputs);
}

void BatchPack(BatchContext& context) {
  context.Reapply(context.StackInputs(0, context.num_inputs()),
                  WithShiftedAxis(context, context.rank(0) + 1));
}

void BatchUnpack(BatchContext& context) {
  context.Reapply(context.inputs(), WithShiftedAxis(context, context.rank(0)));
}

void BatchConcat(BatchContext& context) {
  Values inputs = context.StackInputs(0, context.num_inputs() - 1);
  inputs.back() = ShiftAxes(inputs.back(), context.rank(0));
  context.Reapply(inputs);
}

void BatchSlice(BatchContext& context) {
  context.Reapply(
      {context.input(0), Prepend(0, context.shared(1)), Prepend(-1, context.shared(2))});
}

void BatchStridedSlice(BatchContext& context) { ReapplyStrided(context, context.inputs()); }

void BatchStridedSliceGrad(BatchContext& context) {
  Values inputs = context.inputs();
  inputs[0] = context.WithBatchSize(context.shared(0));
  ReapplyStrided(context, inputs);
}

void BatchGather(BatchContext& context) {
  int64_t batch_dims = context.attr("batch_dims").as_int();
  if (batch_dims < 0) batch_dims += context.rank(1);
  const Value& axis = context.shared(2);
  if (batch_dims == 0 && !context.is_batched(0) && axis.constant()) {
    const int place = CanonicalAxis(axis.constant()->IntAt(0), context.rank(0));
    return context.AddOutput(MoveAxis(Call("GatherV2", context.inputs()), place, 0));
  }
  const bool pairs = batch_dims > 0 || context.is_batched(1);
  Values inputs = context.StackInputs(0, pairs ? 2 : 1);
  inputs[2] = ShiftAxes(axis, context.rank(0));
  context.Reapply(inputs, {{"batch_dims", pairs ? batch_dims + 1 : 0}});
}

void BatchResourceGather(BatchContext& context) {
  if (context.attr("batch_dims").as_int() != 0) context.Decline();
  context.Reapply(context.StackInputs(1, 2));
}

void BatchGatherNd(BatchContext& context) {
  if (!context.is_batched(0)) return context.Reapply(context.inputs());
  ReapplyWithBatchLast(context, context.StackInputs(0, 1), 0);
}

void BatchScatterNd(BatchContext& context) {
  Values inputs = context.StackInputs(1, 2);
  // A vector of indices holds a row number each, rather than one set of coordinates.
  if (context.rank(0) < 2) context.Decline();
  inputs[2] = Concat({inputs[2], Reshape(Cast(context.batch_size(), inputs[2].dtype()), {1})});
  ReapplyWithBatchLast(context, inputs, 1);
}

}  // namespace rillflow
