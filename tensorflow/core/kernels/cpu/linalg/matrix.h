// Dense matrices for the factorizations, whose element type T is float, double or Complex128.
#pragma once

#include <algorithm>

#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/platform/allocator.h"
#include "tensorflow/core/platform/function_ref.h"

namespace rillflow::linalg {

template <typename T>
T Conjugate(T x) {
  if constexpr (kIsComplex<T>) return std::conj(x);
  return x;
}

// Part of a row-major matrix that somebody else owns.
template <typename T>
struct Block {
  T* operator[](int64_t row) const { return data + row * stride; }
  Block Part(int64_t row, int64_t column, int64_t height, int64_t width) const {
    return {data + row * stride + column, height, width, stride};
  }
  // From an element to the bottom right corner.
  Block From(int64_t row, int64_t column) const {
    return Part(row, column, rows - row, columns - column);
  }
  Block Top(int64_t count) const { return Part(0, 0, count, columns); }
  Block Left(int64_t count) const { return Part(0, 0, rows, count); }

  void Fill(T value) const {
    for (int64_t i = 0; i < rows; ++i) std::fill_n((*this)[i], columns, value);
  }
  void SetIdentity() const {
    Fill(0);
    for (int64_t i = 0; i < std::min(rows, columns); ++i) (*this)[i][i] = 1;
  }

  T* data;
  int64_t rows;
  int64_t columns;
  int64_t stride;
};

// A block, or its adjoint, to be read.
template <typename T>
struct Operand {
  Operand(const Block<T>& block, bool is_adjoint = false) : block(block), is_adjoint(is_adjoint) {}

  int64_t rows() const { return is_adjoint ? block.columns : block.rows; }
  int64_t columns() const { return is_adjoint ? block.rows : block.columns; }
  int64_t row_stride() const { return is_adjoint ? 1 : block.stride; }
  int64_t column_stride() const { return is_adjoint ? block.stride : 1; }
  T operator()(int64_t i, int64_t j) const {
    return is_adjoint ? Conjugate(block[j][i]) : block[i][j];
  }
  Operand Part(int64_t row, int64_t column, int64_t height, int64_t width) const {
    return {is_adjoint ? block.Part(column, row, width, height)
                       : block.Part(row, column, height, width),
            is_adjoint};
  }

  Block<T> block;
  bool is_adjoint;
};

template <typename T>
Operand<T> Adjoint(const Block<T>& block) {
  return {block, true};
}

// Keeps a parameter out of deduction, so that a Block converts to it.
template <typename T>
using OperandOf = std::type_identity_t<Operand<T>>;

// Owns contiguous elements.
template <typename T>
class Matrix : public Block<T> {
 public:
  // Uninitialized.
  Matrix(int64_t rows, int64_t columns);
  explicit Matrix(const Operand<T>& source);
  // A converted copy of one of the matrices in a tensor's last two axes.
  Matrix(const Tensor& tensor, int64_t index);

  // Converts the elements into part `index` of a tensor that consists of parts of this size.
  void Store(const Tensor& tensor, int64_t index) const;
  bool IsFinite() const;
  // Divides finite elements by the power of two that brings the largest near one, and returns it.
  double Normalize() const;

 private:
  Scratch<T> elements_;
};

template <typename T>
void Copy(const OperandOf<T>& from, const Block<T>& to);

// c += sign a b, where sign is 1 or -1. `c` shares no element with the others.
template <typename T>
void AddProduct(int sign, const OperandOf<T>& a, const OperandOf<T>& b, const Block<T>& c);

// c = a b.
template <typename T>
void SetProduct(const OperandOf<T>& a, const OperandOf<T>& b, const Block<T>& c) {
  c.Fill(0);
  AddProduct(1, a, b, c);
}

// to += factor from.
template <typename T>
void AddMultiple(T factor, const T* __restrict from, T* __restrict to, int64_t count) {
  for (int64_t j = 0; j < count; ++j) to[j] += factor * from[j];
}

// Sets part `index`, of `count` elements, to NaN. An absent tensor is left alone.
void StoreNan(const Tensor& tensor, int64_t index, int64_t count);

// Which of the operand's matrices serves matrix `index` of an output that it is broadcast to.
int64_t BroadcastIndex(const Tensor& operand, const Tensor& output, int64_t index);

// Calls body(index) for each matrix of the tensor, in parallel.
void ForEachMatrix(const Tensor& tensor, FunctionRef<void(int64_t)> body);

// The same for body<T>(index), where T is Complex128 or double.
template <typename Body>
void ForEachWideMatrix(const Tensor& tensor, const Body& body) {
  if (kComplex.contains(tensor.dtype())) {
    ForEachMatrix(tensor, [&](int64_t i) { body.template operator()<Complex128>(i); });
  } else {
    ForEachMatrix(tensor, [&](int64_t i) { body.template operator()<double>(i); });
  }
}

// The same, except that T is float for large matrices of at most that precision. Small ones gain
// accuracy from double at no cost.
template <typename Body>
void ForEachFastMatrix(const Tensor& tensor, const Body& body) {
  const bool is_narrow = (kHalves | DType::kFloat32).contains(tensor.dtype());
  if (!is_narrow || std::max(tensor.dim(-2), tensor.dim(-1)) <= 32) {
    return ForEachWideMatrix(tensor, body);
  }
  ForEachMatrix(tensor, [&](int64_t i) { body.template operator()<float>(i); });
}

#define RF_FOR_MATRIX_TYPES(instantiate) \
  instantiate(float) instantiate(double) instantiate(Complex128)

}  // namespace rillflow::linalg
