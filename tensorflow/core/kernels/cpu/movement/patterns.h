// Kernels that write a regular pattern.
#pragma once

#include <cstdint>

#include "tensorflow/core/framework/tensor.h"

namespace rillflow {

// How many steps of `delta` from `start` stay short of `limit`. Each is one real number, of the
// same dtype. Throws if the steps lead away from the limit, or are too many.
int64_t RangeSize(const Tensor& start, const Tensor& limit, const Tensor& delta);

// Sets output[i] to start + i * delta.
void FillRange(const Tensor& start, const Tensor& delta, const Tensor& output);

// Evenly spaced floating-point numbers, from exactly `start` to exactly `stop`.
void FillEvenlySpaced(const Tensor& start, const Tensor& stop, const Tensor& output);

// `output` has the shape of `indices` with one more axis at `axis`. It gets the element of `on`
// where the position along that axis equals the index, and that of `off` elsewhere.
void OneHot(const Tensor& indices, int axis, const Tensor& on, const Tensor& off,
            const Tensor& output);

}  // namespace rillflow
