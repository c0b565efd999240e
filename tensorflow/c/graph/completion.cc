// Checking an operation, and working out its outputs.
#include <algorithm>

#include "tensorflow/c/basics/attributes.h"
#include "tensorflow/c/basics/messages.h"
#include "tensorflow/c/graph/reading.h"
#include "tensorflow/core/formats/graphs/graph_writer.h"

namespace rillflow::c {
namespace {

// Shape functions read only small constants, and a frozen model's weights should not lie here too.
constexpr int64_t kLargestKeptConstant = 1 << 16;

void CompleteCall(TF_Operation& call) {
  MessageArena arena;
  const auto function = call.graph->functions.Get(call.type);
  const tensorflow_OpDef* signature =
      tensorflow_FunctionDef_signature(RF_PARSE(FunctionDef, function->definition, arena));
  const auto inputs = Items(signature, tensorflow_OpDef_input_arg);
  RF_REQUIRE(inputs.size() == call.inputs.size(), "expected ", inputs.size(), " inputs, but got ",
             call.inputs.size());
  auto add = [](std::vector<TF_Operation::Argument>& arguments, const ArgProto* argument) {
    arguments.push_back({std::string(FromField(tensorflow_OpDef_ArgDef_name(argument))), 1});
    return DTypeFromProto(tensorflow_OpDef_ArgDef_type(argument));
  };
  for (int i = 0; i < inputs.size(); ++i) {
    const DType wanted = add(call.input_arguments, inputs[i]);
    const DType given = call.graph->Info(call.inputs[i]).dtype;
    RF_REQUIRE(given == wanted, "input ", i, " has dtype ", given, ", but must be ", wanted);
  }
  for (const ArgProto* output : Items(signature, tensorflow_OpDef_output_arg)) {
    call.outputs.push_back(TensorType{add(call.output_arguments, output)});
  }
  call.callees = {call.type};
}

// Functions are only named here, and read when a run needs them.
Attrs ParseAttrs(TF_Operation& operation) {
  const OpDef& record = *operation.record;
  Attrs attrs;
  for (const auto& [name, bytes] : operation.attrs) {
    if (name.starts_with('_')) continue;
    const int index = record.FindAttr(name);
    RF_REQUIRE(index >= 0, "there is no attribute ", name);
    attrs.Set(record.attrs[index].name, ParseAttr(bytes, [&](std::string_view function) {
                operation.callees.emplace_back(function);
                return Ref<Function>();
              }));
  }
  return attrs;
}

void AddImplied(TF_Operation& operation, const Attrs& attrs) {
  for (const AttrDef& attr : operation.record->attrs) {
    const AttrValue* given = attrs.Find(attr.name);
    const AttrValue& value = given ? *given : attr.default_value;
    if (value.kind() != AttrKind::kNone && !operation.attrs.contains(attr.name)) {
      operation.attrs.emplace(attr.name, SerializeAttr(value));
    }
  }
}

void CountArguments(TF_Operation& operation, const Attrs& attrs) {
  const OpDef& record = *operation.record;
  const OpContext context(record, attrs);
  auto count = [&](const ArgDef& argument) -> TF_Operation::Argument {
    if (!argument.is_list()) return {std::string(argument.name), 1};
    const AttrDef& attr = record.attrs[argument.length_attr];
    const AttrValue& length = context.attr(attr.name);
    return {std::string(argument.name),
            static_cast<int>(attr.is_list ? length.as_list().size() : length.as_int())};
  };
  for (const ArgDef& input : record.inputs) operation.input_arguments.push_back(count(input));
  for (const ArgDef& output : record.outputs) operation.output_arguments.push_back(count(output));
}

void InferByReading(TF_Operation& operation) {
  TF_Operation* const self = &operation;
  const Reading reading(*operation.graph, {}, {&self, 1},
                        [&](TF_Output value) { return value.oper != self; }, {.is_model = true});
  operation.outputs = reading.NodeOf(operation).outputs;
}

void CompleteOp(TF_Operation& operation) {
  const OpDef& record = *(operation.record = &GetRecord(operation.type));
  std::vector<const ValueInfo*> infos;
  std::vector<DType> dtypes;
  for (TF_Output input : operation.inputs) {
    dtypes.push_back(infos.emplace_back(&operation.graph->Info(input))->dtype);
  }
  Attrs given = ParseAttrs(operation);
  // A session gives the name its meaning.
  if (record.name == "VarHandleOp") given.Remove("shared_name");
  ShapeContext context(record, given, infos);
  const Attrs attrs = WithInferredAttrs(record, given, dtypes);
  AddImplied(operation, attrs);
  CountArguments(operation, attrs);
  if (!operation.callees.empty()) {
    for (int i = 0; i < context.num_outputs(); ++i) {
      operation.outputs.push_back(TensorType{context.output_dtype(i)});
    }
  } else if (record.shape || record.cpu) {
    operation.outputs = context.Infer();
  } else {
    InferByReading(operation);
  }
  for (ValueInfo& info : operation.outputs) {
    if (info.value.bytes() > kLargestKeptConstant) info.value = {};
  }
}

}  // namespace

void Complete(TF_Operation& operation) {
  try {
    operation.record = nullptr;
    operation.input_arguments = operation.output_arguments = {};
    operation.outputs.clear();
    operation.callees.clear();
    for (const TF_Operation* input : operation.control_inputs) operation.graph->Own(input);
    (operation.graph->functions.Contains(operation.type) ? CompleteCall : CompleteOp)(operation);
  } catch (Error& error) {
    error.Blame(operation.type);
    error.Append(StrCat("\n  in the operation '", operation.name, "'"));
    throw;
  }
}

void TakeCompletion(TF_Operation& operation, TF_Operation revised) {
  operation.record = revised.record;
  operation.input_arguments = std::move(revised.input_arguments);
  operation.output_arguments = std::move(revised.output_arguments);
  operation.outputs = std::move(revised.outputs);
  operation.callees = std::move(revised.callees);
}

}  // namespace rillflow::c
