// What follows from the complex Schur form: eigenvectors, and functions of a matrix.
#include <cmath>
#include <numeric>
#include <vector>

#include "tensorflow/core/kernels/cpu/linalg/eigen_solvers.h"
#include "tensorflow/core/kernels/cpu/linalg/elimination.h"
#include "tensorflow/core/kernels/cpu/linalg/spectra.h"

namespace rillflow {
namespace {

using Matrix = linalg::Matrix<Complex128>;

// Leaves the triangle in `a`.
bool Triangularize(const Matrix& a, const Matrix& basis) {
  if (!a.IsFinite()) return false;
  const double scale = a.Normalize();
  if (!DecomposeSchur(a, basis)) return false;
  for (int64_t i = 0; i < a.rows * a.columns; ++i) a.data[i] *= scale;
  return true;
}

// Row k of `rows` becomes the conjugate of an eigenvector for the k-th element of the diagonal.
void FindTriangleEigenvectors(const Matrix& t, const Matrix& rows) {
  t.Normalize();
  rows.SetIdentity();
  for (int64_t k = 0; k < t.rows; ++k) {
    Complex128* x = rows[k];
    for (int64_t i = k - 1; i >= 0; --i) {
      Complex128 sum = 0;
      for (int64_t j = i + 1; j <= k; ++j) sum -= std::conj(t[i][j]) * x[j];
      const Complex128 gap = std::conj(t[i][i] - t[k][k]);
      x[i] = sum / (std::abs(gap) < 1e-100 ? 0x1p-52 : gap);
      // A defective matrix makes the elements grow without bound.
      if (const double size = std::abs(x[i]); size > 1e100) {
        for (int64_t j = i; j <= k; ++j) x[j] /= size;
      }
    }
    double squares = 0;
    for (int64_t j = 0; j <= k; ++j) squares += std::norm(x[j]);
    for (int64_t j = 0; j <= k; ++j) x[j] /= std::sqrt(squares);
  }
}

void TakeSquareRoot(const Matrix& t) {
  for (int64_t i = t.rows - 1; i >= 0; --i) {
    t[i][i] = std::sqrt(t[i][i]);
    for (int64_t j = i + 1; j < t.rows; ++j) {
      if (t[i][j] != 0.0) t[i][j] /= t[i][i] + t[j][j];
      linalg::AddMultiple(-t[i][j], t[j] + j + 1, t[i] + j + 1, t.rows - j - 1);
    }
  }
}

double DistanceFromIdentity(const Matrix& t) {
  double largest = 0;
  for (int64_t i = 0; i < t.rows; ++i) {
    double sum = std::abs(t[i][i] - 1.0);
    for (int64_t j = i + 1; j < t.rows; ++j) sum += std::abs(t[i][j]);
    largest = std::max(largest, sum);
  }
  return largest;
}

// Square roots bring the matrix to I + X with a small X, whose logarithm is the integral of
// (I + sX)^-1 X over [0, 1]. Gauss-Legendre quadrature of that is a Pade approximant.
void TakeLogarithm(const Matrix& t) {
  constexpr double kNodes[] = {0.1834346424956498, 0.5255324099163290, 0.7966664774136267,
                               0.9602898564975363};
  constexpr double kWeights[] = {0.3626837833783620, 0.3137066458778873, 0.2223810344533745,
                                 0.1012285362903763};
  const int64_t size = t.rows, count = size * size;
  const Matrix diagonal(1, size), shifted(size, size);
  for (int64_t i = 0; i < size; ++i) diagonal.data[i] = std::log(t[i][i]);
  if (!diagonal.IsFinite()) return t.Fill(NAN);
  int roots = 0;
  for (; t.IsFinite() && DistanceFromIdentity(t) > 0.3; ++roots) TakeSquareRoot(t);
  const Matrix x(t.From(0, 0));
  for (int64_t i = 0; i < size; ++i) x[i][i] -= 1;
  t.Fill(0);
  for (int point = 0; point < 8; ++point) {
    const double node = (1 + (point % 2 ? 1 : -1) * kNodes[point / 2]) / 2;
    shifted.SetIdentity();
    linalg::AddMultiple<Complex128>(node, x.data, shifted.data, count);
    const Matrix term(x.From(0, 0));
    SolveTriangle(shifted, linalg::Triangle::kUpper, term);
    linalg::AddMultiple<Complex128>(std::ldexp(kWeights[point / 2], roots - 1), term.data, t.data,
                                    count);
  }
  for (int64_t i = 0; i < size; ++i) t[i][i] = diagonal.data[i];
}

// Up to the square root of a rounding error, which an eigenvalue of zero may leave.
bool IsNearlyReal(const Matrix& a, DType dtype) {
  double real = 0, imaginary = 0;
  for (const Complex128& z : std::span(a.data, a.rows * a.columns)) {
    real = std::max(real, std::abs(z.real()));
    imaginary = std::max(imaginary, std::abs(z.imag()));
  }
  return imaginary <= real * (dtype == DType::kFloat64 ? 1e-6 : 1e-3);
}

void ApplyToTriangles(const Tensor& input, void (*function)(const Matrix&), const Tensor& output) {
  if (input.size() == 0) return;
  const int64_t size = input.dim(-1);
  linalg::ForEachMatrix(input, [&](int64_t index) {
    const Matrix a(input, index), basis(size, size), half(size, size);
    if (!Triangularize(a, basis)) return linalg::StoreNan(output, index, size * size);
    function(a);
    SetProduct(basis, a, half);
    SetProduct(half, Adjoint(basis), a);
    if (!kComplex.contains(output.dtype()) && !IsNearlyReal(a, output.dtype())) a.Fill(NAN);
    a.Store(output, index);
  });
}

}  // namespace

void GeneralEigensystems(const Tensor& input, const Tensor& values, const Tensor& vectors) {
  if (input.size() == 0) return;
  const int64_t size = input.dim(-1), width = vectors ? size : 0;
  linalg::ForEachMatrix(input, [&](int64_t index) {
    const Matrix a(input, index), basis(size, width), spectrum(1, size);
    if (!Triangularize(a, basis)) {
      linalg::StoreNan(values, index, size);
      return linalg::StoreNan(vectors, index, size * size);
    }
    std::vector<int64_t> order(size);
    std::iota(order.begin(), order.end(), 0);
    // Sizes that differ by rounding alone, as those of a conjugate pair do, keep their order.
    for (int64_t i = 0; i < size; ++i) {
      int64_t least = i;
      const auto magnitude = [&](int64_t k) { return std::abs(a[order[k]][order[k]]); };
      for (int64_t k = i + 1; k < size; ++k) {
        if (magnitude(k) < magnitude(least) * (1 - 1e-13)) least = k;
      }
      std::swap(order[i], order[least]);
      spectrum.data[i] = a[order[i]][order[i]];
    }
    spectrum.Store(values, index);
    if (!vectors) return;
    const Matrix rows(size, size), sorted(size, size);
    FindTriangleEigenvectors(a, rows);
    for (int64_t i = 0; i < size; ++i) std::copy_n(rows[order[i]], size, sorted[i]);
    SetProduct(basis, Adjoint(sorted), a);
    a.Store(vectors, index);
  });
}

void MatrixSquareRoots(const Tensor& input, const Tensor& output) {
  ApplyToTriangles(input, TakeSquareRoot, output);
}

void MatrixLogarithms(const Tensor& input, const Tensor& output) {
  ApplyToTriangles(input, TakeLogarithm, output);
}

}  // namespace rillflow
