// Checks the kernels against naive loops, on every SIMD target and at two thread counts.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

#include "gtest/gtest.h"
#include "tensorflow/core/kernels/cpu/nn/batch_norm.h"
#include "tensorflow/core/kernels/cpu/nn/depthwise.h"
#include "tensorflow/core/kernels/cpu/nn/pooling.h"
#include "tensorflow/core/kernels/cpu/nn/softmax.h"
#include "tensorflow/core/kernels/cpu/simd/targets.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow::cpu {
namespace {

using Floats = std::vector<float>;
using Doubles = std::vector<double>;

class KernelTest : public testing::Test {
 protected:
  int64_t Between(int64_t low, int64_t high) { return low + random_() % (high - low + 1); }

  Floats Noise(int64_t count, int64_t levels = 1000) {
    Floats values(count);
    for (float& value : values) value = Between(-levels, levels) / static_cast<float>(levels);
    return values;
  }

  // Half of them are squares of side `common`, which have kernels of their own.
  Windows RandomWindows(bool dilated, int64_t common) {
    const bool is_common = Between(0, 1);
    Windows windows{.batch = Between(1, 5), .channels = Between(1, 37)};
    for (int i = is_common ? 1 : Between(0, 2); i < Windows::kAxes; ++i) {
      WindowAxis& axis = windows.axes[i];
      axis.size = is_common ? common : Between(1, 4);
      axis.stride = Between(1, is_common ? 2 : 4);
      axis.dilation = dilated && !is_common ? Between(1, 4) : 1;
      const int64_t extent = (axis.size - 1) * axis.dilation + 1;
      axis.pad_before = Between(0, dilated ? extent + 1 : extent - 1);
      axis.pad_after = Between(0, extent - 1);
      axis.input = std::max<int64_t>(1, extent - axis.pad_before) + Between(0, i == 2 ? 24 : 4);
      axis.output = (axis.input + axis.pad_before + axis.pad_after - extent) / axis.stride + 1;
    }
    return windows;
  }

