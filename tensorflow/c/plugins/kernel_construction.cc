// What a kernel's `create` function can call.
#include "tensorflow/c/basics/attribute_getters.h"
#include "tensorflow/c/basics/attributes.h"
#include "tensorflow/c/basics/buffer.h"
#include "tensorflow/c/kernels_experimental.h"
#include "tensorflow/c/plugins/registry.h"
#include "tensorflow/core/graph/function.h"

using namespace rillflow;
using namespace rillflow::c;

namespace {

void With(TF_OpKernelConstruction* context, const char* name, TF_Status* status,
          FunctionRef<void(const AttrValue&)> use) {
  Guard(status, [&] {
    const AttrValue* value = context->attrs.Find(RequiredText(name, "the attribute's name"));
    RF_REQUIRE(value, "Operation '", context->op.name, "' has no attr named '", name, "'.");
    use(*value);
  });
}

}  // namespace

void TF_OpKernelConstruction_Failure(TF_OpKernelConstruction* context, TF_Status* status) {
  GuardForLater(context->status, [&] { Required(status, "the status").ThrowIfFailed(); });
}

TF_StringView TF_OpKernelConstruction_GetName(TF_OpKernelConstruction* context) {
  return {context->op.name.data(), context->op.name.size()};
}

TF_Buffer* TF_OpKernelConstruction_GetNodeDef(TF_OpKernelConstruction* context, TF_Status* status) {
  return Guard(status, [&] {
    constexpr int kNameField = 1, kOpField = 2, kAttrField = 5;
    std::string node;
    AppendField(node, kNameField, context->op.name);
    AppendField(node, kOpField, context->op.name);
    for (const auto& [name, value] : context->attrs) {
      if (value.kind() != AttrKind::kObject)
        AppendEntry(node, kAttrField, name, SerializeAttr(value));
    }
    return NewBuffer(node);
  });
}

bool TF_OpKernelConstruction_HasAttr(TF_OpKernelConstruction* context, const char* name,
                                     TF_Status* status) {
  return Guard(status,
               [&] { return context->attrs.Find(RequiredText(name, "the name")) != nullptr; });
}

void TF_OpKernelConstruction_GetAttrSize(TF_OpKernelConstruction* context, const char* name,
                                         int32_t* list_size, int32_t* total_size,
                                         TF_Status* status) {
  With(context, name, status, [&](const AttrValue& value) {
    const TF_AttrMetadata metadata = MetadataOf(value, AttrKind::kNone);
    Get(metadata.list_size, list_size);
    Get(metadata.total_size, total_size);
  });
}

RF_ATTR_GETTERS(TF_OpKernelConstruction, TF_OpKernelConstruction_GetAttrType, TF_DataType)
RF_ATTR_GETTERS(TF_OpKernelConstruction, TF_OpKernelConstruction_GetAttrInt32, int32_t)
RF_ATTR_GETTERS(TF_OpKernelConstruction, TF_OpKernelConstruction_GetAttrInt64, int64_t)
RF_ATTR_GETTERS(TF_OpKernelConstruction, TF_OpKernelConstruction_GetAttrFloat, float)
RF_ATTR_GETTERS(TF_OpKernelConstruction, TF_OpKernelConstruction_GetAttrBool, TF_Bool)
RF_ATTR_GETTERS(TF_OpKernelConstruction, TF_OpKernelConstruction_GetAttrTensor, TF_Tensor*)

void TF_OpKernelConstruction_GetAttrString(TF_OpKernelConstruction* context, const char* name,
                                           char* value, size_t room, TF_Status* status) {
  With(context, name, status, [&](const AttrValue& text) { GetString(text, value, room); });
}

void TF_OpKernelConstruction_GetAttrStringList(TF_OpKernelConstruction* context, const char* name,
                                               char** values, size_t* lengths, int room,
                                               void* storage, size_t storage_size,
                                               TF_Status* status) {
  With(context, name, status, [&](const AttrValue& list) {
    GetStringList(list, reinterpret_cast<void**>(values), lengths, room, storage, storage_size);
  });
}

TF_Buffer* TF_OpKernelConstruction_GetAttrFunction(TF_OpKernelConstruction* context,
                                                   const char* name, TF_Status* status) {
  TF_Buffer* buffer = nullptr;
  With(context, name, status, [&](const AttrValue& value) {
    constexpr int kNameField = 1;
    std::string message;
    AppendField(message, kNameField, value.as_function()->name());
    buffer = NewBuffer(message);
  });
  return buffer;
}

void TF_OpKernelConstruction_GetAttrTensorShape(TF_OpKernelConstruction* context, const char* name,
                                                int64_t* dims, size_t num_dims, TF_Status* status) {
  With(context, name, status, [&](const AttrValue& value) {
    const Shape& shape = value.as_shape();
    RF_REQUIRE(shape.has_rank() && shape.dims().size() == num_dims, name, " is ", shape,
               ", not of rank ", num_dims);
    GetList(AttrValue(shape.dims()), dims, num_dims);
  });
}
