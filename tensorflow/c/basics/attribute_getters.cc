#include "tensorflow/c/basics/attribute_getters.h"

#include <algorithm>

namespace rillflow::c {
namespace {

TF_AttrType TypeOf(AttrKind kind) {
  switch (kind) {
    case AttrKind::kBool:
      return TF_ATTR_BOOL;
    case AttrKind::kInt:
      return TF_ATTR_INT;
    case AttrKind::kFloat:
      return TF_ATTR_FLOAT;
    case AttrKind::kType:
      return TF_ATTR_TYPE;
    case AttrKind::kShape:
      return TF_ATTR_SHAPE;
    case AttrKind::kTensor:
      return TF_ATTR_TENSOR;
    case AttrKind::kFunction:
      return TF_ATTR_FUNC;
    default:
      return TF_ATTR_STRING;
  }
}

template <typename T>
T& Place(T* to) {
  return Required(to, "the place for the value");
}

}  // namespace

TF_AttrMetadata MetadataOf(const AttrValue& value, AttrKind kind) {
  const bool is_list = value.kind() == AttrKind::kList;
  const std::span<const AttrValue> items = is_list ? value.as_list() : std::span(&value, 1);
  if (kind == AttrKind::kNone && !items.empty()) kind = items[0].kind();
  TF_AttrMetadata metadata = {is_list, is_list ? std::ssize(items) : -1, TypeOf(kind), -1};
  if (kind != AttrKind::kString && kind != AttrKind::kShape) return metadata;
  metadata.total_size = 0;
  for (const AttrValue& item : items) {
    const int64_t size =
        kind == AttrKind::kString ? std::ssize(item.as_string()) : item.as_shape().rank();
    metadata.total_size += is_list ? std::max<int64_t>(size, 0) : size;
  }
  return metadata;
}

void Get(const AttrValue& value, int32_t* to) {
  RF_REQUIRE(std::in_range<int32_t>(value.as_int()), value, " does not fit in int32");
  Place(to) = value.as_int();
}

void Get(const AttrValue& value, int64_t* to) { Place(to) = value.as_int(); }

void Get(const AttrValue& value, float* to) {
  RF_REQUIRE(value.kind() == AttrKind::kFloat, "expected a float, but got ", value);
  Place(to) = value.as_float();
}

void Get(const AttrValue& value, unsigned char* to) { Place(to) = value.as_bool(); }

void Get(const AttrValue& value, TF_DataType* to) { Place(to) = FromDType(value.as_type()); }

void Get(const AttrValue& value, TF_Tensor** to) {
  Place(to) = nullptr;
  *to = NewTensor(value.as_tensor());
}

std::span<const AttrValue> FirstItems(const AttrValue& list, const void* to, int room) {
  const size_t places = ArrayOf(static_cast<const char*>(to), room, "places").size();
  return list.as_list().first(std::min(places, list.as_list().size()));
}

void GetString(const AttrValue& value, void* to, size_t room) {
  const std::string& text = value.as_string();
  if (room && !text.empty()) text.copy(&Place(static_cast<char*>(to)), room);
}

void GetStringList(const AttrValue& list, void** values, size_t* lengths, int room, void* storage,
                   size_t storage_size) {
  size_t used = 0;
  for (const AttrValue& item : FirstItems(list, values, room)) {
    const size_t length = Place(lengths++) = item.as_string().size();
    RF_REQUIRE(length <= storage_size - used, "the strings do not fit in ", storage_size, " bytes");
    GetString(item, *values++ = static_cast<char*>(storage) + used, length);
    used += length;
  }
}

}  // namespace rillflow::c
