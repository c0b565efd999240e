#include "tensorflow/core/kernels/cpu/elementwise/chain.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensorflow/core/kernels/cpu/elementwise/chain.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace rillflow::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Nearly all of AVX2's registers, so that deciding what each link is costs little per element.
constexpr int kVectorsPerTile = 14;

// How a link reads its operand.
enum : unsigned { kWhole, kScalar, kScaled, kForms };

#define RF_EACH_VECTOR _Pragma("GCC unroll 14") for (int j = 0; j < kVectors; ++j)

// The elements from `at` on. `kMostLanes` is 1 for those that do not fill a vector.
template <int kVectors, int kMostLanes>
HWY_INLINE void RunTile(const void* const* inputs, float* output, int64_t at, unsigned program) {
  constexpr hn::CappedTag<float, kMostLanes> d;
  constexpr int kLanes = hn::MaxLanes(d);
  hn::Vec<decltype(d)> values[kVectors];
  const float* operand = static_cast<const float*>(*inputs);
  if (program & 1) {
    RF_EACH_VECTOR values[j] = hn::Set(d, *operand);
  } else {
    RF_EACH_VECTOR values[j] = hn::LoadU(d, operand + at + j * kLanes);
  }
  for (unsigned links = program >> (kMostLinks + 1); links != 0; links >>= 3) {
    operand = static_cast<const float*>(*++inputs);
    program >>= 1;
    unsigned form = program & 1 ? kScalar : kWhole;
    const float* const factor = operand;
    if ((links & 7) == static_cast<unsigned>(Link::kScaleNext)) {
      operand = static_cast<const float*>(*++inputs);
      program >>= 1, links >>= 3, form = kScaled;
    }
#define RF_FORM(name, form, read, ...)                   \
  case kForms* static_cast<unsigned>(Link::name) + form: \
    RF_EACH_VECTOR {                                     \
      const auto x = values[j], y = read;                \
      values[j] = __VA_ARGS__;                           \
    }                                                    \
    break;
#define RF_LINK(name, ...)                                                                      \
  RF_FORM(name, kWhole, hn::LoadU(d, operand + at + j * kLanes), __VA_ARGS__)                   \
  RF_FORM(name, kScalar, hn::Set(d, *operand), __VA_ARGS__)                                     \
  RF_FORM(name, kScaled, hn::Mul(hn::Set(d, *factor), hn::LoadU(d, operand + at + j * kLanes)), \
          __VA_ARGS__)
    switch (kForms * (links & 7) + form) {
      RF_LINK(kAdd, hn::Add(x, y))
      RF_LINK(kSubtract, hn::Sub(x, y))
      RF_LINK(kSubtractFrom, hn::Sub(y, x))
      RF_LINK(kMultiply, hn::Mul(x, y))
      RF_LINK(kDivide, hn::Div(x, y))
      RF_LINK(kDivideInto, hn::Div(y, x))
      default:
        __builtin_unreachable();
    }
#undef RF_LINK
#undef RF_FORM
  }
  RF_EACH_VECTOR hn::StoreU(values[j], d, output + at + j * kLanes);
}

#undef RF_EACH_VECTOR

void RunChain(const void* const* inputs, void* output, int64_t count, unsigned program) {
  constexpr int kLanes = hn::MaxLanes(hn::ScalableTag<float>());
  float* const results = static_cast<float*>(output);
  int64_t at = 0;
  for (; at + kVectorsPerTile * kLanes <= count; at += kVectorsPerTile * kLanes) {
    RunTile<kVectorsPerTile, kLanes>(inputs, results, at, program);
  }
  for (; at + kLanes <= count; at += kLanes) RunTile<1, kLanes>(inputs, results, at, program);
  for (; at < count; ++at) RunTile<1, 1>(inputs, results, at, program);
}

Loop FindChainLoop() { return RunChain; }

}  // namespace
}  // namespace rillflow::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rillflow {

HWY_EXPORT(FindChainLoop);

Loop ChainLoop() { return HWY_DYNAMIC_DISPATCH(FindChainLoop)(); }

}  // namespace rillflow
#endif
