#include "tensorflow/core/ops/parsing/proto_fields.h"

#include <bit>

#include "tensorflow/core/formats/message_arena.h"
#include "tensorflow/core/ops/parsing/descriptors.h"

namespace rillflow {
namespace {

WireType WireTypeOf(upb_FieldType type) {
  switch (type) {
    case kUpb_FieldType_Double:
    case kUpb_FieldType_Fixed64:
    case kUpb_FieldType_SFixed64:
      return WireType::kFixed64;
    case kUpb_FieldType_Float:
    case kUpb_FieldType_Fixed32:
    case kUpb_FieldType_SFixed32:
      return WireType::kFixed32;
    case kUpb_FieldType_String:
    case kUpb_FieldType_Bytes:
    case kUpb_FieldType_Message:
      return WireType::kBytes;
    case kUpb_FieldType_Group:
      return WireType::kGroup;
    default:
      return WireType::kVarint;
  }
}

ProtoField FieldOf(const upb_FieldDef* definition) {
  // By upb_CType.
  using enum DType;
  constexpr DType kDTypes[] = {kInvalid, kBool,    kFloat32, kInt32,  kUInt32, kInt32,
                               kString,  kFloat64, kInt64,   kUInt64, kString, kString};
  const upb_FieldType type = upb_FieldDef_Type(definition);
  ProtoField field = {
      .number = upb_FieldDef_Number(definition),
      .wire_type = WireTypeOf(type),
      .dtype = kDTypes[upb_FieldDef_CType(definition)],
      .is_zigzag = type == kUpb_FieldType_SInt32 || type == kUpb_FieldType_SInt64,
      .is_repeated = upb_FieldDef_IsRepeated(definition),
      .is_packed = upb_FieldDef_IsPacked(definition),
  };
  if (field.is_repeated || upb_FieldDef_IsSubMessage(definition)) return field;
  const upb_MessageValue value = upb_FieldDef_Default(definition);
  if (field.dtype == kString) {
    field.default_text = FromField(value.str_val);
  } else {
    const Tensor number(field.dtype, Shape());
    std::memcpy(number.mutable_data(), &value, number.bytes());
    field.default_word = field.Load(number, 0);
  }
  return field;
}

DType Wider(DType dtype) {
  if (dtype == DType::kFloat32) return DType::kFloat64;
  if (dtype == DType::kInt32) return DType::kInt64;
  return dtype == DType::kUInt32 ? DType::kUInt64 : dtype;
}

}  // namespace

void ProtoField::Store(uint64_t word, const Tensor& to, int64_t i) const {
  if (DTypeSize(dtype) == 4) word = static_cast<uint32_t>(word);
  if (is_zigzag) word = word >> 1 ^ -(word & 1);
  if (dtype == DType::kBool) word = word != 0;
  if (dtype == DType::kInt32) word = static_cast<int32_t>(word);
  if (dtype == DType::kFloat32 && to.dtype() == DType::kFloat64) {
    word = std::bit_cast<uint64_t, double>(std::bit_cast<float, uint32_t>(word));
  }
  const size_t size = DTypeSize(to.dtype());
  std::memcpy(to.mutable_data<char>() + i * size, &word, size);
}

uint64_t ProtoField::Load(const Tensor& from, int64_t i) const {
  if (dtype == DType::kFloat32) return std::bit_cast<uint32_t, float>(from.DoubleAt(i));
  uint64_t word = 0;
  std::memcpy(&word, from.data<char>() + i * DTypeSize(from.dtype()), DTypeSize(dtype));
  if (dtype == DType::kInt32) word = static_cast<int32_t>(word);
  return is_zigzag ? word << 1 ^ -(word >> 63) : word;
}

ProtoFields::ProtoFields(const OpContext& context) {
  const DescriptorPool pool = LoadDescriptors(context.attr("descriptor_source").as_string());
  const std::string& type_name = context.attr("message_type").as_string();
  const upb_MessageDef* type = upb_DefPool_FindMessageByName(pool.get(), type_name.c_str());
  RF_REQUIRE(type, "No descriptor found for message type ", type_name);
  for (const AttrValue& item : context.attr("field_names").as_list()) {
    const std::string& name = names.emplace_back(item.as_string());
    const upb_FieldDef* field = upb_MessageDef_FindFieldByName(type, name.c_str());
    if (!field) field = upb_DefPool_FindExtensionByName(pool.get(), name.c_str());
    RF_REQUIRE(field && upb_FieldDef_ContainingType(field) == type, "Unknown field: ", name,
               " in message type ", type_name);
    fields.push_back(FieldOf(field));
  }
}

void ProtoFields::RequireDType(int i, DType dtype) const {
  const DType own = fields[i].dtype;
  RF_REQUIRE(dtype == own || dtype == Wider(own), "the field ", names[i], " needs the dtype ",
             own | Wider(own), ", but has ", dtype);
}

}  // namespace rillflow
