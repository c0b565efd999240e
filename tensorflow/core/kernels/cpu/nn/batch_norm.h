// Batch normalization of a [rows, channels] matrix, for float and double. Every other array has one
// element per channel.
#pragma once

#include <cstdint>

namespace rillflow::cpu {

template <typename T>
struct BatchNorm {
  // Writes the mean and the biased variance of each channel, which are NaN if there are no rows.
  // The variance sums squared deviations, so a large mean does not cancel it.
  void Moments(T* batch_mean, T* batch_variance) const;

  // y = (x - mean) / sqrt(variance + epsilon) * scale + offset
  void Normalize(const T* offset, T* y) const;

  // With `is_training`, `mean` and `variance` are the moments of x, and depend on it.
  void Gradient(const T* y_gradient, bool is_training, T* x_gradient, T* scale_gradient,
                T* offset_gradient) const;

  int64_t rows;
  int64_t channels;
  double epsilon;
  const T* x;
  const T* scale;
  const T* mean;
  const T* variance;
};

extern template struct BatchNorm<float>;
extern template struct BatchNorm<double>;

}  // namespace rillflow::cpu
