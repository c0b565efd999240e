// Moving the tiles of images to and from the points at which Winograd's algorithm multiplies.
#pragma once

#include <algorithm>
#include <vector>

#include "tensorflow/core/kernels/cpu/convolution/convolution.h"
#include "tensorflow/core/kernels/cpu/convolution/winograd_transforms.h"
#include "tensorflow/core/platform/division.h"

namespace rillflow::cpu {

inline int CountPoints(int tile) { return (tile + 2) * (tile + 2); }

// Channels cut into parts of about `wanted`. Each starts at a multiple of kLeastWinogradChannels
// and has at least that many.
class ChannelParts {
 public:
  ChannelParts(int64_t channels, int64_t wanted)
      : channels_(channels),
        step_(DivideUp(channels / kUnit, DivideUp(channels / kUnit, wanted / kUnit)) * kUnit),
        size_((channels - kUnit) / step_ + 1) {}

  int64_t size() const { return size_; }
  int64_t first(int64_t part) const { return part * step_; }
  int64_t count(int64_t part) const { return part + 1 < size_ ? step_ : channels_ - first(part); }
  int64_t largest() const { return std::max(step_, count(size_ - 1)); }

 private:
  static constexpr int64_t kUnit = kLeastWinogradChannels;

  int64_t channels_;
  int64_t step_;
  int64_t size_;
};

// An array for each point. They are an odd number of cache lines apart, so that a tile's points
// fall into different sets of the cache.
class PointArrays {
 public:
  PointArrays(int points, int64_t size)
      : stride_((DivideUp(size, kLine) | 1) * kLine), data_(points * stride_) {}

  float* of(int64_t point) const { return data_.data() + point * stride_; }
  Planes at(int64_t offset) const { return {data_.data() + offset, stride_}; }

 private:
  static constexpr int64_t kLine = kAlignment / sizeof(float);

  int64_t stride_;
  Scratch<float> data_;
};

// The tiles of all the output's images, numbered in row-major order.
class Tiling {
 public:
  enum Side { kInput, kOutput };
  struct Block {
    int64_t first;
    int64_t count;
  };

  Tiling(const ConvolutionShape& shape, int tile);

  int64_t size() const { return shape_.batch * down_ * across_; }
  const WinogradTransforms& transforms() const { return transforms_; }

  // Gives each point a matrix for each part, one after the other, with a row for each tile.
  void Gather(Side side, const float* images, Block block, const ChannelParts& parts,
              const PointArrays& points) const;

  // Writes some channels of the output from rows `pitch` apart. Returns whether they were finite.
  bool Scatter(const PointArrays& points, int64_t pitch, Block block, int64_t first_channel,
               int64_t channels, float* output, const gemm::Epilogue<float>& epilogue) const;

 private:
  // Calls visit(offsets) with the pixels of each tile, which are -1 outside the image.
  template <typename Visit>
  void ForEachTile(Side side, Block block, const Visit& visit) const;

  const ConvolutionShape& shape_;
  int tile_;
  int64_t down_;
  int64_t across_;
  const WinogradTransforms& transforms_;
  std::vector<float> zeros_;
};

}  // namespace rillflow::cpu
