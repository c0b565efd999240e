// Setting and reading the attributes of ops.
#include "tensorflow/c/basics/attribute_getters.h"
#include "tensorflow/c/basics/attributes.h"
#include "tensorflow/c/basics/messages.h"
#include "tensorflow/c/eager/internal/op.h"
#include "tensorflow/core/formats/graphs/graph_writer.h"

using namespace rillflow;
using namespace rillflow::c;

namespace {

using AttrMaker = FunctionRef<AttrValue()>;

void Set(TFE_Op* op, const char* name, TF_Status* status, AttrMaker make) {
  Guard(status, [&] { Usable(op).SetAttr(RequiredText(name, "the attribute's name"), make()); });
}

void Set(TFE_Op* op, const char* name, AttrMaker make) {
  if (!op) return;
  GuardForLater(op->postponed,
                [&] { Usable(op).SetAttr(RequiredText(name, "the attribute's name"), make()); });
}

AttrValue FunctionName(const TFE_Op* value) {
  for (const Attr& attr : Usable(value).attrs) {
    if (attr.name.starts_with('_')) continue;
    Throw(Code::kUnimplemented, "the function ", value->name, " cannot be given the attribute ",
          attr.name);
  }
  return value->name;
}

TF_AttrType TypeOfAttr(const TFE_Op& op, const char* name, unsigned char* is_list) {
  const int index = op.definition->FindAttr(RequiredText(name, "the attribute's name"));
  RF_REQUIRE(index >= 0, "Attribute '", name, "' does not exist for this operation, ", op.name);
  const AttrDef& attr = op.definition->attrs[index];
  Required(is_list, "is_list") = attr.is_list;
  return MetadataOf(AttrValue::List({}), attr.kind).type;
}

// The op's attributes, with those that follow from its inputs if it has all of them.
Attrs WithInferred(const TFE_Op& op) {
  std::vector<DType> dtypes;
  for (const Handle& input : op.inputs) dtypes.push_back(input->value.dtype());
  if (op.function || dtypes.empty()) return op.attrs;
  return Guard(nullptr, op.attrs,
               [&] { return WithInferredAttrs(*op.definition, op.attrs, dtypes); });
}

// Turns the names that stand for functions into references.
void MarkAsFunctions(AttrProto* proto, const AttrValue& value, MessageArena& arena) {
  if (value.kind() == AttrKind::kString) {
    tensorflow_NameAttrList_set_name(
        Allocated(tensorflow_AttrValue_mutable_func(proto, arena.get())),
        CopyToField(value.as_string(), arena));
  }
  auto* list = const_cast<tensorflow_AttrValue_ListValue*>(tensorflow_AttrValue_list(proto));
  if (!list) return;
  for (upb_StringView name : Items(list, tensorflow_AttrValue_ListValue_s)) {
    tensorflow_NameAttrList_set_name(
        Allocated(tensorflow_AttrValue_ListValue_add_func(list, arena.get())), name);
  }
  tensorflow_AttrValue_ListValue_clear_s(list);
}

}  // namespace

void TFE_Op::SetAttr(std::string_view attr_name, AttrValue value) {
  const int index = definition->FindAttr(attr_name);
  attrs.Set(index >= 0 ? definition->attrs[index].name : Intern(attr_name), std::move(value));
}

TF_AttrType TFE_OpGetAttrType(TFE_Op* op, const char* name, unsigned char* is_list,
                              TF_Status* status) {
  return Guard(status, TF_ATTR_INT, [&] { return TypeOfAttr(Usable(op), name, is_list); });
}

TF_AttrType TFE_OpNameGetAttrType(TFE_Context* context, const char* op_or_function_name,
                                  const char* name, unsigned char* is_list, TF_Status* status) {
  return Guard(status, TF_ATTR_INT, [&] {
    TFE_Op op(Required(context, "the context"));
    op.Reset(RequiredText(op_or_function_name, "the name"));
    return TypeOfAttr(op, name, is_list);
  });
}

void TFE_OpSetAttrString(TFE_Op* op, const char* name, const void* value, size_t length) {
  Set(op, name, [&] { return BytesOf(value, length); });
}

void TFE_OpSetAttrInt(TFE_Op* op, const char* name, int64_t value) {
  Set(op, name, [&] { return value; });
}

void TFE_OpSetAttrFloat(TFE_Op* op, const char* name, float value) {
  Set(op, name, [&] { return value; });
}

