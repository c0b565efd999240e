#include "tensorflow/core/kernels/cpu/gemm/matmul.h"

#include <algorithm>

#include "tensorflow/core/kernels/cpu/gemm/engine.h"
#include "tensorflow/core/kernels/cpu/gemm/integer_product.h"
#include "tensorflow/core/kernels/cpu/gemm/tiny_products.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow {
namespace {

using gemm::Nest;

// One matrix of an operand, after any transposition.
struct MatrixLayout {
  explicit MatrixLayout(const MatMulOperand& operand)
      : rows(operand.tensor.dim(-2)), columns(operand.tensor.dim(-1)), row_stride(columns) {
    if (operand.transpose) {
      std::swap(rows, columns);
      std::swap(row_stride, column_stride);
    }
  }

  int64_t rows;
  int64_t columns;
  int64_t row_stride;
  int64_t column_stride = 1;
};

// Where the matrix that serves output matrix `index` starts in a broadcast operand.
int64_t MatrixOffset(const Tensor& operand, const Tensor& output, int64_t index) {
  int64_t offset = 0, stride = operand.dim(-2) * operand.dim(-1);
  for (int axis = -3; axis >= -operand.rank() && index > 0; --axis) {
    const int64_t size = output.dim(axis);
    if (operand.dim(axis) != 1) offset += index % size * stride;
    stride *= operand.dim(axis);
    index /= size;
  }
  return offset;
}

int64_t CountMatrices(const Tensor& tensor) {
  int64_t count = 1;
  for (int axis = 0; axis + 2 < tensor.rank(); ++axis) count *= tensor.dim(axis);
  return count;
}

template <typename T>
void MultiplyReal(const MatMulOperand& a, const MatMulOperand& b, const Tensor& output) {
  MatrixLayout left(a);
  const MatrixLayout right(b);
  int64_t count = CountMatrices(output);
  // Against one shared matrix, a batch is a single taller product.
  if (!a.transpose && CountMatrices(b.tensor) == 1) left.rows *= std::exchange(count, 1);
  const int64_t lefts = CountMatrices(a.tensor), rights = CountMatrices(b.tensor);
  if (count > 1 && gemm::IsTiny(left.rows, left.columns, right.columns) &&
      (lefts == 1 || lefts == count) && (rights == 1 || rights == count)) {
    return gemm::MultiplyTiny<T>({{a.tensor.data<T>(), left.row_stride, left.column_stride},
                                  {b.tensor.data<T>(), right.row_stride, right.column_stride},
                                  lefts == 1 ? 0 : left.rows * left.columns,
                                  rights == 1 ? 0 : right.rows * right.columns,
                                  left.rows,
                                  left.columns,
                                  right.columns,
                                  output.mutable_data<T>()},
                                 count);
  }
  gemm::MultiplyEach<T>(count, [&](int64_t i) -> gemm::Product<T> {
    return {
        {a.tensor.data<T>() + MatrixOffset(a.tensor, output, i), Nest(left.rows, left.row_stride),
         Nest(left.columns, left.column_stride)},
        {b.tensor.data<T>() + MatrixOffset(b.tensor, output, i), Nest(right.rows, right.row_stride),
         right.columns, right.column_stride},
        {output.mutable_data<T>() + i * left.rows * right.columns, Nest(left.rows, right.columns)}};
  });
}

// A complex product is a real one of twice the depth and width, once each element x + iy of B is
// spelled as the block [[x, y], [-y, x]]. Conjugating A negates the block's second row.
template <typename T>
void MultiplyComplex(const MatMulOperand& a, const MatMulOperand& b, const Tensor& output) {
  const MatrixLayout left(a), right(b);
  const int64_t width = 2 * right.columns;
  const T a_sign = a.conjugate ? -1 : 1, b_sign = b.conjugate ? -1 : 1;
  const Scratch<T> blocks(4 * b.tensor.size());
  const int64_t rows = CountMatrices(b.tensor) * right.rows;
  ParallelFor(rows, GrainForCost(4 * width), [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      const int64_t k = row % right.rows;
      const T* from = b.tensor.data<T>() + (row - k) * width + 2 * k * right.row_stride;
      T* to = blocks.data() + 2 * row * width;
      for (int64_t j = 0; j < width; j += 2, from += 2 * right.column_stride) {
        const T x = from[0], y = b_sign * from[1];
        to[j] = x, to[j + 1] = y;
        to[width + j] = -a_sign * y, to[width + j + 1] = a_sign * x;
      }
    }
  });
  Nest depth(left.columns, 2 * left.column_stride);
  depth.Append(2, 1);
  gemm::MultiplyEach<T>(CountMatrices(output), [&](int64_t i) -> gemm::Product<T> {
    return {{a.tensor.data<T>() + 2 * MatrixOffset(a.tensor, output, i),
             Nest(left.rows, 2 * left.row_stride), depth},
            {blocks.data() + 4 * MatrixOffset(b.tensor, output, i), Nest(2 * right.rows, width),
             width, 1},
            {output.mutable_data<T>() + i * left.rows * width, Nest(left.rows, width)}};
  });
}

// Unsigned, so that overflow is defined.
template <typename T>
void MultiplyIntegers(const MatMulOperand& a, const MatMulOperand& b, const Tensor& output) {
  constexpr int64_t kBand = 64;
  const MatrixLayout left(a), right(b);
  const int64_t bands = (left.rows + kBand - 1) / kBand, depth = left.columns;
  const int64_t grain = GrainForCost(std::min(kBand, left.rows) * (depth + 1) * right.columns);
  ParallelFor(CountMatrices(output) * bands, grain, [&](int64_t begin, int64_t end) {
    for (int64_t task = begin; task < end; ++task) {
      const int64_t matrix = task / bands, row = task % bands * kBand;
      gemm::MultiplyIntegers<T>(
          {a.tensor.data<T>() + MatrixOffset(a.tensor, output, matrix) + row * left.row_stride,
           left.row_stride, left.column_stride},
          {b.tensor.data<T>() + MatrixOffset(b.tensor, output, matrix), right.row_stride,
           right.column_stride},
          std::min(kBand, left.rows - row), depth, right.columns,
          output.mutable_data<T>() + (matrix * left.rows + row) * right.columns);
    }
  });
}

}  // namespace

void MatMul(const MatMulOperand& a, const MatMulOperand& b, const Tensor& output) {
  if (output.size() == 0) return;
  switch (output.dtype()) {
    case DType::kFloat32:
      return MultiplyReal<float>(a, b, output);
    case DType::kFloat64:
      return MultiplyReal<double>(a, b, output);
    case DType::kComplex64:
      return MultiplyComplex<float>(a, b, output);
    case DType::kComplex128:
      return MultiplyComplex<double>(a, b, output);
    case DType::kInt32:
      return MultiplyIntegers<uint32_t>(a, b, output);
    case DType::kInt64:
      return MultiplyIntegers<uint64_t>(a, b, output);
    default:
      Throw(Code::kInternal, "there is no matrix product for ", output.dtype());
  }
}

}  // namespace rillflow
