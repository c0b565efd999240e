#pragma once

#include "Eigen/Core"
#include "tensorflow/core/kernels/cpu/linalg/matrix.h"

namespace rillflow::linalg {

// Eigen's matrices are column-major. Plain loops compile much faster than its expressions.
template <typename T>
Eigen::MatrixX<T> ToEigen(const Block<T>& block) {
  Eigen::MatrixX<T> matrix(block.rows, block.columns);
  for (int64_t i = 0; i < block.rows; ++i) {
    for (int64_t j = 0; j < block.columns; ++j) matrix(i, j) = block[i][j];
  }
  return matrix;
}

template <typename T>
void FromEigen(const Eigen::MatrixX<T>& matrix, const Block<T>& block) {
  for (int64_t i = 0; i < block.rows; ++i) {
    for (int64_t j = 0; j < block.columns; ++j) block[i][j] = matrix(i, j);
  }
}

}  // namespace rillflow::linalg
