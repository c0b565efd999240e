#include "tensorflow/core/kernels/cpu/convolution/winograd.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <vector>

#include "tensorflow/core/kernels/cpu/convolution/winograd_tiles.h"
#include "tensorflow/core/kernels/cpu/gemm/simd_kernels.h"
#include "tensorflow/core/kernels/cpu/nn/block_sums.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow::cpu {
namespace {

constexpr int kTaps = 9;
constexpr int64_t kUnit = kLeastWinogradChannels;
// These keep what one thread works on within the second-level cache: the tiles of a block, the
// input channels of a panel, and the sums that a point holds at a time.
constexpr int64_t kBlockTiles = 48;
constexpr int64_t kDepth = 64;
constexpr int64_t kSums = 32 * kBlockTiles;

// An even number is easier to share. None has more than twice kBlockTiles.
int64_t CountBlocks(int64_t tiles) {
  return 2 * tiles <= 3 * kBlockTiles ? 1 : (tiles / kBlockTiles + 1) / 2 * 2;
}

// The offsets of rows that are `pitch` apart.
struct Rows {
  Rows(int64_t count, int64_t pitch) {
    for (int64_t i = 0; i < count; ++i) offsets[i] = i * pitch;
  }

  int64_t offsets[2 * kBlockTiles];
};

// The filter is transformed a panel at a time, just before it is used. Transformed whole, it would
// be four times as large, and reading that from memory takes longer than making it again.
class Convolver {
 public:
  Convolver(const ConvolutionShape& shape, int tile, const float* filter)
      : tiling_(shape, tile),
        tile_(tile),
        inputs_(shape.input_channels, kDepth),
        blocks_(CountBlocks(tiling_.size())),
        most_tiles_(DivideUp(tiling_.size(), blocks_)),
        outputs_(shape.output_channels, OutputsAtATime(shape.output_channels)),
        row_size_(DivideUp(shape.output_channels, kUnit) * kUnit),
        tap_size_(shape.input_channels * row_size_),
        filter_(filter) {
    if (row_size_ == shape.output_channels) return;
    padded_.resize(kTaps * tap_size_);
    for (int64_t row = 0; row < kTaps * shape.input_channels; ++row) {
      std::copy_n(filter + row * shape.output_channels, shape.output_channels,
                  &padded_[row * row_size_]);
    }
    filter_ = padded_.data();
  }

  bool Run(const float* input, float* output, const gemm::Epilogue<float>& epilogue) const {
    const int64_t tiles = tiling_.size();
    const int64_t pitch = DivideUp(outputs_.largest(), kUnit) * kUnit;
    std::atomic<bool> is_finite = true;
    const auto convolve_blocks = [&](int64_t index, int64_t end) {
      const PointArrays sources(CountPoints(tile_),
                                most_tiles_ * inputs_.size() * inputs_.largest());
      for (; index < end && is_finite; ++index) {
        const Tiling::Block block = {index * (tiles / blocks_) + std::min(index, tiles % blocks_),
                                     tiles / blocks_ + (index < tiles % blocks_)};
        tiling_.Gather(Tiling::kInput, input, block, inputs_, sources);
        ParallelFor(outputs_.size(), 1, [&](int64_t part, int64_t last) {
          const PointArrays sums(CountPoints(tile_), most_tiles_ * pitch);
          for (; part < last; ++part) {
            const int64_t first = outputs_.first(part), count = outputs_.count(part);
            Multiply(sources, block.count, first, count, sums, pitch);
            if (!tiling_.Scatter(sums, pitch, block, first, count, output, epilogue)) {
              is_finite = false;
            }
          }
        });
      }
    };
    if (SharesBlocks()) {
      ParallelFor(blocks_, 1, convolve_blocks);
    } else {
      convolve_blocks(0, blocks_);
    }
    return is_finite;
  }

 private:
  // With too few blocks, the threads share each stage of a block instead.
  bool SharesBlocks() const { return blocks_ % NumThreads() == 0 || blocks_ >= 3 * NumThreads(); }

