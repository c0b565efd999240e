// Between numbers and text.
#include <algorithm>
#include <charconv>
#include <cmath>

#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/ops/checks/checks.h"
#include "tensorflow/core/ops/strings/each_string.h"
#include "tensorflow/core/ops/strings/number_text.h"

namespace rillflow {
namespace {

// What printf would make of the attributes, with `fill` as its flag, but in no locale.
class Formatter {
 public:
  explicit Formatter(const ShapeContext& context)
      : width_(std::max<int64_t>(context.attr("width").as_int(), 0)),
        precision_(context.attr("precision").as_int()) {
    const DType dtype = context.dtype(0);
    const bool scientific = context.attr("scientific").as_bool();
    const bool shortest = context.attr("shortest").as_bool();
    const std::string& fill = context.attr("fill").as_string();
    RF_REQUIRE(kInexact.contains(dtype) || !(scientific || shortest),
               "scientific and shortest are for floats, but the dtype is ", dtype);
    RF_REQUIRE(kInexact.contains(dtype) || dtype == DType::kString || precision_ < 0,
               "precision is for floats, but the dtype is ", dtype);
    RF_REQUIRE(!(scientific && shortest), "scientific and shortest cannot both be set");
    RF_REQUIRE(fill.size() <= 1 && fill.find_first_not_of(" +-0#") == fill.npos,
               "fill must be empty or one of ' ', '+', '-', '0' and '#', but is ", Quoted(fill));
    RequireStringSize(width_);
    if (precision_ < 0) precision_ = 6;
    RequireStringSize(precision_, 2);
    const bool writes_zeros = kInexact.contains(dtype) && (!shortest || fill == "#");
    RequireRoom(context.shape(0).num_elements(), std::max(width_, writes_zeros ? precision_ : 0));
    if (!fill.empty()) flag_ = fill[0];
    if (scientific) style_ = std::chars_format::scientific;
    if (shortest) style_ = std::chars_format::general;
  }

  template <typename T>
  std::string Format(const T& value) const {
    if constexpr (std::is_same_v<T, bool>) {
      return value ? "true" : "false";
    } else if constexpr (std::is_same_v<T, std::string>) {
      return Padded(value, false);
    } else if constexpr (kIsComplex<T>) {
      return "(" + Float(value.real()) + "," + Float(value.imag()) + ")";
    } else if constexpr (std::is_integral_v<T>) {
      char digits[24];
      std::string text(digits, std::to_chars(digits, digits + sizeof digits, value).ptr);
      if (std::is_signed_v<T>) AddSign(text);
      return Padded(std::move(text), true);
    } else {
      return Float(value);
    }
  }

 private:
  // The longest double has 309 digits before its point.
  static constexpr int kRoom = 320;

  std::string Digits(double value, std::chars_format style, int precision) const {
    thread_local std::string room;
    if (room.size() < kRoom + precision) room.resize(kRoom + precision);
    char* start = room.data();
    return {start, std::to_chars(start, start + room.size(), value, style, precision).ptr};
  }

  // printf's alternate form, which keeps the point and the trailing zeros.
  std::string AlternateDigits(double value) const {
    std::string text = Digits(value, style_, precision_);
    if (style_ == std::chars_format::general) {
      const int after_first = std::max<int>(precision_, 1) - 1;
      text = Digits(value, std::chars_format::scientific, after_first);
      const int exponent = std::stoi(text.substr(text.find('e') + 1));
      if (exponent >= -4 && exponent <= after_first) {
        text = Digits(value, std::chars_format::fixed, after_first - exponent);
      }
    }
    if (text.find('.') == text.npos) text.insert(std::min(text.find('e'), text.size()), 1, '.');
    return text;
  }

  std::string Float(double value) const {
    const bool is_finite = std::isfinite(value);
    std::string text =
        flag_ == '#' && is_finite ? AlternateDigits(value) : Digits(value, style_, precision_);
    AddSign(text);
    return Padded(std::move(text), is_finite);
  }

  void AddSign(std::string& text) const {
    if ((flag_ == '+' || flag_ == ' ') && text[0] != '-') text.insert(0, 1, flag_);
  }

  std::string Padded(std::string text, bool takes_zeros) const {
    if (text.size() >= width_) return text;
    const bool zeros = flag_ == '0' && takes_zeros;
    const size_t at = flag_ == '-' ? text.size() : zeros && text[0] == '-';
    return text.insert(at, width_ - text.size(), zeros ? '0' : ' ');
  }

  int64_t width_;
  int64_t precision_;
  char flag_ = 0;
  std::chars_format style_ = std::chars_format::fixed;
};

constexpr DTypeSet kFormatted = kNumeric | DType::kBool | DType::kString;

void AsStringCpu(KernelContext& context) {
  const Formatter formatter(context);
  if (context.dtype(0) == DType::kVariant) {
    return ConvertEach<std::string, Ref<Object>>(context, [](const Ref<Object>& object) {
      return object ? object->Describe() : "<empty variant>";
    });
  }
  VisitDType<kFormatted>(context.dtype(0), [&]<typename T>() {
    ConvertEach<std::string, T>(context, [&](const T& value) { return formatter.Format(value); });
  });
}

void ToNumberCpu(KernelContext& context) {
  const auto* texts = context.input(0).data<std::string>();
  const Tensor& numbers = context.output();
  ParallelFor(numbers.size(), kStringGrain, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      RF_REQUIRE(ParseElement(texts[i], numbers, i), "could not correctly convert string ",
                 Quoted(texts[i]), " to ", numbers.dtype());
    }
  });
}

RF_OP_FAMILY(NumbersAsText) {
  EachStringOp(
      "AsString(input: T; precision: int = -1, scientific: bool = false, shortest: bool = false, "
      "width: int = -1, fill: string = '') -> output: string",
      AsStringCpu)
      .Types("T", kFormatted | DType::kVariant);
  EachStringOp(
      "StringToNumber(string_tensor: string; out_type: type = float32) -> output: out_type",
      ToNumberCpu)
      .Types("out_type", kParsedNumbers);
}

}  // namespace
}  // namespace rillflow
