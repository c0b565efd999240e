#include "tensorflow/core/kernels/cpu/linalg/matrix.h"

#include <cmath>
#include <cstring>

#include "tensorflow/core/kernels/cpu/elementwise/cast.h"
#include "tensorflow/core/kernels/cpu/gemm/engine.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow::linalg {
namespace {

using gemm::Nest;

template <typename T>
constexpr DType kDTypeOf = kIsComplex<T>    ? DType::kComplex128
                           : sizeof(T) == 8 ? DType::kFloat64
                                            : DType::kFloat32;

char* PartOf(const Tensor& tensor, int64_t index, int64_t count) {
  return tensor.mutable_data<char>() + index * count * DTypeSize(tensor.dtype());
}

template <typename T>
void AddRealProduct(const Operand<T>& a, const Operand<T>& b, const Block<T>& c) {
  gemm::Multiply<T>(
      {{a.block.data, Nest(c.rows, a.row_stride()), Nest(a.columns(), a.column_stride())},
       {b.block.data, Nest(b.rows(), b.row_stride()), c.columns, b.column_stride()},
       {c.data, Nest(c.rows, c.stride)},
       {.accumulate = true}});
}

// The engine only adds, so the smaller operand is negated. The left one is then row-major too.
template <typename T>
void SubtractRealProduct(const Operand<T>& a, const Operand<T>& b, const Block<T>& c) {
  const bool negates_a = c.rows <= c.columns;
  const Matrix<T> negated(negates_a ? a : Operand<T>(b.block));
  for (int64_t i = 0, n = negated.rows * negated.columns; i < n; ++i) negated.data[i] *= -1;
  if (negates_a) return AddRealProduct<T>(negated, b, c);
  AddRealProduct<T>(a, {negated, b.is_adjoint}, c);
}

// As a real product of twice the depth and width, whose right operand has a row for z and for iz.
void AddComplexProduct(double sign, const Operand<Complex128>& a, const Operand<Complex128>& b,
                       const Block<Complex128>& c) {
  const Matrix<Complex128> left(a), right(2 * b.rows(), c.columns);
  for (int64_t k = 0; k < b.rows(); ++k) {
    for (int64_t j = 0; j < c.columns; ++j) {
      const Complex128 z = sign * b(k, j);
      right[2 * k][j] = z;
      right[2 * k + 1][j] = {-z.imag(), z.real()};
    }
  }
  const auto parts = [](const Block<Complex128>& z) {
    return Block<double>{reinterpret_cast<double*>(z.data), z.rows, 2 * z.columns, 2 * z.stride};
  };
  AddRealProduct<double>(parts(left), parts(right), parts(c));
}

}  // namespace

template <typename T>
Matrix<T>::Matrix(int64_t rows, int64_t columns)
    : Block<T>{nullptr, rows, columns, columns}, elements_(MultiplyDims(rows, columns)) {
  this->data = elements_.data();
}

template <typename T>
Matrix<T>::Matrix(const Operand<T>& source) : Matrix(source.rows(), source.columns()) {
  Copy(source, *this);
}

template <typename T>
Matrix<T>::Matrix(const Tensor& tensor, int64_t index) : Matrix(tensor.dim(-2), tensor.dim(-1)) {
  const int64_t count = this->rows * this->columns;
  if (count == 0) return;
  CastElements(tensor.dtype(), PartOf(tensor, index, count), kDTypeOf<T>, this->data, count);
}

template <typename T>
void Matrix<T>::Store(const Tensor& tensor, int64_t index) const {
  const int64_t count = this->rows * this->columns;
  if (count == 0) return;
  CastElements(kDTypeOf<T>, this->data, tensor.dtype(), PartOf(tensor, index, count), count);
}

template <typename T>
bool Matrix<T>::IsFinite() const {
  return std::all_of(this->data, this->data + this->rows * this->columns, [](T x) {
    return std::isfinite(std::real(x)) && std::isfinite(std::imag(x));
  });
}

template <typename T>
double Matrix<T>::Normalize() const {
  const std::span<T> all(this->data, this->rows * this->columns);
  double largest = 0;
  for (T x : all) {
    largest = std::max<double>({largest, std::abs(std::real(x)), std::abs(std::imag(x))});
  }
  const double scale = largest > 0 ? std::ldexp(1.0, std::ilogb(largest)) : 1;
  for (T& x : all) x /= scale;
  return scale;
}

template <typename T>
void Copy(const OperandOf<T>& from, const Block<T>& to) {
  if (to.columns == 0) return;
  if (!from.is_adjoint) {
    for (int64_t i = 0; i < to.rows; ++i) std::copy_n(from.block[i], to.columns, to[i]);
    return;
  }
  // Rows may all fall in one set of the cache, so a tile's are each read and written in one go.
  constexpr int64_t kTile = 16;
  T tile[kTile][kTile];
  const auto copy_tile = [&](int64_t top, int64_t left, auto height, auto width) {
    const int64_t count = height;
    for (int64_t j = 0; j < width; ++j) {
      const T* column = from.block[left + j] + top;
#pragma GCC unroll 8
      for (int64_t i = 0; i < count; ++i) tile[i][j] = Conjugate(column[i]);
    }
    for (int64_t i = 0; i < height; ++i)
      std::memcpy(to[top + i] + left, tile[i], width * sizeof(T));
  };
  for (int64_t top = 0; top < to.rows; top += kTile) {
    for (int64_t left = 0; left < to.columns; left += kTile) {
      const int64_t height = to.rows - top, width = to.columns - left;
      if (constexpr std::integral_constant<int64_t, kTile> kWhole;
          std::min(height, width) >= kTile) {
        copy_tile(top, left, kWhole, kWhole);
      } else {
        copy_tile(top, left, std::min(height, kTile), std::min(width, kTile));
      }
    }
  }
}

template <typename T>
void AddProduct(int sign, const OperandOf<T>& a, const OperandOf<T>& b, const Block<T>& c) {
  if (c.rows == 0 || c.columns == 0 || a.columns() == 0) return;
  if constexpr (kIsComplex<T>) {
    AddComplexProduct(sign, a, b, c);
  } else if (sign > 0) {
    AddRealProduct(a, b, c);
  } else {
    SubtractRealProduct(a, b, c);
  }
}

void StoreNan(const Tensor& tensor, int64_t index, int64_t count) {
  if (!tensor) return;
  const Matrix<Complex128> nans(1, count);
  nans.Fill({NAN, NAN});
  nans.Store(tensor, index);
}

int64_t BroadcastIndex(const Tensor& operand, const Tensor& output, int64_t index) {
  int64_t found = 0, stride = 1;
  for (int axis = -3; axis >= -operand.rank(); index /= output.dim(axis--)) {
    found += index % output.dim(axis) % operand.dim(axis) * stride;
    stride *= operand.dim(axis);
  }
  return found;
}

void ForEachMatrix(const Tensor& tensor, FunctionRef<void(int64_t)> body) {
  const int64_t side = std::min<int64_t>(std::max(tensor.dim(-2), tensor.dim(-1)), 100);
  const int64_t grain = GrainForCost(4 * side * side * side + 1000);
  ParallelFor(tensor.shape().Slice(0, -2).num_elements(), grain, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) body(i);
  });
}

#define RF_INSTANTIATE(T)                                      \
  template class Matrix<T>;                                    \
  template void Copy<T>(const OperandOf<T>&, const Block<T>&); \
  template void AddProduct<T>(int, const OperandOf<T>&, const OperandOf<T>&, const Block<T>&);
RF_FOR_MATRIX_TYPES(RF_INSTANTIATE)

}  // namespace rillflow::linalg
