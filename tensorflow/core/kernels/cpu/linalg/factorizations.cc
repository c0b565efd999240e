#include "tensorflow/core/kernels/cpu/linalg/factorizations.h"

#include <cmath>
#include <numbers>

#include "tensorflow/core/kernels/cpu/linalg/elimination.h"
#include "tensorflow/core/kernels/cpu/linalg/reflections.h"

namespace rillflow {

using linalg::Matrix;

namespace {

// Overwrites one triangle with the adjoint of the other, by tiles that stay in cache.
template <typename T>
void MirrorTriangle(const linalg::Block<T>& a, bool from_lower) {
  constexpr int64_t kTile = 48;
  for (int64_t first = 0; first < a.rows; first += kTile) {
    const int64_t size = std::min(kTile, a.rows - first);
    for (int64_t j = 0; j < first; j += kTile) {
      const linalg::Block<T> below = a.Part(first, j, size, kTile),
                             above = a.Part(j, first, kTile, size);
      Copy(Adjoint(from_lower ? below : above), from_lower ? above : below);
    }
    for (int64_t i = first; i < first + size; ++i) {
      for (int64_t j = first; j < i; ++j) {
        (from_lower ? a[j][i] : a[i][j]) = linalg::Conjugate(from_lower ? a[i][j] : a[j][i]);
      }
    }
  }
}

}  // namespace

void CholeskyFactors(const Tensor& input, const Tensor& lower) {
  if (input.size() == 0) return;
  linalg::ForEachFastMatrix(input, [&]<typename T>(int64_t index) {
    const Matrix<T> a(input, index);
    MirrorTriangle(a, true);
    if (FactorCholesky(a)) {
      MirrorTriangle(a, false);
    } else {
      a.Fill(T(NAN));
    }
    for (int64_t i = 0; i < a.rows; ++i) std::fill(a[i] + i + 1, a[i + 1], T(0));
    a.Store(lower, index);
  });
}

void LuFactors(const Tensor& input, const Tensor& factors, const Tensor& permutation) {
  if (input.size() == 0) return;
  linalg::ForEachFastMatrix(input, [&]<typename T>(int64_t index) {
    const Matrix<T> a(input, index);
    const Scratch<int64_t> order(a.rows);
    FactorLu(a, order.data());
    for (int64_t i = 0; i < a.rows; ++i) {
      const double pivot = std::abs(a[i][i]);
      RF_REQUIRE(pivot > 0, "Input is not invertible: pivot ", i, " of ", a.rows, " is ", pivot);
    }
    a.Store(factors, index);
    VisitDType<kIndices>(permutation.dtype(), [&]<typename Index>() {
      std::copy_n(order.data(), a.rows, permutation.mutable_data<Index>() + index * a.rows);
    });
  });
}

void QrFactors(const Tensor& input, const Tensor& q, const Tensor& r) {
  if (q.size() == 0) return;
  linalg::ForEachFastMatrix(input, [&]<typename T>(int64_t index) {
    const Matrix<T> a(input, index), basis(a.rows, q.dim(-1)), taus(1, basis.columns);
    FactorQr(a, taus.data);
    basis.SetIdentity();
    ApplyReflections(a, taus.data, basis, true);
    basis.Store(q, index);
    const Matrix<T> upper(a.Top(basis.columns));
    for (int64_t i = 0; i < upper.rows; ++i) std::fill_n(upper[i], std::min(i, a.columns), T(0));
    upper.Store(r, index);
  });
}

void Determinants(const Tensor& input, const Tensor& value, const Tensor& logarithm) {
  linalg::ForEachFastMatrix(input, [&]<typename T>(int64_t index) {
    using Wide = std::conditional_t<kIsComplex<T>, T, double>;
    const Matrix<T> a(input, index);
    const Scratch<int64_t> order(a.rows);
    Wide sign = FactorLu(a, order.data());
    // The exponent is kept apart, so that no partial product overflows.
    double fraction = 1;
    int exponent = 0;
    for (int64_t i = 0; i < a.rows; ++i) {
      const double size = std::abs(a[i][i]);
      int gained = 0;
      fraction = std::frexp(fraction * size, &gained);
      exponent += gained;
      if constexpr (kIsComplex<T>) {
        sign *= size == 0 ? 0 : a[i][i] / size;
      } else {
        sign *= size > 0 ? std::copysign(1.0, a[i][i]) : size;
      }
    }
    const Matrix<Wide> result(1, 1);
    result[0][0] = fraction == 0 ? 0 : sign * (logarithm ? 1 : std::ldexp(fraction, exponent));
    result.Store(value, index);
    if (!logarithm) return;
    result[0][0] = std::log(2 * fraction) + (exponent - 1) * std::numbers::ln2;
    result.Store(logarithm, index);
  });
}

}  // namespace rillflow
