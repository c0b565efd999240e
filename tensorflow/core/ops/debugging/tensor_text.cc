#include "tensorflow/core/ops/debugging/tensor_text.h"

#include <cstdio>
#include <cstdlib>
#include <limits>

#include "tensorflow/core/framework/element_types.h"

namespace rillflow {
namespace {

// The digits that the type always holds if they give the number back, and otherwise enough.
template <typename T>
std::string RealText(T value) {
  if (value != value) return "nan";
  char text[32];
  std::snprintf(text, sizeof(text), "%.*g", std::numeric_limits<T>::digits10, value);
  if (static_cast<T>(std::strtod(text, nullptr)) != value) {
    std::snprintf(text, sizeof(text), "%.*g", std::numeric_limits<T>::max_digits10, value);
  }
  return text;
}

std::string Quoted(std::string_view bytes) {
  constexpr std::string_view kSpecial = "\n\r\t\"'\\", kLetters = "nrt\"'\\";
  std::string text = "\"";
  for (const unsigned char byte : bytes) {
    if (const size_t special = kSpecial.find(byte); special != kSpecial.npos) {
      text += {'\\', kLetters[special]};
    } else if (byte < 0x20 || byte == 0x7f) {
      text += StrCat("\\", byte >> 6, byte >> 3 & 7, byte & 7);
    } else {
      text += byte;
    }
  }
  return text + '"';
}

std::string ElementText(const Tensor& tensor, int64_t index, bool quotes) {
  if (kObjects.contains(tensor.dtype())) {
    const Ref<Object>& object = tensor.data<Ref<Object>>()[index];
    return object ? object->Describe() : "<empty>";
  }
  return VisitDType<kPlainData | DType::kString>(tensor.dtype(), [&]<typename T>() -> std::string {
    const T& value = tensor.data<T>()[index];
    if constexpr (std::is_same_v<T, std::string>) {
      return quotes ? Quoted(value) : value;
    } else if constexpr (std::is_integral_v<T>) {
      return std::to_string(value);
    } else if constexpr (kIsComplex<T>) {
      const std::string imaginary = RealText(value.imag());
      return StrCat(RealText(value.real()), imaginary[0] == '-' ? "" : "+", imaginary, "j");
    } else {
      return RealText<Widened<T>>(value);
    }
  });
}

// `block` numbers the sub-tensor among those that start at `axis`.
void AppendAxis(const Tensor& tensor, int axis, int64_t block, int64_t edge, std::string& text) {
  if (axis == tensor.rank()) {
    text += ElementText(tensor, block, /*quotes=*/true);
    return;
  }
  const int inner_axes = tensor.rank() - axis - 1;
  const std::string gap = std::string(inner_axes, '\n').append(inner_axes ? axis + 1 : 1, ' ');
  const int64_t size = tensor.dim(axis);
  const bool is_cut = edge >= 0 && size - edge > edge;
  text += '[';
  for (int64_t i = 0; i < size; ++i) {
    if (i > 0) text += gap;
    if (is_cut && i == edge) {
      text += "...";
      i = size - edge - 1;
    } else {
      AppendAxis(tensor, axis + 1, block * size + i, edge, text);
    }
  }
  text += ']';
}

}  // namespace

std::string NestedText(const Tensor& tensor, int64_t edge_items) {
  if (tensor.size() == 0) return "[]";
  std::string text;
  AppendAxis(tensor, 0, 0, edge_items, text);
  return text;
}

std::string LeadingText(const Tensor& tensor, int64_t count) {
  if (count < 0 || count > tensor.size()) count = tensor.size();
  std::string text = "[";
  for (int64_t i = 0; i < count; ++i) {
    if (i > 0) text += ' ';
    text += ElementText(tensor, i, /*quotes=*/false);
  }
  return text + (count < tensor.size() ? "...]" : "]");
}

}  // namespace rillflow
