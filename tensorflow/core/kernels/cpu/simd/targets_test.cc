#include "tensorflow/core/kernels/cpu/simd/targets.h"

#include "gtest/gtest.h"
#include "tensorflow/core/platform/errors.h"

namespace rillflow {
namespace {

// Otherwise the tests that loop over the targets could pass on none, or on emulated vectors.
TEST(SimdTargets, EndWithTheBaselineOfTheArchitecture) {
  ASSERT_FALSE(SimdTargets().empty());
#ifdef __aarch64__
  EXPECT_EQ(SimdTargets().back(), "NEON_WITHOUT_AES");
#else
  EXPECT_EQ(SimdTargets().back(), "SSE2");
#endif
}

TEST(SimdTargets, AreForcedInTurn) {
  ForEachSimdTarget([](const std::string& name) { EXPECT_EQ(CurrentSimdTarget(), name); });
  EXPECT_EQ(CurrentSimdTarget(), SimdTargets().front());
  EXPECT_THROW(ForceSimdTarget("MMX"), Error);
}

}  // namespace
}  // namespace rillflow
