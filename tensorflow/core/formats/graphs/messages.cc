#include "tensorflow/core/formats/graphs/messages.h"

#include <algorithm>
#include <cstring>

#include "tensorflow/core/formats/tensor_proto.h"

namespace rillflow {
namespace {

using ListProto = tensorflow_AttrValue_ListValue;

constexpr int kReferenceOffset = 100;

Ref<Function> FunctionFromProto(const tensorflow_NameAttrList* proto, FunctionFinder find) {
  return find(FromField(tensorflow_NameAttrList_name(proto)));
}

AttrValue ListFromProto(const ListProto* list, FunctionFinder find) {
  std::vector<AttrValue> items;
  for (auto text : Items(list, tensorflow_AttrValue_ListValue_s)) items.push_back(FromField(text));
  for (int64_t number : Items(list, tensorflow_AttrValue_ListValue_i)) items.push_back(number);
  for (double number : Items(list, tensorflow_AttrValue_ListValue_f)) items.push_back(number);
  for (bool truth : Items(list, tensorflow_AttrValue_ListValue_b)) items.push_back(truth);
  for (int32_t type : Items(list, tensorflow_AttrValue_ListValue_type)) {
    items.push_back(DTypeFromProto(type));
  }
  for (const auto* shape : Items(list, tensorflow_AttrValue_ListValue_shape)) {
    items.push_back(ShapeFromProto(shape));
  }
  for (const auto* tensor : Items(list, tensorflow_AttrValue_ListValue_tensor)) {
    items.push_back(TensorFromProto(tensor));
  }
  for (const auto* function : Items(list, tensorflow_AttrValue_ListValue_func)) {
    items.push_back(FunctionFromProto(function, find));
  }
  return AttrValue::List(items);
}

// The generated accessors can only add a new message to a list, so it is made a copy of `from`.
template <typename Message>
void Overwrite(Message* to, const Message* from, const upb_MiniTable& table, MessageArena& arena) {
  const std::string bytes = SerializeMessage(from, table);
  Allocated(upb_Decode(bytes.data(), bytes.size(), reinterpret_cast<upb_Message*>(Allocated(to)),
                       &table, nullptr, 0, arena.get()) == kUpb_DecodeStatus_Ok);
}

void AddItem(ListProto* list, const AttrValue& item, MessageArena& arena, FunctionNamer name) {
  upb_Arena* memory = arena.get();
  switch (item.kind()) {
    case AttrKind::kBool:
      Allocated(tensorflow_AttrValue_ListValue_add_b(list, item.as_bool(), memory));
      return;
    case AttrKind::kInt:
      Allocated(tensorflow_AttrValue_ListValue_add_i(list, item.as_int(), memory));
      return;
    case AttrKind::kFloat:
      Allocated(tensorflow_AttrValue_ListValue_add_f(list, item.as_float(), memory));
      return;
    case AttrKind::kType:
      Allocated(tensorflow_AttrValue_ListValue_add_type(list, int(item.as_type()), memory));
      return;
    case AttrKind::kString:
      Allocated(
          tensorflow_AttrValue_ListValue_add_s(list, CopyToField(item.as_string(), arena), memory));
      return;
    case AttrKind::kShape:
      return Overwrite(tensorflow_AttrValue_ListValue_add_shape(list, memory),
                       ShapeToProto(item.as_shape(), arena), tensorflow__TensorShapeProto_msg_init,
                       arena);
    case AttrKind::kTensor:
      return Overwrite(tensorflow_AttrValue_ListValue_add_tensor(list, memory),
                       TensorToProto(item.as_tensor(), arena), tensorflow__TensorProto_msg_init,
                       arena);
    default:
      tensorflow_NameAttrList_set_name(
          Allocated(tensorflow_AttrValue_ListValue_add_func(list, memory)),
          CopyToField(name(item.as_function()), arena));
  }
}

}  // namespace

upb_StringView CopyToField(std::string_view text, MessageArena& arena) {
  if (text.empty()) return ToField("");
  void* copy = Allocated(upb_Arena_Malloc(arena.get(), text.size()));
  return {static_cast<char*>(std::memcpy(copy, text.data(), text.size())), text.size()};
}

const AttrProto* FindAttr(const NodeProto* node, std::string_view name) {
  AttrProto* found = nullptr;
  return tensorflow_NodeDef_attr_get(node, ToField(name), &found) ? found : nullptr;
}

void ForEachAttr(const NodeProto* node,
                 FunctionRef<void(std::string_view, const AttrProto*)> visit) {
  upb_StringView name;
  const AttrProto* value;
  for (size_t at = kUpb_Map_Begin; tensorflow_NodeDef_attr_next(node, &name, &value, &at);) {
    visit(FromField(name), value);
  }
}

DType DTypeFromProto(int32_t number) {
  return DTypeFromNumber(number > kReferenceOffset ? number - kReferenceOffset : number);
}

AttrValue AttrFromProto(const AttrProto* proto, FunctionFinder find) {
  switch (tensorflow_AttrValue_value_case(proto)) {
    case tensorflow_AttrValue_value_s:
      return FromField(tensorflow_AttrValue_s(proto));
    case tensorflow_AttrValue_value_i:
      return tensorflow_AttrValue_i(proto);
    case tensorflow_AttrValue_value_f:
      return double{tensorflow_AttrValue_f(proto)};
    case tensorflow_AttrValue_value_b:
      return tensorflow_AttrValue_b(proto);
    case tensorflow_AttrValue_value_type:
      return DTypeFromProto(tensorflow_AttrValue_type(proto));
    case tensorflow_AttrValue_value_shape:
      return ShapeFromProto(tensorflow_AttrValue_shape(proto));
    case tensorflow_AttrValue_value_tensor:
      return TensorFromProto(tensorflow_AttrValue_tensor(proto));
    case tensorflow_AttrValue_value_func:
      return FunctionFromProto(tensorflow_AttrValue_func(proto), find);
    case tensorflow_AttrValue_value_placeholder:
      Throw(Code::kUnimplemented, "functions with attributes of their own are not supported");
    default:  // The earliest writers left an empty list unset.
      return ListFromProto(tensorflow_AttrValue_list(proto), find);
  }
}

std::vector<std::string_view> FunctionNames(const AttrProto* proto) {
  std::vector<std::string_view> names;
  if (const auto* function = tensorflow_AttrValue_func(proto)) {
    names.push_back(FromField(tensorflow_NameAttrList_name(function)));
  }
  for (const auto* function :
       Items(tensorflow_AttrValue_list(proto), tensorflow_AttrValue_ListValue_func)) {
    names.push_back(FromField(tensorflow_NameAttrList_name(function)));
  }
  return names;
}

std::vector<Shape> ShapesFromProto(const AttrProto* proto) {
  std::vector<Shape> shapes;
  const ListProto* list = proto ? tensorflow_AttrValue_list(proto) : nullptr;
  for (const auto* shape : Items(list, tensorflow_AttrValue_ListValue_shape)) {
    shapes.push_back(ShapeFromProto(shape));
  }
  return shapes;
}

AttrProto* AttrToProto(const AttrValue& value, MessageArena& arena, FunctionNamer name) {
  AttrProto* proto = Allocated(tensorflow_AttrValue_new(arena.get()));
  switch (value.kind()) {
    case AttrKind::kBool:
      tensorflow_AttrValue_set_b(proto, value.as_bool());
      break;
    case AttrKind::kInt:
      tensorflow_AttrValue_set_i(proto, value.as_int());
      break;
    case AttrKind::kFloat:
      tensorflow_AttrValue_set_f(proto, value.as_float());
      break;
    case AttrKind::kType:
      tensorflow_AttrValue_set_type(proto, static_cast<int>(value.as_type()));
      break;
    case AttrKind::kString:
      tensorflow_AttrValue_set_s(proto, CopyToField(value.as_string(), arena));
      break;
    case AttrKind::kShape:
      tensorflow_AttrValue_set_shape(proto, ShapeToProto(value.as_shape(), arena));
      break;
    case AttrKind::kTensor:
      tensorflow_AttrValue_set_tensor(proto, TensorToProto(value.as_tensor(), arena));
      break;
    case AttrKind::kFunction:
      tensorflow_NameAttrList_set_name(
          Allocated(tensorflow_AttrValue_mutable_func(proto, arena.get())),
          CopyToField(name(value.as_function()), arena));
      break;
    default:
      ListProto* list = Allocated(tensorflow_AttrValue_mutable_list(proto, arena.get()));
      for (const AttrValue& item : value.as_list()) AddItem(list, item, arena, name);
  }
  return proto;
}

AttrProto* AttrToProto(const AttrValue& value, MessageArena& arena) {
  return AttrToProto(value, arena, [](const Ref<Function>& function) { return function->name(); });
}

Dims OutputCounts(const Node& node) {
  const OpDef& op = *node.op;
  Dims counts;
  for (const ArgDef& output : op.outputs) {
    counts.push_back(1);
    int64_t& count = counts.back();
    if (!output.is_list()) continue;
    const auto input = std::ranges::find(op.inputs, output.length_attr, &ArgDef::length_attr);
    if (input != op.inputs.end()) {
      count = op.InputCounts(node.attrs, node.inputs.size())[input - op.inputs.begin()];
    } else if (op.outputs.size() == 1) {
      count = node.outputs.size();
    } else {
      const AttrDef& attr = op.attrs[output.length_attr];
      const AttrValue& length = OpContext(op, node.attrs).attr(attr.name);
      count = attr.is_list ? length.as_list().size() : length.as_int();
    }
  }
  return counts;
}

std::string SerializeMessage(const void* message, const upb_MiniTable& table) {
  MessageArena arena;
  char* bytes = nullptr;
  size_t size = 0;
  Allocated(upb_Encode(static_cast<const upb_Message*>(message), &table,
                       kUpb_EncodeOption_Deterministic, arena.get(), &bytes,
                       &size) == kUpb_EncodeStatus_Ok);
  if (size > INT32_MAX) {
    Throw(Mistake::kValue, "a protocol buffer holds at most 2 GiB, but the graph needs ", size,
          " bytes. Keep large tensors in variables rather than in constants");
  }
  return std::string(bytes, size);
}

}  // namespace rillflow
