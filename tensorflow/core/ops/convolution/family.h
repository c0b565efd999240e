// A convolution and its two gradients are the three faces of one trilinear form in an input, a
// filter and an output. So they share their checks, and each is differentiated with the other two.
#pragma once

#include <string_view>

#include "tensorflow/core/ops/window/window.h"

namespace rillflow {

// All three ops take their inputs in this order, with only the shape of the one that they compute.
enum class Face { kInput, kFilter, kOutput };

// None is empty. They are staged: of the dtype to compute in, and with the channels last.
struct ConvolutionTensors {
  const Tensor& input;
  const Tensor& filter;
  const Tensor& output;
};

struct ConvolutionFamily {
  // The forward op's. The others add "BackpropInput" and "BackpropFilter", and "V2" in 3-D.
  std::string_view name;
  // As written in a signature.
  std::string_view attributes;
  int spatial_rank;
  DTypeSet dtypes;
  // Checks the input's channels against the filter and gives the output's. Any may be unknown.
  int64_t (*output_channels)(int64_t input_channels, const Shape& input, const Shape& filter);
  // Writes the tensor of face `computed` from the other two.
  void (*compute)(Face computed, const cpu::Windows& windows, const ConvolutionTensors& tensors);
};

// Adds the three records. `family` must last as long as they do.
void DefineConvolutionOps(const ConvolutionFamily& family);

}  // namespace rillflow
