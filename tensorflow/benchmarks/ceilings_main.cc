// Prints what all cores together can do: float32 operations a second in a bare loop of
// multiply-adds, and bytes a second, read plus written, on arrays too large for the caches.
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <vector>

#include "tensorflow/core/platform/thread_pool.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensorflow/benchmarks/ceilings_main.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace rillflow::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Returns the number of operations. `value` is opaque to the compiler, and takes the result.
double MultiplyAdd(float* value) {
  // Enough independent chains to hide the latency, and few enough for sixteen registers.
  constexpr int kChains = 12, kTurns = 200'000;
  const hn::ScalableTag<float> tag;
  const auto factor = hn::Set(tag, *value);
  hn::Vec<decltype(tag)> sums[kChains];
  for (int chain = 0; chain < kChains; ++chain) sums[chain] = hn::Set(tag, chain);
  for (int turn = 0; turn < kTurns; ++turn) {
#pragma GCC unroll 12
    for (auto& sum : sums) sum = hn::MulAdd(factor, factor, sum);
  }
  for (const auto& sum : sums) *value += hn::ReduceSum(tag, sum);
  return 2.0 * kChains * kTurns * hn::Lanes(tag);
}

// In place, so that no line is fetched only to be overwritten.
void Increment(float* values, int64_t count) {
  const hn::ScalableTag<float> tag;
  for (int64_t i = 0; i < count; i += hn::Lanes(tag)) {
    hn::StoreU(hn::Add(hn::LoadU(tag, values + i), hn::Set(tag, 1)), tag, values + i);
  }
}

}  // namespace rillflow::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rillflow {
namespace {

HWY_EXPORT(MultiplyAdd);
HWY_EXPORT(Increment);

// The best rate of several tries. Each task returns how much it did.
double BestRate(int64_t tasks, FunctionRef<double(int64_t)> task) {
  double best = 0;
  for (int attempt = 0; attempt < 8; ++attempt) {
    std::vector<double> amounts(tasks);
    const auto start = std::chrono::steady_clock::now();
    ParallelTasks(tasks, [&](int64_t i) { amounts[i] = task(i); });
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    best = std::max(best, amounts[0] * tasks / elapsed.count());
  }
  return best;
}

void PrintCeilings() {
  const int64_t tasks = 32 * NumThreads();
  std::vector<float> factors(tasks);
  const double flops = BestRate(tasks, [&](int64_t i) {
    factors[i] = 0.5f;
    return HWY_DYNAMIC_DISPATCH(MultiplyAdd)(&factors[i]);
  });
  constexpr int64_t kBlock = 1 << 20;
  std::vector<float> values(tasks * kBlock);
  const double bytes = BestRate(tasks, [&](int64_t i) {
    HWY_DYNAMIC_DISPATCH(Increment)(&values[i * kBlock], kBlock);
    return 2.0 * kBlock * sizeof(float);
  });
  std::printf("%g %g\n", flops, bytes);
}

}  // namespace
}  // namespace rillflow

int main() { rillflow::PrintCeilings(); }
#endif
