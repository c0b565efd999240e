// What the rewrites of convolutions and poolings look for around a node.
#pragma once

#include <optional>
#include <unordered_set>
#include <vector>

#include "tensorflow/core/compiler/rewriting.h"
#include "tensorflow/core/kernels/cpu/gemm/epilogue.h"
#include "tensorflow/core/kernels/cpu/nn/windows.h"

namespace rillflow {

inline const Shape& ShapeOf(Output value) { return value.info().shape; }

// Whether the node makes float32 with the channels last, and all its tensors have known sizes and
// some elements.
bool IsPlainWindowOp(const Node& node);

// The node's windows over `input`. `sizes` starts with their lengths.
cpu::Windows WindowsOf(const Node& node, const Shape& input, IntSpan sizes);

// If `input` is images with a border of zeros added, makes that the padding of `windows`, and
// returns the images without it. Otherwise returns `input`.
Output AbsorbPadding(Output input, cpu::Windows& windows);

// The nodes after a convolution that can be done with it: first those that scale and shift each
// channel, then the addition of another tensor, then activations.
struct Tail {
  struct Step {
    enum Kind { kAdd, kSubtract, kMultiply, kDivide, kNormalize } kind;
    // Where its operands start: one, or a batch normalization's scale, offset, mean and variance.
    int first_operand;
    double epsilon = 0;
  };
  // Each is absent, or a vector of channels.
  struct Affine {
    Value scale;
    Value bias;
  };

  // Takes no node that is in `taken`, and adds its own to that.
  Tail(Rewriter& rewriter, const Node& convolution, std::unordered_set<const Node*>& taken);

  // The steps as one, given the values of `operands`.
  Affine Fold(ValueSpan values) const;

  const Node* last;
  int64_t channels;
  std::vector<Step> steps;
  std::vector<Output> operands;

  std::optional<Output> residual;
  gemm::Epilogue<float> epilogue;

 private:
  bool TakeAffine(Rewriter& rewriter, const Node& node);
  bool TakeResidual(const Node& node);
  bool TakeActivation(const Node& node);
};

}  // namespace rillflow
