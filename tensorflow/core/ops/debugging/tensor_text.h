// Tensors as text.
#pragma once

#include "tensorflow/core/framework/tensor.h"

namespace rillflow {

// Nested brackets, with the first and last `edge_items` of each axis, or all if that is negative.
std::string NestedText(const Tensor& tensor, int64_t edge_items);

// The first `count` elements in one pair of brackets, or all if that is negative. Strings are bare.
std::string LeadingText(const Tensor& tensor, int64_t count);

}  // namespace rillflow
