// What the ops of connectionist temporal classification share. Their first input holds logits of
// shape [time, batch, classes].
#pragma once

#include <cmath>
#include <limits>

#include "tensorflow/core/ops/sparse/family.h"

namespace rillflow::ctc {

inline constexpr double kLogZero = -std::numeric_limits<double>::infinity();

inline double LogAdd(double a, double b) {
  if (a < b) std::swap(a, b);
  return b == kLogZero ? a : a + std::log1p(std::exp(b - a));
}

// Checks the logits against input `lengths`, and returns their shape.
Shape FramesShape(const ShapeContext& context, int lengths);

// The number of frames of each example, checked against the logits. `code` is for one too large.
Dims ReadLengths(const KernelContext& context, int lengths, Code code);

// The log-softmax of the logits, in float64.
Tensor LogProbabilities(const Tensor& logits);

}  // namespace rillflow::ctc