  std::mt19937 random_{7};
};

void ExpectKernelGives(const Doubles& expected, FunctionRef<void(float*)> kernel,
                       double tolerance = 2e-5) {
  ForEachSimdTarget([&](const std::string& target) {
    Floats alone(expected.size(), NAN), shared(expected.size(), NAN);
    SetNumThreads(1);
    kernel(alone.data());
    SetNumThreads(3);
    kernel(shared.data());
    for (size_t i = 0; i < expected.size(); ++i) {
      ASSERT_NEAR(alone[i], expected[i], tolerance * (1 + std::abs(expected[i])))
          << target << " at " << i;
      ASSERT_EQ(alone[i], shared[i]);
    }
  });
}

struct Member {
  int64_t pixel, position;
};

// The input pixels in the window of an output pixel. Both are counted across the batch.
std::vector<Member> WindowOf(const Windows& windows, int64_t output) {
  std::vector<Member> members{{output / windows.output_pixels(), 0}};
  int64_t later_outputs = windows.output_pixels();
  for (const WindowAxis& axis : windows.axes) {
    later_outputs /= axis.output;
    const int64_t start = output / later_outputs % axis.output * axis.stride - axis.pad_before;
    std::vector<Member> longer;
    for (const Member& member : members) {
      for (int64_t k = 0; k < axis.size; ++k) {
        const int64_t i = start + k * axis.dilation;
        if (i < 0 || i >= axis.input) continue;
        longer.push_back({member.pixel * axis.input + i, member.position * axis.size + k});
      }
    }
    members = longer;
  }
  return members;
}

TEST_F(KernelTest, Pooling) {
  for (int round = 0; round < 40; ++round) {
    const Windows windows = RandomWindows(false, 2);
    const int64_t channels = windows.channels, outputs = windows.batch * windows.output_pixels();
    // Few levels, so that there are ties.
    const Floats x = Noise(windows.batch * windows.input_pixels() * channels, 5);
    const Floats values = Noise(x.size()), dy = Noise(outputs * channels);
    Doubles maximum(dy.size()), taken(dy.size()), mean(dy.size());
    Doubles maximum_dx(x.size()), mean_dx(x.size());
    for (int64_t output = 0; output < outputs; ++output) {
      const auto members = WindowOf(windows, output);
      for (int64_t channel = 0; channel < channels; ++channel) {
        const int64_t o = output * channels + channel;
        int64_t winner = members[0].pixel * channels + channel;
        for (const Member& member : members) {
          const int64_t i = member.pixel * channels + channel;
          if (x[i] > x[winner]) winner = i;
          mean[o] += x[i] / members.size();
          mean_dx[i] += dy[o] / members.size();
        }
        maximum[o] = x[winner];
        taken[o] = values[winner];
        maximum_dx[winner] += dy[o];
      }
    }
    ExpectKernelGives(maximum, [&](float* y) { MaxPool(windows, x.data(), y); });
    ExpectKernelGives(taken, [&](float* y) { MaxPoolSelect(windows, x.data(), values.data(), y); });
    ExpectKernelGives(maximum_dx,
                      [&](float* dx) { MaxPoolGradient(windows, x.data(), dy.data(), dx); });
    ExpectKernelGives(mean, [&](float* y) { AveragePool(windows, x.data(), y); });
    ExpectKernelGives(mean_dx, [&](float* dx) { AveragePoolGradient(windows, dy.data(), dx); });
  }
}

TEST_F(KernelTest, Depthwise) {
  for (int round = 0; round < 40; ++round) {
    const Windows windows = RandomWindows(true, 3);
    const int64_t multiplier = Between(1, 3), width = windows.channels * multiplier;
    const int64_t outputs = windows.batch * windows.output_pixels();
    const Floats x = Noise(windows.batch * windows.input_pixels() * windows.channels);
    const Floats filter = Noise(windows.window_pixels() * width), dy = Noise(outputs * width);
    Doubles y(dy.size()), dx(x.size()), filter_gradient(filter.size());
    for (int64_t output = 0; output < outputs; ++output) {
      for (const Member& member : WindowOf(windows, output)) {
        for (int64_t channel = 0; channel < width; ++channel) {
          const int64_t o = output * width + channel, k = member.position * width + channel;
          const int64_t i = member.pixel * windows.channels + channel / multiplier;
          y[o] += x[i] * filter[k];
          dx[i] += dy[o] * filter[k];
          filter_gradient[k] += dy[o] * x[i];
        }
      }
    }
    ExpectKernelGives(y, [&](float* out) {
      DepthwiseConvolve(windows, multiplier, x.data(), filter.data(), out);
    });
    ExpectKernelGives(dx, [&](float* out) {
      DepthwiseInputGradient(windows, multiplier, filter.data(), dy.data(), out);
    });
    ExpectKernelGives(filter_gradient, [&](float* out) {
      DepthwiseFilterGradient(windows, multiplier, x.data(), dy.data(), out);
    });
  }
}

TEST_F(KernelTest, BatchNormOfDataFarFromZero) {
  constexpr int64_t kRows = 5000, kChannels = 29;
  Floats x = Noise(kRows * kChannels);
  for (float& value : x) value += 10000;
  Doubles moments(2 * kChannels);
  for (size_t i = 0; i < x.size(); ++i) moments[i % kChannels] += double{x[i]} / kRows;
  for (size_t i = 0; i < x.size(); ++i) {
    moments[kChannels + i % kChannels] += std::pow(x[i] - moments[i % kChannels], 2) / kRows;
  }
  const Floats rounded(moments.begin(), moments.end());
  const Floats scale = Noise(kChannels), offset = Noise(kChannels), dy = Noise(x.size());
  const BatchNorm<float> norm{kRows,          kChannels,          1e-3, x.data(), scale.data(),
                              rounded.data(), &rounded[kChannels]};
  ExpectKernelGives(moments, [&](float* out) { norm.Moments(out, out + kChannels); }, 2e-7);

  const auto deviation = [&](int64_t c) { return std::sqrt(rounded[kChannels + c] + 1e-3); };
  const auto normal = [&](int64_t i) {
    return (x[i] - rounded[i % kChannels]) / deviation(i % kChannels);
  };
  Doubles y(x.size()), gradients(x.size() + 2 * kChannels);
  double* scale_gradient = &gradients[x.size()];
  double* offset_gradient = scale_gradient + kChannels;
  for (size_t i = 0; i < x.size(); ++i) {
    y[i] = normal(i) * scale[i % kChannels] + offset[i % kChannels];
    scale_gradient[i % kChannels] += dy[i] * normal(i);
    offset_gradient[i % kChannels] += dy[i];
  }
  for (size_t i = 0; i < x.size(); ++i) {
    const int64_t c = i % kChannels;
    const double through_moments = (offset_gradient[c] + normal(i) * scale_gradient[c]) / kRows;
    gradients[i] = scale[c] / deviation(c) * (dy[i] - through_moments);
  }
  ExpectKernelGives(y, [&](float* out) { norm.Normalize(offset.data(), out); });
  ExpectKernelGives(gradients, [&](float* out) {
    norm.Gradient(dy.data(), true, out, out + x.size(), out + x.size() + kChannels);
  });
}

TEST_F(KernelTest, SoftmaxAndCrossEntropy) {
  for (int64_t classes : {1, 2, 7, 8, 10, 16, 17, 24, 25, 33, 257, 5001}) {
    const int64_t rows = 20000 / classes, count = rows * classes;
    Floats x = Noise(count);
    // Without the true maximum, the exponentials would overflow.
    for (int64_t row = 0; row < rows; row += 2) x[row * classes + Between(0, classes - 1)] += 100;
    Floats labels(count);
    std::vector<int64_t> chosen(rows);
    Doubles probabilities(count), logarithms(count), derivative_and_loss(count + rows);
    for (int64_t row = 0; row < rows; ++row) {
      chosen[row] = Between(0, classes - 1);
      const int64_t first = row * classes;
      labels[first + chosen[row]] = 1;
      double sum = 0;
      for (int64_t i = first; i < first + classes; ++i) sum += std::exp(double{x[i]});
      for (int64_t i = first; i < first + classes; ++i) {
        logarithms[i] = x[i] - std::log(sum);
        probabilities[i] = std::exp(logarithms[i]);
        derivative_and_loss[i] = probabilities[i] - labels[i];
      }
      derivative_and_loss[count + row] = -logarithms[first + chosen[row]];
    }
    ExpectKernelGives(probabilities, [&](float* y) { Softmax(rows, classes, x.data(), y); }, 2e-7);
    ExpectKernelGives(logarithms, [&](float* y) { LogSoftmax(rows, classes, x.data(), y); }, 1e-6);
    ExpectKernelGives(derivative_and_loss, [&](float* out) {
      SoftmaxCrossEntropy(rows, classes, x.data(), labels.data(), out + count, out);
    });
    ExpectKernelGives(derivative_and_loss, [&](float* out) {
      SparseSoftmaxCrossEntropy(rows, classes, x.data(), chosen.data(), out + count, out);
    });
  }
}

}  // namespace
}  // namespace rillflow::cpu
