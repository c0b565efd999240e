// The innermost loops of the engine, compiled once for each instruction set.
#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/cpu/gemm/epilogue.h"
#include "tensorflow/core/kernels/cpu/gemm/lookahead.h"
#include "tensorflow/core/kernels/cpu/gemm/nest.h"

namespace rillflow::gemm {

// The rows of a register tile, on every target.
inline constexpr int kTileRows = 6;
// How many rows have their offsets listed at a time: whole tiles, and whole cache lines of floats.
inline constexpr int64_t kBandRows = 8 * kTileRows;

// A block of B as panels of a tile's width. Element (k, j) of panel p is at
// data[p * panel_stride + k * row_stride + j]. The last panel is readable to a whole vector.
template <typename T>
struct Panels {
  const T* data;
  int64_t panel_stride;
  int64_t row_stride;
};

// A block of C, whose row i starts at data + row_offsets[i].
template <typename T>
struct OutputBlock {
  T* data;
  const int64_t* row_offsets;
  int64_t rows;
  int64_t columns;
  Epilogue<T> epilogue;
};

// A block of A, whose row i is the runs that start from data + row_offsets[i].
template <typename T>
struct LeftBlock {
  const T* data;
  const int64_t* row_offsets;
  const Run* runs;
  int64_t run_count;
  int64_t step;
};

template <typename T>
struct SimdKernels {
  // Both are powers of two.
  int64_t lanes;
  int64_t panel_width;

  // c = a b, with the epilogue up to its clamp. An element's bits do not depend on its position.
  void (*multiply)(const LeftBlock<T>& a, const Panels<T>& b, const OutputBlock<T>& c,
                   Lookahead& ahead);
  // c = sums, with the epilogue up to its clamp.
  void (*store)(const T* sums, int64_t sums_stride, const OutputBlock<T>& c);
  // Copies from[k * depth_stride + j * column_stride] into dense panels, padded with zeros.
  void (*pack)(const T* from, int64_t depth_stride, int64_t column_stride, int64_t depth,
               int64_t columns, T* panels, int64_t panel_stride);
  // Copies at most kBandRows rows of A into tiles, each with a step of kTileRows.
  void (*pack_left)(const LeftBlock<T>& a, int64_t rows, T* tiles, int64_t tile_stride);

  // y[i] += the sum over k of matrix[i * stride + k] * x[k].
  void (*add_dots)(const T* matrix, int64_t stride, int64_t count, int64_t depth, const T* x, T* y);
  // y[i] += the sum over k of matrix[k * stride + i] * x[k]. `y` has room for a whole last vector.
  void (*add_scaled_rows)(const T* matrix, int64_t stride, int64_t count, int64_t depth, const T* x,
                          T* y);
};

// Those of the best target that the processor supports, for float or double.
template <typename T>
const SimdKernels<T>& ChooseSimdKernels();

}  // namespace rillflow::gemm
