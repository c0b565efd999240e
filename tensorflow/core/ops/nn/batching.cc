#include "tensorflow/core/ops/nn/batching.h"

namespace rillflow {
namespace {

int ChannelAxis(const BatchContext& context) {
  return context.attr("data_format").as_string() == "NCHW" ? 1 : context.rank(0) - 1;
}

}  // namespace

void BatchBiasAdd(BatchContext& context) {
  const int channels = ChannelAxis(context);
  Value bias = context.Aligned(1, channels + 1);
  for (int axis = channels + 1; axis < context.rank(0); ++axis) {
    bias = Call("ExpandDims", {bias, Int(-1)});
  }
  context.AddOutput(context.input(0) + bias);
}

void BatchBiasAddGrad(BatchContext& context) {
  Dims axes;
  for (int axis = 0; axis < context.rank(0); ++axis) {
    if (axis != ChannelAxis(context)) axes.push_back(axis + 1);
  }
  context.AddOutput(Sum(context.input(0), axes));
}

void BatchCrossEntropy(BatchContext& context) {
  const Value example = Call("BroadcastArgs", {context.ExampleShape(0), context.ExampleShape(1)});
  const Value shape = context.WithBatchSize(example);
  BatchValues inputs;
  for (int i : {0, 1})
    inputs.push_back({Call("BroadcastTo", {context.Aligned(i, 2), shape}), true});
  BatchContext broadcast(context.op(), context.attrs(), inputs, {}, context.batch_size());
  BatchByMerging(0, 2)(broadcast);
  context.outputs() = std::move(broadcast.outputs());
}

}  // namespace rillflow
