// The linear maps of Winograd's F(2x2, 3x3) and F(4x4, 3x3), each applied to all the channels of
// one square of pixels. A tile of side m has (m + 2)^2 points, each in a plane of its own.
#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/cpu/gemm/epilogue.h"

namespace rillflow::cpu {

// The last vector of a pixel overlaps the one before it, so there must be a whole one.
inline constexpr int64_t kLeastWinogradChannels = 16;

struct Planes {
  float* data;
  int64_t stride;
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
  // From the 3^2 taps, and its transpose.
  ToPlanes from_filter;
  FromPlanes to_filter;
  // To m^2 outputs, and its transpose.
  FromPlanes to_output;
  ToPlanes from_output;
};

// `tile` is m: 2 or 4.
const WinogradTransforms& ChooseWinogradTransforms(int tile);

}  // namespace rillflow::cpu
