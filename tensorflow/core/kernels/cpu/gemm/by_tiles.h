// The general way to compute a product, with register tiles. A block of B stays in the second-level
// cache while the rows of A pass over it. A thread packs what it uses itself, and never waits.
#pragma once

#include <optional>

#include "tensorflow/core/kernels/cpu/gemm/region.h"

namespace rillflow::gemm {

// How many columns a region of this depth should have at most.
template <typename T>
int64_t WidestBlock(const SimdKernels<T>& kernels, const Product<T>& product, int64_t depth);

// Computes regions of one product on one thread.
template <typename T>
class TileMultiplier {
 public:
  explicit TileMultiplier(const SimdKernels<T>& kernels) : kernels_(kernels) {}

  // If the next call likely `revisits` these columns for further rows, their packed copy is kept.
  void Compute(const Product<T>& product, const Region& region, bool revisits = false);

 private:
  // Grows on demand, and then loses what it held.
  class Workspace {
   public:
    T* Reserve(int64_t count) {
      if (count > capacity_) memory_.emplace(capacity_ = count);
      return memory_->data();
    }

   private:
    int64_t capacity_ = 0;
    std::optional<Scratch<T>> memory_;
  };

  void MultiplyBlock(const Product<T>& product, const Region& region, Range depth,
                     const Panels<T>& b, Lookahead next_block);

  const SimdKernels<T>& kernels_;

  Workspace left_, right_;
  // Where the region starts whose whole depth `right_` holds, if any does.
  int64_t kept_column_ = -1, kept_depth_ = -1;
};

}  // namespace rillflow::gemm
