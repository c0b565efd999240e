// Making ops, and giving them devices and inputs.
#include "tensorflow/c/eager/internal/op.h"

#include <algorithm>

#include "tensorflow/c/basics/messages.h"
#include "tensorflow/c/graph/older_calls.h"

using namespace rillflow;
using namespace rillflow::c;

namespace {

// Of the private ops, a program needs the one that gives a custom device a constant.
const OpDef* FindCallableOp(std::string_view name) {
  return name.starts_with('_') && name != "_EagerConst" ? nullptr : FindOp(name);
}

bool FunctionHasArgument(const TFE_Op& op, bool is_input, std::string_view name) {
  MessageArena arena;
  const auto function = op.context->functions.Get(op.name);
  const auto* signature =
      tensorflow_FunctionDef_signature(RF_PARSE(FunctionDef, function->definition, arena));
  return std::ranges::any_of(
      Items(signature, is_input ? tensorflow_OpDef_input_arg : tensorflow_OpDef_output_arg),
      [&](auto* argument) { return FromField(tensorflow_OpDef_ArgDef_name(argument)) == name; });
}

int ArgumentLength(TFE_Op* op, bool is_input, const char* name, TF_Status* status) {
  return Guard(status, -1, [&] {
    const OpDef& definition = *Usable(op).definition;
    const std::string_view wanted = RequiredText(name, "the name");
    if (op->function && FunctionHasArgument(*op, is_input, wanted)) return int64_t{1};
    const std::vector<ArgDef>& arguments = is_input ? definition.inputs : definition.outputs;
    const auto found = std::ranges::find(arguments, wanted, &ArgDef::name);
    RF_REQUIRE(!op->function && found != arguments.end(), op->name, " has no ",
               is_input ? "input" : "output", " named '", wanted, "'");
    const int64_t length = op->LengthOf(*found);
    RF_REQUIRE(length >= 0, op->name, ": the length of ", wanted, " needs the attribute ",
               definition.attrs[found->length_attr].name);
    return length;
  });
}

// Null if it is not known.
const ArgDef* NextArgument(const TFE_Op& op) {
  const std::vector<ArgDef>& arguments = op.definition->inputs;
  if (op.function || op.next_argument < 0 || op.next_argument >= arguments.size()) return nullptr;
  return &arguments[op.next_argument];
}

}  // namespace

void TFE_Op::Reset(std::string_view op_or_function_name) {
  if (!definition || function || name != op_or_function_name) {
    name = op_or_function_name;
    function = nullptr;
    definition = FindCallableOp(name);
  }
  device = nullptr;
  missing_device.clear();
  inputs.clear();
  next_argument = 0;
  if (!attrs.empty()) attrs = {};
  cancellation = nullptr;
  if (!postponed.ok()) postponed = {};
  if (definition) return;
  if (!context->functions.Contains(name)) {
    if ((definition = FindOlderCall(name))) return;
    Throw(Code::kNotFound, "'", name, "' is neither an op nor a function of this context");
  }
  function = context->functions.Compile(name);
  definition = &GetOp(function->is_stateful() ? "StatefulPartitionedCall" : "PartitionedCall");
}

void TFE_Op::SetDevice(std::string_view wanted) {
  if (wanted.ends_with("/device:*")) return SetDevice(wanted.substr(0, wanted.rfind('/')));
  if (wanted.ends_with(":*")) return SetDevice(StrCat(wanted.substr(0, wanted.size() - 1), 0));
  const bool is_open =
      kAddressSpace.starts_with(wanted) &&
      (wanted.size() == kAddressSpace.size() || kAddressSpace[wanted.size()] == '/');
  Device* found = nullptr;
  if (!is_open) {
    found = wanted == HostDevice().name() ? &HostDevice() : context->core.FindDevice(wanted);
    RF_REQUIRE(found || wanted.find(':') != wanted.npos, "Malformed device specification '", wanted,
               "'");
  }
  missing_device = is_open || found ? std::string_view() : wanted;
  device = found;
}

