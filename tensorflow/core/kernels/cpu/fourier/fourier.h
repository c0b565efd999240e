// Discrete Fourier transforms of any length, in n log n. The inverses divide by the length.
#pragma once

#include "tensorflow/core/framework/tensor.h"

namespace rillflow::cpu {

// Transforms a complex tensor along `axis`, into one of the same shape, which may be itself.
void Fourier(const Tensor& input, int axis, bool is_inverse, const Tensor& output);

// Along `axis`, from n real numbers to the first n / 2 + 1 of their transform, and back.
void RealFourier(const Tensor& signal, int axis, const Tensor& spectrum);
void InverseRealFourier(const Tensor& spectrum, int axis, const Tensor& signal);

}  // namespace rillflow::cpu
