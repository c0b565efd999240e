// Placing and running ops.
#include <algorithm>

#include "tensorflow/c/eager/internal/op.h"
#include "tensorflow/c/eager/internal/plugin_device.h"
#include "tensorflow/c/graph/older_calls.h"
#include "tensorflow/core/runtime/apply.h"

using namespace rillflow;
using namespace rillflow::c;

namespace {

// The shared name by which TensorFlow's clients ask for a resource that has none.
constexpr std::string_view kAnonymous = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

void RequireRoom(const TFE_Op& op, int64_t count, int64_t room) {
  RF_REQUIRE(count <= room, op.name, ": Expecting ", count, " outputs, but there is room for ",
             room);
}

AttrValue FindFunctions(const AttrValue& value, FunctionLibrary& library) {
  if (value.kind() == AttrKind::kString) return library.Compile(value.as_string());
  if (value.kind() != AttrKind::kList) return value;
  std::vector<AttrValue> items;
  for (const AttrValue& item : value.as_list()) items.push_back(FindFunctions(item, library));
  return AttrValue::List(items);
}

// The call's op checks this too, but an async executor would report it late.
void RequireArgumentsFit(const TFE_Op& op, ValueSpan arguments) {
  const std::vector<Output>& parameters = op.function->inputs();
  RF_REQUIRE(arguments.size() == parameters.size(), op.name, " takes ", parameters.size(),
             " inputs, but got ", arguments.size());
  for (int i = 0; const Value& argument : arguments) {
    const DType wanted = parameters[i++].info().dtype;
    RF_REQUIRE(argument.dtype() == wanted, op.name, ": input ", i - 1, " must be ", wanted,
               ", but is ", argument.dtype());
  }
}

// Whether the only attribute is the dtype of the first input, which Apply is quicker without.
bool OnlyRepeatsInputType(const TFE_Op& op, ValueSpan inputs) {
  if (op.attrs.end() - op.attrs.begin() != 1 || inputs.empty() || op.definition->inputs.empty())
    return false;
  const auto& [name, value] = *op.attrs.begin();
  const ArgDef& first = op.definition->inputs[0];
  return first.type_attr >= 0 && !first.is_list() &&
         op.definition->attrs[first.type_attr].name == name && value.kind() == AttrKind::kType &&
         value.as_type() == inputs[0].dtype();
}

// A context has one variable for each container, shared name and device.
Values FindOrMakeVariable(const TFE_Op& op, ValueSpan inputs) {
  const OpContext given(*op.definition, op.attrs);
  const std::string& name = given.attr("shared_name").as_string();
  const auto make = [&] {
    return rillflow::Apply(*op.definition, inputs, Attrs(op.attrs).Remove("shared_name"));
  };
  if (name.empty() || name == kAnonymous) return make();
  const Value made = make()[0];
  const std::string key = StrCat(made.device()->name(), "\n", given.attr("container"), "\n", name);
  const std::lock_guard lock(op.context->mutex);
  return {op.context->variables.try_emplace(key, made).first->second};
}

void ForgetVariable(TFE_Context& context, const Value& handle) {
  const std::lock_guard lock(context.mutex);
  std::erase_if(context.variables, [&](auto& entry) { return entry.second.id() == handle.id(); });
}

void NoteFunction(TFE_Context& context, const Ref<Function>& function) {
  const std::lock_guard lock(context.mutex);
  if (!std::ranges::count(context.collected, function)) context.collected.push_back(function);
}

// The custom device that gets the op. If there is none, it copies inputs off the ones they are on.
CustomDevice* PlaceAmongCustomDevices(const TFE_Op& op, Values& inputs) {
  CustomDevice* chosen = ChooseCustomDevice(op.device, inputs);
  for (const Value& input : inputs) {
    PluginDevice* home = AsPlugin(input.device());
    if (const std::optional<bool> pins = home ? home->Pins(op) : std::nullopt) {
      chosen = *pins ? home : ChooseCustomDevice(op.device, {});
      break;
    }
  }
  for (int i = 0; !chosen && i < inputs.size(); ++i) {
    if (!inputs[i].device()->is_custom()) continue;
    inputs[i] =
        CopyToDevice(*op.context, op.inputs[i].get(), op.device ? *op.device : HostDevice())->value;
  }
  return chosen;
}

}  // namespace

