#include "tensorflow/core/platform/allocator.h"

#include <gtest/gtest.h>

#include <cstring>

#include "tensorflow/core/platform/errors.h"

namespace rillflow {
namespace {

TEST(Allocator, BlocksAreAlignedAndWritable) {
  for (size_t bytes : {0, 1, 63, 4096, 16384, 16385, 100'000, 3 << 20}) {
    Scratch<char> block(bytes);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(block.data()) % kAlignment, 0u);
    std::memset(block.data(), 1, bytes);
  }
}

TEST(Allocator, ImpossibleSizesAreRefused) {
  for (int64_t count : {int64_t{1} << 45, INT64_MAX, int64_t{-1}}) {
    try {
      Scratch<double> block(count);
      FAIL() << count;
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), Code::kResourceExhausted);
    }
  }
}

TEST(Allocator, CacheStaysBoundedOverManySizes) {
  ReleaseCachedMemory();
  ResetPeakMemory();
  for (int64_t bytes = 20'000; bytes < 8'000'000; bytes += bytes / 16) Scratch<char> block(bytes);
  EXPECT_EQ(GetMemoryStats().in_use, 0);
  EXPECT_LE(GetMemoryStats().cached, 2 * GetMemoryStats().peak);
  ReleaseCachedMemory();
  EXPECT_EQ(GetMemoryStats().cached, 0);
}

TEST(Allocator, StaleBlocksAddNothingToThePeakAndASteadyStepKeepsItsOwn) {
  ReleaseCachedMemory();
  ResetPeakMemory();
  const auto step = [] {
    {
      Scratch<char> small(48 << 20);
    }
    Scratch<char> large(96 << 20);
    return GetMemoryStats().cached;
  };
  EXPECT_EQ(step(), 0);
#ifndef __SANITIZE_ADDRESS__
  for (int i = 0; i < 8; ++i) step();
  EXPECT_EQ(step(), (48 << 20) + kAlignment);
#endif
}

}  // namespace
}  // namespace rillflow
