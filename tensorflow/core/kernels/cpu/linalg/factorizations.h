// Direct factorizations of batches of matrices, of any floating or complex dtype.
#pragma once

#include "tensorflow/core/framework/tensor.h"

namespace rillflow {

// Reads the lower triangles. One that is not positive definite gives a triangle of NaN.
void CholeskyFactors(const Tensor& input, const Tensor& lower);

// Throws if a matrix is singular.
void LuFactors(const Tensor& input, const Tensor& factors, const Tensor& permutation);

// The outputs' shapes say whether Q is square.
void QrFactors(const Tensor& input, const Tensor& q, const Tensor& r);

// If `logarithm` is present, it gets that of each determinant's size, and `value` only the sign.
void Determinants(const Tensor& input, const Tensor& value, const Tensor& logarithm);

}  // namespace rillflow
