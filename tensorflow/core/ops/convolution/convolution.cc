// Ordinary and grouped convolution.
#include "tensorflow/core/kernels/cpu/convolution/convolution.h"

#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/ops/convolution/family.h"
#include "tensorflow/core/ops/nested/run_kernel.h"

namespace rillflow {
namespace {

int64_t OutputChannels(int64_t input_channels, const Shape& input, const Shape& filter) {
  const int64_t group_inputs = filter.dim(-2), output_channels = filter.dim(-1);
  RF_REQUIRE(group_inputs != 0 && input_channels != 0,
             "the input and the filter must have input channels (input ", input, ", filter ",
             filter, ")");
  if (group_inputs < 0 || input_channels < 0) return output_channels;
  RF_REQUIRE(input_channels % group_inputs == 0, "the input has ", input_channels,
             " channels but the filter expects ", group_inputs, " or a multiple of that (input ",
             input, ", filter ", filter, ")");
  const int64_t groups = input_channels / group_inputs;
  RF_REQUIRE(output_channels < 0 || output_channels % groups == 0, "the filter's ", output_channels,
             " output channels cannot be shared among ", groups, " groups (input ", input,
             ", filter ", filter, ")");
  return output_channels;
}

template <typename T>
void ComputeAs(Face computed, const ConvolutionShape& shape, const ConvolutionTensors& tensors) {
  T* input = tensors.input.mutable_data<T>();
  T* filter = tensors.filter.mutable_data<T>();
  T* output = tensors.output.mutable_data<T>();
  switch (computed) {
    case Face::kInput:
      return ConvolveToInput(shape, output, filter, input);
    case Face::kFilter:
      return ConvolveToFilter(shape, input, output, filter);
    case Face::kOutput:
      return Convolve(shape, input, filter, output);
  }
}

// Doubles hold every int32 sum that does not overflow.
void ComputeIntegers(Face computed, const ConvolutionShape& shape,
                     const ConvolutionTensors& tensors) {
  const Tensor* integers[] = {&tensors.input, &tensors.filter, &tensors.output};
  const int result = static_cast<int>(computed);
  Tensor doubles[3];
  for (int i = 0; i < 3; ++i) {
    doubles[i] = Tensor(DType::kFloat64, integers[i]->shape());
    if (i != result) nested::ConvertInto(*integers[i], doubles[i]);
  }
  ComputeAs<double>(computed, shape, {doubles[0], doubles[1], doubles[2]});
  nested::ConvertInto(doubles[result], *integers[result]);
}

void Compute(Face computed, const cpu::Windows& windows, const ConvolutionTensors& tensors) {
  const Tensor& filter = tensors.filter;
  const ConvolutionShape shape = ConvolutionShapeOf(windows, filter.shape().dims());
  if (filter.dtype() == DType::kFloat32) return ComputeAs<float>(computed, shape, tensors);
  if (filter.dtype() == DType::kFloat64) return ComputeAs<double>(computed, shape, tensors);
  ComputeIntegers(computed, shape, tensors);
}

constexpr ConvolutionFamily kConv2D = {
    .name = "Conv2D",
    .attributes =
        "strides: list(int), padding: {'SAME', 'VALID', 'EXPLICIT'}, "
        "use_cudnn_on_gpu: bool = true, explicit_paddings: list(int) = [], "
        "data_format: {'NHWC', 'NCHW'} = 'NHWC', dilations: list(int) = [1, 1, 1, 1]",
    .spatial_rank = 2,
    .dtypes = kFloating | DType::kInt32,
    .output_channels = OutputChannels,
    .compute = Compute,
};

constexpr ConvolutionFamily kConv3D = {
    .name = "Conv3D",
    .attributes =
        "strides: list(int), padding: {'SAME', 'VALID'}, "
        "data_format: {'NDHWC', 'NCDHW'} = 'NDHWC', dilations: list(int) = [1, 1, 1, 1, 1]",
    .spatial_rank = 3,
    .dtypes = kFloating,
    .output_channels = OutputChannels,
    .compute = Compute,
};

RF_OP_FAMILY(Convolution) {
  DefineConvolutionOps(kConv2D);
  DefineConvolutionOps(kConv3D);
}

}  // namespace
}  // namespace rillflow
