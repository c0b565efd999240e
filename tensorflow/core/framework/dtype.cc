#include "tensorflow/core/framework/dtype.h"

#include "tensorflow/core/platform/errors.h"
#include "tensorflow/core/platform/small_vector.h"

namespace rillflow {
namespace {

constexpr std::string_view kNames[kNumDTypes] = {
    "invalid",   "float32", "float64",    "int32",   "uint8",    "int16",   "int8",     "string",
    "complex64", "int64",   "bool",       "qint8",   "quint8",   "qint32",  "bfloat16", "qint16",
    "quint16",   "uint16",  "complex128", "float16", "resource", "variant", "uint32",   "uint64"};

}  // namespace

std::string_view DTypeName(DType dtype) { return kNames[static_cast<int>(dtype)]; }

std::string ToString(DType dtype) { return std::string(DTypeName(dtype)); }

DType DTypeFromName(std::string_view name) {
  for (int i = 1; i < kNumDTypes; ++i) {
    if (kNames[i] == name) return static_cast<DType>(i);
  }
  return DType::kInvalid;
}

DType DTypeFromNumber(int64_t number) {
  RF_REQUIRE(number > 0 && number < kNumDTypes, number, " is not the number of a supported dtype");
  return static_cast<DType>(number);
}

std::string ToString(DTypeSet set) {
  SmallVector<std::string_view, kNumDTypes> names;
  for (int i = 1; i < kNumDTypes; ++i) {
    if (set.contains(static_cast<DType>(i))) names.push_back(kNames[i]);
  }
  return StrJoin(names);
}

}  // namespace rillflow
