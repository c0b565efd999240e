// Resizes [batch, height, width, channels] images, which may have any real dtype.
#pragma once

#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/kernels/cpu/image/taps.h"

namespace rillflow::cpu {

// Weighted sums, computed in float32.
void Resample(const Tensor& images, const Taps& rows, const Taps& columns, const Tensor& output);
// For LinearTaps, into float32. Between equal pixels the result is exactly their value.
void Interpolate(const Tensor& images, const Taps& rows, const Taps& columns, const Tensor& output);
// For NearestTaps, into the same dtype.
void PickPixels(const Tensor& images, const Taps& rows, const Taps& columns, const Tensor& output);

}  // namespace rillflow::cpu