void TFE_OpSetAttrBool(TFE_Op* op, const char* name, unsigned char value) {
  Set(op, name, [&] { return value != 0; });
}

void TFE_OpSetAttrType(TFE_Op* op, const char* name, TF_DataType value) {
  Set(op, name, [&] { return ToDType(value); });
}

void TFE_OpSetAttrShape(TFE_Op* op, const char* name, const int64_t* dims, int num_dims,
                        TF_Status* status) {
  Set(op, name, status, [&] { return PartialShapeOf(dims, num_dims); });
}

void TFE_OpSetAttrFunction(TFE_Op* op, const char* name, const TFE_Op* value) {
  Set(op, name, [&] { return FunctionName(value); });
}

void TFE_OpSetAttrFunctionName(TFE_Op* op, const char* name, const char* value, size_t length) {
  TFE_OpSetAttrString(op, name, value, length);
}

void TFE_OpSetAttrTensor(TFE_Op* op, const char* name, TF_Tensor* value, TF_Status* status) {
  Set(op, name, status, [&] { return ToTensor(value).Clone(); });
}

void TFE_OpSetAttrStringList(TFE_Op* op, const char* name, const void* const* values,
                             const size_t* lengths, int count) {
  Set(op, name, [&] { return StringListAttr(values, lengths, count); });
}

void TFE_OpSetAttrIntList(TFE_Op* op, const char* name, const int64_t* values, int count) {
  Set(op, name, [&] { return IntListAttr(values, count); });
}

void TFE_OpSetAttrFloatList(TFE_Op* op, const char* name, const float* values, int count) {
  Set(op, name, [&] { return FloatListAttr(values, count); });
}

void TFE_OpSetAttrBoolList(TFE_Op* op, const char* name, const unsigned char* values, int count) {
  Set(op, name, [&] { return BoolListAttr(values, count); });
}

void TFE_OpSetAttrTypeList(TFE_Op* op, const char* name, const TF_DataType* values, int count) {
  Set(op, name, [&] { return TypeListAttr(values, count); });
}

void TFE_OpSetAttrShapeList(TFE_Op* op, const char* name, const int64_t** dims, const int* num_dims,
                            int count, TF_Status* status) {
  Set(op, name, status, [&] { return ShapeListAttr(dims, num_dims, count); });
}

void TFE_OpSetAttrFunctionList(TFE_Op* op, const char* name, const TFE_Op** values, int count) {
  Set(op, name, [&] {
    std::vector<AttrValue> names;
    for (const TFE_Op* value : ArrayOf(values, count, "functions"))
      names.push_back(FunctionName(value));
    return AttrValue::List(names);
  });
}

void TFE_OpSetAttrValueProto(const TFE_Op* op, const char* name, const void* proto, size_t length,
                             TF_Status* status) {
  Set(const_cast<TFE_Op*>(op), name, status, [&] { return ParseAttr(BytesOf(proto, length)); });
}

const TFE_OpAttrs* TFE_OpGetAttrs(const TFE_Op* op) { return op ? &op->attrs_view : nullptr; }

void TFE_OpAddAttrs(TFE_Op* op, const TFE_OpAttrs* attrs) {
  if (!op) return;
  GuardForLater(op->postponed, [&] {
    for (const auto& [name, value] : Required(attrs, "the attributes").op->attrs) {
      if (!op->attrs.Find(name)) op->attrs.Set(name, value);
    }
  });
}

void TFE_OpAttrsSerialize(const TFE_OpAttrs* attrs, TF_Buffer* list, TF_Status* status) {
  constexpr int kNameField = 1, kAttrField = 2;
  Guard(status, [&] {
    const TFE_Op& op = Usable(Required(attrs, "the attributes").op);
    std::string message;
    AppendField(message, kNameField, op.name);
    for (const auto& [name, value] : WithInferred(op)) {
      MessageArena arena;
      AttrProto* proto =
          AttrToProto(value, arena, [](const Ref<Function>& function) { return function->name(); });
      const int index = op.definition->FindAttr(name);
      if (index >= 0 && op.definition->attrs[index].kind == AttrKind::kFunction) {
        MarkAsFunctions(proto, value, arena);
      }
      AppendEntry(message, kAttrField, name, RF_SERIALIZE(AttrValue, proto));
    }
    FillBuffer(list, message);
  });
}
