// What is left to Eigen. It is slow to compile, so each solver has a file that holds nothing else.
// The matrices are finite and not empty. A block of vectors without columns is not computed. Each
// returns false if its iteration does not converge.
#pragma once

#include "tensorflow/core/kernels/cpu/linalg/matrix.h"

namespace rillflow::linalg {

// Of the real symmetric tridiagonal matrix with these elements on and beside its diagonal.
bool DecomposeTridiagonal(const double* diagonal, const double* beside, double* values,
                          const Block<double>& vectors);

// a = u diag(values) v^T.
bool DecomposeSingular(const Block<double>& a, double* values, const Block<double>& u,
                       const Block<double>& v);

// Replaces `a` by the upper triangle T for which a = basis T basis^H.
bool DecomposeSchur(const Block<Complex128>& a, const Block<Complex128>& basis);

}  // namespace rillflow::linalg
