#include "tensorflow/core/kernels/cpu/convolution/winograd.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "tensorflow/core/kernels/cpu/convolution/winograd_transforms.h"
#include "tensorflow/core/kernels/cpu/nn/block_sums.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow::cpu {
namespace {

using gemm::Nest;

constexpr int kTaps = 9;
constexpr int kMostPoints = 36;

int64_t DivideUp(int64_t a, int64_t b) { return (a + b - 1) / b; }
int CountPoints(int tile) { return (tile + 2) * (tile + 2); }

// A matrix for each point. They are an odd number of cache lines apart, so that a tile's points
// fall into different sets of the cache.
class PointMatrices {
 public:
  PointMatrices(int tile, int64_t rows, int64_t columns)
      : columns_(columns),
        stride_((DivideUp(rows * columns, kLine) | 1) * kLine),
        data_(CountPoints(tile) * stride_) {}

  float* matrix(int64_t point) const { return data_.data() + point * stride_; }
  Planes row(int64_t i) const { return {data_.data() + i * columns_, stride_}; }

 private:
  static constexpr int64_t kLine = kAlignment / sizeof(float);

  int64_t columns_;
  int64_t stride_;
  Scratch<float> data_;
};

// The tiles of all the output's images, numbered in row-major order.
class Tiling {
 public:
  enum Side { kInput, kOutput };

  Tiling(const ConvolutionShape& shape, int tile)
      : shape_(shape),
        tile_(tile),
        down_(DivideUp(shape.axes[0].output, tile)),
        across_(DivideUp(shape.axes[1].output, tile)),
        transforms_(ChooseWinogradTransforms(tile)),
        zeros_(std::max(shape.input_channels, shape.output_channels)) {}

  int64_t size() const { return shape_.batch * down_ * across_; }

  // Transforms `count` tiles from `first` on into the rows of `points`.
  void Gather(Side side, const float* images, int64_t first, int64_t count,
              const PointMatrices& points) const {
    const auto transform = side == kInput ? transforms_.from_input : transforms_.from_output;
    const int pixels = side == kInput ? CountPoints(tile_) : tile_ * tile_;
    ForEachTile(side, first, count, [&](int64_t row, const int64_t* offsets) {
      const float* sources[kMostPoints];
      for (int i = 0; i < pixels; ++i) {
        sources[i] = offsets[i] < 0 ? zeros_.data() : images + offsets[i];
      }
      transform(sources, channels(side), points.row(row));
    });
  }

  void Scatter(const PointMatrices& points, int64_t first, int64_t count, float* output,
               const gemm::Epilogue<float>& epilogue, std::atomic<bool>& is_finite) const {
    ForEachTile(kOutput, first, count, [&](int64_t row, const int64_t* offsets) {
      if (!transforms_.to_output(points.row(row), channels(kOutput), offsets, output, epilogue)) {
        is_finite = false;
      }
    });
  }

 private:
  int64_t channels(Side side) const {
    return side == kInput ? shape_.input_channels : shape_.output_channels;
  }

  // Calls visit(i, offsets) with the pixels of tile first + i, which are -1 outside the image.
  void ForEachTile(Side side, int64_t first, int64_t count,
                   FunctionRef<void(int64_t, const int64_t*)> visit) const {
    const ConvolutionAxis &vertical = shape_.axes[0], &horizontal = shape_.axes[1];
    const bool is_input = side == kInput;
    const int64_t height = is_input ? vertical.input : vertical.output;
    const int64_t width = is_input ? horizontal.input : horizontal.output;
    const int64_t depth = channels(side), length = is_input ? tile_ + 2 : tile_;
    ParallelFor(count, GrainForCost(2 * CountPoints(tile_) * depth), [&](int64_t i, int64_t end) {
      for (int64_t offsets[kMostPoints]; i < end; ++i) {
        const int64_t band = (first + i) / across_, image = band / down_;
        const int64_t top = band % down_ * tile_ - (is_input ? vertical.padding : 0);
        const int64_t left = (first + i) % across_ * tile_ - (is_input ? horizontal.padding : 0);
        int64_t* next = offsets;
        for (int64_t y = top; y < top + length; ++y) {
          const uint64_t limit = y >= 0 && y < height ? width : 0;
          int64_t offset = ((image * height + y) * width + left) * depth;
          for (int64_t x = left; x < left + length; ++x, offset += depth) {
            *next++ = static_cast<uint64_t>(x) < limit ? offset : -1;
          }
        }
        visit(i, offsets);
      }
    });
  }

