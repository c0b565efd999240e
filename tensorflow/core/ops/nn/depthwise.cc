// Depthwise convolution. It and its two gradients are the three faces of one trilinear form, so
// each is differentiated with the other two.
#include "tensorflow/core/kernels/cpu/nn/depthwise.h"

#include <cstring>

#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/ops/window/staging.h"
#include "tensorflow/core/ops/window/window.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {
namespace {

constexpr int kSpatialRank = 2;

Shape ConvolvedShape(const OpContext& context, const Shape& input_shape,
                     const Shape& filter_shape) {
  const Window window(context, kSpatialRank);
  const Shape input = WithRank(input_shape, window.rank(), "the input");
  const Shape filter = WithRank(filter_shape, window.rank(), "the filter");
  const int64_t channels = input[window.channel_axis()];
  RF_REQUIRE(Compatible(channels, filter.dim(-2)), "the input has ", channels,
             " channels but the filter expects ", filter.dim(-2), " (input ", input, ", filter ",
             filter, ")");
  return window.OutputShape(input, filter.dims(),
                            MultiplyDims(MergeDims(channels, filter.dim(-2)), filter.dim(-1)));
}

void CheckBackprop(const ShapeContext& context, const Shape& input, const Shape& filter) {
  const Shape output = ConvolvedShape(context, input, filter);
  RF_REQUIRE(Compatible(output, context.shape(2)), "out_backprop must have shape ", output,
             ", but has ", context.shape(2), " (input ", input, ", filter ", filter, ")");
}

void ForwardShape(ShapeContext& context) {
  context.set_output_shape(0, ConvolvedShape(context, context.shape(0), context.shape(1)));
}

void BackpropInputShape(ShapeContext& context) {
  const Shape input = WithRank(context.ShapeInput(0, "input_sizes"), kSpatialRank + 2, "the input");
  CheckBackprop(context, input, context.shape(1));
  context.set_output_shape(0, input);
}

void BackpropFilterShape(ShapeContext& context) {
  const Shape filter =
      WithRank(context.ShapeInput(1, "filter_sizes"), kSpatialRank + 2, "the filter");
  CheckBackprop(context, context.shape(0), filter);
  context.set_output_shape(0, filter);
}

// The inputs of all three ops lie in this order, where the one to compute is only a shape.
enum Face { kInput, kFilter, kOutput };

template <Face kComputed>
void DepthwiseCpu(KernelContext& context) {
  if (context.output().size() == 0) return;
  const Window window(context, kSpatialRank);
  const auto is_transposed = [&](Face face) { return face != kFilter && window.channels_first(); };
  const auto shape = [&](Face face) -> const Shape& {
    return face == kComputed ? context.output_shape(0) : context.shape(face);
  };
  SmallVector<Tensor, 2> given;
  for (Face face : {kInput, kFilter, kOutput}) {
    if (face != kComputed) given.push_back(StageInput(context.input(face), is_transposed(face)));
  }
  if (given[0].size() == 0 || given[1].size() == 0) {
    std::memset(context.output().mutable_data(), 0, context.output().bytes());
    return;
  }
  const StagedOutput output(context, 0, is_transposed(kComputed));
  VisitDType<kFullFloats>(output.tensor().dtype(), [&]<typename T>() {
    constexpr auto kKernel = kComputed == kInput    ? cpu::DepthwiseInputGradient<T>
                             : kComputed == kFilter ? cpu::DepthwiseFilterGradient<T>
                                                    : cpu::DepthwiseConvolve<T>;
    kKernel(window.Resolve(shape(kInput), shape(kFilter).dims()), shape(kFilter).dim(-1),
            given[0].data<T>(), given[1].data<T>(), output.data<T>());
  });
  output.Finish();
}

template <Face kComputed>
void DepthwiseGrad(GradContext& context) {
  const Value gradient = context.grad();
  const auto value = [&](Face face) { return face == kComputed ? gradient : context.input(face); };
  const auto differentiate = [&](Face face, std::string_view op, auto... inputs) {
    if (face != kComputed && context.needs(face)) {
      const auto argument = [&](Face input) {
        return input == face ? context.ShapeOfInput(face) : value(input);
      };
      context.set(face, Call(op, {argument(inputs)...}, context.attrs()));
    }
  };
  differentiate(kInput, "DepthwiseConv2dNativeBackpropInput", kInput, kFilter, kOutput);
  differentiate(kFilter, "DepthwiseConv2dNativeBackpropFilter", kInput, kFilter, kOutput);
  differentiate(kOutput, "DepthwiseConv2dNative", kInput, kFilter);
}

template <Face kComputed>
OpDef& DepthwiseOp(std::string_view name_and_inputs) {
  return Op(StrCat(name_and_inputs,
                   "; strides: list(int), padding: {'SAME', 'VALID', 'EXPLICIT'}, "
                   "explicit_paddings: list(int) = [], data_format: {'NHWC', 'NCHW'} = 'NHWC', "
                   "dilations: list(int) = [1, 1, 1, 1]) -> output: T"))
      .Types("T", kFloating)
      .Cpu(DepthwiseCpu<kComputed>)
      .Grad(DepthwiseGrad<kComputed>, kSaveInputs);
}

RF_OP_FAMILY(Depthwise) {
  DepthwiseOp<kOutput>("DepthwiseConv2dNative(input: T, filter: T").Shape(ForwardShape);
  DepthwiseOp<kInput>(
      "DepthwiseConv2dNativeBackpropInput(input_sizes: int32, filter: T, out_backprop: T")
      .Shape(BackpropInputShape);
  DepthwiseOp<kFilter>(
      "DepthwiseConv2dNativeBackpropFilter(input: T, filter_sizes: int32, out_backprop: T")
      .Shape(BackpropFilterShape);
}

}  // namespace
}  // namespace rillflow