int64_t TFE_Op::CountOutputs() const {
  if (function) return function->outputs().size();
  int64_t count = 0;
  for (const ArgDef& output : definition->outputs) {
    const int64_t length = LengthOf(output);
    if (length < 0) return -1;
    count += length;
  }
  return count;
}

int64_t TFE_Op::MostOutputs() const {
  // A list whose length is not given is as long as a list of inputs.
  const int64_t known = CountOutputs();
  return known >= 0 ? known : definition->outputs.size() * (inputs.size() + 1);
}

Values TFE_Op::Apply(ValueSpan values, std::string_view node_name) const {
  if (!definition->shape && !definition->cpu && FindOlderCall(definition->name)) {
    return ApplyOlder(*definition, values, attrs);
  }
  const bool names_functions =
      !attrs.empty() && std::ranges::count(definition->attrs, AttrKind::kFunction, &AttrDef::kind);
  if (!function && !names_functions) {
    static const Attrs none;
    return rillflow::Apply(*definition, values, OnlyRepeatsInputType(*this, values) ? none : attrs,
                           node_name);
  }
  Attrs all = attrs;
  for (const AttrDef& attr : definition->attrs) {
    const AttrValue* given = attr.kind == AttrKind::kFunction ? attrs.Find(attr.name) : nullptr;
    if (given) all.Set(attr.name, FindFunctions(*given, context->functions));
  }
  if (function) {
    RequireArgumentsFit(*this, values);
    SmallVector<DType, 8> dtypes;
    for (Output output : function->outputs()) dtypes.push_back(output.info().dtype);
    all.Set("Tout", AttrValue::ListOf(dtypes)).Set("f", function);
  }
  return rillflow::Apply(*definition, values, all, node_name);
}

int TFE_Op::Execute(std::span<TFE_TensorHandle*> outputs) {
  static const OpDef &makes_variable = GetOp("VarHandleOp"), &destroys = GetOp("DestroyResourceOp");
  context->RequireOpen();
  postponed.ThrowIfFailed();
  if (!missing_device.empty() && !context->core.soft_placement) context->GetDevice(missing_device);
  RequireRoom(*this, CountOutputs(), outputs.size());
  Values values;
  bool involves_custom = device && device->is_custom();
  for (const Handle& input : inputs) {
    values.push_back(input->value);
    involves_custom |= input->value.device()->is_custom();
  }
  if (involves_custom) {
    if (PluginDevice* plugin = AsPlugin(PlaceAmongCustomDevices(*this, values))) {
      return plugin->Execute(*this, outputs);
    }
  }
  const ContextScope scope(*context, device, cancellation.get());
  if (cancellation) RequireNotCancelled();
  Values results =
      definition == &makes_variable ? FindOrMakeVariable(*this, values) : Apply(values);
  if (definition == &destroys) ForgetVariable(*context, values[0]);
  if (function && context->collects_graphs) NoteFunction(*context, function);
  RequireRoom(*this, results.size(), outputs.size());
  SmallVector<Handle, 4> handles;
  for (Value& result : results)
    handles.push_back(MakeRef<TFE_TensorHandle>(std::move(result), context.get()));
  for (int i = 0; i < handles.size(); ++i) outputs[i] = handles[i].release();
  inputs.clear();
  next_argument = 0;
  return handles.size();
}

void TFE_Execute(TFE_Op* op, TFE_TensorHandle** outputs, int* count, TF_Status* status) {
  Guard(status, [&] {
    const int room = Required(count, "the number of outputs");
    *count = Usable(op).Execute(ArrayOf(outputs, room, "outputs"));
  });
}
