// Solvers for batches of systems, of any floating or complex dtype. Shapes have been checked.
#pragma once

#include "tensorflow/core/framework/tensor.h"

namespace rillflow {

// Solve matrix x = rhs, or the same with each matrix's adjoint. These two throw if a matrix has a
// pivot that is zero or NaN.
void SolveLinearSystems(const Tensor& matrix, const Tensor& rhs, bool adjoint, const Tensor& x);
void InvertMatrices(const Tensor& matrix, bool adjoint, const Tensor& inverse);

// These two broadcast their batches. `bands` has a row for each diagonal, from the highest down,
// in which an element's place is its row in the matrix.
void SolveTriangularSystems(const Tensor& matrix, const Tensor& rhs, bool lower, bool adjoint,
                            const Tensor& x);
void SolveBandedSystems(const Tensor& bands, const Tensor& rhs, bool lower, bool adjoint,
                        const Tensor& x);

// `diagonals` has three bands. A singular system gives NaN, unless tiny pivots are perturbed.
void SolveTridiagonalSystems(const Tensor& diagonals, const Tensor& rhs, bool pivots, bool perturbs,
                             const Tensor& x);

// Each diagonal is a matrix of one row, laid out as above.
void MultiplyTridiagonals(const Tensor& above, const Tensor& main, const Tensor& below,
                          const Tensor& rhs, const Tensor& product);

}  // namespace rillflow
