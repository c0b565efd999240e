// Describing a new operation.
#include <algorithm>

#include "tensorflow/c/basics/attributes.h"
#include "tensorflow/c/basics/messages.h"
#include "tensorflow/c/graph/graph.h"
#include "tensorflow/core/formats/tensor_proto.h"

using namespace rillflow;
using namespace rillflow::c;

struct TF_OperationDescription {
  static constexpr int kSingle = -1;

  TF_Operation operation;
  // For each argument that was given, the length of its list.
  std::vector<int> lengths;
  std::set<std::string> colocations;
  TF_Status status;
};

namespace {

constexpr std::string_view kColocationAttr = "_class";

template <typename Body>
void Describe(TF_OperationDescription* description, const Body& body) {
  if (description) GuardForLater(description->status, [&] { body(description->operation); });
}

// With `status`, a mistake is reported there too.
void SetSerialized(TF_OperationDescription* description, const char* name,
                   FunctionRef<std::string()> make, TF_Status* status = nullptr) {
  TF_Status own;
  Guard(&own, [&] {
    const std::string key(RequiredText(name, "an attribute's name"));
    Required(description, "the description").operation.attrs[key] = make();
    if (key == kColocationAttr) description->colocations.clear();
  });
  Guard(status, [&] { own.ThrowIfFailed(); });
  Describe(description, [&](TF_Operation&) { own.ThrowIfFailed(); });
}

void Set(TF_OperationDescription* description, const char* name, FunctionRef<AttrValue()> make,
         TF_Status* status = nullptr) {
  SetSerialized(description, name, [&] { return SerializeAttr(make()); }, status);
}

void SetWith(TF_OperationDescription* description, const char* name,
             FunctionRef<void(AttrProto*, upb_Arena*)> fill) {
  SetSerialized(description, name, [&] {
    MessageArena arena;
    AttrProto* proto = Allocated(tensorflow_AttrValue_new(arena.get()));
    fill(proto, arena.get());
    return RF_SERIALIZE(AttrValue, proto);
  });
}

Shape ParseShape(const void* proto, size_t length) {
  MessageArena arena;
  return ShapeFromProto(RF_PARSE(TensorShapeProto, BytesOf(proto, length), arena));
}

// Only the caller's grouping of the inputs tells several lists apart.
void SetListLengths(TF_OperationDescription& description) {
  TF_Operation& operation = description.operation;
  const OpDef* record = FindRecord(operation.type);
  if (!record) return;
  RF_REQUIRE(description.lengths.size() == record->inputs.size(), operation.type, ": expected ",
             record->inputs.size(), " inputs or lists of inputs, but got ",
             description.lengths.size());
  const TF_Output* next = operation.inputs.data();
  for (int i = 0; const ArgDef& argument : record->inputs) {
    const int length = description.lengths[i++];
    RF_REQUIRE(argument.is_list() == (length != description.kSingle), operation.type, ": ",
               argument.name, " needs ", argument.is_list() ? "TF_AddInputList" : "TF_AddInput");
    std::vector<DType> dtypes;
    for (int k = 0; k < std::abs(length); ++k)
      dtypes.push_back(operation.graph->Info(*next++).dtype);
    if (!argument.is_list()) continue;
    const AttrDef& attr = record->attrs[argument.length_attr];
    const std::string value = SerializeAttr(attr.is_list ? AttrValue::ListOf(dtypes) : length);
    const std::string& set = operation.attrs.emplace(attr.name, value).first->second;
    RF_REQUIRE(SerializeAttr(ParseAttr(set)) == value, operation.type, ": ", attr.name, " is ",
               ParseAttr(set), ", but ", argument.name, " makes it ", ParseAttr(value));
  }
}

void SetColocations(TF_OperationDescription& description) {
  auto& attrs = description.operation.attrs;
  if (const auto given = attrs.find(kColocationAttr); given != attrs.end()) {
    const AttrValue list = ParseAttr(given->second);
    for (const AttrValue& item : list.as_list()) description.colocations.insert(item.as_string());
    attrs.erase(given);
  }
  if (description.colocations.empty()) return;
  attrs.emplace(kColocationAttr, SerializeAttr(AttrValue::ListOf(description.colocations)));
}

}  // namespace

TF_OperationDescription* TF_NewOperation(TF_Graph* graph, const char* type, const char* name) {
  auto* description = new (std::nothrow) TF_OperationDescription{{graph}};
  Describe(description, [&](TF_Operation& operation) {
    operation.type = RequiredText(type, "the op's type");
    operation.name = RequiredText(name, "the operation's name");
  });
  return description;
}

TF_Operation* TF_FinishOperation(TF_OperationDescription* description, TF_Status* status) {
  const std::unique_ptr<TF_OperationDescription> owned(description);
  TF_Graph* graph = description ? description->operation.graph : nullptr;
  return GuardGraph(graph, status, [&] {
    description->status.ThrowIfFailed();
    try {
      SetListLengths(*description);
      SetColocations(*description);
      Complete(description->operation);
    } catch (const Error& error) {
      // An op or an output that is not there is a mistake in the description.
      RF_REQUIRE(error.code() != Code::kNotFound && error.code() != Code::kOutOfRange,
                 error.what());
      throw;
    }
    return &graph->Add(std::move(description->operation));
  });
}

TF_OperationDescription* TF_NewOperationLocked(TF_Graph* graph, const char* type,
                                               const char* name) {
  return TF_NewOperation(graph, type, name);
}

TF_Operation* TF_FinishOperationLocked(TF_OperationDescription* description, TF_Status* status) {
  return TF_FinishOperation(description, status);
}

void TF_SetDevice(TF_OperationDescription* description, const char* device) {
  Describe(description,
           [&](TF_Operation& operation) { operation.device = RequiredText(device, "the device"); });
}

