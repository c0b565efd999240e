#include "tensorflow/core/kernels/cpu/linalg/solve.h"

#include "Eigen/LU"
#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow {
namespace {

// Eigen is slow to compile, so it sees one layout and two types: `Wide` is double or its complex.
template <typename Wide, typename T>
void SolveOne(const T* matrix, const T* rhs, int64_t size, int64_t columns, bool adjoint, T* x) {
  using Matrix = Eigen::Matrix<Wide, Eigen::Dynamic, Eigen::Dynamic>;
  Matrix left(size, size), right(size, columns);
  for (int64_t i = 0; i < size; ++i) {
    for (int64_t j = 0; j < size; ++j) {
      left(i, j) = adjoint ? Eigen::numext::conj(matrix[j * size + i]) : matrix[i * size + j];
    }
    for (int64_t j = 0; j < columns; ++j) right(i, j) = rhs[i * columns + j];
  }
  const Eigen::PartialPivLU<Eigen::Ref<Matrix>> factors(left);
  for (int64_t i = 0; i < size; ++i) {
    RF_REQUIRE(std::abs(left(i, i)) > 0, "Input matrix is not invertible: pivot ", i, " of ", size,
               " is ", std::abs(left(i, i)));
  }
  const Matrix solution = factors.solve(right);
  for (int64_t i = 0; i < size; ++i) {
    for (int64_t j = 0; j < columns; ++j) x[i * columns + j] = static_cast<T>(solution(i, j));
  }
}

}  // namespace

void SolveLinearSystems(const Tensor& matrix, const Tensor& rhs, bool adjoint, const Tensor& x) {
  if (x.size() == 0) return;
  const int64_t size = x.dim(-2), columns = x.dim(-1), stride = size * columns;
  const int64_t grain = GrainForCost(size * size * (size + columns) + 1000);
  VisitDType<kFullFloats | kComplex>(x.dtype(), [&]<typename T>() {
    using Wide = std::conditional_t<kIsComplex<T>, Complex128, double>;
    ParallelFor(x.size() / stride, grain, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        SolveOne<Wide>(matrix.data<T>() + i * size * size, rhs.data<T>() + i * stride, size,
                       columns, adjoint, x.mutable_data<T>() + i * stride);
      }
    });
  });
}

}  // namespace rillflow
