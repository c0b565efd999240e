// Element types, and sets of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace rillflow {

// The numbers are those of the DataType enum in saved files and of TF_DataType.
enum class DType : uint8_t {
  kInvalid = 0,
  kFloat32 = 1,
  kFloat64 = 2,
  kInt32 = 3,
  kUInt8 = 4,
  kInt16 = 5,
  kInt8 = 6,
  kString = 7,
  kComplex64 = 8,
  kInt64 = 9,
  kBool = 10,
  kQInt8 = 11,
  kQUInt8 = 12,
  kQInt32 = 13,
  kBFloat16 = 14,
  kQInt16 = 15,
  kQUInt16 = 16,
  kUInt16 = 17,
  kComplex128 = 18,
  kFloat16 = 19,
  kResource = 20,
  kVariant = 21,
  kUInt32 = 22,
  kUInt64 = 23,
};
inline constexpr int kNumDTypes = 24;

// The Python name, such as "float32".
std::string_view DTypeName(DType dtype);
std::string ToString(DType dtype);
// kInvalid if there is none of that name.
DType DTypeFromName(std::string_view name);
// Throws unless `number` is a dtype's.
DType DTypeFromNumber(int64_t number);

// Bytes per element in memory. A string element is a std::string, and a resource or variant
// element a Ref<Object>.
constexpr size_t DTypeSize(DType dtype) {
  constexpr uint8_t kString = sizeof(std::string), kRef = sizeof(void*);
  constexpr uint8_t kSizes[kNumDTypes] = {0, 4, 8, 4, 1, 2, 1,  kString, 8,    8,    1, 1,
                                          1, 4, 2, 2, 2, 2, 16, 2,       kRef, kRef, 4, 8};
  return kSizes[static_cast<int>(dtype)];
}

// The dtype of a complex number's parts. Any other dtype is its own.
constexpr DType RealDType(DType dtype) {
  if (dtype == DType::kComplex64) return DType::kFloat32;
  return dtype == DType::kComplex128 ? DType::kFloat64 : dtype;
}

// A set of dtypes. Combine with |, and use as a template argument.
struct DTypeSet {
  constexpr DTypeSet() = default;
  constexpr DTypeSet(DType dtype) : bits(1u << static_cast<int>(dtype)) {}
  constexpr bool contains(DType dtype) const { return bits >> static_cast<int>(dtype) & 1; }
  uint32_t bits = 0;
};
constexpr DTypeSet operator|(DTypeSet a, DTypeSet b) { return a.bits |= b.bits, a; }
constexpr DTypeSet operator|(DType a, DType b) { return DTypeSet(a) | DTypeSet(b); }
std::string ToString(DTypeSet set);

inline constexpr DTypeSet kHalves = DType::kFloat16 | DType::kBFloat16;
inline constexpr DTypeSet kFullFloats = DType::kFloat32 | DType::kFloat64;
inline constexpr DTypeSet kFloating = kHalves | kFullFloats;
inline constexpr DTypeSet kComplex = DType::kComplex64 | DType::kComplex128;
inline constexpr DTypeSet kInexact = kFloating | kComplex;
inline constexpr DTypeSet kIndices = DType::kInt32 | DType::kInt64;
inline constexpr DTypeSet kSignedIntegers = kIndices | DType::kInt8 | DType::kInt16;
inline constexpr DTypeSet kUnsignedIntegers =
    DType::kUInt8 | DType::kUInt16 | DType::kUInt32 | DType::kUInt64;
inline constexpr DTypeSet kIntegers = kSignedIntegers | kUnsignedIntegers;
inline constexpr DTypeSet kReal = kFloating | kIntegers;
inline constexpr DTypeSet kNumeric = kReal | kComplex;
inline constexpr DTypeSet kQuantized =
    DType::kQInt8 | DType::kQUInt8 | DType::kQInt16 | DType::kQUInt16 | DType::kQInt32;
// Those whose elements can be copied as bytes.
inline constexpr DTypeSet kPlainData = kNumeric | kQuantized | DType::kBool;
inline constexpr DTypeSet kObjects = DType::kResource | DType::kVariant;
inline constexpr DTypeSet kAllDTypes = kPlainData | kObjects | DType::kString;
// Those that gradients flow through.
inline constexpr DTypeSet kDifferentiable = kInexact | kObjects;

}  // namespace rillflow