void TFE_Op::AddInput(TFE_TensorHandle* input) {
  ValueIn(*context, input);
  const ArgDef* argument = NextArgument(*this);
  inputs.push_back(Handle::Share(input));
  next_argument = argument && !argument->is_list() ? next_argument + 1 : -1;
}

int64_t TFE_Op::LengthOf(const ArgDef& argument) const {
  if (!argument.is_list()) return 1;
  const AttrDef& attr = definition->attrs[argument.length_attr];
  const AttrValue* given = attrs.Find(attr.name);
  const AttrValue& length = given ? *given : attr.default_value;
  if (length.kind() == AttrKind::kList) return length.as_list().size();
  return length.kind() == AttrKind::kInt ? std::clamp<int64_t>(length.as_int(), -1, INT32_MAX) : -1;
}

TFE_Op* TFE_NewOp(TFE_Context* context, const char* op_or_function_name, TF_Status* status) {
  return Guard(status, [&] {
    auto op = std::make_unique<TFE_Op>(Required(context, "the context"));
    op->Reset(RequiredText(op_or_function_name, "the name"));
    return op.release();
  });
}

void TFE_DeleteOp(TFE_Op* op) { delete op; }

void TFE_OpReset(TFE_Op* op, const char* op_or_function_name, const char* device_name,
                 TF_Status* status) {
  Guard(status, [&] {
    Required(op, "the op").Reset(RequiredText(op_or_function_name, "the name"));
    if (device_name) op->SetDevice(device_name);
  });
}

const char* TFE_OpGetName(const TFE_Op* op, TF_Status* status) {
  return Guard(status, [&] { return Usable(op).name.c_str(); });
}

TFE_Context* TFE_OpGetContext(const TFE_Op* op, TF_Status* status) {
  return Guard(status, [&] { return Required(op, "the op").context.get(); });
}

void TFE_OpSetDevice(TFE_Op* op, const char* device_name, TF_Status* status) {
  Guard(status, [&] { Usable(op).SetDevice(device_name ? device_name : ""); });
}

const char* TFE_OpGetDevice(const TFE_Op* op, TF_Status* status) {
  return Guard(status, [&] {
    return (Usable(op).device ? op->device->name() : op->missing_device).c_str();
  });
}

void TFE_OpAddInput(TFE_Op* op, TFE_TensorHandle* input, TF_Status* status) {
  Guard(status, [&] { Usable(op).AddInput(input); });
}

void TFE_OpAddInputList(TFE_Op* op, TFE_TensorHandle** inputs, int count, TF_Status* status) {
  Guard(status, [&] {
    const ArgDef* argument = NextArgument(Usable(op));
    SmallVector<DType, 8> dtypes;
    for (auto* input : ArrayOf(inputs, count, "inputs")) {
      dtypes.push_back(ValueIn(*op->context, input).dtype());
    }
    if (argument) {
      RF_REQUIRE(argument->is_list(), op->name, ": the input ", argument->name, " is not a list");
      const AttrDef& length = op->definition->attrs[argument->length_attr];
      op->attrs.Set(length.name, length.is_list ? AttrValue::ListOf(dtypes) : AttrValue(count));
      ++op->next_argument;
    }
    for (int i = 0; i < count; ++i) op->inputs.push_back(Handle::Share(inputs[i]));
  });
}

int TFE_OpGetFlatInputCount(const TFE_Op* op, TF_Status* status) {
  return Guard(status, -1, [&] { return Usable(op).inputs.size(); });
}

TFE_TensorHandle* TFE_OpGetFlatInput(const TFE_Op* op, int index, TF_Status* status) {
  return Guard(status, [&] {
    const int count = Usable(op).inputs.size();
    RF_REQUIRE(index >= 0 && index < count, op->name, " has no input ", index, " among ", count);
    return op->inputs[index].get();
  });
}

int TFE_OpGetInputLength(TFE_Op* op, const char* input_name, TF_Status* status) {
  return ArgumentLength(op, /*is_input=*/true, input_name, status);
}

int TFE_OpGetOutputLength(TFE_Op* op, const char* output_name, TF_Status* status) {
  return ArgumentLength(op, /*is_input=*/false, output_name, status);
}
