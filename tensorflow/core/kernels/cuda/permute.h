// The rearrangements that a strided copy does slowly, or not at all.
#pragma once

#include "tensorflow/core/kernels/cuda/elements.h"

namespace rillflow::cuda {

// By tiles through shared memory, so that both reads and writes are of neighbouring elements.
template <typename T>
void Transpose(const TransposeArguments& a) {
  constexpr int kTile = TransposeArguments::kTile;
  // The extra column spreads a column's elements over the banks.
  __shared__ T tile[kTile][kTile + 1];
  const int x = threadIdx.x % kTile;
  const int64_t down = (a.rows + kTile - 1) / kTile, across = (a.columns + kTile - 1) / kTile;
  for (int64_t item = blockIdx.x; item < a.batches * down * across; item += gridDim.x) {
    const int64_t start = item / (down * across) * a.rows * a.columns;
    const int64_t row = item / across % down * kTile, column = item % across * kTile;
    for (int y = threadIdx.x / kTile; y < kTile; y += kThreads / kTile) {
      if (row + y >= a.rows || column + x >= a.columns) continue;
      tile[y][x] = static_cast<const T*>(a.input)[start + (row + y) * a.columns + column + x];
    }
    __syncthreads();
    for (int y = threadIdx.x / kTile; y < kTile; y += kThreads / kTile) {
      if (column + y >= a.columns || row + x >= a.rows) continue;
      static_cast<T*>(a.output)[start + (column + y) * a.rows + row + x] = tile[x][y];
    }
    __syncthreads();
  }
}

// A length that is too great counts as the whole sequence.
template <typename T, typename Length>
void ReverseSequence(const ReverseSequenceArguments& a) {
  for (int64_t item = FirstItem(); item < a.size; item += ItemStep()) {
    const int64_t given = static_cast<const Length*>(a.lengths)[item / a.batch_stride % a.batch];
    const int64_t length = given < a.length ? given : a.length;
    const int64_t step = item / a.sequence_stride % a.length;
    const int64_t shift = step < length ? length - 1 - 2 * step : 0;
    static_cast<T*>(a.output)[item] =
        static_cast<const T*>(a.input)[item + shift * a.sequence_stride];
  }
}

}  // namespace rillflow::cuda
