// Defining ops and kernels.
#include "tensorflow/c/plugins/registry.h"

#include <algorithm>
#include <cctype>

#include "tensorflow/c/basics/tensor.h"
#include "tensorflow/core/formats/graphs/graph_writer.h"

using namespace rillflow;
using namespace rillflow::c;

namespace rillflow::c {

Plugins& Plugins::Get() {
  static Plugins& plugins = *new Plugins;
  return plugins;
}

const TF_OpDefinitionBuilder* Plugins::FindDefinition(std::string_view name) const {
  for (const auto& op : ops) {
    if (op->name == name) return op.get();
  }
  return nullptr;
}

Attrs AllAttrs(const ShapeContext& context) {
  std::vector<DType> dtypes;
  for (int i = 0; i < context.num_inputs(); ++i) dtypes.push_back(context.dtype(i));
  Attrs attrs = WithInferredAttrs(context.op(), context.attrs(), dtypes);
  for (const AttrDef& attr : context.op().attrs) {
    if (!attrs.Find(attr.name) && attr.default_value.kind() != AttrKind::kNone) {
      attrs.Set(attr.name, attr.default_value);
    }
  }
  return attrs.Remove(kStateAttr);
}

}  // namespace rillflow::c

namespace {

void InferShapes(const TF_OpDefinitionBuilder& definition, ShapeContext& context) {
  if (definition.deprecated_at && *definition.deprecated_at <= kGraphVersion) {
    Throw(Code::kUnimplemented, "the op was removed in GraphDef version ",
          *definition.deprecated_at, ". ", definition.deprecation);
  }
  const Attrs attrs = definition.minimums.empty() ? Attrs() : AllAttrs(context);
  for (const auto& [index, least] : definition.minimums) {
    const AttrDef& attr = context.op().attrs[index];
    const AttrValue& value = OpContext(context.op(), attrs).attr(attr.name);
    RF_REQUIRE((attr.is_list ? std::ssize(value.as_list()) : value.as_int()) >= least,
               attr.is_list ? "the length of " : "", attr.name, " must be at least ", least,
               ", but it is ", value);
  }
  if (!definition.infer) return;
  TF_ShapeInferenceContext inference = {context};
  TF_Status status;
  definition.infer(&inference, &status);
  status.ThrowIfFailed();
}

OpDef MakeRecord(TF_OpDefinitionBuilder& definition) {
  const std::string& name = definition.name;
  auto is_allowed = [](unsigned char letter) {
    return std::isalnum(letter) || letter == '_' || letter == '>';
  };
  RF_REQUIRE(
      std::isupper(static_cast<unsigned char>(name[0])) && std::ranges::all_of(name, is_allowed),
      "an op's name must be in CamelCase, but is '", name, "'");
  OpDef record(name + "()");
  for (const std::string& text : definition.attrs) DeclareAttr(record, text, definition.minimums);
  for (const std::string& text : definition.inputs) DeclareArgument(record, text, true);
  for (const std::string& text : definition.outputs) DeclareArgument(record, text, false);
  return record.Traits(kKeepsState | kMayBlock | (definition.is_stateful ? kStateful : 0))
      .Shape([&definition](ShapeContext& context) { InferShapes(definition, context); })
      .Cpu(RunPluginKernel);
}

// The caller holds the plugins' lock.
void AddToRegistry(OpDef record) {
  static OpDef* pending;
  const std::string_view name = record.name;
  pending = &record;
  RegisterFamily([] { Op("Pending()") = std::move(*pending); });
  FindOp(name);
}

void AddText(TF_OpDefinitionBuilder* builder, std::vector<std::string>& texts, const char* text) {
  GuardForLater(builder->status,
                [&] { texts.emplace_back(RequiredText(text, "the specification")); });
}

TF_KernelBuilder* NewKernelBuilder(const char* op, const char* device_type,
                                   TF_KernelBuilder functions) {
  return Guard(nullptr, [&] {
    auto* builder = new TF_KernelBuilder(std::move(functions));
    GuardForLater(builder->status, [&] {
      builder->op = RequiredText(op, "the op's name");
      builder->device_type = RequiredText(device_type, "the device type");
      RF_REQUIRE(builder->compute || builder->compute_async,
                 "the compute function must not be null");
    });
    return builder;
  });
}

}  // namespace

TF_OpDefinitionBuilder* TF_NewOpDefinitionBuilder(const char* name) {
  return Guard(nullptr, [&] { return new TF_OpDefinitionBuilder{name ? name : ""}; });
}

void TF_DeleteOpDefinitionBuilder(TF_OpDefinitionBuilder* builder) { delete builder; }

