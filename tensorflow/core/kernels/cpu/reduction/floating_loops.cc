// SIMD reduction loops for the floating dtypes.

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/kernels/cpu/reduction/loops.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensorflow/core/kernels/cpu/reduction/floating_loops.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace rillflow::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <typename T>
using Tag = hn::ScalableTag<Widened<T>>;
template <typename T>
using Vector = hn::Vec<Tag<T>>;

template <Reducer kReducer, typename T>
struct Lanewise {
  using Partial = Widened<T>;
  using Stored =
      std::conditional_t<std::is_same_v<T, Float16>, hwy::float16_t,
                         std::conditional_t<std::is_same_v<T, BFloat16>, hwy::bfloat16_t, T>>;
  static constexpr Tag<T> d{};
  static constexpr hn::Rebind<Stored, Tag<T>> stored{};
  static constexpr bool kOrders = kReducer == Reducer::kMax || kReducer == Reducer::kMin;

  static HWY_INLINE Vector<T> Identity() {
    constexpr Partial kInfinity = std::numeric_limits<Partial>::infinity();
    if (kOrders) return hn::Set(d, kReducer == Reducer::kMax ? -kInfinity : kInfinity);
    return hn::Set(d, kReducer == Reducer::kProd ? 1 : 0);
  }

  static HWY_INLINE Vector<T> Prepare(hn::Vec<decltype(stored)> elements) {
    Vector<T> x;
    if constexpr (kIsHalf<T>) {
      x = hn::PromoteTo(d, elements);
      if constexpr (HWY_TARGET == HWY_SSE2 && std::is_same_v<T, Float16>) {
        // Highway's emulation reads the exponent of infinity and NaN as an ordinary one.
        x = hn::Or(x, hn::IfThenElseZero(hn::Ge(hn::Abs(x), hn::Set(d, 0x1p16f)), hn::Inf(d)));
      }
    } else {
      x = elements;
    }
    return kReducer == Reducer::kSumOfSquares ? hn::Mul(x, x) : x;
  }

  static HWY_INLINE Vector<T> Load(const T* from) {
    return Prepare(hn::LoadU(stored, reinterpret_cast<const Stored*>(from)));
  }

  // The lanes from `count` on are zero.
  static HWY_INLINE Vector<T> LoadFirst(const T* from, int64_t count) {
    return Prepare(hn::LoadN(stored, reinterpret_cast<const Stored*>(from), count));
  }

  static HWY_INLINE Vector<T> Combine(Vector<T> a, Vector<T> b) {
    if constexpr (kOrders) {
      // A lane of all ones is a NaN.
      return hn::Or(kReducer == Reducer::kMax ? hn::Max(a, b) : hn::Min(a, b),
                    hn::VecFromMask(d, hn::IsEitherNaN(a, b)));
    } else {
      return kReducer == Reducer::kProd ? hn::Mul(a, b) : hn::Add(a, b);
    }
  }

  static HWY_INLINE Vector<T> LoadFour(const T* from, int64_t stride) {
    return Combine(Combine(Load(from), Load(from + stride)),
                   Combine(Load(from + 2 * stride), Load(from + 3 * stride)));
  }

  // A tree, so that the running result takes one addition, and one rounding, for eight vectors.
  static HWY_INLINE Vector<T> LoadEight(const T* from, int64_t stride) {
    return Combine(LoadFour(from, stride), LoadFour(from + 4 * stride, stride));
  }

  static HWY_INLINE Partial CombineLanes(Vector<T> x) {
    if constexpr (kOrders) {
      if (!hn::AllFalse(d, hn::IsNaN(x))) return std::numeric_limits<Partial>::quiet_NaN();
      return kReducer == Reducer::kMax ? hn::ReduceMax(d, x) : hn::ReduceMin(d, x);
    } else if constexpr (kReducer == Reducer::kProd) {
      HWY_ALIGN Partial lanes[hn::MaxLanes(d)];
      hn::Store(x, d, lanes);
      for (size_t i = 1; i < hn::Lanes(d); ++i) lanes[0] *= lanes[i];
      return lanes[0];
    } else {
      return hn::ReduceSum(d, x);
    }
  }

  static void Rows(const void* input, void* partials, int64_t count, int64_t length) {
    const int64_t lanes = hn::Lanes(d), tail = length % lanes;
    const auto in_tail = hn::FirstN(d, tail);
    const T* row = static_cast<const T*>(input);
    for (int64_t r = 0; r < count; ++r, row += length) {
      auto total = Identity();
      int64_t i = 0;
      for (; i + 8 * lanes <= length; i += 8 * lanes) {
        total = Combine(total, LoadEight(row + i, lanes));
      }
      for (; i + lanes <= length; i += lanes) total = Combine(total, Load(row + i));
      if (tail > 0) {
        // A whole vector is the cheaper load, and the next rows make it a legal one.
        const auto last =
            (count - r) * length - i >= lanes ? Load(row + i) : LoadFirst(row + i, tail);
        total = Combine(total, hn::IfThenElse(in_tail, last, Identity()));
      }
      static_cast<Partial*>(partials)[r] = CombineLanes(total);
    }
  }

