// The C++ type of each dtype, and dispatch from one to the other. It includes <complex>, which is
// slow to compile: include it only where kernels are instantiated.
#pragma once

#include <bit>
#include <complex>
#include <cstdint>
#include <string>
#include <type_traits>

#include "tensorflow/core/framework/dtype.h"
#include "tensorflow/core/platform/errors.h"

namespace rillflow {

// The half types only store. They convert to float for arithmetic, and round to nearest even.
struct Float16 {
  Float16() = default;
  explicit Float16(float value) : bits(std::bit_cast<uint16_t>(static_cast<_Float16>(value))) {}
  operator float() const { return std::bit_cast<_Float16>(bits); }
  uint16_t bits;
};

struct BFloat16 {
  BFloat16() = default;
  explicit BFloat16(float value) {
    const auto wide = std::bit_cast<uint32_t>(value);
    bits = value != value ? wide >> 16 | 0x40 : (wide + 0x7fff + (wide >> 16 & 1)) >> 16;
  }
  operator float() const { return std::bit_cast<float>(uint32_t{bits} << 16); }
  uint16_t bits;
};

using Complex64 = std::complex<float>;
using Complex128 = std::complex<double>;

template <typename T>
inline constexpr bool kIsHalf = std::is_same_v<T, Float16> || std::is_same_v<T, BFloat16>;
template <typename T>
inline constexpr bool kIsComplex = std::is_same_v<T, Complex64> || std::is_same_v<T, Complex128>;
// The type in which arithmetic on T is done.
template <typename T>
using Widened = std::conditional_t<kIsHalf<T>, float, T>;

// Converts as a Cast does, except that a float out of an integer's range is the caller's concern.
template <typename To, typename From>
To ConvertElement(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (kIsHalf<From>) {
    return ConvertElement<To>(static_cast<float>(value));
  } else if constexpr (std::is_same_v<To, bool>) {
    return value != From{};
  } else if constexpr (kIsComplex<From> && !kIsComplex<To>) {
    return ConvertElement<To>(value.real());
  } else if constexpr (kIsComplex<To> && !kIsComplex<From>) {
    return To(static_cast<typename To::value_type>(value));
  } else if constexpr (kIsHalf<To>) {
    return To(static_cast<float>(value));
  } else {
    return static_cast<To>(value);
  }
}

// Calls `visitor.template operator()<T>()` with the element type of `dtype`, instantiating it only
// for the dtypes in kSet. Quantized dtypes are visited as the integers that store them.
//
//   VisitDType<kFloating>(x.dtype(), [&]<typename T>() { Scale(x.data<T>(), count); });
template <DTypeSet kSet, typename Visitor>
decltype(auto) VisitDType(DType dtype, Visitor&& visitor) {
#define RF_VISIT(name, T)                                              \
  if constexpr (kSet.contains(DType::name)) {                          \
    if (dtype == DType::name) return visitor.template operator()<T>(); \
  }
  RF_VISIT(kFloat32, float)
  RF_VISIT(kInt32, int32_t)
  RF_VISIT(kInt64, int64_t)
  RF_VISIT(kFloat64, double)
  RF_VISIT(kBool, bool)
  RF_VISIT(kFloat16, Float16)
  RF_VISIT(kBFloat16, BFloat16)
  RF_VISIT(kInt8, int8_t)
  RF_VISIT(kInt16, int16_t)
  RF_VISIT(kUInt8, uint8_t)
  RF_VISIT(kUInt16, uint16_t)
  RF_VISIT(kUInt32, uint32_t)
  RF_VISIT(kUInt64, uint64_t)
  RF_VISIT(kComplex64, Complex64)
  RF_VISIT(kComplex128, Complex128)
  RF_VISIT(kString, std::string)
  RF_VISIT(kQInt8, int8_t)
  RF_VISIT(kQUInt8, uint8_t)
  RF_VISIT(kQInt16, int16_t)
  RF_VISIT(kQUInt16, uint16_t)
  RF_VISIT(kQInt32, int32_t)
#undef RF_VISIT
  Throw(Code::kInvalidArgument, "the dtype must be one of ", kSet, ", but is ", dtype);
}

}  // namespace rillflow
