#include "tensorflow/core/kernels/cpu/nn/depthwise.h"

#include <algorithm>
#include <numeric>

#include "tensorflow/core/framework/shape.h"
#include "tensorflow/core/kernels/cpu/nn/block_sums.h"
#include "tensorflow/core/kernels/cpu/nn/depthwise_3x3.h"
#include "tensorflow/core/platform/allocator.h"
#include "tensorflow/core/platform/thread_pool.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensorflow/core/kernels/cpu/nn/depthwise.cc"
#include "hwy/foreach_target.h"
// After foreach_target.h, so that each target gets its own copy.
#include "hwy/highway.h"
#include "tensorflow/core/kernels/cpu/nn/epilogue-inl.h"
#include "tensorflow/core/kernels/cpu/nn/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rillflow::cpu::HWY_NAMESPACE {
namespace {

// Several pixels share each load of a weight, and hide the latency of each other's sums.
template <int kPixels, typename T>
HWY_INLINE void ConvolvePixels(const PixelRun& run, int64_t pixel, const T* source, const T* filter,
                               T* target, const gemm::Epilogue<T>& epilogue) {
  source += pixel * run.source_step;
  const int64_t offset = run.target + pixel * run.target_step;
  ForEachVector<T>(run.channels, [&](auto d, int64_t channel) HWY_ATTR {
    hn::Vec<decltype(d)> sums[kPixels];
#pragma GCC unroll 8
    for (auto& sum : sums) sum = hn::Zero(d);
    for (const Tap& tap : run.taps) {
      const auto weight = hn::LoadU(d, filter + tap.weight + channel);
      const T* first = source + tap.source + channel;
#pragma GCC unroll 8
      for (int i = 0; i < kPixels; ++i) {
        sums[i] = hn::MulAdd(hn::LoadU(d, first + i * run.source_step), weight, sums[i]);
      }
    }
    const ChannelEpilogue finish(d, epilogue, channel);
#pragma GCC unroll 8
    for (int i = 0; i < kPixels; ++i) {
      finish.Store(sums[i], target, offset + i * run.target_step + channel);
    }
  });
}

template <typename T>
void ConvolveRun(PixelRun run, const T* source, const T* filter, T* target,
                 gemm::Epilogue<T> epilogue) {
  constexpr int kGroup = 5;
  if (run.pixels < kGroup) {
    for (int64_t i = 0; i < run.pixels; ++i)
      ConvolvePixels<1>(run, i, source, filter, target, epilogue);
  } else {
    for (int64_t next = 0; next < run.pixels; next += kGroup) {
      // The last group overlaps the one before it, and stores the same values again.
      ConvolvePixels<kGroup>(run, std::min(next, run.pixels - kGroup), source, filter, target,
                             epilogue);
    }
  }
  for (int64_t i = 0; epilogue.activation && i < run.pixels; ++i) {
    Activate(epilogue, target + run.target + i * run.target_step, run.channels);
  }
}

// Adds to the weights of `taps` the products of their inputs with the gradient, over the run.
template <int kTaps, typename T>
HWY_INLINE void CorrelateTaps(const PixelRun& run, const Tap* taps, const T* input,
                              const T* gradient, T* filter) {
  ForEachVector<T>(run.channels, [&](auto d, int64_t channel) HWY_ATTR {
    hn::Vec<decltype(d)> sums[kTaps];
#pragma GCC unroll 8
    for (auto& sum : sums) sum = hn::Zero(d);
    for (int64_t pixel = 0; pixel < run.pixels; ++pixel) {
      const auto factor = hn::LoadU(d, gradient + pixel * run.target_step + channel);
      const T* source = input + pixel * run.source_step + channel;
#pragma GCC unroll 8
      for (int i = 0; i < kTaps; ++i) {
        sums[i] = hn::MulAdd(hn::LoadU(d, source + taps[i].source), factor, sums[i]);
      }
    }
#pragma GCC unroll 8
    for (int i = 0; i < kTaps; ++i) {
      T* weight = filter + taps[i].weight + channel;
      hn::StoreU(hn::Add(hn::LoadU(d, weight), sums[i]), d, weight);
    }
  });
}

template <typename T>
void CorrelateRun(PixelRun run, const T* input, const T* gradient, T* filter) {
  constexpr int kGroup = 3;
  const Tap* tap = run.taps.data();
  const Tap* end = tap + run.taps.size();
  gradient += run.target;
  for (; end - tap >= kGroup; tap += kGroup)
    CorrelateTaps<kGroup>(run, tap, input, gradient, filter);
  for (; tap < end; ++tap) CorrelateTaps<1>(run, tap, input, gradient, filter);
}

}  // namespace
}  // namespace rillflow::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rillflow::cpu {
namespace {

// A multiplier amounts to repeating each input channel, so the loops above need not know of it.
template <typename T>
class RepeatedInput {
 public:
  RepeatedInput(const Windows& windows, int64_t multiplier)
      : windows_(windows),
        multiplier_(multiplier),
        count_(windows.batch * windows.input_pixels() * windows.channels),
        repeated_(multiplier == 1 ? 0 : MultiplyDims(count_, multiplier)) {
    windows_.channels *= multiplier;
  }

