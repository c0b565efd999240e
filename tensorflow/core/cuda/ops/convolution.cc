// Convolutions of every kind, brought to the layouts and the even padding that cuDNN takes.
#include "tensorflow/core/cuda/ops/cudnn_convolution.h"
#include "tensorflow/core/cuda/ops/images.h"
#include "tensorflow/core/cuda/ops/registry.h"
#include "tensorflow/core/kernels/cpu/movement/transpose.h"

namespace rillflow::cuda {
namespace {

constexpr int kInput = 0, kFilter = 1, kOutput = 2;

class Convolution {
 public:
  Convolution(KernelContext& context, int computed, bool is_depthwise)
      : context_(context),
        computed_(computed),
        rank_(context.output_shape(0).rank()),
        window_(context, rank_ - 2),
        corner_(rank_, 0) {
    for (int face : {kInput, kFilter, kOutput}) {
      shapes_[face] = face == computed ? context.output_shape(0) : context.shape(face);
    }
    Shape& filter = shapes_[kFilter];
    // A depthwise convolution has a group for each channel.
    if (is_depthwise) filter[3] *= std::exchange(filter[2], 1);
    problem_.computed = static_cast<Face>(computed);
    problem_.groups = shapes_[kInput][window_.channel_axis()] / filter.dim(-2);
    padded_ = shapes_[kInput];
    for (int i = 0; i < rank_ - 2; ++i) AddAxis(i);
  }

  // Tensor cores work with the channels last. cuDNN supports most with them first, in float32.
  bool Run() {
    const DType dtype = context_.output_dtype(0);
    return RunAs(dtype, false) || RunAs(dtype, true) ||
           (kHalves.contains(dtype) && RunAs(DType::kFloat32, true));
  }

 private:
  // What one side's padding has more than the other's becomes part of the input, unless the
  // output is the same without it.
  void AddAxis(int i) {
    const int place = window_.spatial_axis(i);
    const cpu::WindowAxis axis = window_.Axis(i, padded_[place], shapes_[kFilter][i]);
    const int64_t slack = axis.input + 2 * axis.pad_before - (axis.size - 1) * axis.dilation - 1;
    int64_t even = axis.pad_before;
    if (slack < 0 || slack / axis.stride + 1 != axis.output) {
      even = std::min(axis.pad_before, axis.pad_after);
      corner_[place] = axis.pad_before - even;
      padded_[place] += axis.pad_before + axis.pad_after - 2 * even;
    }
    problem_.paddings.push_back(even);
    problem_.strides.push_back(axis.stride);
    problem_.dilations.push_back(axis.dilation);
  }

  // The axes of the op's tensor of this face, in cuDNN's order.
  Dims Order(int face, bool channels_first) const {
    if (face != kFilter) return LayoutChange(rank_, window_.channels_first(), channels_first);
    Dims outputs_first = {rank_ - 1};
    for (int axis = 0; axis < rank_ - 1; ++axis) outputs_first.push_back(axis);
    return Permute(outputs_first, LayoutChange(rank_, false, channels_first));
  }

  Tensor Staged(int face, DType dtype, const Dims& order) const {
    const Shape& shape = face == kInput ? padded_ : shapes_[face];
    if (face == computed_) return NewTensor(dtype, Permute(shape.dims(), order));
    Tensor tensor = Converted(context_.input(face), dtype).Reshaped(shapes_[face]);
    if (face == kInput) tensor = Padded(tensor, corner_, Tensor::Zeros(dtype, {}), shape);
    return Aligned(Permuted(tensor, order));
  }

  bool RunAs(DType dtype, bool channels_first) {
    problem_.channels_first = channels_first;
    for (int face : {kInput, kFilter, kOutput}) {
      problem_.tensors[face] = Staged(face, dtype, Order(face, channels_first));
    }
    if (!problem_.Run()) return false;
    const Tensor& staged = problem_.tensors[computed_];
    const Dims order = Order(computed_, channels_first), strides = Strides(staged.shape().dims());
    Layout layout{0, Dims(rank_)};
    for (int i = 0; i < rank_; ++i) {
      layout.strides[order[i]] = strides[i];
      if (computed_ == kInput) layout.offset += corner_[order[i]] * strides[i];
    }
    const Tensor result = ReadBox(staged, layout, shapes_[computed_]);
    context_.set_output(
        0, Converted(result, context_.output_dtype(0)).Reshaped(context_.output_shape(0)));
    return true;
  }

  KernelContext& context_;
  const int computed_, rank_;
  const Window window_;
  Shape shapes_[3];
  // The input with its uneven padding, and where the input starts in that.
  Shape padded_;
  Dims corner_;
  CudnnConvolution problem_;
};

void ConvolutionOps(std::string_view name, std::string_view revision, bool is_depthwise) {
  const std::string names[] = {StrCat(name, "BackpropInput", revision),
                               StrCat(name, "BackpropFilter", revision), std::string(name)};
  for (int face : {kInput, kFilter, kOutput}) {
    GpuOp(names[face], [face, is_depthwise](KernelContext& context) {
      return kFloating.contains(context.output_dtype(0)) &&
             Convolution(context, face, is_depthwise).Run();
    }).HostInputs({face});
  }
}

RF_GPU_OPS(Convolutions) {
  ConvolutionOps("Conv2D", "", /*is_depthwise=*/false);
  ConvolutionOps("Conv3D", "V2", /*is_depthwise=*/false);
  ConvolutionOps("DepthwiseConv2dNative", "", /*is_depthwise=*/true);
}

}  // namespace
}  // namespace rillflow::cuda