  static void Columns(const void* input, void* partials, int64_t length, int64_t width,
                      int64_t stride, bool continues) {
    const int64_t lanes = hn::Lanes(d), whole = width - width % lanes;
    const T* first = static_cast<const T*>(input);
    Partial* totals = static_cast<Partial*>(partials);
    for (int64_t c = 0; c < whole && !continues; c += lanes) hn::StoreU(Identity(), d, totals + c);
    for (int64_t r = 0; r < length && whole > 0;) {
      const T* row = first + r * stride;
      const auto add_rows = [&](int64_t count, auto load) HWY_ATTR {
        for (int64_t c = 0; c < whole; c += lanes) {
          hn::StoreU(Combine(hn::LoadU(d, totals + c), load(row + c)), d, totals + c);
        }
        r += count;
      };
      if (r + 8 <= length) {
        add_rows(8, [=](const T* from) HWY_ATTR { return LoadEight(from, stride); });
      } else if (r + 4 <= length) {
        add_rows(4, [=](const T* from) HWY_ATTR { return LoadFour(from, stride); });
      } else {
        add_rows(1, [](const T* from) HWY_ATTR { return Load(from); });
      }
    }
    if (whole == width) return;

    // The lanes past the last column hold other elements, and are dropped.
    const int64_t rest = width - whole, end = (length - 1) * stride + width;
    auto total = continues ? hn::LoadN(d, totals + whole, rest) : Identity();
    int64_t i = whole;
    for (; i + 7 * stride + lanes <= end; i += 8 * stride) {
      total = Combine(total, LoadEight(first + i, stride));
    }
    for (; i + 7 * stride < end; i += 8 * stride) {
      HWY_ALIGN T padded[8 * hn::MaxLanes(d)] = {};
      for (int row = 0; row < 8; ++row)
        std::copy_n(first + i + row * stride, rest, padded + row * lanes);
      total = Combine(total, LoadEight(padded, lanes));
    }
    for (; i < end; i += stride) total = Combine(total, LoadFirst(first + i, rest));
    hn::StoreN(total, d, totals + whole, rest);
  }

  static constexpr ReductionLoops kLoops = {Rows, Columns};
};

template <Reducer kReducer, typename T>
void Finish(const void* partials, void* output, int64_t count, int64_t length) {
  for (int64_t i = 0; i < count; ++i) {
    Widened<T> result = static_cast<const Widened<T>*>(partials)[i];
    if (kReducer == Reducer::kMean) result /= length;
    if (kReducer == Reducer::kEuclideanNorm) result = std::sqrt(result);
    static_cast<T*>(output)[i] = T(result);
  }
}

// kFirst reduces the elements and kLater the partial results. kLast says how to finish.
template <typename T, Reducer kFirst, Reducer kLater = kFirst, Reducer kLast = Reducer::kSum>
constexpr ReductionKernel kKernel = {
    Lanewise<kFirst, T>::kLoops, Lanewise<kLater, Widened<T>>::kLoops,
    kIsHalf<T> || kLast != Reducer::kSum ? Finish<kLast, T> : nullptr, sizeof(Widened<T>)};

template <typename T>
ReductionKernel KernelOf(Reducer reducer) {
  using enum Reducer;
  static constexpr ReductionKernel kInOrderOfReducers[] = {
      kKernel<T, kSum>,
      kKernel<T, kSum, kSum, kMean>,
      kKernel<T, kProd>,
      kKernel<T, kMax>,
      kKernel<T, kMin>,
      kKernel<T, kSumOfSquares, kSum>,
      kKernel<T, kSumOfSquares, kSum, kEuclideanNorm>};
  return kInOrderOfReducers[static_cast<int>(reducer)];
}

ReductionKernel FindKernel(Reducer reducer, DType dtype) {
  return VisitDType<kFloating>(dtype, [&]<typename T>() { return KernelOf<T>(reducer); });
}

}  // namespace
}  // namespace rillflow::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rillflow {

HWY_EXPORT(FindKernel);

ReductionKernel FloatingReductionKernel(Reducer reducer, DType dtype) {
  return HWY_DYNAMIC_DISPATCH(FindKernel)(reducer, dtype);
}

}  // namespace rillflow
#endif