  const Windows& windows() const { return windows_; }

  const T* Repeat(const T* input) {
    if (multiplier_ == 1) return input;
    ForEachGroup([&](int64_t i, T* group) { std::fill_n(group, multiplier_, input[i]); });
    return repeated_.data();
  }

  // Has `compute` write the gradient of the repeated input, and sums that over the repeats.
  void Gradient(T* input_gradient, FunctionRef<void(T*)> compute) {
    if (multiplier_ == 1) return compute(input_gradient);
    compute(repeated_.data());
    ForEachGroup([&](int64_t i, T* group) {
      input_gradient[i] = std::accumulate(group, group + multiplier_, T{0});
    });
  }

 private:
  template <typename Body>
  void ForEachGroup(const Body& body) {
    ParallelFor(count_, GrainForCost(4 * multiplier_), [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) body(i, repeated_.data() + i * multiplier_);
    });
  }

  Windows windows_;
  int64_t multiplier_;
  int64_t count_;
  Scratch<T> repeated_;
};

template <typename T>
void Convolve(const WindowWalk& walk, const T* source, const T* filter, T* target,
              const gemm::Epilogue<T>& epilogue = {}) {
  HWY_EXPORT_T(Table, ConvolveRun<T>);
  walk.VisitInParallel([&](const PixelRun& run) {
    HWY_DYNAMIC_DISPATCH_T(Table)(run, source, filter, target, epilogue);
  });
}

}  // namespace

template <typename T>
void DepthwiseConvolve(const Windows& windows, int64_t multiplier, const T* input, const T* filter,
                       T* output, const gemm::Epilogue<T>& epilogue) {
  RepeatedInput<T> repeated(windows, multiplier);
  const T* source = repeated.Repeat(input);
  if constexpr (std::is_same_v<T, float>) {
    if (DepthwiseConvolve3x3(repeated.windows(), source, filter, output, epilogue)) return;
  }
  Convolve({repeated.windows(), WindowWalk::kForward}, source, filter, output, epilogue);
}

template <typename T>
void DepthwiseInputGradient(const Windows& windows, int64_t multiplier, const T* filter,
                            const T* output_gradient, T* input_gradient) {
  RepeatedInput<T> repeated(windows, multiplier);
  repeated.Gradient(input_gradient, [&](T* target) {
    Convolve({repeated.windows(), WindowWalk::kBackward}, output_gradient, filter, target);
  });
}

template <typename T>
void DepthwiseFilterGradient(const Windows& windows, int64_t multiplier, const T* input,
                             const T* output_gradient, T* filter_gradient) {
  HWY_EXPORT_T(Table, CorrelateRun<T>);
  RepeatedInput<T> repeated(windows, multiplier);
  const T* source = repeated.Repeat(input);
  const WindowWalk walk(repeated.windows(), WindowWalk::kForward);
  // A block must have enough pixels to be worth a copy of the filter.
  constexpr int64_t kLeastPixels = 256;
  const int64_t grain = std::max(walk.grain(), kLeastPixels / (windows.axes[2].output + 1));
  SumByBlocks<T>(walk.rows(), grain, windows.window_pixels() * repeated.windows().channels,
                 filter_gradient, [&](int64_t begin, int64_t end, T* sums) {
                   walk.VisitRows(begin, end, [&](const PixelRun& run) {
                     HWY_DYNAMIC_DISPATCH_T(Table)(run, source, output_gradient, sums);
                   });
                 });
}

#define RF_INSTANTIATE(T)                                                                \
  template void DepthwiseConvolve(const Windows&, int64_t, const T*, const T*, T*,       \
                                  const gemm::Epilogue<T>&);                             \
  template void DepthwiseInputGradient(const Windows&, int64_t, const T*, const T*, T*); \
  template void DepthwiseFilterGradient(const Windows&, int64_t, const T*, const T*, T*);
RF_INSTANTIATE(float)
RF_INSTANTIATE(double)
#undef RF_INSTANTIATE

}  // namespace rillflow::cpu
#endif