  // The more there are, the longer the runs in which the filter is read.
  int64_t OutputsAtATime(int64_t outputs) const {
    const int64_t threads = SharesBlocks() ? 1 : NumThreads();
    const int64_t wanted = std::max(kSums / most_tiles_, width_) * threads;
    const int64_t parts = std::max<int64_t>((outputs + wanted / 2) / wanted, 1) * threads;
    return DivideUp(outputs, parts * width_) * width_;
  }

  // They may lie beyond the filter, so their addresses are not formed as pointers into it.
  void PrefetchTaps(int64_t weight) const {
#pragma GCC unroll 9
    for (int i = 0; i < kTaps; ++i) {
      const uintptr_t address =
          reinterpret_cast<uintptr_t>(filter_) + (i * tap_size_ + weight) * sizeof(float);
      __builtin_prefetch(reinterpret_cast<const void*>(address), /*write=*/0, /*locality=*/1);
    }
  }

  // Computes the sums of some output channels at every point.
  void Multiply(const PointArrays& sources, int64_t tiles, int64_t first_output, int64_t outputs,
                const PointArrays& sums, int64_t pitch) const {
    const Rows sum_rows(tiles, pitch);
    const int side = tile_ + 2;
    const Scratch<float> copy(kTaps * inputs_.largest() * width_);
    const PointArrays panels(side, inputs_.largest() * width_);
    const WinogradTransforms& transforms = tiling_.transforms();
    for (int64_t part = 0; part < inputs_.size(); ++part) {
      const int64_t first_input = inputs_.first(part), depth = inputs_.count(part);
      const Rows source_rows(tiles, depth);
      const gemm::Run run = {0, depth};
      // The weights of the next part are fetched meanwhile, in the order of their addresses.
      int64_t next_row = part + 1 < inputs_.size()
                             ? (first_input + depth) * row_size_ + first_output
                             : first_output + outputs;
      int64_t next_column = 0;
      for (int64_t column = 0; column < outputs; column += width_) {
        const int64_t columns = std::min(width_, DivideUp(outputs - column, kUnit) * kUnit);
        transforms.copy_filter(filter_ + first_input * row_size_ + first_output + column, tap_size_,
                               {depth, columns, row_size_}, copy.data());
        gemm::LeftBlock<float> left = {nullptr, source_rows.offsets, &run, 1, 1};
        gemm::OutputBlock<float> result = {
            nullptr, sum_rows.offsets, tiles, columns, {.accumulate = part > 0}};
        gemm::Lookahead nothing;
        int64_t fetched = 0;
        for (int line = 0, point = 0; line < side; ++line) {
          transforms.from_filter[line](copy.data(), {depth, columns, width_}, panels.at(0));
          for (int i = 0; i < side; ++i, ++point) {
            for (; fetched * side * side < (point + 1) * depth * columns; fetched += kUnit) {
              PrefetchTaps(next_row + next_column);
              if ((next_column += kUnit) >= outputs) next_column = 0, next_row += row_size_;
            }
            left.data = sources.of(point) + first_input * tiles;
            result.data = sums.of(point) + column;
            kernels_.multiply(left, {panels.of(i), kernels_.panel_width, width_}, result, nothing);
          }
        }
      }
    }
  }

  const gemm::SimdKernels<float>& kernels_ = gemm::ChooseSimdKernels<float>();
  const int64_t width_ = std::max(kernels_.panel_width, kUnit);
  const Tiling tiling_;
  const int tile_;
  const ChannelParts inputs_;
  const int64_t blocks_;
  const int64_t most_tiles_;
  const ChannelParts outputs_;
  // The filter's rows are padded to whole vectors.
  const int64_t row_size_;
  const int64_t tap_size_;
  const float* filter_;
  std::vector<float> padded_;
};

}  // namespace

