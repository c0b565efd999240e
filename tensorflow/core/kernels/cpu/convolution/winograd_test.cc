#include "tensorflow/core/kernels/cpu/convolution/winograd.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "tensorflow/core/kernels/cpu/simd/test_support.h"

namespace rillflow::cpu {
namespace {

using Floats = std::vector<float>;

ConvolutionShape Image(int64_t batch, int64_t height, int64_t width, int64_t inputs,
                       int64_t outputs, int64_t before = 1, int64_t after = 1) {
  const auto axis = [&](int64_t size) {
    return ConvolutionAxis{size, size + before + after - 2, 3, 1, 1, before};
  };
  return {batch, {axis(height), axis(width)}, inputs, outputs};
}

struct Arrays {
  explicit Arrays(const ConvolutionShape& shape)
      : input(SmallIntegers<float>(
            shape.batch * shape.axes[0].input * shape.axes[1].input * shape.input_channels, 1)),
        filter(SmallIntegers<float>(9 * shape.input_channels * shape.output_channels, 2)),
        output(SmallIntegers<float>(
            shape.batch * shape.axes[0].output * shape.axes[1].output * shape.output_channels, 3)) {
  }

  Floats input, filter, output;
};

// Computes the output and the filter of `results`, each from the other two arrays of `given`.
// Returns how many were finite.
int ComputeBoth(const ConvolutionShape& shape, int tile, const Arrays& given, Arrays& results) {
  return WinogradConvolve(shape, tile, given.input.data(), given.filter.data(),
                          results.output.data(), {}) +
         WinogradToFilter(shape, tile, given.input.data(), given.output.data(),
                          results.filter.data());
}

void ExpectClose(const Floats& got, const Floats& expected) {
  float error = 0, largest = 0;
  for (size_t i = 0; i < got.size(); ++i) {
    ASSERT_TRUE(std::isfinite(got[i]));
    error = std::max(error, std::abs(got[i] - expected[i]));
    largest = std::max(largest, std::abs(expected[i]));
  }
  EXPECT_LE(error, 1e-5 * largest);
}

// The direct kernels are exact on small integers.
void ExpectBoth(const ConvolutionShape& shape, int tile) {
  const Arrays given(shape);
  Arrays expected = given, on_one_thread = given;
  Convolve(shape, given.input.data(), given.filter.data(), expected.output.data());

  ConvolveToFilter(shape, given.input.data(), given.output.data(), expected.filter.data());
  OnEveryTargetAndThreadCount([&] {
    Arrays got = given;
    EXPECT_EQ(ComputeBoth(shape, tile, given, got), 2);
    if (NumThreads() == 1) on_one_thread = got;
    for (Floats Arrays::* array : {&Arrays::filter, &Arrays::output}) {
      ExpectClose(got.*array, expected.*array);
      EXPECT_TRUE(got.*array == on_one_thread.*array);
    }
  });
}

TEST(WinogradTest, RandomGeometries) {
  std::minstd_rand random(3);
  auto from = [&](int low, int high) -> int64_t { return low + random() % (high - low + 1); };
  for (int trial = 0; trial < 40; ++trial) {
    SCOPED_TRACE(trial);
    ExpectBoth(Image(from(1, 3), from(3, 11), from(3, 11), from(16, 35), from(16, 35), from(0, 4),
                     from(0, 3)),
               trial % 2 ? 2 : 4);
  }
}

TEST(WinogradTest, SeveralBlocksAndSlices) {
  ExpectBoth(Image(5, 30, 33, 17, 24), 4);
  ExpectBoth(Image(3, 21, 19, 40, 16), 2);
  ExpectBoth(Image(1, 7, 7, 200, 180), 4);
  ExpectBoth(Image(1, 38, 20, 143, 79), 2);
}

TEST(WinogradTest, Epilogue) {
  const ConvolutionShape shape = Image(2, 7, 9, 16, 21);
  const Arrays given(shape);
  const Floats bias = SmallIntegers<float>(21, 4);
  const Loop negate = [](const void* const* inputs, void* output, int64_t count, unsigned) {
    std::transform(static_cast<const float*>(*inputs), static_cast<const float*>(*inputs) + count,
                   static_cast<float*>(output), std::negate());
  };
  const gemm::Epilogue<float> epilogue = {.scale = bias.data(),
                                          .bias = bias.data(),
                                          .residual = given.output.data(),
                                          .clamp = true,
                                          .lower = -20,
                                          .upper = 90,
                                          .activation = negate};
  Floats expected = given.output, got = expected;
  Convolve(shape, given.input.data(), given.filter.data(), expected.data(), epilogue);
  OnEveryTargetAndThreadCount([&] {
    EXPECT_TRUE(
        WinogradConvolve(shape, 4, given.input.data(), given.filter.data(), got.data(), epilogue));
    ExpectClose(got, expected);
  });
}

TEST(WinogradTest, ReportsWhatIsNotFinite) {
  const ConvolutionShape shape = Image(1, 5, 6, 16, 16);
  for (Floats Arrays::* array : {&Arrays::input, &Arrays::filter, &Arrays::output}) {
    for (size_t i = 0; i < (Arrays(shape).*array).size(); i += 53) {
      Arrays given(shape), results(shape);
      (given.*array)[i] = i % 3 ? INFINITY : NAN;
      const int finite = array == &Arrays::input ? 0 : 1;
      ForEachSimdTarget(
          [&](auto) { EXPECT_EQ(ComputeBoth(shape, i % 2 ? 2 : 4, given, results), finite); });
    }
  }
}

TEST(WinogradTest, IsChosenOnlyWhereItAppliesAndGains) {
  EXPECT_EQ(ChooseWinogradTile(Image(8, 40, 40, 48, 48)), 4);
  EXPECT_EQ(ChooseWinogradTile(Image(8, 40, 40, 3, 48)), 0);
  EXPECT_EQ(ChooseWinogradTile(Image(1, 1, 1, 300, 300)), 0);
  ConvolutionShape strided = Image(8, 40, 40, 48, 48);
  strided.axes[1].stride = 2;
  EXPECT_EQ(ChooseWinogradTile(strided), 0);
}

}  // namespace
}  // namespace rillflow::cpu