  const ConvolutionShape& shape_;
  int tile_;
  int64_t down_;
  int64_t across_;
  const WinogradTransforms& transforms_;
  std::vector<float> zeros_;
};

// Calls body(first, count) over the weights of one tap, in pieces of at least a whole vector.
void ForEachWeights(int64_t weights, FunctionRef<void(int64_t, int64_t)> body) {
  constexpr int64_t kUnit = kLeastWinogradChannels;
  const int64_t units = weights / kUnit;
  ParallelFor(units, GrainForCost(kMostPoints * kUnit), [&](int64_t begin, int64_t end) {
    body(begin * kUnit, (end == units ? weights : end * kUnit) - begin * kUnit);
  });
}

// A block's points should stay in the second-level cache. But each block reads the whole filter,
// so it needs more tiles when that comes from further away.
int64_t TilesPerBlock(const ConvolutionShape& shape, int tile, int64_t tiles) {
  constexpr int64_t kBlockFloats = 64 << 10, kCachedFilterFloats = 1 << 20, kRows = 6, kLeast = 24;
  const int64_t points = CountPoints(tile);
  const bool is_far = points * shape.input_channels * shape.output_channels > kCachedFilterFloats;
  const int64_t wanted =
      std::max(kBlockFloats / (points * (shape.input_channels + shape.output_channels)),
               is_far ? 96 : kLeast);
  // An even number of blocks is easier to share.
  const int64_t blocks = tiles <= wanted ? 1 : 2 * std::max<int64_t>(tiles / (2 * wanted), 1);
  return DivideUp(DivideUp(tiles, blocks), kRows) * kRows;
}

}  // namespace

int ChooseWinogradTile(const ConvolutionShape& shape, FilterWork work) {
  const auto fits = [](const ConvolutionAxis& axis) {
    return axis.taps == 3 && axis.stride == 1 && axis.dilation == 1;
  };
  if (shape.axes.size() != 2 || !fits(shape.axes[0]) || !fits(shape.axes[1]) || shape.groups > 1 ||
      std::min(shape.input_channels, shape.output_channels) < kLeastWinogradChannels) {
    return 0;
  }
  // In multiply-adds: moving a number into or out of the points, and reading and making a weight.
  constexpr double kTransformCost = 10, kReadCost = 14, kMakeCost = 20;
  const double weights = static_cast<double>(shape.input_channels) * shape.output_channels;
  const auto count_tiles = [&](double tile) {
    return shape.batch * std::ceil(shape.axes[0].output / tile) *
           std::ceil(shape.axes[1].output / tile);
  };
  int best = 0;
  double least = kTaps * weights * (count_tiles(1) + kReadCost);
  for (int tile : {2, 4}) {
    const double cost =
        CountPoints(tile) *
        (count_tiles(tile) *
             (weights + kTransformCost * (shape.input_channels + shape.output_channels)) +
         weights * (kReadCost + (work == FilterWork::kTransform ? kMakeCost : 0)));
    // A larger tile rounds more and takes more memory, which a slight gain is not worth.
    if (cost < 0.9 * least) best = tile, least = cost;
  }
  return best;
}

ConvolutionShape TransposedShape(const ConvolutionShape& shape) {
  ConvolutionShape transposed = shape;
  std::swap(transposed.input_channels, transposed.output_channels);
  for (ConvolutionAxis& axis : transposed.axes) {
    std::swap(axis.input, axis.output);
    axis.padding = axis.taps - 1 - axis.padding;
  }
  return transposed;
}

WinogradFilter::WinogradFilter(const ConvolutionShape& shape, int tile, const float* filter,
                               bool transposed)
    : tile_(tile), points_(CountPoints(tile)) {
  const int64_t inputs = shape.input_channels, outputs = shape.output_channels;
  const PointMatrices plain(tile, inputs * outputs, 1);
  ForEachWeights(inputs * outputs, [&](int64_t first, int64_t count) {
    const float* taps[kTaps];
    for (int i = 0; i < kTaps; ++i) {
      taps[i] = filter + (transposed ? kTaps - 1 - i : i) * inputs * outputs + first;
    }
    ChooseWinogradTransforms(tile).from_filter(taps, count, plain.row(first));
  });
  ParallelFor(points_.size(), GrainForCost(inputs * outputs), [&](int64_t point, int64_t end) {
    for (; point < end; ++point) {
      points_[point] = std::make_unique<gemm::PackedMatrix<float>>(
          gemm::RightMatrix<float>{plain.matrix(point), Nest(inputs, transposed ? 1 : outputs),
                                   outputs, transposed ? inputs : 1});
    }
  });
}

