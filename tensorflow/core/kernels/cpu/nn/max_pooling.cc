#include <algorithm>

#include "tensorflow/core/kernels/cpu/nn/pooling.h"
#include "tensorflow/core/platform/thread_pool.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensorflow/core/kernels/cpu/nn/max_pooling.cc"
#include "hwy/foreach_target.h"
// After foreach_target.h, so that each target gets its own copy.
#include "hwy/highway.h"
#include "tensorflow/core/kernels/cpu/nn/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rillflow::cpu::HWY_NAMESPACE {
namespace {

template <typename D>
HWY_INLINE hn::Mask<D> NanLanes(D d, hn::Vec<D> value) {
  if constexpr (hwy::IsFloat<hn::TFromD<D>>()) {
    return hn::IsNaN(value);
  } else {
    return hn::MaskFalse(d);
  }
}

template <typename D, typename T>
HWY_INLINE hn::Vec<D> WindowMaximum(D d, std::span<const Tap> taps, const T* source) {
  auto maximum = hn::LoadU(d, source + taps[0].source);
  auto has_nan = NanLanes(d, maximum);

#pragma GCC unroll 3
  for (const Tap& tap : taps.subspan(1)) {
    const auto value = hn::LoadU(d, source + tap.source);
    maximum = hn::Max(value, maximum);
    has_nan = hn::Or(has_nan, NanLanes(d, value));
  }
  if constexpr (hwy::IsFloat<T>()) maximum = hn::IfThenElse(has_nan, hn::NaN(d), maximum);
  return maximum;
}

// Calls visit(offset, mask) for each tap, with the lanes in which it is the winner.
template <typename D, typename T, typename Visit>
HWY_INLINE void ForEachWinner(D d, std::span<const Tap> taps, const T* source, const Visit& visit) {
  const auto maximum = WindowMaximum(d, taps, source);
  auto decided = hn::MaskFalse(d);
  for (const Tap& tap : taps) {
    const auto value = hn::LoadU(d, source + tap.source);
    const auto is_best = hn::Or(hn::Eq(value, maximum), NanLanes(d, value));
    visit(tap.source, hn::AndNot(decided, is_best));
    decided = hn::Or(decided, is_best);
  }
}

template <typename T>
void MaximumOfRun(PixelRun run, const T* input, T* output) {
  if (std::is_same_v<T, float> && run.taps.size() == 4) {
    // A copy of known length stays in registers.
    const Tap taps[] = {run.taps[0], run.taps[1], run.taps[2], run.taps[3]};
    return ForEachPixelVector<T>(run, [&](auto d, int64_t source, int64_t target) HWY_ATTR {
      hn::StoreU(WindowMaximum(d, taps, input + source), d, output + target);
    });
  }
  ForEachPixelVector<T>(run, [&](auto d, int64_t source, int64_t target) HWY_ATTR {
    hn::StoreU(WindowMaximum(d, run.taps, input + source), d, output + target);
  });
}

// With the magnitudes of negative numbers inverted, halves order as their bits do.
void HalfMaximumOfRun(PixelRun run, int16_t infinity, const int16_t* input, int16_t* output) {
  ForEachPixelVector<int16_t>(run, [&](auto d, int64_t source, int64_t target) HWY_ATTR {
    const auto nan = hn::Set(d, INT16_MAX);
    const auto ordered = [&](auto x)
                             HWY_ATTR { return hn::Xor(x, hn::And(hn::BroadcastSignBit(x), nan)); };
    auto maximum = hn::Set(d, INT16_MIN), magnitude = hn::Zero(d);
    for (const Tap& tap : run.taps) {
      const auto bits = hn::LoadU(d, input + source + tap.source);
      maximum = hn::Max(maximum, ordered(bits));
      magnitude = hn::Max(magnitude, hn::And(bits, nan));
    }
    const auto has_nan = hn::Gt(magnitude, hn::Set(d, infinity));
    hn::StoreU(hn::IfThenElse(has_nan, nan, ordered(maximum)), d, output + target);
  });
}

template <typename T>
void AddToWinners(PixelRun run, const T* input, const T* output_gradient, T* input_gradient) {
  ForEachPixelVector<T>(run, [&](auto d, int64_t source, int64_t target) HWY_ATTR {
    const auto gradient = hn::LoadU(d, output_gradient + target);
    ForEachWinner(d, run.taps, input + source, [&](int64_t offset, auto wins) HWY_ATTR {
      T* sum = input_gradient + source + offset;
      hn::StoreU(hn::Add(hn::LoadU(d, sum), hn::IfThenElseZero(wins, gradient)), d, sum);
    });
  });
}

// For windows of four pixels that do not overlap.
template <typename T>
void GiveToWinnersOfFour(PixelRun run, const T* input, const T* output_gradient,
                         T* input_gradient) {
  const int64_t a = run.taps[0].source, b = run.taps[1].source;
  const int64_t c = run.taps[2].source, e = run.taps[3].source;
  ForEachPixelVector<T>(run, [&](auto d, int64_t source, int64_t target) HWY_ATTR {
    const auto load = [&](int64_t tap) HWY_ATTR { return hn::LoadU(d, input + source + tap); };
    const auto prevails = [&](auto x, auto y)
                              HWY_ATTR { return hn::Or(hn::Ge(x, y), NanLanes(d, x)); };
    const auto share = [&](auto first_wins, auto gradient, int64_t first, int64_t second) HWY_ATTR {
      hn::StoreU(hn::IfThenElseZero(first_wins, gradient), d, input_gradient + source + first);
      hn::StoreU(hn::IfThenZeroElse(first_wins, gradient), d, input_gradient + source + second);
    };
    const auto a_wins = prevails(load(a), load(b)), c_wins = prevails(load(c), load(e));
    const auto first_pair_wins = prevails(hn::IfThenElse(a_wins, load(a), load(b)),
                                          hn::IfThenElse(c_wins, load(c), load(e)));
    const auto gradient = hn::LoadU(d, output_gradient + target);
    share(a_wins, hn::IfThenElseZero(first_pair_wins, gradient), a, b);
    share(c_wins, hn::IfThenZeroElse(first_pair_wins, gradient), c, e);
  });
}

template <typename T>
void TakeFromWinners(PixelRun run, const T* input, const T* values, T* output) {
  ForEachPixelVector<T>(run, [&](auto d, int64_t source, int64_t target) HWY_ATTR {
    auto taken = hn::Zero(d);
    ForEachWinner(d, run.taps, input + source, [&](int64_t offset, auto wins) HWY_ATTR {
      taken = hn::IfThenElse(wins, hn::LoadU(d, values + source + offset), taken);
    });
    hn::StoreU(taken, d, output + target);
  });
}

}  // namespace
}  // namespace rillflow::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rillflow::cpu {

