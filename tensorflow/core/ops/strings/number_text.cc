#include "tensorflow/core/ops/strings/number_text.h"

#include <locale.h>

#include <charconv>
#include <cstdlib>

#include "tensorflow/core/ops/strings/each_string.h"

namespace rillflow {
namespace {

template <typename T>
bool ParseWhole(std::string_view text, T& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end();
}

template <typename T>
bool ParseInteger(std::string_view text, T& number) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  return ParseWhole(text, number);
}

// The C library takes what from_chars does not: a plus sign, hexadecimal, and overflow.
template <typename T>
bool ParseFloat(std::string_view text, T& number, T (*parse)(const char*, char**, locale_t)) {
  if (ParseWhole(text, number)) return true;
  static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
  const std::string terminated(text);
  char* end;
  number = parse(terminated.c_str(), &end, plain);
  return !text.empty() && end == terminated.c_str() + text.size();
}

}  // namespace

bool ParseElement(std::string_view text, const Tensor& to, int64_t i) {
  switch (to.dtype()) {
    case DType::kString:
      to.mutable_data<std::string>()[i] = text;
      return true;
    case DType::kFloat32:
      return ParseFloat(Strip(text), to.mutable_data<float>()[i], strtof_l);
    case DType::kFloat64:
      return ParseFloat(Strip(text), to.mutable_data<double>()[i], strtod_l);
    case DType::kInt32:
      return ParseInteger(Strip(text), to.mutable_data<int32_t>()[i]);
    case DType::kInt64:
      return ParseInteger(Strip(text), to.mutable_data<int64_t>()[i]);
    case DType::kUInt32:
      return ParseInteger(Strip(text), to.mutable_data<uint32_t>()[i]);
    case DType::kUInt64:
      return ParseInteger(Strip(text), to.mutable_data<uint64_t>()[i]);
    default:
      Throw(Code::kInvalidArgument, "text cannot be read as ", to.dtype());
  }
}

}  // namespace rillflow
