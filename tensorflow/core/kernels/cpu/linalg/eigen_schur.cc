#include "Eigen/Eigenvalues"
#include "tensorflow/core/kernels/cpu/linalg/eigen_blocks.h"
#include "tensorflow/core/kernels/cpu/linalg/eigen_solvers.h"
#include "tensorflow/core/kernels/cpu/linalg/reflections.h"

namespace rillflow::linalg {

bool DecomposeSchur(const Block<Complex128>& a, const Block<Complex128>& basis) {
  const int64_t size = a.rows;
  const bool has_basis = basis.columns > 0;
  const Matrix<Complex128> taus(1, size);
  for (int64_t k = 0; k + 1 < size; ++k) {
    taus.data[k] = ReflectFirstColumn(a.From(k + 1, k));
    ReflectRows(a.From(k + 1, k), taus.data[k], a.From(0, k + 1));
  }
  if (has_basis) {
    basis.SetIdentity();
    ApplyReflections(a.From(1, 0), taus.data, basis.From(1, 1), true);
  }
  for (int64_t i = 2; i < size; ++i) std::fill_n(a[i], i - 1, 0);
  Eigen::ComplexSchur<Eigen::MatrixXcd> solver(size);
  solver.computeFromHessenberg(ToEigen(a), ToEigen(basis), has_basis);
  if (solver.info() != Eigen::Success) return false;
  FromEigen(solver.matrixT(), a);
  if (has_basis) FromEigen(solver.matrixU(), basis);
  return true;
}

}  // namespace rillflow::linalg
