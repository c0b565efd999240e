#include "tensorflow/core/kernels/cpu/nn/depthwise_3x3.h"

#include <vector>

#include "tensorflow/core/platform/thread_pool.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensorflow/core/kernels/cpu/nn/depthwise_3x3.cc"
#include "hwy/foreach_target.h"
// After foreach_target.h, so that each target gets its own copy.
#include "hwy/highway.h"
#include "tensorflow/core/kernels/cpu/nn/epilogue-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rillflow::cpu::HWY_NAMESPACE {
namespace {

using D = hn::CappedTag<float, 16>;
using V = hn::Vec<D>;
constexpr int64_t kLanes = hn::MaxLanes(D());

// Three pixels or weights, one above the other.
struct Column {
  V top, middle, bottom;
};

HWY_INLINE V AddProducts(const Column& a, const Column& b, V sum) {
  return hn::MulAdd(a.bottom, b.bottom,
                    hn::MulAdd(a.middle, b.middle, hn::MulAdd(a.top, b.top, sum)));
}

// One row of the output, which starts at `offset`. Each column of the input is loaded once, and
// added to all the sums that it belongs to.
template <int kStride>
HWY_INLINE void ConvolveRow(const WindowAxis axis, const int64_t channels,
                            const float* const (&rows)[3], const float* filter, float* output,
                            int64_t offset, const gemm::Epilogue<float>& epilogue) {
  const D d;
  const float *top = rows[0], *middle = rows[1], *bottom = rows[2];
  const uint64_t row_size = axis.input * channels;
  for (int64_t next = 0; next < channels; next += kLanes) {
    // The last vector overlaps the one before it.
    const int64_t channel = HWY_MIN(next, channels - kLanes);
    const auto weights = [&](int x) HWY_ATTR -> Column {
      const float* first = filter + x * channels + channel;
      return {hn::LoadU(d, first), hn::LoadU(d, first + 3 * channels),
              hn::LoadU(d, first + 6 * channels)};
    };
    int64_t at = channel - (axis.pad_before + 1) * channels;
    const auto advance = [&]() HWY_ATTR -> Column {
      at += channels;
      if (HWY_UNLIKELY(static_cast<uint64_t>(at) >= row_size)) {
        return {hn::Zero(d), hn::Zero(d), hn::Zero(d)};
      }
      return {hn::LoadU(d, top + at), hn::LoadU(d, middle + at), hn::LoadU(d, bottom + at)};
    };
    const Column left = weights(0), centre = weights(1), right = weights(2);
    const ChannelEpilogue finish(d, epilogue, channel);
    const auto begin = [&](const Column& pixels) HWY_ATTR {
      return hn::MulAdd(pixels.bottom, left.bottom,
                        hn::MulAdd(pixels.middle, left.middle, hn::Mul(pixels.top, left.top)));
    };

    // The sums that have one and two of their columns.
    V one = begin(advance()), two = one;
    const auto step = [&](const Column& pixels) HWY_ATTR {
      two = AddProducts(pixels, centre, one);
      one = begin(pixels);
    };
    if constexpr (kStride == 1) step(advance());
    for (int64_t to = offset + channel, end = to + axis.output * channels; to != end;
         to += channels) {
      if constexpr (kStride == 2) step(advance());
      const Column pixels = advance();
      finish.Store(AddProducts(pixels, right, two), output, to);
      step(pixels);
    }
  }
}

bool Convolve(const Windows& windows, const float* input, const float* filter, float* output,
              const gemm::Epilogue<float>& epilogue) {
  const WindowAxis &down = windows.axes[1], &across = windows.axes[2];
  const int64_t channels = windows.channels;
  if (channels < kLanes) return false;
  const int64_t input_row = across.input * channels, output_row = across.output * channels;
  const bool has_border =
      down.pad_before > 0 || (down.output - 1) * down.stride + 3 - down.pad_before > down.input;
  const std::vector<float> zeros(has_border ? input_row : 0);
  const auto convolve_rows = [&](int64_t row, int64_t end) HWY_ATTR {
    for (; row < end; ++row) {
      const float* image = input + row / down.output * down.input * input_row;
      const float* rows[3];
      for (int i = 0; i < 3; ++i) {
        const int64_t y = row % down.output * down.stride - down.pad_before + i;
        rows[i] = y >= 0 && y < down.input ? image + y * input_row : zeros.data();
      }
      if (across.stride == 1) {
        ConvolveRow<1>(across, channels, rows, filter, output, row * output_row, epilogue);
      } else {
        ConvolveRow<2>(across, channels, rows, filter, output, row * output_row, epilogue);
      }
      Activate(epilogue, output + row * output_row, output_row);
    }
  };
  ParallelFor(windows.batch * down.output, GrainForCost(4 * output_row), convolve_rows);
  return true;
}

}  // namespace
}  // namespace rillflow::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rillflow::cpu {

HWY_EXPORT(Convolve);

bool DepthwiseConvolve3x3(const Windows& windows, const float* input, const float* filter,
                          float* output, const gemm::Epilogue<float>& epilogue) {
  const auto& [depth, down, across] = windows.axes;
  return depth.input == 1 && depth.output == 1 && depth.size == 1 && depth.pad_before == 0 &&
         down.size == 3 && across.size == 3 && down.dilation == 1 && across.dilation == 1 &&
         across.stride <= 2 &&
         HWY_DYNAMIC_DISPATCH(Convolve)(windows, input, filter, output, epilogue);
}

}  // namespace rillflow::cpu
#endif
