// Pooling of channels-last images. Padding takes no part in a maximum or a mean, and every window
// must hold at least one input.
#pragma once

#include "tensorflow/core/kernels/cpu/nn/windows.h"

namespace rillflow::cpu {

// For float, double and int64_t. A window's winner is its first NaN, or else its first maximum.
template <typename T>
void MaxPool(const Windows& windows, const T* input, T* output);

// For the bits of float16 or bfloat16, which differ only in those of `infinity`.
void MaxPoolHalves(const Windows& windows, int16_t infinity, const int16_t* input, int16_t* output);

// Adds each window's gradient to its winner.
template <typename T>
void MaxPoolGradient(const Windows& windows, const T* input, const T* output_gradient,
                     T* input_gradient);

// Takes from `values`, which has the input's shape, the element at each window's winner.
template <typename T>
void MaxPoolSelect(const Windows& windows, const T* input, const T* values, T* output);

// For float and double.
template <typename T>
void AveragePool(const Windows& windows, const T* input, T* output);

template <typename T>
void AveragePoolGradient(const Windows& windows, const T* output_gradient, T* input_gradient);

}  // namespace rillflow::cpu
