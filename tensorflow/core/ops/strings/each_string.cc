#include "tensorflow/core/ops/strings/each_string.h"

namespace rillflow {

OpDef& EachStringOp(std::string_view signature, Kernel kernel) {
  return Op(signature).Traits(kElementwise).Shape(SameShapeAsInput).Cpu(std::move(kernel)).NoGrad();
}

void RequireStringSize(int64_t count, int64_t bytes_each) {
  if (bytes_each > 0 && count > INT32_MAX / bytes_each) {
    Throw(Code::kResourceExhausted, "a string of ", count, " times ", bytes_each,
          " bytes would be longer than 2 GiB");
  }
}

Dims CheckedRowSplits(const Tensor& splits, int64_t total) {
  Dims values = splits.ToInts();
  RF_REQUIRE(!values.empty() && values[0] == 0 && values.back() == total,
             "the row splits must start at 0 and end at the number of values, ", total);
  for (size_t i = 1; i < values.size(); ++i) {
    RF_REQUIRE(values[i - 1] <= values[i], "the row splits must not fall, but ", values[i],
               " follows ", values[i - 1]);
  }
  return values;
}

std::string Quoted(std::string_view text) {
  constexpr size_t kShown = 80;
  constexpr char kDigits[] = "0123456789abcdef";
  std::string shown = "'";
  for (unsigned char byte : text.substr(0, kShown)) {
    if (byte >= ' ' && byte < 0x7f) {
      shown += byte;
    } else {
      shown += {'\\', 'x', kDigits[byte >> 4], kDigits[byte & 15]};
    }
  }
  return shown + (text.size() > kShown ? "...'" : "'");
}

std::string_view StripLeft(std::string_view text) {
  while (!text.empty() && IsSpace(text.front())) text.remove_prefix(1);
  return text;
}

std::string_view Strip(std::string_view text) {
  while (!text.empty() && IsSpace(text.back())) text.remove_suffix(1);
  return StripLeft(text);
}

}  // namespace rillflow
