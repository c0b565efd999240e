#include "tensorflow/c/basics/attributes.h"

#include "tensorflow/c/basics/messages.h"

namespace rillflow::c {

AttrValue StringListAttr(const void* const* values, const size_t* lengths, int count) {
  ArrayOf(lengths, count, "lengths");
  std::vector<AttrValue> items;
  for (const void* value : ArrayOf(values, count, "strings")) {
    items.push_back(BytesOf(value, *lengths++));
  }
  return AttrValue::List(items);
}

AttrValue IntListAttr(const int64_t* values, int count) {
  return AttrValue::ListOf(ArrayOf(values, count, "ints"));
}

AttrValue FloatListAttr(const float* values, int count) {
  return AttrValue::ListOf(ArrayOf(values, count, "floats"));
}

AttrValue BoolListAttr(const unsigned char* values, int count) {
  std::vector<AttrValue> items;
  for (unsigned char value : ArrayOf(values, count, "bools")) items.push_back(value != 0);
  return AttrValue::List(items);
}

AttrValue TypeListAttr(const TF_DataType* values, int count) {
  std::vector<AttrValue> items;
  for (const TF_DataType& type : ArrayOf(values, count, "types")) items.push_back(ToDType(type));
  return AttrValue::List(items);
}

AttrValue ShapeListAttr(const int64_t* const* dims, const int* num_dims, int count) {
  ArrayOf(num_dims, count, "ranks");
  std::vector<AttrValue> items;
  for (const int64_t* sizes : ArrayOf(dims, count, "shapes")) {
    items.push_back(PartialShapeOf(sizes, *num_dims++));
  }
  return AttrValue::List(items);
}

AttrValue ParseAttr(std::string_view bytes, FunctionFinder find) {
  MessageArena arena;
  return AttrFromProto(RF_PARSE(AttrValue, bytes, arena), find);
}

AttrValue ParseAttr(std::string_view bytes) {
  MessageArena arena;
  const AttrProto* proto = RF_PARSE(AttrValue, bytes, arena);
  const std::vector<std::string_view> names = FunctionNames(proto);
  if (names.empty()) return AttrFromProto(proto, [](std::string_view) { return Ref<Function>(); });
  return tensorflow_AttrValue_has_func(proto) ? names[0] : AttrValue::ListOf(names);
}

std::string SerializeAttr(const AttrValue& value) {
  MessageArena arena;
  return RF_SERIALIZE(AttrValue, AttrToProto(value, arena));
}

}  // namespace rillflow::c