int ChooseWinogradTile(const ConvolutionShape& shape) {
  const auto fits = [](const ConvolutionAxis& axis) {
    return axis.taps == 3 && axis.stride == 1 && axis.dilation == 1;
  };
  if (shape.axes.size() != 2 || !fits(shape.axes[0]) || !fits(shape.axes[1]) || shape.groups > 1 ||
      std::min(shape.input_channels, shape.output_channels) < kUnit) {
    return 0;
  }
  // In multiply-adds: moving a number into or out of the points, and transforming a weight.
  constexpr double kPixelCost = 10, kWeightCost = 5;
  const double weights = static_cast<double>(shape.input_channels) * shape.output_channels;
  const auto count_tiles = [&](double tile) {
    return shape.batch * std::ceil(shape.axes[0].output / tile) *
           std::ceil(shape.axes[1].output / tile);
  };
  int best = 0;
  double least = kTaps * weights * (count_tiles(1) + kWeightCost);
  for (int tile : {2, 4}) {
    const double tiles = count_tiles(tile);
    const double cost =
        CountPoints(tile) * (tiles * kPixelCost * (shape.input_channels + shape.output_channels) +
                             weights * (tiles + kWeightCost * CountBlocks(tiles)));
    // A larger tile rounds more, which a slight gain is not worth.
    if (cost < 0.95 * least) best = tile, least = cost;
  }
  return best;
}

bool WinogradConvolve(const ConvolutionShape& shape, int tile, const float* input,
                      const float* filter, float* output, const gemm::Epilogue<float>& epilogue) {
  return Convolver(shape, tile, filter).Run(input, output, epilogue);
}

bool WinogradToFilter(const ConvolutionShape& shape, int tile, const float* input,
                      const float* output_gradient, float* filter_gradient) {
  using gemm::Nest;
  const Tiling tiling(shape, tile);
  const int64_t inputs = shape.input_channels, outputs = shape.output_channels;
  const int64_t weights = inputs * outputs;
  std::atomic<bool> is_finite = true;
  const auto sum_slice = [&](int64_t begin, int64_t end, float* taps) {
    const int64_t most_tiles = DivideUp(end - begin, DivideUp(end - begin, kBlockTiles));
    const PointArrays sources(CountPoints(tile), most_tiles * inputs),
        gradients(CountPoints(tile), most_tiles * outputs);
    const PointArrays sums(CountPoints(tile), weights);
    for (int64_t first = begin; first < end; first += most_tiles) {
      const Tiling::Block block = {first, std::min(most_tiles, end - first)};
      tiling.Gather(Tiling::kInput, input, block, {inputs, inputs}, sources);
      tiling.Gather(Tiling::kOutput, output_gradient, block, {outputs, outputs}, gradients);
      gemm::MultiplyEach<float>(CountPoints(tile), [&](int64_t point) -> gemm::Product<float> {
        return {{sources.of(point), Nest(inputs, 1), Nest(block.count, inputs)},
                {gradients.of(point), Nest(block.count, outputs), outputs, 1},
                {sums.of(point), Nest(inputs, outputs)},
                {.accumulate = first > begin}};
      });
    }
    const ChannelParts parts(weights, 1024);
    ParallelTasks(parts.size(), [&](int64_t part) {
      int64_t offsets[kTaps];
      for (int i = 0; i < kTaps; ++i) offsets[i] = i * weights + parts.first(part);
      if (!tiling.transforms().to_filter(sums.at(parts.first(part)), parts.count(part), offsets,
                                         taps, {})) {
        is_finite = false;
      }
    });
  };
  // Tiles are the depth of these products, and a slice of them must be worth a copy of the filter.
  const int64_t grain = std::max({2 * kBlockTiles, inputs, outputs, tiling.size() / 16});
  if (const int64_t slices = tiling.size() / (2 * grain) * 2; slices > 0) {
    SumByBlocks<float>(tiling.size(), DivideUp(tiling.size(), slices), kTaps * weights,
                       filter_gradient, sum_slice);
  } else {
    sum_slice(0, tiling.size(), filter_gradient);
  }
  return is_finite;
}

}  // namespace rillflow::cpu
