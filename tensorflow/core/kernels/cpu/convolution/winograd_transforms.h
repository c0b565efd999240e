// The linear maps of Winograd's F(2x2, 3x3) and F(4x4, 3x3), each applied to all the channels of
// one square of pixels. A tile of side m has (m + 2)^2 points, each in a plane of its own.
#pragma once

#include <array>
#include <cstdint>

#include "tensorflow/core/kernels/cpu/gemm/epilogue.h"

namespace rillflow::cpu {

// The last vector of a pixel overlaps the one before it, so there must be a whole one.
inline constexpr int64_t kLeastWinogradChannels = 16;

struct Planes {
  float* data;
  int64_t stride;
};

struct FilterPart {
  int64_t rows;
  // A multiple of kLeastWinogradChannels.
  int64_t columns;
  int64_t row_size;
};

struct WinogradTransforms {
  // Takes the channels from `first` on.
  using ToPlanes = void (*)(const float* const* pixels, int64_t first, int64_t channels,
                            Planes planes);
  // Skips the pixels at negative offsets. Returns whether the sums of the others were all finite.
  using FromPlanes = bool (*)(Planes planes, int64_t channels, const int64_t* offsets,
                              float* output, const gemm::Epilogue<float>& epilogue);

  // From (m + 2)^2 inputs.
  ToPlanes from_input;
  // Copies part of each of the nine taps' matrices, in the order in which from_filter reads it.
  void (*copy_filter)(const float* filter, int64_t tap_size, FilterPart part, float* copy);
  // Each makes one line of the square of points from that copy, so that it fits in the first-level
  // cache. `row_size` is that of the planes.
  std::array<void (*)(const float* copy, FilterPart part, Planes planes), 6> from_filter;
  // To the nine taps' gradient.
  FromPlanes to_filter;
  // To m^2 outputs, and from their gradient.
  FromPlanes to_output;
  ToPlanes from_output;
};

// `tile` is m: 2 or 4.
const WinogradTransforms& ChooseWinogradTransforms(int tile);

}  // namespace rillflow::cpu
