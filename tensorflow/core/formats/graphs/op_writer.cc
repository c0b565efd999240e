// An op's record as an OpDef, and the attributes that it implies.
#include "tensorflow/core/formats/graphs/graph_writer.h"
#include "tensorflow/core/formats/graphs/messages.h"

namespace rillflow {
namespace {

void WriteArgument(const OpDef& op, const ArgDef& argument, ArgProto* proto) {
  tensorflow_OpDef_ArgDef_set_name(proto, ToField(argument.name));
  tensorflow_OpDef_ArgDef_set_type(proto, static_cast<int>(argument.dtype));
  if (argument.type_attr >= 0) {
    tensorflow_OpDef_ArgDef_set_type_attr(proto, ToField(op.attrs[argument.type_attr].name));
  }
  if (!argument.is_list()) return;
  const AttrDef& length = op.attrs[argument.length_attr];
  (length.is_list ? tensorflow_OpDef_ArgDef_set_type_list_attr
                  : tensorflow_OpDef_ArgDef_set_number_attr)(proto, ToField(length.name));
}

void WriteAttr(const AttrDef& attr, tensorflow_OpDef_AttrDef* proto, MessageArena& arena) {
  tensorflow_OpDef_AttrDef_set_name(proto, ToField(attr.name));
  const std::string type = attr.is_list ? StrCat("list(", attr.kind, ")") : ToString(attr.kind);
  tensorflow_OpDef_AttrDef_set_type(proto, CopyToField(type, arena));
  if (attr.default_value.kind() != AttrKind::kNone) {
    tensorflow_OpDef_AttrDef_set_default_value(proto, AttrToProto(attr.default_value, arena));
  }
  std::vector<AttrValue> allowed(attr.allowed_strings.begin(), attr.allowed_strings.end());
  for (int number = 1; attr.allowed_types.bits != kAllDTypes.bits && number < kNumDTypes;
       ++number) {
    if (attr.allowed_types.contains(DType(number))) allowed.push_back(DType(number));
  }
  if (allowed.empty()) return;
  tensorflow_OpDef_AttrDef_set_allowed_values(proto, AttrToProto(AttrValue::List(allowed), arena));
}

}  // namespace

Attrs WithInferredAttrs(const OpDef& op, const Attrs& given, std::span<const DType> dtypes) {
  Attrs attrs = given;
  const Dims counts = op.InputCounts(given, dtypes.size());
  for (int i = 0; const ArgDef& input : op.inputs) {
    const std::span<const DType> own = dtypes.first(counts[i++]);
    dtypes = dtypes.subspan(own.size());
    if (input.type_attr >= 0 && !own.empty()) attrs.Set(op.attrs[input.type_attr].name, own[0]);
    if (!input.is_list()) continue;
    const AttrDef& length = op.attrs[input.length_attr];
    attrs.Set(length.name, length.is_list ? AttrValue::ListOf(own) : AttrValue(own.size()));
  }
  return attrs;
}

std::string SerializeOpDef(const OpDef& op) {
  MessageArena arena;
  tensorflow_OpDef* proto = Allocated(tensorflow_OpDef_new(arena.get()));
  tensorflow_OpDef_set_name(proto, ToField(op.name));
  tensorflow_OpDef_set_is_stateful(proto, op.has(kStateful));
  for (const ArgDef& input : op.inputs) {
    WriteArgument(op, input, Allocated(tensorflow_OpDef_add_input_arg(proto, arena.get())));
  }
  for (const ArgDef& output : op.outputs) {
    WriteArgument(op, output, Allocated(tensorflow_OpDef_add_output_arg(proto, arena.get())));
  }
  for (const AttrDef& attr : op.attrs) {
    WriteAttr(attr, Allocated(tensorflow_OpDef_add_attr(proto, arena.get())), arena);
  }
  return SerializeMessage(proto, tensorflow__OpDef_msg_init);
}

}  // namespace rillflow
