// Max and average pooling, and their gradients.
#include "tensorflow/core/cuda/ops/registry.h"
#include "tensorflow/core/cuda/programs/launch.h"
#include "tensorflow/core/ops/window/window.h"

namespace rillflow::cuda {
namespace {

// The kernels count in 32 bits.
constexpr int64_t kMostElements = 1 << 30;

bool PoolGpu(KernelContext& context, bool takes_maximum, bool is_gradient) {
  const Shape& shape = is_gradient ? context.output_shape(0) : context.shape(0);
  const int rank = shape.rank();
  const bool channels_first = IsChannelsFirst(context);
  const bool pools_channels = context.attr("ksize").as_ints()[channels_first ? 1 : rank - 1] != 1;
  if (!kFloating.contains(context.output_dtype(0)) || pools_channels) return false;
  const Window window(context, rank - 2);
  const cpu::Windows windows = window.Resolve(shape, window.SpatialEntries(context, "ksize"));
  // An image with its channels first is as many images of one channel.
  const int64_t channels = channels_first ? 1 : windows.channels;
  const int64_t batch = windows.batch * windows.channels / channels;
  if (batch * channels * std::max(windows.input_pixels(), windows.output_pixels()) >
      kMostElements) {
    return false;
  }
  const Tensor images = takes_maximum || !is_gradient ? Input(context, 0) : Tensor();
  const Tensor gradient = is_gradient ? Input(context, context.num_inputs() - 1) : Tensor();
  const Tensor& output = context.output();
  PoolArguments a{images.data(), gradient.data(), output.mutable_data(), int(batch), int(channels)};
  for (int i = 0; i < cpu::Windows::kAxes; ++i) {
    const cpu::WindowAxis& axis = windows.axes[i];
    if (axis.size + axis.stride >= kMostElements / 2) return false;
    a.axes[i] = {int(axis.input), int(axis.output), int(axis.size), int(axis.stride),
                 int(axis.pad_before)};
  }
  Launch(a, BlocksFor(output.size()), "pooling.h", is_gradient ? "PoolGradient" : "Pool",
         output.dtype(), takes_maximum);
  return true;
}

RF_GPU_OPS(Pooling) {
  using std::placeholders::_1;
  for (const char* rank : {"", "3D"}) {
    GpuOp(StrCat("MaxPool", rank), std::bind(PoolGpu, _1, true, false));
    GpuOp(StrCat("MaxPool", rank, "Grad"), std::bind(PoolGpu, _1, true, true));
    GpuOp(StrCat("AvgPool", rank), std::bind(PoolGpu, _1, false, false));
    GpuOp(StrCat("AvgPool", rank, "Grad"), std::bind(PoolGpu, _1, false, true)).HostInputs({0});
  }
}

}  // namespace
}  // namespace rillflow::cuda
