#include "tensorflow/core/kernels/cpu/linalg/reflections.h"

#include <cmath>

#include "tensorflow/core/kernels/cpu/linalg/elimination.h"

namespace rillflow::linalg {
namespace {

constexpr int64_t kPanel = 24;

// Of the first column, scaled so that the squares neither overflow nor vanish.
template <typename T>
double ColumnNorm(const Block<T>& a) {
  double scale = 0, sum = 0;
  for (int64_t i = 0; i < a.rows; ++i) {
    scale = std::max<double>({scale, std::abs(std::real(a[i][0])), std::abs(std::imag(a[i][0]))});
  }
  if (scale == 0) scale = 1;
  for (int64_t i = 0; i < a.rows; ++i) sum += std::norm(a[i][0] / scale);
  return scale * std::sqrt(sum);
}

// c -= tau v v^H c, for the vector in the first column of `vector`.
template <typename T>
void Reflect(const Block<T>& vector, T tau, const Block<T>& c) {
  if (tau == T(0) || c.columns == 0) return;
  const Matrix<T> sums(c.Top(1));
  for (int64_t i = 1; i < c.rows; ++i) {
    AddMultiple(Conjugate(vector[i][0]), c[i], sums.data, c.columns);
  }
  for (int64_t i = 0; i < c.rows; ++i) {
    AddMultiple(i == 0 ? -tau : -tau * vector[i][0], sums.data, c[i], c.columns);
  }
}

// Applies the product I - V T V^H of a panel's reflections, or its adjoint. The inverse of T is
// the upper triangle of V^H V with 1 / tau on the diagonal.
template <typename T>
void ReflectByPanel(const Block<T>& panel, const T* taus, bool adjoint, const Block<T>& c) {
  const int64_t count = panel.columns;
  if (c.columns < kPanel) {
    for (int64_t step = 0; step < count; ++step) {
      const int64_t k = adjoint ? step : count - 1 - step;
      Reflect(panel.From(k, k), adjoint ? Conjugate(taus[k]) : taus[k], c.From(k, 0));
    }
    return;
  }
  const Matrix<T> v(panel), inverse(count, count), weights(count, c.columns);
  for (int64_t k = 0; k < count; ++k) {
    std::fill(v[k] + k, v[k] + count, T(0));
    v[k][k] = taus[k] == T(0) ? 0 : 1;
  }
  const Matrix<T> rows(Adjoint(v));
  SetProduct(rows, v, inverse);
  for (int64_t k = 0; k < count; ++k) inverse[k][k] = taus[k] == T(0) ? T(1) : T(1) / taus[k];
  SetProduct(rows, c, weights);
  SolveTriangle({inverse, adjoint}, adjoint ? Triangle::kLower : Triangle::kUpper, weights);
  AddProduct(-1, v, weights, c);
}

}  // namespace

template <typename T>
T ReflectFirstColumn(const Block<T>& a) {
  const T head = a[0][0];
  const double tail = ColumnNorm(a.From(1, 0));
  if (tail == 0 && std::imag(head) == 0) return 0;
  const T beta = (std::real(head) >= 0 ? -1 : 1) * std::hypot(std::abs(head), tail);
  const T tau = (beta - head) / beta;
  for (int64_t i = 1; i < a.rows; ++i) a[i][0] /= head - beta;
  a[0][0] = beta;
  Reflect(a, Conjugate(tau), a.From(0, 1));
  return tau;
}

template <typename T>
void ReflectRows(const Block<T>& vector, T tau, const Block<T>& c) {
  if (tau == T(0)) return;
  const Matrix<T> adjoint(Adjoint(vector.Left(1)));
  adjoint[0][0] = 1;
  for (int64_t i = 0; i < c.rows; ++i) {
    // Several partial sums, which the compiler may put in one vector.
    T sums[4] = {};
    int64_t j = 0;
    for (; j + 4 <= c.columns; j += 4) {
      for (int lane = 0; lane < 4; ++lane) {
        sums[lane] += c[i][j + lane] * Conjugate(adjoint.data[j + lane]);
      }
    }
    for (; j < c.columns; ++j) sums[0] += c[i][j] * Conjugate(adjoint.data[j]);
    AddMultiple(-tau * (sums[0] + sums[1] + sums[2] + sums[3]), adjoint.data, c[i], c.columns);
  }
}

template <typename T>
void FactorQr(const Block<T>& a, T* taus) {
  const int64_t count = std::min(a.rows, a.columns);
  for (int64_t first = 0; first < count; first += kPanel) {
    const Block<T> place = a.From(first, first).Left(std::min(kPanel, count - first));
    // A compact copy stays in cache.
    const Matrix<T> panel(place);
    for (int64_t k = 0; k < panel.columns; ++k) {
      taus[first + k] = ReflectFirstColumn(panel.From(k, k));
    }
    Copy(panel, place);
    ReflectByPanel(panel, taus + first, true, a.From(first, first + panel.columns));
  }
}

template <typename T>
void ApplyReflections(const Block<T>& vectors, const T* taus, const Block<T>& c, bool is_identity) {
  const int64_t count = std::min(vectors.rows, vectors.columns);
  if (count == 0) return;
  for (int64_t first = (count - 1) / kPanel * kPanel; first >= 0; first -= kPanel) {
    ReflectByPanel(vectors.From(first, first).Left(std::min(kPanel, count - first)), taus + first,
                   false, c.From(first, is_identity ? first : 0));
  }
}

#define RF_INSTANTIATE(T)                                            \
  template T ReflectFirstColumn<T>(const Block<T>&);                 \
  template void ReflectRows<T>(const Block<T>&, T, const Block<T>&); \
  template void FactorQr<T>(const Block<T>&, T*);                    \
  template void ApplyReflections<T>(const Block<T>&, const T*, const Block<T>&, bool);
RF_FOR_MATRIX_TYPES(RF_INSTANTIATE)

}  // namespace rillflow::linalg
