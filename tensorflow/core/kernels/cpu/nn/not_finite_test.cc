// Infinities and NaN, for which each instruction set's minimum and maximum have their own rules.
#include <cmath>
#include <vector>

#include "gtest/gtest.h"
#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/kernels/cpu/nn/depthwise.h"
#include "tensorflow/core/kernels/cpu/nn/pooling.h"
#include "tensorflow/core/kernels/cpu/nn/softmax.h"
#include "tensorflow/core/kernels/cpu/simd/targets.h"

namespace rillflow::cpu {
namespace {

TEST(NotFinite, SoftmaxTakesLimitsAndSpreadsNaN) {
  ForEachSimdTarget([](const std::string& target) {
    for (int classes : {3, 21, 70}) {
      for (int where = 0; where < classes; ++where) {
        std::vector<float> x(3 * classes, 1), y(x.size());
        x[where] = NAN, x[classes + where] = INFINITY, x[2 * classes + where] = -INFINITY;
        Softmax(3, classes, x.data(), y.data());
        for (int i = 0; i < classes; ++i) {
          ASSERT_TRUE(std::isnan(y[i])) << target;
          ASSERT_EQ(y[classes + i], i == where) << target;
          ASSERT_FLOAT_EQ(y[2 * classes + i], i == where ? 0 : 1.0f / (classes - 1)) << target;
        }
      }
    }
  });
}

TEST(NotFinite, NaNOutlastsAMaximumAndAClamp) {
  constexpr int kChannels = 37, kPixels = 9;
  const WindowAxis axis = {.input = 3, .output = 1, .size = 3};
  const Windows windows = {.channels = kChannels, .axes = {{}, axis, axis}};
  const std::vector<float> ones(kPixels * kChannels, 1);
  std::vector<float> x(ones.size());
  for (size_t i = 0; i < x.size(); ++i) x[i] = -1.0f - i / kChannels;
  for (int c = 0; c < kChannels; c += 2) x[c % kPixels * kChannels + c] = NAN;
  const std::vector<Float16> halves(x.begin(), x.end());
  ForEachSimdTarget([&](const std::string& target) {
    float maxima[kChannels], sums[kChannels];
    int16_t half_maxima[kChannels];
    MaxPool(windows, x.data(), maxima);
    MaxPoolHalves(windows, Float16(INFINITY).bits, reinterpret_cast<const int16_t*>(halves.data()),
                  half_maxima);
    DepthwiseConvolve<float>(windows, 1, x.data(), ones.data(), sums,
                             {.clamp = true, .lower = -1, .upper = 6});
    for (int c = 0; c < kChannels; ++c) {
      for (float result : {maxima[c], float{std::bit_cast<Float16>(half_maxima[c])}, sums[c]}) {
        ASSERT_TRUE(c % 2 ? result == -1 : std::isnan(result)) << target << " channel " << c;
      }
    }
  });
}

}  // namespace
}  // namespace rillflow::cpu
