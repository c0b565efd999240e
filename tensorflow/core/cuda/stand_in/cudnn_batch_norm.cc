// cuDNN's spatial batch normalization.
#include <cmath>

#include "tensorflow/core/cuda/stand_in/cudnn_tensors.h"

using namespace stand_in;

namespace {

struct Channel {
  // The mean of term(offset) over the channel's elements.
  double Mean(auto term) const {
    double sum = 0;
    for (long i = 0; i < count(); ++i) {
      sum += term(images.Offset(i / images.pixels(), index, i % images.pixels()));
    }
    return sum / count();
  }

  void Write(void* result, auto value) const {
    Mean([&](long at) { return images.type.Store(result, at, value(at)), 0; });
  }

  void Normalize(const void* x, void* y, const void* scale, const void* bias, double mean,
                 double deviation) const {
    Write(y, [&](long at) { return (Element(x, at) - mean) / deviation * Get(scale) + Get(bias); });
  }

  long count() const { return images.size() / images.sizes[1]; }
  double Element(const void* data, long at) const { return images.type.Load(data, at); }
  double Get(const void* vector) const { return moments.Load(vector, index); }
  void Set(void* vector, double value) const { moments.Store(vector, index, value); }

  cudnnTensorStruct images;
  FloatType moments;
  long index;
};

cudnnStatus_t QueueChannels(cudnnHandle_t handle, bool is_valid, cudnnTensorStruct images,
                            std::initializer_list<const void*> image_data, cudnnTensorStruct vector,
                            std::initializer_list<const void*> vector_data, auto visit) {
  const auto lock = Lock();
  if (!is_valid || images.type.is_brain || vector.type.bytes != (images.type.bytes == 8 ? 8 : 4) ||
      vector.rank != images.rank || vector.size() != images.sizes[1] ||
      vector.size() != vector.sizes[1]) {
    return CUDNN_STATUS_BAD_PARAM;
  }
  for (const void* data : image_data) images.Check(data);
  for (const void* data : vector_data) vector.Check(data);
  Count("launches");
  Queue(handle->stream, [=] {
    for (long i = 0; i < images.sizes[1]; ++i) visit(Channel{images, vector.type, i});
  });
  return CUDNN_STATUS_SUCCESS;
}

}  // namespace

cudnnStatus_t cudnnBatchNormalizationForwardTraining(
    cudnnHandle_t handle, cudnnBatchNormMode_t mode, const void* alpha, const void* beta,
    cudnnTensorDescriptor_t images, const void* x, cudnnTensorDescriptor_t, void* y,
    cudnnTensorDescriptor_t vector, const void* scale, const void* bias, double factor,
    void* running_mean, void* running_variance, double epsilon, void* saved_mean,
    void* saved_inverse) {
  const bool is_valid = mode == CUDNN_BATCHNORM_SPATIAL && Overwrites(*images, alpha, beta) &&
                        !saved_mean && !saved_inverse;
  const auto train = [=](const Channel& c) {
    const double mean = c.Mean([&](long at) { return c.Element(x, at); });
    const double variance = c.Mean([&](long at) { return std::pow(c.Element(x, at) - mean, 2); });
    c.Normalize(x, y, scale, bias, mean, std::sqrt(variance + epsilon));
    c.Set(running_mean, c.Get(running_mean) * (1 - factor) + mean * factor);
    c.Set(running_variance,
          c.Get(running_variance) * (1 - factor) + variance * c.count() / (c.count() - 1) * factor);
  };
  return QueueChannels(handle, is_valid, *images, {x, y}, *vector,
                       {scale, bias, running_mean, running_variance}, train);
}

cudnnStatus_t cudnnBatchNormalizationForwardInference(
    cudnnHandle_t handle, cudnnBatchNormMode_t mode, const void* alpha, const void* beta,
    cudnnTensorDescriptor_t images, const void* x, cudnnTensorDescriptor_t, void* y,
    cudnnTensorDescriptor_t vector, const void* scale, const void* bias, const void* mean,
    const void* variance, double epsilon) {
  return QueueChannels(
      handle, mode == CUDNN_BATCHNORM_SPATIAL && Overwrites(*images, alpha, beta), *images, {x, y},
      *vector, {scale, bias, mean, variance}, [=](const Channel& c) {
        c.Normalize(x, y, scale, bias, c.Get(mean), std::sqrt(c.Get(variance) + epsilon));
      });
}

cudnnStatus_t cudnnBatchNormalizationBackward(
    cudnnHandle_t handle, cudnnBatchNormMode_t mode, const void* alpha, const void* beta,
    const void* vector_alpha, const void* vector_beta, cudnnTensorDescriptor_t images,
    const void* x, cudnnTensorDescriptor_t, const void* dy, cudnnTensorDescriptor_t, void* dx,
    cudnnTensorDescriptor_t vector, const void* scale, void* scale_gradient, void* bias_gradient,
    double, const void* mean, const void* inverse) {
  const bool is_valid = mode == CUDNN_BATCHNORM_SPATIAL && Overwrites(*images, alpha, beta) &&
                        Overwrites(*images, vector_alpha, vector_beta);
  const auto differentiate = [=](const Channel& c) {
    const auto normal = [&](long at) { return (c.Element(x, at) - c.Get(mean)) * c.Get(inverse); };
    const double shift = c.Mean([&](long at) { return c.Element(dy, at); });
    const double slope = c.Mean([&](long at) { return c.Element(dy, at) * normal(at); });
    c.Write(dx, [&](long at) {
      return (c.Element(dy, at) - shift - normal(at) * slope) * c.Get(scale) * c.Get(inverse);
    });
    c.Set(bias_gradient, shift * c.count());
    c.Set(scale_gradient, slope * c.count());
  };
  return QueueChannels(handle, is_valid, *images, {x, dy, dx}, *vector,
                       {scale, scale_gradient, bias_gradient, mean, inverse}, differentiate);
}
