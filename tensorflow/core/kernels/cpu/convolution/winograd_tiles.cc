#include "tensorflow/core/kernels/cpu/convolution/winograd_tiles.h"

#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow::cpu {
namespace {

constexpr int kMostPixels = 36;

}  // namespace

Tiling::Tiling(const ConvolutionShape& shape, int tile)
    : shape_(shape),
      tile_(tile),
      down_(DivideUp(shape.axes[0].output, tile)),
      across_(DivideUp(shape.axes[1].output, tile)),
      transforms_(ChooseWinogradTransforms(tile)),
      zeros_(std::max(shape.input_channels, shape.output_channels)) {}

template <typename Visit>
void Tiling::ForEachTile(Side side, Block block, const Visit& visit) const {
  const ConvolutionAxis &vertical = shape_.axes[0], &horizontal = shape_.axes[1];
  const bool is_input = side == kInput;
  const int64_t height = is_input ? vertical.input : vertical.output;
  const int64_t width = is_input ? horizontal.input : horizontal.output;
  const int64_t channels = is_input ? shape_.input_channels : shape_.output_channels;
  const int64_t length = is_input ? tile_ + 2 : tile_;
  int64_t image = block.first / across_ / down_;
  int64_t row = block.first / across_ % down_, column = block.first % across_;
  for (int64_t i = 0, offsets[kMostPixels]; i < block.count; ++i) {
    const int64_t top = row * tile_ - (is_input ? vertical.padding : 0);
    const int64_t left = column * tile_ - (is_input ? horizontal.padding : 0);
    int64_t* next = offsets;
    for (int64_t y = top; y < top + length; ++y) {
      const uint64_t limit = y >= 0 && y < height ? width : 0;
      int64_t offset = ((image * height + y) * width + left) * channels;
      for (int64_t x = left; x < left + length; ++x, offset += channels) {
        *next++ = static_cast<uint64_t>(x) < limit ? offset : -1;
      }
    }
    visit(offsets);
    if (++column == across_) column = 0, ++row;
    if (row == down_) row = 0, ++image;
  }
}

void Tiling::Gather(Side side, const float* images, Block block, const ChannelParts& parts,
                    const PointArrays& points) const {
  const auto transform = side == kInput ? transforms_.from_input : transforms_.from_output;
  const int pixels = side == kInput ? CountPoints(tile_) : tile_ * tile_;
  const int64_t cost = 2 * CountPoints(tile_) * parts.size() * parts.largest();
  ParallelFor(block.count, GrainForCost(cost), [&](int64_t row, int64_t end) {
    ForEachTile(side, {block.first + row, end - row}, [&](const int64_t* offsets) {
      const float* sources[kMostPixels];
      for (int i = 0; i < pixels; ++i) {
        sources[i] = offsets[i] < 0 ? zeros_.data() : images + offsets[i];
      }
      for (int64_t part = 0; part < parts.size(); ++part) {
        const int64_t first = parts.first(part), count = parts.count(part);
        transform(sources, first, count, points.at(first * block.count + row * count));
      }
      ++row;
    });
  });
}

bool Tiling::Scatter(const PointArrays& points, int64_t pitch, Block block, int64_t first_channel,
                     int64_t channels, float* output, const gemm::Epilogue<float>& epilogue) const {
  const gemm::Epilogue<float> part = epilogue.At(first_channel, first_channel);
  Planes row = points.at(0);
  bool is_finite = true;
  ForEachTile(kOutput, block, [&](const int64_t* offsets) {
    is_finite &= transforms_.to_output(row, channels, offsets, output + first_channel, part);
    row.data += pitch;
  });
  return is_finite;
}

}  // namespace rillflow::cpu
