// What the kernels' tests share.
#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "tensorflow/core/kernels/cpu/simd/targets.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow {

// Sums of their products are exact in any order, so a reference can be matched bit for bit.
template <typename T>
std::vector<T> SmallIntegers(int64_t count, int seed) {
  std::minstd_rand random(seed);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<int>(random() % 7) - 3;
  return values;
}

// Calls `check` on each SIMD target, with each of several thread counts, the first of which is one.
template <typename Check>
void OnEveryTargetAndThreadCount(const Check& check) {
  ForEachSimdTarget([&](const std::string& target) {
    for (int threads : {1, 2, 5}) {
      SCOPED_TRACE(target + " with " + std::to_string(threads) + " threads");
      SetNumThreads(threads);
      check();
    }
  });
  SetNumThreads(0);
}

}  // namespace rillflow