void TF_RegisterOpDefinition(TF_OpDefinitionBuilder* builder, TF_Status* status) {
  std::unique_ptr<TF_OpDefinitionBuilder> owned(builder);
  Guard(status, [&] {
    Required(builder, "the builder").status.ThrowIfFailed();
    OpDef record = MakeRecord(*builder);
    Plugins& plugins = Plugins::Get();
    const std::lock_guard lock(plugins.mutex);
    if (FindOp(builder->name))
      Throw(Code::kAlreadyExists, "there is already an op ", builder->name);
    plugins.ops.push_back(std::move(owned));
    AddToRegistry(std::move(record));
  });
}

void TF_OpDefinitionBuilderAddAttr(TF_OpDefinitionBuilder* builder, const char* specification) {
  AddText(builder, builder->attrs, specification);
}

void TF_OpDefinitionBuilderAddInput(TF_OpDefinitionBuilder* builder, const char* specification) {
  AddText(builder, builder->inputs, specification);
}

void TF_OpDefinitionBuilderAddOutput(TF_OpDefinitionBuilder* builder, const char* specification) {
  AddText(builder, builder->outputs, specification);
}

void TF_OpDefinitionBuilderSetIsStateful(TF_OpDefinitionBuilder* builder, bool value) {
  builder->is_stateful = value;
}

void TF_OpDefinitionBuilderSetIsCommutative(TF_OpDefinitionBuilder* builder, bool value) {
  builder->is_commutative = value;
}

void TF_OpDefinitionBuilderSetIsAggregate(TF_OpDefinitionBuilder* builder, bool value) {
  builder->is_aggregate = value;
}

void TF_OpDefinitionBuilderSetAllowsUninitializedInput(TF_OpDefinitionBuilder* builder,
                                                       bool value) {
  builder->allows_uninitialized_input = value;
}

void TF_OpDefinitionBuilderDeprecated(TF_OpDefinitionBuilder* builder, int version,
                                      const char* explanation) {
  builder->deprecated_at = version;
  GuardForLater(builder->status,
                [&] { builder->deprecation = RequiredText(explanation, "the explanation"); });
}

void TF_OpDefinitionBuilderSetShapeInferenceFunction(TF_OpDefinitionBuilder* builder,
                                                     void (*infer)(TF_ShapeInferenceContext*,
                                                                   TF_Status*)) {
  builder->infer = infer;
}

TF_KernelBuilder* TF_NewKernelBuilder(const char* op, const char* device_type,
                                      void* (*create)(TF_OpKernelConstruction*),
                                      void (*compute)(void*, TF_OpKernelContext*),
                                      void (*destroy)(void*)) {
  return NewKernelBuilder(op, device_type, {create, compute, nullptr, destroy});
}

TF_KernelBuilder* TF_NewAsyncKernelBuilder(const char* op, const char* device_type,
                                           void* (*create)(TF_OpKernelConstruction*),
                                           void (*compute)(void*, TF_OpKernelContext*,
                                                           TF_AsyncOpKernelDoneCallback*),
                                           void (*destroy)(void*)) {
  return NewKernelBuilder(op, device_type, {create, nullptr, compute, destroy});
}

void TF_DeleteKernelBuilder(TF_KernelBuilder* builder) { delete builder; }

void TF_KernelBuilder_TypeConstraint(TF_KernelBuilder* builder, const char* attribute,
                                     TF_DataType type, TF_Status* status) {
  Guard(status, [&] {
    const std::string name(RequiredText(attribute, "the attribute"));
    Required(builder, "the builder").constraints[name] = ToDType(type);
  });
}

void TF_KernelBuilder_HostMemory(TF_KernelBuilder* builder, const char* argument) {
  GuardForLater(builder->status,
                [&] { builder->host_memory.emplace_back(RequiredText(argument, "the argument")); });
}

void TF_KernelBuilder_Priority(TF_KernelBuilder* builder, int32_t priority) {
  builder->priority = priority;
}

void TF_KernelBuilder_Label(TF_KernelBuilder* builder, const char* label) {
  GuardForLater(builder->status, [&] { builder->label = RequiredText(label, "the label"); });
}

void TF_RegisterKernelBuilder(const char*, TF_KernelBuilder* builder, TF_Status* status) {
  std::unique_ptr<TF_KernelBuilder> owned(builder);
  Guard(status, [&] {
    Required(builder, "the builder").status.ThrowIfFailed();
    Plugins& plugins = Plugins::Get();
    const std::lock_guard lock(plugins.mutex);
    if (FindOp(builder->op) && !plugins.FindDefinition(builder->op)) {
      Throw(Code::kUnimplemented, "a plugin cannot add a kernel to the built-in op ", builder->op);
    }
    plugins.kernels.push_back(std::move(owned));
  });
}