template <typename T>
void MaxPool(const Windows& windows, const T* input, T* output) {
  HWY_EXPORT_T(Table, MaximumOfRun<T>);
  WindowWalk(windows, WindowWalk::kForward).VisitInParallel([&](const PixelRun& run) {
    HWY_DYNAMIC_DISPATCH_T(Table)(run, input, output);
  });
}

HWY_EXPORT(HalfMaximumOfRun);

void MaxPoolHalves(const Windows& windows, int16_t infinity, const int16_t* input,
                   int16_t* output) {
  WindowWalk(windows, WindowWalk::kForward).VisitInParallel([&](const PixelRun& run) {
    HWY_DYNAMIC_DISPATCH(HalfMaximumOfRun)(run, infinity, input, output);
  });
}

template <typename T>
void MaxPoolGradient(const Windows& windows, const T* input, const T* output_gradient,
                     T* input_gradient) {
  HWY_EXPORT_T(Table, AddToWinners<T>);
  HWY_EXPORT_T(TableOfFour, GiveToWinnersOfFour<T>);
  bool is_apart = true, covers_all = true;
  for (const WindowAxis& axis : windows.axes) {
    is_apart &= axis.size <= axis.stride && axis.dilation == 1;
    covers_all &=
        axis.size == axis.stride && axis.pad_before == 0 && axis.output * axis.size == axis.input;
  }
  const bool overwrites_all = is_apart && covers_all && windows.window_pixels() == 4;
  const WindowWalk walk(windows, WindowWalk::kForward);
  const int64_t image_size = windows.input_pixels() * windows.channels;
  const int64_t rows = walk.rows_per_image();
  // Windows may overlap, so one thread takes a whole image.
  ParallelFor(windows.batch, GrainForCost(2 * image_size), [&](int64_t begin, int64_t end) {
    for (int64_t image = begin; image < end; ++image) {
      if (!overwrites_all) std::fill_n(input_gradient + image * image_size, image_size, T{0});
      walk.VisitRows(image * rows, (image + 1) * rows, [&](const PixelRun& run) {
        const auto spread = is_apart && run.taps.size() == 4 ? HWY_DYNAMIC_POINTER_T(TableOfFour)
                                                             : HWY_DYNAMIC_POINTER_T(Table);
        spread(run, input, output_gradient, input_gradient);
      });
    }
  });
}

template <typename T>
void MaxPoolSelect(const Windows& windows, const T* input, const T* values, T* output) {
  HWY_EXPORT_T(Table, TakeFromWinners<T>);
  WindowWalk(windows, WindowWalk::kForward).VisitInParallel([&](const PixelRun& run) {
    HWY_DYNAMIC_DISPATCH_T(Table)(run, input, values, output);
  });
}

#define RF_INSTANTIATE(T)                                                \
  template void MaxPool(const Windows&, const T*, T*);                   \
  template void MaxPoolGradient(const Windows&, const T*, const T*, T*); \
  template void MaxPoolSelect(const Windows&, const T*, const T*, T*);
RF_INSTANTIATE(float)
RF_INSTANTIATE(double)
RF_INSTANTIATE(int64_t)
#undef RF_INSTANTIATE

}  // namespace rillflow::cpu
#endif
