// The part of a product that one thread computes, and what the ways of computing it share.
#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/cpu/gemm/engine.h"
#include "tensorflow/core/kernels/cpu/gemm/simd_kernels.h"
#include "tensorflow/core/platform/division.h"

namespace rillflow::gemm {

struct Range {
  int64_t begin;
  int64_t end;
  int64_t size() const { return end - begin; }
};

// No range is empty, and the columns begin at the edge of a panel.
struct Region {
  Range rows;
  Range columns;
  Range depth;
};

inline int64_t RoundUp(int64_t count, int64_t power_of_two) {
  return (count + power_of_two - 1) & -power_of_two;
}

// Part `index` of [0, size), cut at multiples of `unit`. There are at least as many units as parts.
Range Part(int64_t size, int64_t unit, int64_t parts, int64_t index);

// Lists the offsets of at most kBandRows indices.
void ListOffsets(const Nest& nest, Range indices, int64_t* offsets);

// Writes finished sums to some rows and columns of the output, through the whole epilogue.
template <typename T>
void StoreOutput(const SimdKernels<T>& kernels, const Product<T>& product, Range rows,
                 Range columns, const T* sums, int64_t sums_stride);

// The last step of the epilogue, which the SIMD kernels leave out.
template <typename T>
void Activate(const OutputBlock<T>& block) {
  if (!block.epilogue.activation) return;
  for (int64_t i = 0; i < block.rows; ++i) {
    T* row = block.data + block.row_offsets[i];
    const void* input = row;
    block.epilogue.activation(&input, row, block.columns, 0);
  }
}

// Copies part of B into dense panels of depth.size() rows.
template <typename T>
void PackPanels(const SimdKernels<T>& kernels, const RightMatrix<T>& b, Range depth, Range columns,
                T* panels);

// Whether one operand is a few vectors, so that reading the other one is the whole cost.
template <typename T>
bool IsFewVectors(const Product<T>& product);

template <typename T>
void MultiplyByVectors(const SimdKernels<T>& kernels, const Product<T>& product,
                       const Region& region);

}  // namespace rillflow::gemm
