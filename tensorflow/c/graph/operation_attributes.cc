// Reading the attributes of an operation.
#include <algorithm>

#include "tensorflow/c/basics/attribute_getters.h"
#include "tensorflow/c/basics/attributes.h"
#include "tensorflow/c/basics/messages.h"
#include "tensorflow/c/graph/graph.h"
#include "tensorflow/core/formats/tensor_proto.h"

using namespace rillflow;
using namespace rillflow::c;

namespace {

void WithBytes(TF_Operation* operation, const char* name, TF_Status* status,
               FunctionRef<void(const std::string&)> use) {
  GuardGraph(operation ? operation->graph : nullptr, status, [&] {
    const auto found = operation->attrs.find(RequiredText(name, "the attribute's name"));
    RF_REQUIRE(found != operation->attrs.end(), "Operation '", operation->name,
               "' has no attr named '", name, "'.");
    use(found->second);
  });
}

void With(TF_Operation* operation, const char* name, TF_Status* status,
          FunctionRef<void(const AttrValue&)> use) {
  WithBytes(operation, name, status, [&](const std::string& bytes) { use(ParseAttr(bytes)); });
}

std::string SerializeShape(const AttrValue& value) {
  MessageArena arena;
  return RF_SERIALIZE(TensorShapeProto, ShapeToProto(value.as_shape(), arena));
}

const std::string& NameAt(TF_Operation& operation, int index) {
  if (index < 0 || index >= operation.attrs.size()) {
    Throw(Code::kOutOfRange, "the operation '", operation.name, "' has only ",
          operation.attrs.size(), " attributes");
  }
  return std::next(operation.attrs.begin(), index)->first;
}

}  // namespace

int TF_OperationGetNumAttrs(TF_Operation* operation) {
  return GuardGraph(operation->graph, nullptr, [&] { return operation->attrs.size(); });
}

int TF_OperationGetAttrNameLength(TF_Operation* operation, int index) {
  int length = -1;
  GuardGraph(operation->graph, nullptr, [&] { length = NameAt(*operation, index).size(); });
  return length;
}

void TF_OperationGetAttrName(TF_Operation* operation, int index, char* name, TF_Status* status) {
  GuardGraph(operation ? operation->graph : nullptr, status,
             [&] { GetString(NameAt(*operation, index), name, std::string::npos); });
}

TF_AttrMetadata TF_OperationGetAttrMetadata(TF_Operation* operation, const char* name,
                                            TF_Status* status) {
  TF_AttrMetadata metadata = {};
  With(operation, name, status, [&](const AttrValue& value) {
    const int index = operation->record ? operation->record->FindAttr(name) : -1;
    metadata =
        MetadataOf(value, index < 0 ? AttrKind::kNone : operation->record->attrs[index].kind);
  });
  return metadata;
}

void TF_OperationGetAttrString(TF_Operation* operation, const char* name, void* value, size_t room,
                               TF_Status* status) {
  With(operation, name, status, [&](const AttrValue& text) { GetString(text, value, room); });
}

void TF_OperationGetAttrStringList(TF_Operation* operation, const char* name, void** values,
                                   size_t* lengths, int room, void* storage, size_t storage_size,
                                   TF_Status* status) {
  With(operation, name, status, [&](const AttrValue& list) {
    GetStringList(list, values, lengths, room, storage, storage_size);
  });
}

RF_ATTR_GETTERS(TF_Operation, TF_OperationGetAttrInt, int64_t)
RF_ATTR_GETTERS(TF_Operation, TF_OperationGetAttrFloat, float)
RF_ATTR_GETTERS(TF_Operation, TF_OperationGetAttrBool, unsigned char)
RF_ATTR_GETTERS(TF_Operation, TF_OperationGetAttrType, TF_DataType)
RF_ATTR_GETTERS(TF_Operation, TF_OperationGetAttrTensor, TF_Tensor*)

void TF_OperationGetAttrShape(TF_Operation* operation, const char* name, int64_t* dims, int room,
                              TF_Status* status) {
  With(operation, name, status, [&](const AttrValue& value) {
    GetList(AttrValue(value.as_shape().dims()), dims, std::max(room, 0));
  });
}

void TF_OperationGetAttrShapeList(TF_Operation* operation, const char* name, int64_t** dims,
                                  int* num_dims, int room, int64_t* storage, int storage_size,
                                  TF_Status* status) {
  With(operation, name, status, [&](const AttrValue& list) {
    std::span<int64_t> left = ArrayOf(storage, storage_size, "places for sizes");
    for (const AttrValue& item : FirstItems(list, dims, room)) {
      const Dims& sizes = item.as_shape().dims();
      RF_REQUIRE(sizes.size() <= left.size(), "the shapes have more than ", storage_size, " axes");
      Required(num_dims++, "the place for the ranks") = item.as_shape().rank();
      std::ranges::copy(sizes, *dims++ = left.data());
      left = left.subspan(sizes.size());
    }
  });
}

void TF_OperationGetAttrTensorShapeProto(TF_Operation* operation, const char* name,
                                         TF_Buffer* value, TF_Status* status) {
  With(operation, name, status,
       [&](const AttrValue& shape) { FillBuffer(value, SerializeShape(shape)); });
}

void TF_OperationGetAttrTensorShapeProtoList(TF_Operation* operation, const char* name,
                                             TF_Buffer** values, int room, TF_Status* status) {
  With(operation, name, status, [&](const AttrValue& list) {
    for (const AttrValue& item : FirstItems(list, values, room))
      *values++ = NewBuffer(SerializeShape(item));
  });
}

void TF_OperationGetAttrValueProto(TF_Operation* operation, const char* name, TF_Buffer* value,
                                   TF_Status* status) {
  WithBytes(operation, name, status, [&](const std::string& bytes) { FillBuffer(value, bytes); });
}
