#pragma once

#include <algorithm>
#include <cstdint>

#include "tensorflow/core/platform/allocator.h"
#include "tensorflow/core/platform/function_ref.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow::cpu {

// Computes `width` sums over `rows` rows in parallel. add(begin, end, sums) adds some rows into
// `sums`. The rows are cut into blocks by their count alone, so threads do not change the result.
template <typename T>
void SumByBlocks(int64_t rows, int64_t grain, int64_t width, T* totals,
                 FunctionRef<void(int64_t, int64_t, T*)> add) {
  constexpr int64_t kMostBlocks = 64;
  const int64_t block_rows = std::max(grain, (rows + kMostBlocks - 1) / kMostBlocks);
  const int64_t blocks = (rows + block_rows - 1) / block_rows;
  // Threads must not share cache lines.
  const int64_t pitch = width + kAlignment / sizeof(T);
  Scratch<T> partial(blocks * pitch);
  ParallelTasks(blocks, [&](int64_t block) {
    T* sums = partial.data() + block * pitch;
    std::fill_n(sums, pitch, T{0});
    add(block * block_rows, std::min(rows, (block + 1) * block_rows), sums);
  });
  // A fixed number of sums at a time, which the compiler keeps in vectors.
  constexpr int64_t kGroup = kAlignment / sizeof(T);
  ParallelFor(width, GrainForCost(blocks * kGroup) * kGroup, [&](int64_t first, int64_t end) {
    for (; first < end; first += kGroup) {
      T sums[kGroup] = {};
      for (int64_t block = 0; block < blocks; ++block) {
#pragma GCC unroll 16
        for (int64_t i = 0; i < kGroup; ++i) sums[i] += partial[block * pitch + first + i];
      }
      std::copy_n(sums, std::min(kGroup, end - first), totals + first);
    }
  });
}

}  // namespace rillflow::cpu
