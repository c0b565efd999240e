#include "tensorflow/core/kernels/cpu/linalg/eigen_solvers.h"
#include "tensorflow/core/kernels/cpu/linalg/reflections.h"
#include "tensorflow/core/kernels/cpu/linalg/spectra.h"

namespace rillflow {
namespace {

using linalg::Block;
using linalg::Matrix;

// Reflections from both sides leave a real bidiagonal matrix, so one real solver serves.
bool DecomposeSingular(const Block<Complex128>& a, double* values, const Block<Complex128>& u,
                       const Block<Complex128>& v) {
  if (a.rows < a.columns) return DecomposeSingular(Matrix<Complex128>(Adjoint(a)), values, v, u);
  const int64_t size = a.columns, width = v.columns;
  const Matrix<Complex128> taus(2, size), right(size - 1, size - 1);
  const Matrix<double> bidiagonal(size, size), real_u(size, width), real_v(size, width);
  bidiagonal.Fill(0);
  for (int64_t k = 0; k < size; ++k) {
    taus[0][k] = ReflectFirstColumn(a.From(k, k));
    bidiagonal[k][k] = a[k][k].real();
    if (k + 1 == size) break;
    const Block<Complex128> vector = right.From(k, k).Left(1);
    Copy(Adjoint(a.From(k, k + 1).Top(1)), vector);
    taus[1][k] = ReflectFirstColumn(vector);
    ReflectRows(vector, taus[1][k], a.From(k + 1, k + 1));
    bidiagonal[k][k + 1] = vector[0][0].real();
  }
  if (!linalg::DecomposeSingular(bidiagonal, values, real_u, real_v)) return false;
  if (width == 0) return true;
  u.SetIdentity();
  for (int64_t i = 0; i < size; ++i) {
    std::copy_n(real_u[i], size, u[i]);
    std::copy_n(real_v[i], size, v[i]);
  }
  ApplyReflections(a, taus[0], u);
  ApplyReflections(right, taus[1], v.From(1, 0));
  return true;
}

template <typename T>
struct SingularSystem {
  SingularSystem(const Matrix<T>& a, int64_t u_columns, int64_t v_columns)
      : values(1, std::min(a.rows, a.columns)), u(a.rows, u_columns), v(a.columns, v_columns) {
    if (values.columns == 0) {
      u.SetIdentity();
      v.SetIdentity();
    } else if (!a.IsFinite() || !DecomposeSingular(a, values.data, u, v)) {
      values.Fill(NAN);
      u.Fill(NAN);
      v.Fill(NAN);
    }
  }

  Matrix<double> values;
  Matrix<T> u;
  Matrix<T> v;
};

}  // namespace

void SingularSystems(const Tensor& input, const Tensor& values, const Tensor& u, const Tensor& v) {
  if (values.size() == 0 && u.size() == 0 && v.size() == 0) return;
  linalg::ForEachWideMatrix(input, [&]<typename T>(int64_t index) {
    const SingularSystem<T> system({input, index}, u ? u.dim(-1) : 0, v ? v.dim(-1) : 0);
    system.values.Store(values, index);
    system.u.Store(u, index);
    system.v.Store(v, index);
  });
}

void SolveLeastSquares(const Tensor& matrix, const Tensor& rhs, double penalty, const Tensor& x) {
  if (x.size() == 0) return;
  const int64_t count = std::min(matrix.dim(-2), matrix.dim(-1));
  const double noise = count * (RealDType(x.dtype()) == DType::kFloat64 ? 0x1p-52 : 0x1p-23);
  linalg::ForEachWideMatrix(matrix, [&]<typename T>(int64_t index) {
    const SingularSystem<T> system({matrix, index}, count, count);
    const Matrix<T> weights(count, x.dim(-1)), solution(x.dim(-2), x.dim(-1));
    SetProduct(Adjoint(system.u), Matrix<T>(rhs, index), weights);
    for (int64_t i = 0; i < count; ++i) {
      const double value = system.values.data[i];
      const double factor =
          value <= noise * system.values.data[0] ? 0 : 1 / (value + penalty / value);
      for (int64_t j = 0; j < weights.columns; ++j) weights[i][j] *= factor;
    }
    SetProduct(system.v, weights, solution);
    solution.Store(x, index);
  });
}

}  // namespace rillflow
