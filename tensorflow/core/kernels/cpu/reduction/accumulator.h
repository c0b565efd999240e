// Reductions one element at a time, for the loops that are not written in SIMD.
#pragma once

#include <cmath>
#include <limits>
#include <type_traits>

#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/kernels/cpu/reduction/reducer.h"

namespace rillflow {

// The unsigned integer of T's size.
template <typename T>
using Bits =
    std::conditional_t<sizeof(T) == 1, uint8_t,
                       std::conditional_t<sizeof(T) == 2, uint16_t,
                                          std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>>;

// Inexact sums and products run in double precision, so a long one needs no blocking.
template <Reducer kReducer, typename T>
struct Accumulator {
  using Element = T;
  static constexpr bool kOrders = kReducer == Reducer::kMax || kReducer == Reducer::kMin;
  static constexpr bool kSquares =
      kReducer == Reducer::kSumOfSquares || kReducer == Reducer::kEuclideanNorm;
  static constexpr bool kMultiplies = kReducer == Reducer::kProd;
  static constexpr bool kIsInteger = std::is_integral_v<T>;

  static constexpr auto PartialValue() {
    if constexpr (kOrders) {
      return Widened<T>{};
    } else if constexpr (kIsInteger && kReducer == Reducer::kMean) {
      return __int128_t{};
    } else if constexpr (kIsInteger && !kSquares) {
      return std::make_unsigned_t<T>{};
    } else {
      return std::conditional_t<kIsComplex<T> && !kSquares, Complex128, double>{};
    }
  }
  using Partial = decltype(PartialValue());

  static Partial Identity() {
    if constexpr (kOrders) {
      using Limits = std::numeric_limits<Partial>;
      if (kReducer == Reducer::kMax) return kIsInteger ? Limits::min() : -Limits::infinity();
      return kIsInteger ? Limits::max() : Limits::infinity();
    } else {
      return kMultiplies ? 1 : 0;
    }
  }

  static Partial Prepare(T element) {
    if constexpr (kSquares) {
      return std::norm(ConvertElement<Complex128>(element));
    } else {
      return static_cast<Partial>(static_cast<Widened<T>>(element));
    }
  }

  static Partial Combine(Partial a, Partial b) {
    if constexpr (kOrders) {
      return (kReducer == Reducer::kMax ? b > a : b < a) || b != b ? b : a;
    } else if constexpr (!kMultiplies) {
      return a + b;
    } else if constexpr (kIsInteger) {
      return 1u * a * b;  // Narrow types would otherwise multiply as int, and overflow it.
    } else {
      return a * b;
    }
  }

  // The output for the partial result of `length` elements.
  static T Finish(Partial total, int64_t length) {
    if constexpr (kReducer == Reducer::kMean && kIsInteger) {
      return length > 0 ? total / length : 0;
    } else if constexpr (kReducer == Reducer::kMean) {
      return ConvertElement<T>(total / static_cast<double>(length));
    } else {
      if constexpr (kReducer == Reducer::kEuclideanNorm) total = std::sqrt(total);
      if constexpr (kSquares && kIsInteger) {
        constexpr T kHighest = std::numeric_limits<T>::max();
        if (total >= static_cast<double>(kHighest)) return kHighest;
      }
      return ConvertElement<T>(total);
    }
  }
};

// Signed sums and products have the bits of unsigned ones, so the two share their loops.
template <Reducer kReducer, typename T>
using AccumulatorFor =
    Accumulator<kReducer,
                typename std::conditional_t<std::is_integral_v<T> && (kReducer == Reducer::kSum ||
                                                                      kReducer == Reducer::kProd),
                                            std::make_unsigned<T>, std::type_identity<T>>::type>;

// Calls `visitor.template operator()<A>()` with the accumulator of a sum, mean, product, maximum
// or minimum of `dtype`, which must be in kSet. The last two need it in kOrdered.
template <DTypeSet kSet, DTypeSet kOrdered, typename Visitor>
decltype(auto) VisitAccumulator(Reducer reducer, DType dtype, Visitor&& visitor) {
  const auto visit = [&]<Reducer kReducer, DTypeSet kAllowed>() {
    return VisitDType<kAllowed>(dtype, [&]<typename T>() {
      return visitor.template operator()<AccumulatorFor<kReducer, T>>();
    });
  };
  switch (reducer) {
    case Reducer::kSum:
      return visit.template operator()<Reducer::kSum, kSet>();
    case Reducer::kMean:
      return visit.template operator()<Reducer::kMean, kSet>();
    case Reducer::kProd:
      return visit.template operator()<Reducer::kProd, kSet>();
    case Reducer::kMax:
      return visit.template operator()<Reducer::kMax, kOrdered>();
    case Reducer::kMin:
      return visit.template operator()<Reducer::kMin, kOrdered>();
    default:
      Throw(Code::kUnimplemented, "a sum of squares is not supported here (dtype ", dtype, ")");
  }
}

}  // namespace rillflow
