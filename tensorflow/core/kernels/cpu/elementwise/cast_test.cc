#include "tensorflow/core/kernels/cpu/elementwise/cast.h"

#include <cmath>
#include <limits>
#include <vector>

#include "gtest/gtest.h"
#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/kernels/cpu/simd/targets.h"

namespace rillflow {
namespace {

// Every half, and the floats at and around each tie between two, against the scalar conversions.
template <typename Half>
void CheckHalf(DType dtype, uint32_t tie) {
  constexpr int kCount = 1 << 16;
  std::vector<Half> halves(kCount), narrowed(kCount);
  std::vector<float> floats(kCount);
  for (int i = 0; i < kCount; ++i) halves[i].bits = i;
  for (uint32_t offset : {0u, tie - 1, tie, tie + 1}) {
    CastElements(dtype, halves.data(), DType::kFloat32, floats.data(), kCount);
    for (int i = 0; i < kCount; ++i) {
      ASSERT_TRUE(std::isnan(halves[i]) ? std::isnan(floats[i]) : floats[i] == halves[i]) << i;
      floats[i] = std::bit_cast<float>(std::bit_cast<uint32_t>(floats[i]) + offset);
    }
    CastElements(DType::kFloat32, floats.data(), dtype, narrowed.data(), kCount);
    for (int i = 0; i < kCount; ++i) {
      ASSERT_TRUE(std::isnan(floats[i]) ? std::isnan(narrowed[i])
                                        : narrowed[i].bits == Half(floats[i]).bits)
          << i;
    }
  }
}

TEST(Cast, HalvesRoundToNearestEven) {
  ForEachSimdTarget([](const std::string& target) {
    SCOPED_TRACE(target);
    CheckHalf<Float16>(DType::kFloat16, 1 << 12);
    CheckHalf<BFloat16>(DType::kBFloat16, 1 << 15);
  });
}

TEST(Cast, FloatsSaturateAtTheLimitsOfIntegers) {
  const float values[] = {NAN, INFINITY, -INFINITY, 0x1p64, -0x1p64, 2.9, -0.9};
  ForEachSimdTarget([&](const std::string& target) {
    for (int number = 0; number < kNumDTypes; ++number) {
      const DType dtype = static_cast<DType>(number);
      if (!kIntegers.contains(dtype)) continue;
      VisitDType<kIntegers>(dtype, [&]<typename T>() {
        const T most = std::numeric_limits<T>::max(), least = std::numeric_limits<T>::min();
        const T expected[] = {0, most, least, most, least, 2, 0};
        T results[std::size(values)];
        CastElements(DType::kFloat32, values, dtype, results, std::size(values));
        EXPECT_TRUE(std::equal(results, std::end(results), expected))
            << DTypeName(dtype) << " on " << target;
      });
    }
  });
}

TEST(Cast, IntegersRoundToTheNearestFloat) {
  const int32_t words[] = {0, -1, 255, (1 << 24) + 1, (1 << 24) + 3, INT32_MIN, INT32_MAX};
  const std::vector<float> rounded = {0, -1, 255, 0x1p24, 0x1p24 + 4, -0x1p31, 0x1p31};
  const uint8_t bytes[] = {0, 1, 127, 128, 200, 254, 255};
  ForEachSimdTarget([&](const std::string& target) {
    std::vector<float> results(rounded.size());
    CastElements(DType::kInt32, words, DType::kFloat32, results.data(), results.size());
    EXPECT_EQ(results, rounded) << target;
    CastElements(DType::kUInt8, bytes, DType::kFloat32, results.data(), results.size());
    EXPECT_EQ(results, std::vector<float>(bytes, std::end(bytes))) << target;
  });
}

TEST(Cast, RepeatsAScalar) {
  const int64_t seven = 7;
  const void* input = &seven;
  Float16 results[5];
  CastLoop(DType::kInt64, DType::kFloat16)(&input, results, 5, 1);
  for (float result : results) EXPECT_EQ(result, 7);
}

}  // namespace
}  // namespace rillflow
