#include "tensorflow/core/kernels/cpu/image/colors.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/kernels/cpu/reduction/reduce.h"
#include "tensorflow/core/platform/allocator.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow::image {
namespace {

template <typename T>
using Color = std::array<T, 3>;

// By value, unlike the standard ones, so that they compile to one instruction and not a branch.
template <typename T>
inline T Larger(T a, T b) {
  return a < b ? b : a;
}
template <typename T>
inline T Smaller(T a, T b) {
  return b < a ? b : a;
}

template <typename T>
inline T Brightest(const Color<T>& x) {
  return Larger(Larger(x[0], x[1]), x[2]);
}
template <typename T>
inline T Darkest(const Color<T>& x) {
  return Smaller(Smaller(x[0], x[1]), x[2]);
}
template <typename T>
inline T Clamped(T x) {
  return Smaller(Larger(x, T(0)), T(1));
}

// In sixths of a turn, in [0, 6].
template <typename T>
inline T HueOf(const Color<T>& rgb) {
  const auto [r, g, b] = rgb;
  const T top = Brightest(rgb), range = top - Darkest(rgb);
  const T red_sector = g < b ? T(6) : T(0);
  const T if_red = red_sector + (g - b) / range;
  const T if_other = (g == top ? T(2) : T(4)) + (g == top ? b - r : r - g) / range;
  const T hue = r == top ? if_red : if_other;
  return range > 0 ? hue : 0;
}

template <typename T>
inline Color<T> WithHue(T hue, T darkest, T range) {
  return {darkest + range * Clamped(std::abs(hue - 3) - 1),
          darkest + range * Clamped(2 - std::abs(hue - 2)),
          darkest + range * Clamped(2 - std::abs(hue - 4))};
}

template <typename T>
inline T SaturationOf(const Color<T>& rgb) {
  return Brightest(rgb) > 0 ? (Brightest(rgb) - Darkest(rgb)) / Brightest(rgb) : 0;
}

// The channels of a block of pixels are set apart, so that the compiler vectorizes `convert`.
template <typename T, typename Convert>
void ConvertPixels(const Tensor& input, const Tensor& output, Convert convert) {
  constexpr int64_t kBlock = 64;
  ParallelFor(input.size() / 3, GrainForCost(16), [&](int64_t begin, int64_t end) {
    T planes[3][kBlock] = {};
    for (; begin < end; begin += kBlock) {
      const int64_t count = std::min(kBlock, end - begin);
      const T* from = input.data<T>() + 3 * begin;
      for (int64_t i = 0; i < count; ++i, from += 3) {
        planes[0][i] = from[0], planes[1][i] = from[1], planes[2][i] = from[2];
      }
      for (int64_t i = 0; i < count; ++i) {
        const Color<T> color = convert({planes[0][i], planes[1][i], planes[2][i]});
        planes[0][i] = color[0], planes[1][i] = color[1], planes[2][i] = color[2];
      }
      T* to = output.mutable_data<T>() + 3 * begin;
      for (int64_t i = 0; i < count; ++i, to += 3) {
        to[0] = planes[0][i], to[1] = planes[1][i], to[2] = planes[2][i];
      }
    }
  });
}

template <typename T>
void Change(ColorChange change, T amount, const Tensor& input, const Tensor& output) {
  const T turn = 6 * (amount - std::floor(amount));
  switch (change) {
    case ColorChange::kToHsv:
      return ConvertPixels<T>(input, output, [](const Color<T>& rgb) {
        return Color<T>{HueOf(rgb) / 6, SaturationOf(rgb), Brightest(rgb)};
      });
    case ColorChange::kToRgb:
      return ConvertPixels<T>(input, output, [](const Color<T>& hsv) {
        return WithHue(6 * hsv[0], hsv[2] * (1 - hsv[1]), hsv[2] * hsv[1]);
      });
    case ColorChange::kTurnHue:
      return ConvertPixels<T>(input, output, [turn](const Color<T>& rgb) {
        const T hue = HueOf(rgb) + turn;
        return WithHue(hue > 6 ? hue - 6 : hue, Darkest(rgb), Brightest(rgb) - Darkest(rgb));
      });
    case ColorChange::kScaleSaturation:
      return ConvertPixels<T>(input, output, [amount](const Color<T>& rgb) {
        const T top = Brightest(rgb), saturation = SaturationOf(rgb);
        const T ratio = saturation > 0 ? Clamped(saturation * amount) / saturation : 0;
        const auto scaled = [=](T channel) { return top - (top - channel) * ratio; };
        return Color<T>{scaled(rgb[0]), scaled(rgb[1]), scaled(rgb[2])};
      });
  }
}

}  // namespace

void ChangeColors(ColorChange change, double amount, const Tensor& input, const Tensor& output) {
  VisitDType<kFullFloats>(input.dtype(),
                          [&]<typename T>() { Change<T>(change, amount, input, output); });
}

void ScaleContrast(double factor, const Tensor& input, const Tensor& output) {
  if (input.size() == 0) return;
  const int64_t channels = input.dim(-1), pixels = input.dim(-3) * input.dim(-2);
  const int64_t image_size = pixels * channels, images = input.size() / image_size;
  // The means are repeated over a stretch of pixels that is long enough for vectors.
  const int64_t stretch = std::min(pixels, 512 / channels + 1) * channels;
  const int64_t stretches = (image_size + stretch - 1) / stretch;
  VisitDType<kFullFloats>(input.dtype(), [&]<typename T>() {
    const Scratch<T> means(images * channels);
    Reduce(Reducer::kMean, input.dtype(), input.data(), AxisView{images, pixels, channels},
           means.data());
    ParallelFor(images * stretches, GrainForCost(stretch), [&](int64_t begin, int64_t end) {
      const Scratch<T> repeated(stretch);
      const T scale = factor;
      for (int64_t task = begin; task < end; ++task) {
        const int64_t image = task / stretches, start = task % stretches * stretch;
        for (int64_t i = 0; (task == begin || start == 0) && i < stretch; i += channels) {
          std::copy_n(&means[image * channels], channels, &repeated[i]);
        }
        const T* from = input.data<T>() + image * image_size + start;
        T* to = output.mutable_data<T>() + image * image_size + start;
        for (int64_t i = 0, count = std::min(stretch, image_size - start); i < count; ++i) {
          to[i] = (from[i] - repeated[i]) * scale + repeated[i];
        }
      }
    });
  });
}

}  // namespace rillflow::image
