// Iterative decompositions of batches of matrices, computed in double precision. A matrix that is
// not finite gives NaN. Absent outputs are not computed.
#pragma once

#include "tensorflow/core/framework/tensor.h"

namespace rillflow {

// Reads the lower triangles. The values ascend.
void HermitianEigensystems(const Tensor& input, const Tensor& values, const Tensor& vectors);

// The outputs are complex, and the values' sizes ascend.
void GeneralEigensystems(const Tensor& input, const Tensor& values, const Tensor& vectors);

// The values descend. The shapes of `u` and `v` say whether they are square.
void SingularSystems(const Tensor& input, const Tensor& values, const Tensor& u, const Tensor& v);

// Minimizes |matrix x - rhs|^2 + penalty |x|^2, and among equals |x|.
void SolveLeastSquares(const Tensor& matrix, const Tensor& rhs, double penalty, const Tensor& x);

// The principal ones. A real matrix that has no real root gives NaN.
void MatrixSquareRoots(const Tensor& input, const Tensor& output);
void MatrixLogarithms(const Tensor& input, const Tensor& output);

}  // namespace rillflow
