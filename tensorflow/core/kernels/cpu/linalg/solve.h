#pragma once

#include "tensorflow/core/framework/tensor.h"

namespace rillflow {

// Solves matrix x = rhs, or the same with each matrix's adjoint, for a batch of square systems of
// float32, float64 or complex numbers. Throws if a matrix has a pivot that is zero or NaN.
void SolveLinearSystems(const Tensor& matrix, const Tensor& rhs, bool adjoint, const Tensor& x);

}  // namespace rillflow
