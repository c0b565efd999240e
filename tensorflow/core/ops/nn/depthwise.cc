// Convolution that filters each channel by itself.
#include "tensorflow/core/kernels/cpu/nn/depthwise.h"

#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/ops/convolution/family.h"

namespace rillflow {
namespace {

int64_t OutputChannels(int64_t channels, const Shape& input, const Shape& filter) {
  RF_REQUIRE(Compatible(channels, filter.dim(-2)), "the input has ", channels,
             " channels but the filter expects ", filter.dim(-2), " (input ", input, ", filter ",
             filter, ")");
  return MultiplyDims(MergeDims(channels, filter.dim(-2)), filter.dim(-1));
}

template <typename T>
void ComputeAs(Face computed, const cpu::Windows& windows, const ConvolutionTensors& tensors) {
  const auto& [input, filter, output] = tensors;
  const auto run = [&](auto kernel, const Tensor& a, const Tensor& b, const Tensor& result) {
    kernel(windows, filter.dim(-1), a.data<T>(), b.data<T>(), result.mutable_data<T>());
  };
  if (computed == Face::kInput) return run(cpu::DepthwiseInputGradient<T>, filter, output, input);
  if (computed == Face::kFilter) return run(cpu::DepthwiseFilterGradient<T>, input, output, filter);
  cpu::DepthwiseConvolve(windows, filter.dim(-1), input.data<T>(), filter.data<T>(),
                         output.mutable_data<T>());
}

void Compute(Face computed, const cpu::Windows& windows, const ConvolutionTensors& tensors) {
  const bool is_single = tensors.filter.dtype() == DType::kFloat32;
  (is_single ? ComputeAs<float> : ComputeAs<double>)(computed, windows, tensors);
}

constexpr ConvolutionFamily kDepthwise = {
    .name = "DepthwiseConv2dNative",
    .attributes =
        "strides: list(int), padding: {'SAME', 'VALID', 'EXPLICIT'}, "
        "explicit_paddings: list(int) = [], data_format: {'NHWC', 'NCHW'} = 'NHWC', "
        "dilations: list(int) = [1, 1, 1, 1]",
    .spatial_rank = 2,
    .dtypes = kFloating,
    .output_channels = OutputChannels,
    .compute = Compute,
};

RF_OP_FAMILY(Depthwise) { DefineConvolutionOps(kDepthwise); }

}  // namespace
}  // namespace rillflow
