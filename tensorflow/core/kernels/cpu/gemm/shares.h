// Dividing a list of work so that each worker keeps to one stretch of it, yet all end together.
#pragma once

#include <algorithm>
#include <atomic>
#include <vector>

#include "tensorflow/core/kernels/cpu/gemm/region.h"

namespace rillflow::gemm {

// The list is `cells` cells of `units` units each. A worker takes ever smaller pieces from the
// front of its own stretch, and then helps from the back of the others'.
class Shares {
 public:
  // A piece has at least `fewest` units, unless a cell or a stretch ends first.
  Shares(int64_t cells, int64_t units, int64_t workers, int64_t fewest)
      : units_(units), fewest_(fewest), stretches_(workers) {
    for (int64_t i = 0; i < workers; ++i) stretches_[i].left = Part(cells * units, 1, workers, i);
  }

  // Every worker must come by, though not all at once.
  void Work(int64_t worker, FunctionRef<void(int64_t cell, Range units)> compute) {
    for (int64_t i = 0; i < stretches_.size(); ++i) {
      Stretch& stretch = stretches_[(worker + i) % stretches_.size()];
      for (Range piece; (piece = Take(stretch, /*is_own=*/i == 0)).size() > 0;) {
        const int64_t cell = piece.begin / units_;
        compute(cell, {piece.begin - cell * units_, piece.end - cell * units_});
      }
    }
  }

 private:
  struct alignas(64) Stretch {
    std::atomic_flag is_locked;
    Range left;
  };

  Range Take(Stretch& stretch, bool is_own) {
    while (stretch.is_locked.test_and_set(std::memory_order_acquire)) {
    }
    Range& left = stretch.left;
    Range piece = left;
    // Whole bands are the most efficient pieces.
    constexpr int64_t kBand = kBandRows / kTileRows;
    int64_t wanted = std::max(fewest_, left.size() / 2);
    if (wanted > kBand) wanted -= wanted % kBand;
    if (is_own) {
      const int64_t limit = std::min(left.end, (left.begin / units_ + 1) * units_);
      left.begin = piece.end = limit - left.begin < wanted + fewest_ ? limit : left.begin + wanted;
    } else if (left.size() >= 2 * fewest_) {
      left.end = piece.begin = std::max(left.end - wanted, (left.end - 1) / units_ * units_);
    } else {
      piece = {0, 0};  // Too little to repay packing B again.
    }
    stretch.is_locked.clear(std::memory_order_release);
    return piece;
  }

  const int64_t units_;
  const int64_t fewest_;
  std::vector<Stretch> stretches_;
};

}  // namespace rillflow::gemm
