// Batch normalization on cuDNN. Its reserve spaces are those of the CPU's kernel.
#include "tensorflow/core/cuda/ops/cudnn_calls.h"
#include "tensorflow/core/cuda/ops/images.h"
#include "tensorflow/core/cuda/ops/registry.h"
#include "tensorflow/core/ops/window/window.h"

namespace rillflow::cuda {
namespace {

// cuDNN puts the batch on an axis of the grid that is no longer.
constexpr int64_t kLargestBatch = 65535;

// The op's images, with their pixels along one axis.
struct Images {
  explicit Images(const KernelContext& context)
      : channels_first(IsChannelsFirst(context)),
        dtype(context.dtype(0) == DType::kBFloat16 ? DType::kFloat32 : context.dtype(0)),
        moments(context.dtype(2)),
        channels(context.input(2).size()),
        rows(context.input(0).size() / std::max<int64_t>(channels, 1)),
        epsilon(context.attr("epsilon").as_float()) {
    const int64_t given = context.input(0).dim(0);
    const int64_t batch =
        given > kLargestBatch && !channels_first ? 1 : std::max<int64_t>(given, 1);
    shape = channels_first ? Shape{batch, channels, rows / batch, 1}
                           : Shape{batch, rows / batch, 1, channels};
  }

  // With one row, cuDNN's unbiased variance would divide by zero.
  bool is_supported() const {
    return kFullFloats.contains(moments) && rows > 1 && FitsCudnn(shape) &&
           shape[0] <= kLargestBatch && epsilon >= CUDNN_BN_MIN_EPSILON;
  }

  Tensor Staged(const Tensor& images) const { return Aligned(Converted(images, dtype)); }
  Tensor Vector() const { return NewTensor(moments, {channels}); }
  Tensor Scaled(const Tensor& vector, double factor) const {
    return Compute("Mul", {vector, Tensor::Scalar(moments, factor)});
  }

  bool channels_first;
  DType dtype, moments;
  int64_t channels, rows;
  double epsilon;
  Shape shape;
};

struct Descriptors {
  explicit Descriptors(const Images& images)
      : x(images.dtype, images.shape, images.channels_first),
        vector(images.moments, {1, images.channels, 1, 1}, /*channels_first=*/true) {}
  CudnnHandle handle;
  ImageDescriptor x, vector;
};

bool BatchNormGpu(KernelContext& context) {
  const Images images(context);
  if (!images.is_supported()) return false;
  const bool is_training = context.attr("is_training").as_bool();
  const auto vector = [&](int i) { return Aligned(Input(context, i)); };
  const Tensor x = images.Staged(context.input(0)), y = NewTensor(images.dtype, x.shape());
  const Tensor scale = vector(1), offset = vector(2);
  Tensor moments[2];
  for (int i : {0, 1}) {
    moments[i] = is_training ? images.Vector() : vector(3 + i);
    // cuDNN multiplies what they hold by zero.
    if (is_training) FillZeros(moments[i]);
  }
  {
    const Descriptors d(images);
    const void *one = One(images.dtype), *zero = Zero(images.dtype);
    const bool has_run =
        is_training ? RF_TRY_CUDNN(cudnnBatchNormalizationForwardTraining, d.handle,
                                   CUDNN_BATCHNORM_SPATIAL, one, zero, d.x, x.data(), d.x,
                                   y.mutable_data(), d.vector, scale.data(), offset.data(),
                                   /*exponentialAverageFactor=*/1, moments[0].mutable_data(),
                                   moments[1].mutable_data(), images.epsilon, nullptr, nullptr)
                    : RF_TRY_CUDNN(cudnnBatchNormalizationForwardInference, d.handle,
                                   CUDNN_BATCHNORM_SPATIAL, one, zero, d.x, x.data(), d.x,
                                   y.mutable_data(), d.vector, scale.data(), offset.data(),
                                   moments[0].data(), moments[1].data(), images.epsilon);
    if (!has_run) return false;
  }
  context.set_output(0, Converted(y, context.dtype(0)));
  const double weight = is_training ? context.attr("exponential_avg_factor").as_float() : 1;
  for (int i : {0, 1}) {
    context.set_output(
        1 + i, weight == 1 ? moments[i]
                           : Compute("AddV2", {images.Scaled(context.input(3 + i), 1 - weight),
                                               images.Scaled(moments[i], weight)}));
  }
  context.set_output(3, moments[0]);
  context.set_output(
      4, is_training ? images.Scaled(moments[1], (images.rows - 1.0) / images.rows) : moments[1]);
  context.set_output(5, Tensor::Zeros(images.moments, {}));
  return true;
}

bool BatchNormGradGpu(KernelContext& context) {
  const Images images(context);
  if (!images.is_supported()) return false;
  // cuDNN differentiates only through the batch's own moments.
  if (!context.attr("is_training").as_bool()) return RunExpansion(context), true;
  const Tensor y_gradient = images.Staged(context.input(0)), x = images.Staged(context.input(1));
  const Tensor scale = Aligned(Input(context, 2)), mean = Aligned(Input(context, 3));
  const Tensor inverse = Compute(
      "Rsqrt",
      {Compute("AddV2", {context.input(4), Tensor::Scalar(images.moments, images.epsilon)})});
  const Tensor x_gradient = NewTensor(images.dtype, x.shape());
  const Descriptors d(images);
  const void *one = One(images.dtype), *zero = Zero(images.dtype);
  if (!RF_TRY_CUDNN(cudnnBatchNormalizationBackward, d.handle, CUDNN_BATCHNORM_SPATIAL, one, zero,
                    one, zero, d.x, x.data(), d.x, y_gradient.data(), d.x,
                    x_gradient.mutable_data(), d.vector, scale.data(),
                    context.output(1).mutable_data(), context.output(2).mutable_data(),
                    images.epsilon, mean.data(), inverse.data())) {
    return false;
  }
  context.set_output(0, Converted(x_gradient, context.dtype(0)));
  return true;
}

RF_GPU_OPS(BatchNorm) {
  // While training, the running moments may be empty.
  GpuOp("FusedBatchNormV3", BatchNormGpu).TakesEmptyInputs();
  GpuOp("FusedBatchNormGradV3", BatchNormGradGpu).TakesEmptyInputs();
}

}  // namespace
}  // namespace rillflow::cuda