bool WinogradFilter::Convolve(const ConvolutionShape& shape, const float* input, float* output,
                              const gemm::Epilogue<float>& epilogue) const {
  const Tiling tiling(shape, tile_);
  const int64_t inputs = shape.input_channels, outputs = shape.output_channels;
  const int64_t block = TilesPerBlock(shape, tile_, tiling.size());
  const int64_t blocks = DivideUp(tiling.size(), block);
  std::atomic<bool> is_finite = true;
  const auto convolve_blocks = [&](int64_t begin, int64_t end) {
    const PointMatrices sources(tile_, block, inputs), sums(tile_, block, outputs);
    for (int64_t first = begin * block; first < end * block && is_finite; first += block) {
      const int64_t count = std::min(block, tiling.size() - first);
      tiling.Gather(Tiling::kInput, input, first, count, sources);
      gemm::MultiplyEach<float>(points_.size(), [&](int64_t point) -> gemm::Product<float> {
        return {.a = {sources.matrix(point), Nest(count, inputs), Nest(inputs, 1)},
                .b = {nullptr, Nest(inputs, outputs), outputs, 1},
                .c = {sums.matrix(point), Nest(count, outputs)},
                .packed_b = points_[point].get()};
      });
      tiling.Scatter(sums, first, count, output, epilogue, is_finite);
    }
  };
  // With too few blocks to share, the threads share each stage of a block instead.
  if (blocks % NumThreads() == 0 || blocks >= 3 * NumThreads()) {
    ParallelFor(blocks, 1, convolve_blocks);
  } else {
    convolve_blocks(0, blocks);
  }
  return is_finite;
}

bool WinogradToFilter(const ConvolutionShape& shape, int tile, const float* input,
                      const float* output_gradient, float* filter_gradient) {
  const Tiling tiling(shape, tile);
  const int64_t inputs = shape.input_channels, outputs = shape.output_channels;
  const int64_t weights = inputs * outputs;
  // Tiles are the depth of these products, and a slice of them must be worth a copy of the filter.
  constexpr int64_t kBlock = 64;
  const int64_t grain = std::max({2 * kBlock, inputs, outputs, tiling.size() / 16});
  std::atomic<bool> is_finite = true;
  const auto sum_slice = [&](int64_t begin, int64_t end, float* taps) {
    const int64_t block = DivideUp(end - begin, DivideUp(end - begin, kBlock));
    const PointMatrices sources(tile, block, inputs), gradients(tile, block, outputs);
    const PointMatrices sums(tile, weights, 1);
    for (int64_t first = begin; first < end; first += block) {
      const int64_t count = std::min(block, end - first);
      tiling.Gather(Tiling::kInput, input, first, count, sources);
      tiling.Gather(Tiling::kOutput, output_gradient, first, count, gradients);
      gemm::MultiplyEach<float>(CountPoints(tile), [&](int64_t point) -> gemm::Product<float> {
        return {{sources.matrix(point), Nest(inputs, 1), Nest(count, inputs)},
                {gradients.matrix(point), Nest(count, outputs), outputs, 1},
                {sums.matrix(point), Nest(inputs, outputs)},
                {.accumulate = first > begin}};
      });
    }
    ForEachWeights(weights, [&](int64_t first, int64_t count) {
      int64_t offsets[kTaps];
      for (int i = 0; i < kTaps; ++i) offsets[i] = i * weights + first;
      if (!ChooseWinogradTransforms(tile).to_filter(sums.row(first), count, offsets, taps, {})) {
        is_finite = false;
      }
    });
  };
  if (tiling.size() < 2 * grain) {
    sum_slice(0, tiling.size(), filter_gradient);
  } else {
    const int64_t slices = tiling.size() / (2 * grain) * 2;
    SumByBlocks<float>(tiling.size(), DivideUp(tiling.size(), slices), kTaps * weights,
                       filter_gradient, sum_slice);
  }
  return is_finite;
}

}  // namespace rillflow::cpu
