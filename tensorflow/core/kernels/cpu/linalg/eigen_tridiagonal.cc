#include "Eigen/Eigenvalues"
#include "tensorflow/core/kernels/cpu/linalg/eigen_blocks.h"
#include "tensorflow/core/kernels/cpu/linalg/eigen_solvers.h"

namespace rillflow::linalg {

bool DecomposeTridiagonal(const double* diagonal, const double* beside, double* values,
                          const Block<double>& vectors) {
  const int64_t size = vectors.rows;
  Eigen::VectorXd middle(size), side(size - 1);
  std::copy_n(diagonal, size, middle.data());
  std::copy_n(beside, size - 1, side.data());
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
  solver.computeFromTridiagonal(
      middle, side, vectors.columns > 0 ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly);
  if (solver.info() != Eigen::Success) return false;
  std::copy_n(solver.eigenvalues().data(), size, values);
  if (vectors.columns > 0) FromEigen(solver.eigenvectors(), vectors);
  return true;
}

}  // namespace rillflow::linalg
