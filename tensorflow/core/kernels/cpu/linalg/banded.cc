#include <cmath>
#include <utility>

#include "tensorflow/core/kernels/cpu/linalg/matrix.h"
#include "tensorflow/core/kernels/cpu/linalg/solve.h"

namespace rillflow {
namespace {

using linalg::AddMultiple;
using linalg::Matrix;

template <typename T>
void SubstituteBands(const Matrix<T>& bands, bool lower, bool adjoint, const Matrix<T>& x) {
  const auto element = [&](int64_t row, int64_t column) {
    if (adjoint) std::swap(row, column);
    const T value = bands[row - column + (lower ? 0 : bands.rows - 1)][row];
    return adjoint ? linalg::Conjugate(value) : value;
  };
  const int64_t direction = lower != adjoint ? 1 : -1;
  for (int64_t step = 0; step < x.rows; ++step) {
    const int64_t i = direction > 0 ? step : x.rows - 1 - step;
    for (int64_t distance = 1; distance <= std::min(step, bands.rows - 1); ++distance) {
      const int64_t k = i - direction * distance;
      AddMultiple(-element(i, k), x[k], x[i], x.columns);
    }
    const T pivot = element(i, i);
    for (int64_t j = 0; j < x.columns; ++j) x[i][j] /= pivot;
  }
}

// Returns false at a zero pivot. Pivots smaller than `least` are raised to it.
template <typename T>
bool EliminateTridiagonal(const Matrix<T>& bands, bool pivots, double least, const Matrix<T>& x) {
  // Once an element below the diagonal is gone, its place holds the fill-in that a swap causes.
  T *above = bands[0], *diagonal = bands[1], *below = bands[2] + 1;
  const int64_t last = x.rows - 1;
  above[last] = 0;
  for (int64_t i = 0; i <= last; ++i) {
    T next = i < last ? std::exchange(below[i], T(0)) : T(0);
    if (pivots && std::abs(next) > std::abs(diagonal[i])) {
      std::swap(diagonal[i], next);
      std::swap(above[i], diagonal[i + 1]);
      std::swap(below[i], above[i + 1]);
      std::swap_ranges(x[i], x[i + 1], x[i + 1]);
    }
    if (least > 0 && std::abs(diagonal[i]) < least) {
      diagonal[i] = std::copysign(least, std::real(diagonal[i]));
    }
    if (diagonal[i] == T(0)) return false;
    if (i == last) break;
    const T factor = -next / diagonal[i];
    diagonal[i + 1] += factor * above[i];
    above[i + 1] += factor * below[i];
    AddMultiple(factor, x[i], x[i + 1], x.columns);
  }
  for (int64_t i = last; i >= 0; --i) {
    if (i + 1 <= last) AddMultiple(-above[i], x[i + 1], x[i], x.columns);
    if (i + 2 <= last) AddMultiple(-below[i], x[i + 2], x[i], x.columns);
    for (int64_t j = 0; j < x.columns; ++j) x[i][j] /= diagonal[i];
  }
  return true;
}

// The size of a rounding error in the largest element.
template <typename T>
double Negligible(const Matrix<T>& bands, DType dtype) {
  bands[0][bands.columns - 1] = bands[2][0] = 0;
  double largest = 0;
  for (int64_t i = 0; i < 3 * bands.columns; ++i) {
    largest = std::max(largest, std::abs(bands.data[i]));
  }
  return (largest > 0 ? largest : 1) * (RealDType(dtype) == DType::kFloat64 ? 0x1p-52 : 0x1p-23);
}

}  // namespace

void SolveBandedSystems(const Tensor& bands, const Tensor& rhs, bool lower, bool adjoint,
                        const Tensor& x) {
  if (x.size() == 0) return;
  linalg::ForEachWideMatrix(x, [&]<typename T>(int64_t index) {
    const Matrix<T> right(rhs, linalg::BroadcastIndex(rhs, x, index));
    SubstituteBands<T>({bands, linalg::BroadcastIndex(bands, x, index)}, lower, adjoint, right);
    right.Store(x, index);
  });
}

void SolveTridiagonalSystems(const Tensor& diagonals, const Tensor& rhs, bool pivots, bool perturbs,
                             const Tensor& x) {
  if (x.size() == 0) return;
  linalg::ForEachWideMatrix(x, [&]<typename T>(int64_t index) {
    const Matrix<T> bands(diagonals, index), right(rhs, index);
    if (EliminateTridiagonal(bands, pivots, perturbs ? Negligible(bands, x.dtype()) : 0, right)) {
      right.Store(x, index);
    } else {
      linalg::StoreNan(x, index, right.rows * right.columns);
    }
  });
}

void MultiplyTridiagonals(const Tensor& above, const Tensor& main, const Tensor& below,
                          const Tensor& rhs, const Tensor& product) {
  if (product.size() == 0) return;
  linalg::ForEachFastMatrix(product, [&]<typename T>(int64_t index) {
    const Matrix<T> bands[] = {{below, index}, {main, index}, {above, index}};
    const Matrix<T> x(rhs, index), y(x.rows, x.columns);
    y.Fill(0);
    for (int64_t i = 0; i < x.rows; ++i) {
      for (int64_t k = std::max<int64_t>(i - 1, 0); k < std::min(i + 2, x.rows); ++k) {
        AddMultiple(bands[k - i + 1].data[i], x[k], y[i], x.columns);
      }
    }
    y.Store(product, index);
  });
}

}  // namespace rillflow
