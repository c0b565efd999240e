#pragma once

#include <cstdint>

namespace rillflow::gemm {

// Consecutive indices whose offsets advance by a nest's step.
struct Run {
  int64_t offset;
  int64_t length;
};

// Maps a row or column index to an offset in memory, as nested loops would. A plain matrix needs
// one loop. With several, the windows of an image are a matrix too, without being copied.
class Nest {
 public:
  static constexpr int kMostLoops = 4;

  // One index, at offset zero.
  Nest() : Nest(1, 1) {}
  Nest(int64_t size, int64_t stride) { sizes_[0] = size, strides_[0] = stride; }

  // Adds an innermost loop, merged with the last one where that is possible.
  void Append(int64_t size, int64_t stride);

  int64_t size() const {
    int64_t count = sizes_[0];
    for (int i = 1; i < loops_; ++i) count *= sizes_[i];
    return count;
  }
  // Whether index i is simply at i * step().
  bool is_linear() const { return loops_ == 1; }
  // The stride of the innermost loop.
  int64_t step() const { return strides_[loops_ - 1]; }

  // Covers `count` indices from `begin` with runs, at most `count` of them. Returns how many.
  int64_t ListRuns(int64_t begin, int64_t count, Run* runs) const {
    if (!is_linear()) return ListNestedRuns(begin, count, runs);
    runs[0] = {begin * strides_[0], count};
    return 1;
  }

 private:
  int64_t ListNestedRuns(int64_t begin, int64_t count, Run* runs) const;

  int loops_ = 1;
  int64_t sizes_[kMostLoops] = {};
  int64_t strides_[kMostLoops] = {};
};

}  // namespace rillflow::gemm
