// Triangular solves, Cholesky and LU of one matrix, in place. Each halves its problem until it is
// small, which leaves nearly all the work to matrix products.
#pragma once

#include "tensorflow/core/kernels/cpu/linalg/matrix.h"

namespace rillflow::linalg {

// The part of a matrix that is read. kUnitLower takes the diagonal for ones.
enum class Triangle { kLower, kUnitLower, kUpper };

// b = a^-1 b.
template <typename T>
void SolveTriangle(const OperandOf<T>& a, Triangle triangle, const Block<T>& b);

// Replaces the upper triangle of a Hermitian matrix by U, where a = U^H U, and spoils the rest.
// Returns false if the matrix is not positive definite.
template <typename T>
bool FactorCholesky(const Block<T>& a);

// With partial pivoting: row i of L U is row order[i] of the square matrix. A zero pivot stays in
// U. Returns the sign of the permutation.
template <typename T>
int FactorLu(const Block<T>& a, int64_t* order);

}  // namespace rillflow::linalg
