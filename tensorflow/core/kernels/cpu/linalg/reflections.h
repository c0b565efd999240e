// Householder reflections I - tau v v^H, with LAPACK's conventions. Each v starts with a one, and
// its other elements are kept below the diagonal of the matrix that it reduced.
#pragma once

#include "tensorflow/core/kernels/cpu/linalg/matrix.h"

namespace rillflow::linalg {

// Makes the first column real and zero below its top, and reflects the others alike. Returns tau.
template <typename T>
T ReflectFirstColumn(const Block<T>& a);

// c = c (I - tau v v^H), for the vector in the first column of `vector`.
template <typename T>
void ReflectRows(const Block<T>& vector, T tau, const Block<T>& c);

// Leaves R in the upper triangle, and a tau for each element of the diagonal.
template <typename T>
void FactorQr(const Block<T>& a, T* taus);

// c = Q c, where Q is the product of the reflections in the columns of `vectors`. It saves work to
// know that c starts as an identity.
template <typename T>
void ApplyReflections(const Block<T>& vectors, const T* taus, const Block<T>& c,
                      bool is_identity = false);

}  // namespace rillflow::linalg
