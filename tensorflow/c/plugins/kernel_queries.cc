// Asking whether an op has a kernel for some dtypes.
#include "tensorflow/c/basics/attributes.h"
#include "tensorflow/c/c_api_experimental.h"
#include "tensorflow/c/graph/graph.h"
#include "tensorflow/c/plugins/registry.h"

using namespace rillflow;
using namespace rillflow::c;

struct TF_AttrBuilder {
  const OpDef* record = nullptr;
  Attrs attrs;
  TF_Status status;
};

namespace {

void SetTypes(TF_AttrBuilder* builder, const char* name, FunctionRef<AttrValue()> make) {
  if (!builder->record) return;
  GuardForLater(builder->status, [&] {
    const OpDef& record = *builder->record;
    const int index = record.FindAttr(RequiredText(name, "the attribute's name"));
    RF_REQUIRE(index >= 0, record.name, " has no attribute ", name);
    const AttrValue value = make();
    for (const AttrValue& type :
         record.attrs[index].is_list ? value.as_list() : std::span(&value, 1)) {
      if (record.attrs[index].allowed_types.contains(type.as_type())) continue;
      Throw(Code::kNotFound, record.name, " has no kernel for ", name, " = ", type);
    }
    builder->attrs.Set(record.attrs[index].name, value);
  });
}

}  // namespace

TF_AttrBuilder* TF_NewAttrBuilder(const char* type) {
  return Guard(nullptr, [&] {
    auto* builder = new TF_AttrBuilder;
    GuardForLater(builder->status,
                  [&] { builder->record = &GetRecord(RequiredText(type, "the type")); });
    return builder;
  });
}

void TF_DeleteAttrBuilder(TF_AttrBuilder* builder) { delete builder; }

void TF_AttrBuilderSetType(TF_AttrBuilder* builder, const char* name, TF_DataType value) {
  SetTypes(builder, name, [&] { return ToDType(value); });
}

void TF_AttrBuilderSetTypeList(TF_AttrBuilder* builder, const char* name, const TF_DataType* values,
                               int count) {
  SetTypes(builder, name, [&] { return TypeListAttr(values, count); });
}

void TF_AttrBuilderCheckCanRunOnDevice(TF_AttrBuilder* builder, const char* device_type,
                                       TF_Status* status) {
  Guard(status, [&] {
    Required(builder, "the builder").status.ThrowIfFailed();
    if (RequiredText(device_type, "the device type") != "CPU") {
      Throw(Code::kNotFound, "the C API runs no kernels on ", device_type);
    }
    const std::lock_guard lock(Plugins::Get().mutex);
    if (Plugins::Get().FindDefinition(builder->record->name))
      ChooseKernel(*builder->record, builder->attrs);
  });
}
