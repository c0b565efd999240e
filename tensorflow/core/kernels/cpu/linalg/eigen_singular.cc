#include "Eigen/SVD"
#include "tensorflow/core/kernels/cpu/linalg/eigen_blocks.h"
#include "tensorflow/core/kernels/cpu/linalg/eigen_solvers.h"

// Options as template arguments would compile the solver three times.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace rillflow::linalg {

bool DecomposeSingular(const Block<double>& a, double* values, const Block<double>& u,
                       const Block<double>& v) {
  const int64_t count = std::min(a.rows, a.columns);
  const unsigned options = u.columns == 0 ? 0
                           : u.columns > count || v.columns > count
                               ? Eigen::ComputeFullU | Eigen::ComputeFullV
                               : Eigen::ComputeThinU | Eigen::ComputeThinV;
  const Eigen::BDCSVD<Eigen::MatrixXd> solver(ToEigen(a), options);
  if (solver.info() != Eigen::Success) return false;
  std::copy_n(solver.singularValues().data(), count, values);
  if (options == 0) return true;
  FromEigen(solver.matrixU(), u);
  FromEigen(solver.matrixV(), v);
  return true;
}

}  // namespace rillflow::linalg