void TF_ColocateWith(TF_OperationDescription* description, TF_Operation* other) {
  Describe(description, [&](TF_Operation&) {
    description->colocations.insert("loc:@" + Required(other, "the other operation").name);
  });
}

void TF_AddInput(TF_OperationDescription* description, TF_Output input) {
  Describe(description, [&](TF_Operation& operation) {
    operation.inputs.push_back(input);
    description->lengths.push_back(description->kSingle);
  });
}

void TF_AddInputList(TF_OperationDescription* description, const TF_Output* inputs, int count) {
  Describe(description, [&](TF_Operation& operation) {
    for (TF_Output input : ArrayOf(inputs, count, "inputs")) operation.inputs.push_back(input);
    description->lengths.push_back(count);
  });
}

void TF_AddControlInput(TF_OperationDescription* description, TF_Operation* input) {
  Describe(description, [&](TF_Operation& operation) {
    auto& inputs = operation.control_inputs;
    if (!std::ranges::count(inputs, input)) inputs.push_back(input);
  });
}

void TF_SetAttrString(TF_OperationDescription* description, const char* name, const void* value,
                      size_t length) {
  Set(description, name, [&] { return BytesOf(value, length); });
}

void TF_SetAttrStringList(TF_OperationDescription* description, const char* name,
                          const void* const* values, const size_t* lengths, int count) {
  Set(description, name, [&] { return StringListAttr(values, lengths, count); });
}

void TF_SetAttrInt(TF_OperationDescription* description, const char* name, int64_t value) {
  Set(description, name, [&] { return value; });
}

void TF_SetAttrIntList(TF_OperationDescription* description, const char* name,
                       const int64_t* values, int count) {
  Set(description, name, [&] { return IntListAttr(values, count); });
}

void TF_SetAttrFloat(TF_OperationDescription* description, const char* name, float value) {
  Set(description, name, [&] { return double{value}; });
}

void TF_SetAttrFloatList(TF_OperationDescription* description, const char* name,
                         const float* values, int count) {
  Set(description, name, [&] { return FloatListAttr(values, count); });
}

void TF_SetAttrBool(TF_OperationDescription* description, const char* name, unsigned char value) {
  Set(description, name, [&] { return value != 0; });
}

void TF_SetAttrBoolList(TF_OperationDescription* description, const char* name,
                        const unsigned char* values, int count) {
  Set(description, name, [&] { return BoolListAttr(values, count); });
}

void TF_SetAttrType(TF_OperationDescription* description, const char* name, TF_DataType value) {
  Set(description, name, [&] { return ToDType(value); });
}

void TF_SetAttrTypeList(TF_OperationDescription* description, const char* name,
                        const TF_DataType* values, int count) {
  Set(description, name, [&] { return TypeListAttr(values, count); });
}

void TF_SetAttrPlaceholder(TF_OperationDescription* description, const char* name,
                           const char* placeholder) {
  SetWith(description, name, [&](AttrProto* proto, upb_Arena*) {
    tensorflow_AttrValue_set_placeholder(proto,
                                         ToField(RequiredText(placeholder, "the placeholder")));
  });
}

void TF_SetAttrFuncName(TF_OperationDescription* description, const char* name,
                        const char* function, size_t length) {
  SetWith(description, name, [&](AttrProto* proto, upb_Arena* arena) {
    tensorflow_NameAttrList_set_name(Allocated(tensorflow_AttrValue_mutable_func(proto, arena)),
                                     ToField(BytesOf(function, length)));
  });
}

void TF_SetAttrShape(TF_OperationDescription* description, const char* name, const int64_t* dims,
                     int num_dims) {
  Set(description, name, [&] { return PartialShapeOf(dims, num_dims); });
}

void TF_SetAttrShapeList(TF_OperationDescription* description, const char* name,
                         const int64_t* const* dims, const int* num_dims, int count) {
  Set(description, name, [&] { return ShapeListAttr(dims, num_dims, count); });
}

void TF_SetAttrTensorShapeProto(TF_OperationDescription* description, const char* name,
                                const void* proto, size_t length, TF_Status* status) {
  Set(description, name, [&] { return ParseShape(proto, length); }, status);
}

void TF_SetAttrTensorShapeProtoList(TF_OperationDescription* description, const char* name,
                                    const void* const* protos, const size_t* lengths, int count,
                                    TF_Status* status) {
  auto make = [&] {
    ArrayOf(lengths, count, "lengths");
    std::vector<AttrValue> items;
    for (const void* proto : ArrayOf(protos, count, "shapes"))
      items.push_back(ParseShape(proto, *lengths++));
    return AttrValue::List(items);
  };
  Set(description, name, make, status);
}

void TF_SetAttrTensor(TF_OperationDescription* description, const char* name, TF_Tensor* value,
                      TF_Status* status) {
  Set(description, name, [&] { return ToTensor(value); }, status);
}

void TF_SetAttrTensorList(TF_OperationDescription* description, const char* name,
                          TF_Tensor* const* values, int count, TF_Status* status) {
  auto make = [&] {
    std::vector<AttrValue> items;
    for (const TF_Tensor* value : ArrayOf(values, count, "tensors"))
      items.push_back(ToTensor(value));
    return AttrValue::List(items);
  };
  Set(description, name, make, status);
}

void TF_SetAttrValueProto(TF_OperationDescription* description, const char* name, const void* proto,
                          size_t length, TF_Status* status) {
  auto make = [&] {
    MessageArena arena;
    return RF_SERIALIZE(AttrValue, RF_PARSE(AttrValue, BytesOf(proto, length), arena));
  };
  SetSerialized(description, name, make, status);
}
