#include "tensorflow/core/kernels/cpu/random/philox.h"

#include <cstring>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tensorflow/core/kernels/cpu/random/distributions.h"
#include "tensorflow/core/kernels/cpu/simd/targets.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow {
namespace {

using testing::ElementsAre;
using testing::ElementsAreArray;

// The known answers that were published with the algorithm.
TEST(PhiloxTest, GivesTheKnownAnswers) {
  EXPECT_THAT(Philox{}.Block(), ElementsAre(0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8));
  EXPECT_THAT((Philox{UINT64_MAX, UINT64_MAX, UINT64_MAX}.Block()),
              ElementsAre(0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd));
  EXPECT_THAT((Philox{0x299f31d0a4093822, 0x85a308d3243f6a88, 0x0370734413198a2e}.Block()),
              ElementsAre(0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1));
}

TEST(PhiloxTest, VectorsEqualSingleBlocksAcrossACarry) {
  ForEachSimdTarget([](const std::string& target) {
    for (uint64_t step : {1, 256}) {
      const Philox start = {0xfedcba9876543210, UINT64_MAX - 10 * step, UINT32_MAX};
      std::vector<uint32_t> words(4 * 37);
      start.Fill(step, 37, words.data());
      for (int i = 0; i < 37; ++i) {
        EXPECT_THAT(start.Skipped(i * step).Block(), ElementsAreArray(&words[4 * i], 4)) << target;
      }
    }
  });
}

TEST(PhiloxTest, SamplesDoNotDependOnTheThreadCount) {
  for (auto fill : {FillUniform, FillNormal, FillTruncatedNormal}) {
    for (DType dtype : {DType::kFloat16, DType::kFloat32, DType::kFloat64}) {
      const Tensor alone(dtype, {50001}), shared(dtype, {50001});
      SetNumThreads(1);
      fill({1, 2, 3}, alone);
      SetNumThreads(3);
      fill({1, 2, 3}, shared);
      EXPECT_EQ(std::memcmp(alone.data(), shared.data(), alone.bytes()), 0);
    }
  }
  SetNumThreads(0);
}

}  // namespace
}  // namespace rillflow
