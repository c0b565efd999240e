// Adding a bias to each channel.
#include "tensorflow/core/kernels/cpu/elementwise/broadcast.h"
#include "tensorflow/core/kernels/cpu/elementwise/formula.h"
#include "tensorflow/core/kernels/cpu/reduction/reduce.h"
#include "tensorflow/core/ops/nn/batching.h"
#include "tensorflow/core/ops/window/window.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {
namespace {

int ChannelAxis(const ShapeContext& context) {
  return IsChannelsFirst(context) ? 1 : context.shape(0).rank() - 1;
}

void BiasAddShape(ShapeContext& context) {
  Shape shape = context.shape(0);
  RequireMinRank(shape, 2, "the value");
  const int64_t biases = WithRank(context.shape(1), 1, "the bias")[0];
  if (shape.has_rank()) {
    int64_t& channels = shape[ChannelAxis(context)];
    RF_REQUIRE(Compatible(channels, biases), "the value has ", channels,
               " channels but the bias has ", biases, " (value ", shape, ")");
    channels = MergeDims(channels, biases);
  }
  context.set_output_shape(0, std::move(shape));
}

LoopStep BiasAddLoop(const ShapeContext& context) {
  // Only a bias along the last axis broadcasts as it is.
  if (IsChannelsFirst(context) && context.shape(0).rank() != 2) return {};
  return {.loop = FormulaLoop(Formula::kAdd, context.dtype(0))};
}

void BiasAddCpu(KernelContext& context) {
  const Tensor& value = context.input(0);
  Dims aligned(value.rank() - ChannelAxis(context), 1);
  aligned[0] = context.input(1).size();
  const Tensor bias = context.input(1).Reshaped(std::move(aligned));
  RunLoop(FormulaLoop(Formula::kAdd, value.dtype()), {&value, &bias}, context.output());
}

void BiasAddGrad(GradContext& context) {
  const Value gradient = context.grad();
  context.set(0, gradient);
  if (context.needs(1)) context.set(1, Call("BiasAddGrad", {gradient}, context.attrs()));
}

void BiasAddGradShape(ShapeContext& context) {
  RequireMinRank(context.shape(0), 2, "out_backprop");
  context.set_output_shape(0, {context.shape(0).dim(ChannelAxis(context))});
}

void BiasAddGradCpu(KernelContext& context) {
  const Tensor& gradient = context.input(0);
  Reduce(Reducer::kSum, gradient.dtype(), gradient.data(), gradient.shape().dims(),
         AxisSet().set().reset(ChannelAxis(context)), context.output().mutable_data());
}

void BiasAddGradGrad(GradContext& context) {
  const Value zeros = Zeros(context.input_dtype(0), context.ShapeOfInput(0, DType::kInt64));
  context.set(0, Call("BiasAdd", {zeros, context.grad()}, context.attrs()));
}

RF_OP_FAMILY(Bias) {
  Op("BiasAdd(value: T, bias: T; data_format: {'NHWC', 'NCHW'} = 'NHWC') -> output: T")
      .Types("T", kNumeric)
      .Shape(BiasAddShape)
      .Cpu(BiasAddCpu)
      .Fusible(BiasAddLoop)
      .Grad(BiasAddGrad)
      .Batch(BatchBiasAdd);
  Op("BiasAddGrad(out_backprop: T; data_format: {'NHWC', 'NCHW'} = 'NHWC') -> output: T")
      .Types("T", kNumeric)
      .Shape(BiasAddGradShape)
      .Cpu(BiasAddGradCpu)
      .Grad(BiasAddGradGrad)
      .Batch(BatchBiasAddGrad);
}

}  // namespace
}  // namespace rillflow
