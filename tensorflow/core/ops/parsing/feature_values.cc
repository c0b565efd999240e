#include "tensorflow/core/ops/parsing/feature_values.h"

#include <bit>

#include "tensorflow/core/formats/wire.h"

namespace rillflow {
namespace {

constexpr uint64_t kHighBits = 0x8080808080808080;

uint64_t EightBytes(const char* from) {
  uint64_t word;
  std::memcpy(&word, from, sizeof word);
  return word;
}

// Each number has one byte without the high bit.
int64_t CountVarints(std::string_view packed) {
  if (!packed.empty() && (packed.back() & 0x80)) throw MalformedMessage();
  int64_t count = 0;
  for (; packed.size() >= 8; packed.remove_prefix(8)) {
    count += ((~EightBytes(packed.data()) & kHighBits) >> 7) * 0x0101010101010101 >> 56;
  }
  for (char byte : packed) count += !(byte & 0x80);
  return count;
}

// Numbers may come packed, one by one, or both.
int64_t CountValues(const WireField& field, DType dtype) {
  if (field.type != WireType::kBytes) {
    const WireType single = dtype == DType::kInt64 ? WireType::kVarint : WireType::kFixed32;
    if (dtype == DType::kString || field.type != single) throw MalformedMessage();
    return 1;
  }
  if (dtype == DType::kString) return 1;
  if (dtype == DType::kInt64) return CountVarints(field.bytes);
  if (field.bytes.size() % sizeof(float) != 0) throw MalformedMessage();
  return field.bytes.size() / sizeof(float);
}

// Returns how many it wrote. Numbers of up to 8 bytes need no branch on their length.
int64_t DecodeVarints(std::string_view packed, int64_t* to) {
  const int64_t* start = to;
  while (packed.size() >= 8) {
    uint64_t word = EightBytes(packed.data());
    const uint64_t ends = ~word & kHighBits;
    if (ends == 0) break;
    if (ends == kHighBits) {
      for (int i = 0; i < 8; ++i) *to++ = word >> 8 * i & 0xFF;
      packed.remove_prefix(8);
      continue;
    }
    word &= (ends ^ (ends - 1)) & ~kHighBits;
    word = (word & 0x007F007F007F007F) | (word & 0x7F007F007F007F00) >> 1;
    word = (word & 0x00003FFF00003FFF) | (word & 0x3FFF00003FFF0000) >> 2;
    *to++ = (word & 0x000000000FFFFFFF) | (word & 0x0FFFFFFF00000000) >> 4;
    packed.remove_prefix(std::countr_zero(ends) / 8 + 1);
  }
  for (WireReader reader(packed); !reader.done(); ++to) *to = reader.Varint();
  return to - start;
}

}  // namespace

FeatureValues FeatureValues::Scan(std::string_view feature) {
  // By the numbers of Feature's fields.
  constexpr DType kKinds[] = {DType::kInvalid, DType::kString, DType::kFloat32, DType::kInt64};
  FeatureValues values;
  WireField field;
  for (WireReader reader(feature); reader.Next(field);) {
    if (field.number > 3) continue;
    if (field.type != WireType::kBytes) throw MalformedMessage();
    values.dtype = kKinds[field.number];
    values.list = field.bytes;
  }
  for (WireReader reader(values.list); reader.Next(field);) {
    if (field.number == 1) values.count += CountValues(field, values.dtype);
  }
  return values;
}

void FeatureValues::Decode(const Tensor& to, int64_t first) const {
  WireField field = {};
  for (WireReader reader(list); reader.Next(field);) {
    if (field.number != 1) continue;
    if (dtype == DType::kString) {
      to.mutable_data<std::string>()[first++] = field.bytes;
    } else if (field.type == WireType::kVarint) {
      to.mutable_data<int64_t>()[first++] = field.word;
    } else if (field.type == WireType::kFixed32) {
      to.mutable_data<float>()[first++] = std::bit_cast<float, uint32_t>(field.word);
    } else if (dtype == DType::kInt64) {
      first += DecodeVarints(field.bytes, to.mutable_data<int64_t>() + first);
    } else if (!field.bytes.empty()) {
      std::memcpy(to.mutable_data<float>() + first, field.bytes.data(), field.bytes.size());
      first += field.bytes.size() / sizeof(float);
    }
  }
}

}  // namespace rillflow
