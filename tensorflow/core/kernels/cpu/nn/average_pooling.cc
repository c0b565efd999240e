#include <algorithm>

#include "tensorflow/core/kernels/cpu/nn/pooling.h"
#include "tensorflow/core/platform/allocator.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensorflow/core/kernels/cpu/nn/average_pooling.cc"
#include "hwy/foreach_target.h"
// After foreach_target.h, so that each target gets its own copy.
#include "hwy/highway.h"
#include "tensorflow/core/kernels/cpu/nn/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rillflow::cpu::HWY_NAMESPACE {
namespace {

template <typename T>
void ScaledSumOfRun(PixelRun run, const T* source, T divisor, T* target) {
  // Summing by blocks keeps the rounding error of a global pooling small.
  constexpr int64_t kBlock = 128;
  const int64_t taps = run.taps.size();
  ForEachPixelVector<T>(run, [&](auto d, int64_t from, int64_t to) HWY_ATTR {
    auto total = hn::Zero(d);
    for (int64_t first = 0; first < taps; first += kBlock) {
      auto sum = hn::Zero(d);
      for (const Tap& tap : run.taps.subspan(first, std::min(kBlock, taps - first))) {
        sum = hn::Add(sum, hn::LoadU(d, source + from + tap.source));
      }
      total = hn::Add(total, sum);
    }
    hn::StoreU(hn::Div(total, hn::Set(d, divisor)), d, target + to);
  });
}

}  // namespace
}  // namespace rillflow::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rillflow::cpu {
namespace {

template <typename T>
void ScaledSum(const PixelRun& run, const T* source, int64_t divisor, T* target) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(ScaledSumOfRun<T>)(run, source, divisor, target);
}

}  // namespace

template <typename T>
void AveragePool(const Windows& windows, const T* input, T* output) {
  WindowWalk(windows, WindowWalk::kForward).VisitInParallel([&](const PixelRun& run) {
    ScaledSum(run, input, run.taps.size(), output);
  });
}

template <typename T>
void AveragePoolGradient(const Windows& windows, const T* output_gradient, T* input_gradient) {
  // Windows at the border hold fewer inputs, so each gradient is divided before it is spread.
  Scratch<T> shares(windows.batch * windows.output_pixels() * windows.channels);
  WindowWalk(windows, WindowWalk::kForward).VisitInParallel([&](const PixelRun& run) {
    const Tap itself{.source = run.target, .weight = 0};
    PixelRun copy = run;
    copy.taps = {&itself, 1};
    copy.source_step = run.target_step;
    ScaledSum(copy, output_gradient, run.taps.size(), shares.data());
  });
  WindowWalk(windows, WindowWalk::kBackward).VisitInParallel([&](const PixelRun& run) {
    ScaledSum<T>(run, shares.data(), 1, input_gradient);
  });
}

template void AveragePool(const Windows&, const float*, float*);
template void AveragePool(const Windows&, const double*, double*);
template void AveragePoolGradient(const Windows&, const float*, float*);
template void AveragePoolGradient(const Windows&, const double*, double*);

}  // namespace rillflow::cpu
#endif
