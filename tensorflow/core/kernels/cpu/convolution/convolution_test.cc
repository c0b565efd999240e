#include "tensorflow/core/kernels/cpu/convolution/convolution.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "tensorflow/core/kernels/cpu/simd/test_support.h"

namespace rillflow {
namespace {

template <typename T>
struct Arrays {
  std::vector<T> input, filter, output;
};

// Calls visit(input pixel, tap, output pixel) wherever a tap meets a pixel of the image.
void ForEachMeeting(const ConvolutionAxes& axes, int i, int64_t input, int64_t tap, int64_t output,
                    FunctionRef<void(int64_t, int64_t, int64_t)> visit) {
  if (i == axes.size()) return visit(input, tap, output);
  const ConvolutionAxis& axis = axes[i];
  for (int64_t o = 0; o < axis.output; ++o) {
    for (int64_t t = 0; t < axis.taps; ++t) {
      const int64_t at = o * axis.stride + t * axis.dilation - axis.padding;
      if (at < 0 || at >= axis.input) continue;
      ForEachMeeting(axes, i + 1, input * axis.input + at, tap * axis.taps + t,
                     output * axis.output + o, visit);
    }
  }
}

// Each array of the result is computed from the other two of `given`.
template <typename T>
Arrays<T> Reference(const ConvolutionShape& shape, const Arrays<T>& given) {
  Arrays<T> sums = {std::vector<T>(given.input.size()), std::vector<T>(given.filter.size()),
                    std::vector<T>(given.output.size())};
  const int64_t group_inputs = shape.input_channels / shape.groups;
  const int64_t group_outputs = shape.output_channels / shape.groups;
  for (int64_t image = 0; image < shape.batch; ++image) {
    ForEachMeeting(shape.axes, 0, image, 0, image, [&](int64_t input, int64_t tap, int64_t output) {
      for (int64_t j = 0; j < shape.output_channels; ++j) {
        for (int64_t i = 0; i < group_inputs; ++i) {
          const int64_t x = input * shape.input_channels + j / group_outputs * group_inputs + i;
          const int64_t w = (tap * group_inputs + i) * shape.output_channels + j;
          const int64_t y = output * shape.output_channels + j;
          sums.output[y] += given.input[x] * given.filter[w];
          sums.input[x] += given.output[y] * given.filter[w];
          sums.filter[w] += given.input[x] * given.output[y];
        }
      }
    });
  }
  return sums;
}

template <typename T>
Arrays<T> MakeArrays(const ConvolutionShape& shape) {
  int64_t input = shape.batch * shape.input_channels, output = shape.batch * shape.output_channels;
  int64_t filter = shape.input_channels / shape.groups * shape.output_channels;
  for (const ConvolutionAxis& axis : shape.axes) {
    input *= axis.input, filter *= axis.taps, output *= axis.output;
  }
  return {SmallIntegers<T>(input, 1), SmallIntegers<T>(filter, 2), SmallIntegers<T>(output, 3)};
}

template <typename T>
void ExpectAllThree(const ConvolutionShape& shape) {
  const Arrays<T> given = MakeArrays<T>(shape), expected = Reference(shape, given);
  OnEveryTargetAndThreadCount([&] {
    Arrays<T> got = given;
    Convolve(shape, given.input.data(), given.filter.data(), got.output.data());
    ConvolveToInput(shape, given.output.data(), given.filter.data(), got.input.data());
    ConvolveToFilter(shape, given.input.data(), given.output.data(), got.filter.data());
    EXPECT_EQ(got.output, expected.output);
    EXPECT_EQ(got.input, expected.input);
    EXPECT_EQ(got.filter, expected.filter);
  });
}

TEST(ConvolutionTest, RandomGeometries) {
  std::minstd_rand random(7);
  auto from = [&](int low, int high) -> int64_t { return low + random() % (high - low + 1); };
  for (int trial = 0; trial < 600; ++trial) {
    SCOPED_TRACE(trial);
    const int64_t groups = trial % 4 == 0 ? from(2, 3) : 1;
    ConvolutionShape shape = {from(1, 3), {}, groups * from(1, 5), groups * from(1, 19), groups};
    const int most_padding = trial % 5 < 2 ? 0 : 3;
    for (int i = 0; i <= trial % 3; ++i) {
      ConvolutionAxis axis = {from(1, 9), 0,          from(1, 3),
                              from(1, 4), from(1, 3), from(0, most_padding)};
      const int64_t room =
          axis.input + axis.padding + from(0, most_padding) - (axis.taps - 1) * axis.dilation - 1;
      axis.output = room < 0 ? trial % 2 : room / axis.stride + 1;
      shape.axes.push_back(axis);
    }
    trial % 2 ? ExpectAllThree<float>(shape) : ExpectAllThree<double>(shape);
  }
}

TEST(ConvolutionTest, LargeEnoughForBlocksSlicesAndChunks) {
  const ConvolutionAxis same = {7, 7, 3, 1, 1, 1}, wide = {200, 200, 3, 1, 1, 1};
  ExpectAllThree<float>({3, {same, same}, 140, 70});
  ExpectAllThree<double>({7, {wide, wide}, 2, 2});
  ExpectAllThree<float>({1, {{5000, 2500, 1, 2}}, 40, 2});
}

TEST(ConvolutionTest, EmptyAndExtremeSizes) {
  const ConvolutionAxis plain = {4, 2, 3};
  ExpectAllThree<float>({0, {plain}, 2, 2});
  ExpectAllThree<float>({2, {plain}, 0, 2});
  ExpectAllThree<float>({2, {plain}, 2, 0});
  ExpectAllThree<float>({2, {{0, 2, 1, 1, 1, 1}, plain}, 2, 2});
  const ConvolutionAxis dilated = {4, 4, 3, 1, INT32_MAX, INT32_MAX};
  const ConvolutionAxis strided = {4, 3, 2, INT32_MAX, 1, INT32_MAX};
  ExpectAllThree<float>({2, {dilated, strided}, 2, 3});
}

TEST(ConvolutionTest, PackedFilterWithEpilogue) {
  const ConvolutionShape shape = {2, {{6, 6, 3, 1, 1, 1}, {5, 3, 2, 2}}, 6, 40, 2};
  const Arrays<float> given = MakeArrays<float>(shape);
  const std::vector<float> bias = SmallIntegers<float>(40, 4);
  std::vector<float> expected = Reference(shape, given).output, got(expected.size());
  for (size_t i = 0; i < expected.size(); ++i) {
    expected[i] = std::max(expected[i] + bias[i % 40] + given.output[i], 0.0f);
  }
  OnEveryTargetAndThreadCount([&] {
    const gemm::PackedMatrix<float> first(FilterMatrix(shape, given.filter.data(), 0));
    const gemm::PackedMatrix<float> second(FilterMatrix(shape, given.filter.data(), 1));
    const gemm::PackedMatrix<float>* groups[] = {&first, &second};
    Convolve<float>(
        shape, given.input.data(), given.filter.data(), got.data(),
        {.bias = bias.data(), .residual = given.output.data(), .clamp = true, .upper = INFINITY},
        groups);
    EXPECT_EQ(got, expected);
  });
}

}  // namespace
}  // namespace rillflow
