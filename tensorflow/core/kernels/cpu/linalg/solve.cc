#include "tensorflow/core/kernels/cpu/linalg/solve.h"

#include "tensorflow/core/kernels/cpu/linalg/elimination.h"

namespace rillflow {
namespace {

using linalg::Matrix;
using linalg::Triangle;

// `arrange(row, to)` writes a row of the right-hand side.
template <typename T>
void SolveByLu(const Matrix<T>& matrix, bool adjoint, FunctionRef<void(int64_t, T*)> arrange,
               const Tensor& output, int64_t index) {
  const int64_t size = matrix.rows;
  if (adjoint) Copy(Matrix<T>(Adjoint(matrix)), matrix);
  const Scratch<int64_t> order(size);
  FactorLu(matrix, order.data());
  const Matrix<T> x(size, output.dim(-1));
  for (int64_t i = 0; i < size; ++i) {
    const double pivot = std::abs(matrix[i][i]);
    RF_REQUIRE(pivot > 0, "Input matrix is not invertible: pivot ", i, " of ", size, " is ", pivot);
    arrange(order[i], x[i]);
  }
  SolveTriangle(matrix, Triangle::kUnitLower, x);
  SolveTriangle(matrix, Triangle::kUpper, x);
  x.Store(output, index);
}

}  // namespace

void SolveLinearSystems(const Tensor& matrix, const Tensor& rhs, bool adjoint, const Tensor& x) {
  if (x.size() == 0) return;
  linalg::ForEachFastMatrix(matrix, [&]<typename T>(int64_t index) {
    const Matrix<T> right(rhs, index);
    const auto arrange = [&](int64_t row, T* to) { std::copy_n(right[row], right.columns, to); };
    SolveByLu<T>({matrix, index}, adjoint, arrange, x, index);
  });
}

void InvertMatrices(const Tensor& matrix, bool adjoint, const Tensor& inverse) {
  if (inverse.size() == 0) return;
  linalg::ForEachFastMatrix(matrix, [&]<typename T>(int64_t index) {
    const auto arrange = [&](int64_t row, T* to) {
      std::fill_n(to, matrix.dim(-1), T(0));
      to[row] = 1;
    };
    SolveByLu<T>({matrix, index}, adjoint, arrange, inverse, index);
  });
}

void SolveTriangularSystems(const Tensor& matrix, const Tensor& rhs, bool lower, bool adjoint,
                            const Tensor& x) {
  if (x.size() == 0) return;
  linalg::ForEachFastMatrix(x, [&]<typename T>(int64_t index) {
    const Triangle triangle = lower != adjoint ? Triangle::kLower : Triangle::kUpper;
    const int64_t which = linalg::BroadcastIndex(matrix, x, index), size = matrix.dim(-1);
    const Matrix<T> right(rhs, linalg::BroadcastIndex(rhs, x, index));
    // For a few columns, a copy of the matrix would cost more than the solution.
    if (DTypeSize(matrix.dtype()) == sizeof(T)) {
      const linalg::Block<T> left{matrix.mutable_data<T>() + which * size * size, size, size, size};
      SolveTriangle({left, adjoint}, triangle, right);
    } else {
      SolveTriangle({Matrix<T>(matrix, which), adjoint}, triangle, right);
    }
    right.Store(x, index);
  });
}

}  // namespace rillflow
