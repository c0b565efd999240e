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
  // Without its bias and residual.
  gemm::Epilogue<float> epilogue;
};

// Any but the input may be absent. The filter is needed unless it is packed for direct convolution.
struct LayerOperands {
  Value input;
  Value filter;
  // For each output channel. It multiplies the filter.
  Value scale;
  // From PackFilter, of the scaled filter.
  Value packed;
  Value bias;
  Value residual;
};

// Puts a filter in the form that a layer that is not depthwise reads fastest.
Value PackFilter(const Layer& layer, const Value& filter);

Value ApplyLayer(const Layer& layer, const LayerOperands& operands);

// Whether the node is a layer that spends little on its filter. It takes any number of images.
bool IsLightLayer(const Node& node);
bool LayerInputHoldsImages(const Node& node, int input);

// The shape function of an op whose attribute `shape` is its output's.
void ShapeFromAttribute(ShapeContext& context);

// The gradients of a layer with a tile, given that of its sums.
Value WinogradInputGradient(const Layer& layer, const Value& filter, const Value& gradient);
Value WinogradFilterGradient(const Layer& layer, const Value& input, const Value& gradient);

}  // namespace rillflow
