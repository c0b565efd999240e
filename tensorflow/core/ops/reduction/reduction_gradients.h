// The gradients of the ops that reduce input 0 over the axes in input 1.
#pragma once

#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {

void SumGrad(GradContext& context);
void MeanGrad(GradContext& context);
void ProdGrad(GradContext& context);
// For Max and Min. Equal extremes share the gradient evenly.
void ExtremeGrad(GradContext& context);
void EuclideanNormGrad(GradContext& context);

// The number of elements that a vector of sizes describes.
Value ElementsOf(const Value& shape);
// `total` / `part` for two such numbers, and zero if both are.
Value CountRatio(const Value& total, const Value& part);

}  // namespace rillflow
