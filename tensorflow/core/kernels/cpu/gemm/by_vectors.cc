// Products in which A has very few rows or B very few columns. Packing the other operand would cost
// more than the arithmetic, so it is streamed once, in blocks that every vector then finds cached.
#include <algorithm>

#include "tensorflow/core/kernels/cpu/gemm/region.h"

namespace rillflow::gemm {
namespace {

constexpr int64_t kMostVectors = 3;
// The shortest contiguous stretch of the matrix that fills SIMD loops well enough.
constexpr int64_t kShortestStretch = 32;
constexpr int64_t kChunk = 1024;

// Element k of line i is at data[i * line_stride + k * depth_stride].
template <typename T>
struct Lines {
  const T* data;
  int64_t line_stride;
  int64_t depth_stride;
};

template <typename T>
Lines<T> RowsOf(const LeftMatrix<T>& a) {
  return {a.data, a.rows.step(), a.depth.step()};
}

template <typename T>
Lines<T> ColumnsOf(const RightMatrix<T>& b) {
  return {b.data, b.column_stride, b.depth.step()};
}

template <typename T>
bool TakesDots(const Lines<T>& matrix, int64_t depth) {
  return matrix.depth_stride == 1 && depth >= kShortestStretch;
}

template <typename T>
bool IsStreamable(const Lines<T>& matrix, int64_t lines, int64_t depth) {
  return TakesDots(matrix, depth) || (matrix.line_stride == 1 && lines >= kShortestStretch);
}

template <typename T>
bool HasFewRows(const Product<T>& product) {
  return product.a.rows.size() <= kMostVectors &&
         IsStreamable(ColumnsOf(product.b), product.b.columns, product.b.depth.size());
}

// Adds the products of at most kChunk lines of the matrix with each vector to a row of `sums`.
template <typename T>
void AddProducts(const SimdKernels<T>& kernels, bool dots, const Lines<T>& matrix, Range lines,
                 const Lines<T>& vectors, Range chosen, Range depth, T* sums) {
  T gathered[kMostVectors][kChunk];
  const T* x[kMostVectors];
  const int64_t count = chosen.size();
  for (int64_t v = 0; v < count; ++v) {
    x[v] = vectors.data + (chosen.begin + v) * vectors.line_stride +
           depth.begin * vectors.depth_stride;
    if (vectors.depth_stride == 1) continue;
    for (int64_t k = 0; k < depth.size(); ++k) gathered[v][k] = x[v][k * vectors.depth_stride];
    x[v] = gathered[v];
  }
  const T* corner =
      matrix.data + lines.begin * matrix.line_stride + depth.begin * matrix.depth_stride;
  const int64_t stored_rows = dots ? lines.size() : depth.size();
  const int64_t band = count == 1 ? stored_rows : 8;
  for (int64_t row = 0; row < stored_rows; row += band) {
    const int64_t rows = std::min(band, stored_rows - row);
    for (int64_t v = 0; v < count; ++v) {
      if (dots) {
        kernels.add_dots(corner + row * matrix.line_stride, matrix.line_stride, rows, depth.size(),
                         x[v], sums + v * kChunk + row);
      } else {
        kernels.add_scaled_rows(corner + row * matrix.depth_stride, matrix.depth_stride,
                                lines.size(), rows, x[v] + row, sums + v * kChunk);
      }
    }
  }
}

}  // namespace

template <typename T>
bool IsFewVectors(const Product<T>& product) {
  const LeftMatrix<T>& a = product.a;
  if (product.packed_b || !a.rows.is_linear() || !a.depth.is_linear() ||
      !product.b.depth.is_linear()) {
    return false;
  }
  return HasFewRows(product) || (product.b.columns <= kMostVectors &&
                                 IsStreamable(RowsOf(a), a.rows.size(), a.depth.size()));
}

template <typename T>
void MultiplyByVectors(const SimdKernels<T>& kernels, const Product<T>& product,
                       const Region& region) {
  const bool few_rows = HasFewRows(product);
  const Lines<T> matrix = few_rows ? ColumnsOf(product.b) : RowsOf(product.a);
  const Lines<T> vectors = few_rows ? RowsOf(product.a) : ColumnsOf(product.b);
  const Range all_lines = few_rows ? region.columns : region.rows;
  const Range chosen = few_rows ? region.rows : region.columns;
  const bool dots = TakesDots(matrix, product.a.depth.size());
  const int64_t count = chosen.size();

  alignas(kAlignment) T sums[kMostVectors * kChunk];
  for (int64_t line = all_lines.begin; line < all_lines.end; line += kChunk) {
    const Range lines = {line, std::min(line + kChunk, all_lines.end)};
    for (int64_t v = 0; v < count; ++v) {
      std::fill_n(sums + v * kChunk, RoundUp(lines.size(), kernels.lanes), T{0});
    }
    for (int64_t k = region.depth.begin; k < region.depth.end; k += kChunk) {
      const Range depth = {k, std::min(k + kChunk, region.depth.end)};
      AddProducts(kernels, dots, matrix, lines, vectors, chosen, depth, sums);
    }
    if (few_rows) {
      StoreOutput(kernels, product, chosen, lines, sums, kChunk);
      continue;
    }
    T transposed[kChunk * kMostVectors];
    for (int64_t v = 0; v < count; ++v) {
      for (int64_t i = 0; i < lines.size(); ++i) transposed[i * count + v] = sums[v * kChunk + i];
    }
    StoreOutput(kernels, product, lines, chosen, transposed, count);
  }
}

template bool IsFewVectors(const Product<float>&);
template bool IsFewVectors(const Product<double>&);
template void MultiplyByVectors(const SimdKernels<float>&, const Product<float>&, const Region&);
template void MultiplyByVectors(const SimdKernels<double>&, const Product<double>&, const Region&);

}  // namespace rillflow::gemm
