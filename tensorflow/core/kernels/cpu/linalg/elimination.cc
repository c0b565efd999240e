#include "tensorflow/core/kernels/cpu/linalg/elimination.h"

#include <cmath>
#include <numeric>

#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow::linalg {
namespace {

constexpr int64_t kSmall = 12;

// About half, in whole tiles of the matrix product.
int64_t Half(int64_t size) { return (size / 2 + kSmall - 1) / kSmall * kSmall; }

template <typename T>
void Substitute(const Operand<T>& a, Triangle triangle, const Block<T>& b) {
  const bool is_upper = triangle == Triangle::kUpper;
  for (int64_t step = 0; step < b.rows; ++step) {
    const int64_t i = is_upper ? b.rows - 1 - step : step, first = is_upper ? i + 1 : 0;
    T* row = b[i];
    for (int64_t k = first; k < first + step; ++k) AddMultiple(-a(i, k), b[k], row, b.columns);
    if (triangle == Triangle::kUnitLower) continue;
    const T pivot = a(i, i);
    for (int64_t j = 0; j < b.columns; ++j) row[j] /= pivot;
  }
}

template <typename T>
void SolveByHalves(const Operand<T>& a, Triangle triangle, const Block<T>& b) {
  if (b.rows <= kSmall) return Substitute(a, triangle, b);
  const int64_t half = Half(b.rows), rest = b.rows - half;
  const Operand<T> head = a.Part(0, 0, half, half), tail = a.Part(half, half, rest, rest);
  const Block<T> top = b.Top(half), bottom = b.From(half, 0);
  if (triangle == Triangle::kUpper) {
    SolveByHalves(tail, triangle, bottom);
    AddProduct(-1, a.Part(0, half, half, rest), bottom, top);
    SolveByHalves(head, triangle, top);
  } else {
    SolveByHalves(head, triangle, top);
    AddProduct(-1, a.Part(half, 0, rest, half), top, bottom);
    SolveByHalves(tail, triangle, bottom);
  }
}

// c -= u^H u, at least in the upper triangle.
template <typename T>
void SubtractGram(const Block<T>& u, const Block<T>& c) {
  constexpr int64_t kBand = 8 * kSmall;
  const Matrix<T> negated(Adjoint(u));
  for (int64_t i = 0; i < u.rows * u.columns; ++i) negated.data[i] *= -1;
  for (int64_t i = 0; i < c.rows; i += kBand) {
    const int64_t height = std::min(kBand, c.rows - i);
    AddProduct(1, negated.From(i, 0).Top(height), u.From(0, i), c.From(i, i).Top(height));
  }
}

// Eliminates below the diagonal in the columns [first, last), swapping whole rows.
template <typename T>
int EliminatePanel(const Block<T>& a, int64_t first, int64_t last, int64_t* order) {
  int sign = 1;
  for (int64_t k = first; k < last; ++k) {
    int64_t best = k;
    auto largest = std::abs(a[k][k]);
    for (int64_t i = k + 1; i < a.rows; ++i) {
      const auto size = std::abs(a[i][k]);
      if (size > largest || size != size) largest = size, best = i;
    }
    if (largest == 0) continue;
    if (best != k) {
      std::swap_ranges(a[k], a[k] + a.columns, a[best]);
      std::swap(order[k], order[best]);
      sign = -sign;
    }
    const T pivot = a[k][k];
    for (int64_t i = k + 1; i < a.rows; ++i) {
      AddMultiple(-(a[i][k] /= pivot), a[k] + k + 1, a[i] + k + 1, last - k - 1);
    }
  }
  return sign;
}

template <typename T>
int EliminateColumns(const Block<T>& a, int64_t first, int64_t last, int64_t* order) {
  if (last - first <= kSmall) return EliminatePanel(a, first, last, order);
  const int64_t half = Half(last - first), middle = first + half;
  const int sign = EliminateColumns(a, first, middle, order);
  const Block<T> upper = a.Part(first, middle, half, last - middle);
  SolveTriangle(a.Part(first, first, half, half), Triangle::kUnitLower, upper);
  AddProduct(-1, a.From(middle, first).Left(half), upper,
             a.From(middle, middle).Left(last - middle));
  return sign * EliminateColumns(a, middle, last, order);
}

}  // namespace

// Columns are independent, and a strip of them stays in one core's cache.
template <typename T>
void SolveTriangle(const OperandOf<T>& a, Triangle triangle, const Block<T>& b) {
  constexpr int64_t kStrip = 256;
  // Products read a row-major left operand faster.
  if (a.is_adjoint && b.rows > kSmall && b.columns > kSmall) {
    return SolveTriangle(Matrix<T>(a), triangle, b);
  }
  if (b.columns <= kStrip) return SolveByHalves(a, triangle, b);
  const int64_t strips = (b.columns + kStrip - 1) / kStrip;
  ParallelFor(strips, GrainForCost(b.rows * b.rows * kStrip / 4), [&](int64_t begin, int64_t end) {
    for (int64_t j = begin * kStrip; j < end * kStrip; j += kStrip) {
      SolveByHalves(a, triangle, b.From(0, j).Left(std::min(kStrip, b.columns - j)));
    }
  });
}

template <typename T>
bool FactorCholesky(const Block<T>& a) {
  const int64_t size = a.rows;
  if (size > kSmall) {
    const int64_t half = Half(size);
    const Block<T> head = a.Part(0, 0, half, half), side = a.From(0, half).Top(half);
    if (!FactorCholesky(head)) return false;
    SolveTriangle(Adjoint(head), Triangle::kLower, side);
    SubtractGram(side, a.From(half, half));
    return FactorCholesky(a.From(half, half));
  }
  for (int64_t k = 0; k < size; ++k) {
    if (std::real(a[k][k]) <= 0) return false;
    const auto root = std::sqrt(std::real(a[k][k]));
    a[k][k] = root;
    for (int64_t j = k + 1; j < size; ++j) a[k][j] /= root;
    for (int64_t i = k + 1; i < size; ++i) {
      AddMultiple(-Conjugate(a[k][i]), a[k] + i, a[i] + i, size - i);
    }
  }
  return true;
}

template <typename T>
int FactorLu(const Block<T>& a, int64_t* order) {
  std::iota(order, order + a.rows, int64_t{0});
  return EliminateColumns(a, 0, a.rows, order);
}

#define RF_INSTANTIATE(T)                                                         \
  template void SolveTriangle<T>(const OperandOf<T>&, Triangle, const Block<T>&); \
  template bool FactorCholesky<T>(const Block<T>&);                               \
  template int FactorLu<T>(const Block<T>&, int64_t*);
RF_FOR_MATRIX_TYPES(RF_INSTANTIATE)

}  // namespace rillflow::linalg
