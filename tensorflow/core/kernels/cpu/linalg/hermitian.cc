#include "tensorflow/core/kernels/cpu/linalg/eigen_solvers.h"
#include "tensorflow/core/kernels/cpu/linalg/reflections.h"
#include "tensorflow/core/kernels/cpu/linalg/spectra.h"

namespace rillflow {
namespace {

using linalg::Matrix;

// `vectors` may have no columns.
template <typename T>
bool DecomposeHermitian(const Matrix<T>& a, const Matrix<double>& values,
                        const Matrix<T>& vectors) {
  const int64_t size = a.rows;
  for (int64_t i = 0; i < size; ++i) {
    for (int64_t j = 0; j < i; ++j) a[j][i] = linalg::Conjugate(a[i][j]);
    a[i][i] = std::real(a[i][i]);
  }
  if (!a.IsFinite()) return false;
  const double scale = a.Normalize();
  const Matrix<T> taus(1, size);
  const Matrix<double> bands(2, size), real_vectors(size, vectors.columns);
  for (int64_t k = 0; k < size; ++k) {
    bands[0][k] = std::real(a[k][k]);
    if (k + 1 == size) break;
    taus.data[k] = ReflectFirstColumn(a.From(k + 1, k));
    ReflectRows(a.From(k + 1, k), taus.data[k], a.From(k + 1, k + 1));
    bands[1][k] = std::real(a[k + 1][k]);
  }
  if (!DecomposeTridiagonal(bands[0], bands[1], values.data, real_vectors)) return false;
  for (int64_t k = 0; k < size; ++k) values.data[k] *= scale;
  std::copy_n(real_vectors.data, size * vectors.columns, vectors.data);
  ApplyReflections(a.From(1, 0), taus.data, vectors.From(1, 0));
  return true;
}

}  // namespace

void HermitianEigensystems(const Tensor& input, const Tensor& values, const Tensor& vectors) {
  if (input.size() == 0) return;
  const int64_t size = input.dim(-1);
  linalg::ForEachWideMatrix(input, [&]<typename T>(int64_t index) {
    const Matrix<double> spectrum(1, size);
    const Matrix<T> basis(size, vectors ? size : 0);
    if (!DecomposeHermitian<T>({input, index}, spectrum, basis)) {
      spectrum.Fill(NAN);
      basis.Fill(NAN);
    }
    spectrum.Store(values, index);
    basis.Store(vectors, index);
  });
}

}  // namespace rillflow
