// Plan-only ops for a float32 convolution together with the work around it.
#pragma once

#include "tensorflow/core/graph/graph.h"
#include "tensorflow/core/kernels/cpu/convolution/convolution.h"
#include "tensorflow/core/kernels/cpu/nn/windows.h"
#include "tensorflow/core/runtime/apply.h"

namespace rillflow {

// A filter of this many weights is costly to keep twice, or to read again for every few images.
inline constexpr int64_t kLargeFilter = 200'000;

// What is settled when compiling. No tensor is empty, and the channels are last.
struct Layer {
  cpu::Windows windows;
  Shape filter;
  Shape output;
  bool is_depthwise = false;
  // The side of Winograd's tiles, or 0.
  int tile = 0;
  // Without its scale, bias and residual.
  gemm::Epilogue<float> epilogue;
};

// The last three may be absent.
struct LayerOperands {
  Value input;
  // It may come from PackFilter, if the layer is not depthwise and has no tile.
  Value filter;
  Value scale;
  Value bias;
  Value residual;
};

// Puts a filter in the form that the GEMM engine reads fastest.
Value PackFilter(const Layer& layer, const Value& filter);

// If nothing else reads the input, the layer that makes it may become part of this one.
Value ApplyLayer(const Layer& layer, const LayerOperands& operands, bool is_only_reader = false);

// Whether the node is a layer that spends little on its filter. It takes any number of images.
bool IsLightLayer(const Node& node);
bool LayerInputHoldsImages(const Node& node, int input);

// For a layer with a tile, given the gradient of its sums.
Value WinogradFilterGradient(const Layer& layer, const Value& input, const Value& gradient);

}  // namespace rillflow
