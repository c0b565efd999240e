// Strings as raw numbers, and in base64.
#include <algorithm>
#include <array>
#include <cstring>

#include "tensorflow/core/ops/strings/each_string.h"

namespace rillflow {
namespace {

// The elements in each string of `bytes` bytes.
int64_t ElementsIn(int64_t bytes, DType dtype) {
  const int64_t size = DTypeSize(dtype);
  RF_REQUIRE(bytes % size == 0, "the length ", bytes, " is not a multiple of ", size,
             ", the size of ", dtype);
  return bytes / size;
}

void RawShape(ShapeContext& context) {
  int64_t count = kUnknownDim;
  if (context.num_inputs() > 1) {
    WithRank(context.shape(1), 0, "fixed_length");
    if (const auto length = context.IntInput(1, "fixed_length")) {
      RF_REQUIRE(*length > 0, "fixed_length must be above 0, but is ", *length);
      count = ElementsIn(*length, context.output_dtype(0));
    }
  }
  context.set_output_shape(0, Concatenate(context.shape(0), {count}));
}

void RawCpu(KernelContext& context) {
  const Tensor& input = context.input(0);
  const auto* texts = input.data<std::string>();
  const DType dtype = context.output_dtype(0);
  const bool is_padded = context.num_inputs() > 1;
  const size_t length = is_padded ? context.input(1).IntAt(0) : input.size() ? texts[0].size() : 0;
  for (int64_t i = 0; !is_padded && i < input.size(); ++i) {
    RF_REQUIRE(texts[i].size() == length, "the strings must all have one length, but string ", i,
               " has ", texts[i].size(), " bytes and the first has ", length);
  }
  const Shape shape = Concatenate(input.shape(), {ElementsIn(length, dtype)});
  char* output = context.AllocateOutput(0, shape).mutable_data<char>();
  const size_t word = DTypeSize(RealDType(dtype));
  const bool swaps = word > 1 && !context.attr("little_endian").as_bool();
  ParallelFor(length ? input.size() : 0, GrainForCost(length / 4), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      char* row = output + i * length;
      const size_t given = std::min(texts[i].size(), length);
      std::memcpy(row, texts[i].data(), given);
      std::memset(row + given, 0, length - given);
      for (size_t at = 0; swaps && at < length; at += word) std::reverse(row + at, row + at + word);
      for (size_t at = 0; dtype == DType::kBool && at < length; ++at) row[at] = row[at] != 0;
    }
  });
}

// The alphabet that is safe in URLs.
constexpr std::string_view kDigits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
constexpr auto kDigitValues = [] {
  std::array<int8_t, 256> values;
  values.fill(-1);
  for (size_t i = 0; i < kDigits.size(); ++i) values[kDigits[i]] = i;
  return values;
}();

std::string ToBase64(std::string_view bytes, bool pads) {
  std::string text((bytes.size() + 2) / 3 * 4, '=');
  size_t size = 0;
  for (size_t at = 0; at < bytes.size(); at += 3) {
    const int count = std::min<size_t>(3, bytes.size() - at);
    uint32_t bits = 0;
    for (int i = 0; i < count; ++i) bits |= static_cast<uint8_t>(bytes[at + i]) << (16 - 8 * i);
    for (int i = 0; i <= count; ++i) text[size++] = kDigits[bits >> (18 - 6 * i) & 63];
  }
  if (!pads) text.resize(size);
  return text;
}

std::string FromBase64(std::string_view text) {
  if (text.size() % 4 == 0) text.remove_suffix(text.ends_with("==") ? 2 : text.ends_with('='));
  RF_REQUIRE(text.size() % 4 != 1, "Base64 string length cannot be 1 modulo 4: ", Quoted(text));
  std::string bytes(text.size() * 3 / 4, 0);
  char* next = bytes.data();
  for (size_t at = 0; at < text.size(); at += 4) {
    const int count = std::min<size_t>(4, text.size() - at);
    int32_t bits = 0;
    for (int i = 0; i < count; ++i) {
      bits |= kDigitValues[static_cast<uint8_t>(text[at + i])] << (18 - 6 * i);
    }
    RF_REQUIRE(bits >= 0, "Invalid character found in base64: ", Quoted(text.substr(at, count)),
               " at offset ", at, "; the alphabet has - and _ in place of + and /");
    for (int i = 0; i + 1 < count; ++i) *next++ = bits >> (16 - 8 * i);
  }
  return bytes;
}

void EncodeBase64Cpu(KernelContext& context) {
  const bool pads = context.attr("pad").as_bool();
  ConvertEach<std::string>(context, [&](std::string_view bytes) { return ToBase64(bytes, pads); });
}

void RawOp(std::string_view head) {
  Op(StrCat(head, "; out_type: type, little_endian: bool = true) -> output: out_type"))
      .Types("out_type", kNumeric | DType::kBool)
      .Shape(RawShape)
      .Cpu(RawCpu)
      .NoGrad();
}

RF_OP_FAMILY(RawBytes) {
  RawOp("DecodeRaw(bytes: string");
  RawOp("DecodePaddedRaw(input_bytes: string, fixed_length: int32");
  EachStringOp("EncodeBase64(input: string; pad: bool = false) -> output: string", EncodeBase64Cpu);
  EachStringOp("DecodeBase64(input: string) -> output: string",
               [](KernelContext& context) { ConvertEach<std::string>(context, FromBase64); });
}

}  // namespace
}  // namespace rillflow
