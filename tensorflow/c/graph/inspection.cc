// Looking at a graph and its operations.
#include <algorithm>

#include "tensorflow/c/basics/messages.h"
#include "tensorflow/c/basics/tensor.h"
#include "tensorflow/c/graph/reading.h"
#include "tensorflow/core/formats/graphs/graph_writer.h"
#include "tensorflow/core/runtime/executor.h"

using namespace rillflow;
using namespace rillflow::c;

namespace {

// For calls without a status, which answer zero if they are asked about something that is not
// there.
template <typename Body>
auto Ask(const TF_Operation* operation, const Body& body) {
  return GuardGraph(operation ? operation->graph : nullptr, nullptr, body);
}

template <typename T>
int CopyOut(const std::vector<T>& items, T* to, int room) {
  if (to && room > 0) std::copy_n(items.begin(), std::min<size_t>(room, items.size()), to);
  return items.size();
}

int ListLength(TF_Operation* operation, std::vector<TF_Operation::Argument> TF_Operation::* side,
               const char* name, TF_Status* status) {
  int length = -1;
  GuardGraph(operation ? operation->graph : nullptr, status, [&] {
    const auto found = std::ranges::find(operation->*side, RequiredText(name, "the argument"),
                                         &TF_Operation::Argument::name);
    RF_REQUIRE(found != (operation->*side).end(), operation->type, " has no such argument '", name,
               "'");
    length = found->count;
  });
  return length;
}

std::string SerializeNode(const TF_Operation& operation) {
  std::string node;
  AppendField(node, kNodeNameField, operation.name);
  node += SerializeSettings(operation);
  for (TF_Output input : operation.inputs) AppendField(node, kNodeInputField, InputText(input));
  for (const TF_Operation* input : operation.control_inputs) {
    AppendField(node, kNodeInputField, "^" + input->name);
  }
  if (!operation.device.empty()) AppendField(node, kNodeDeviceField, operation.device);
  return node;
}

}  // namespace

TF_Graph* TF_NewGraph() { return new (std::nothrow) TF_Graph; }

void TF_DeleteGraph(TF_Graph* graph) {
  if (graph) graph->DropReference();
}

TF_Operation* TF_GraphOperationByName(TF_Graph* graph, const char* name) {
  return GuardGraph(graph, nullptr, [&] { return graph->Find(RequiredText(name, "the name")); });
}

TF_Operation* TF_GraphNextOperation(TF_Graph* graph, size_t* position) {
  return GuardGraph(graph, nullptr, [&] {
    const bool is_over = Required(position, "the position") >= graph->operations.size();
    return is_over ? nullptr : graph->operations[(*position)++].get();
  });
}

void TF_GraphToGraphDef(TF_Graph* graph, TF_Buffer* graph_def, TF_Status* status) {
  GuardGraph(graph, status, [&] {
    std::string bytes;
    for (const auto& operation : graph->operations) {
      AppendField(bytes, kGraphNodeField, SerializeNode(*operation));
    }
    const std::vector<std::string> names = graph->functions.names();
    AppendLibrary(bytes, *graph, graph->functions.Closure({names.begin(), names.end()}));
    RF_REQUIRE(bytes.size() <= INT32_MAX, "a GraphDef holds at most 2 GiB, but this one needs ",
               bytes.size(), " bytes");
    FillBuffer(graph_def, bytes);
  });
}

void TF_GraphGetOpDef(TF_Graph* graph, const char* type, TF_Buffer* op_def, TF_Status* status) {
  GuardGraph(graph, status, [&] {
    if (!graph->functions.Contains(RequiredText(type, "the type"))) {
      return FillBuffer(op_def, SerializeOpDef(GetRecord(type)));
    }
    MessageArena arena;
    const auto* function = RF_PARSE(FunctionDef, graph->functions.Get(type)->definition, arena);
    FillBuffer(op_def, RF_SERIALIZE(OpDef, tensorflow_FunctionDef_signature(function)));
  });
}

void TF_GraphVersions(TF_Graph* graph, TF_Buffer* version_def, TF_Status* status) {
  GuardGraph(graph, status, [&] { FillBuffer(version_def, SerializeVersions()); });
}

int TF_GraphGetTensorNumDims(TF_Graph* graph, TF_Output output, TF_Status* status) {
  int rank = -1;
  GuardGraph(graph, status, [&] { rank = graph->Info(output).shape.rank(); });
  return rank;
}

void TF_GraphGetTensorShape(TF_Graph* graph, TF_Output output, int64_t* dims, int num_dims,
                            TF_Status* status) {
  GuardGraph(graph, status, [&] {
    const Shape& shape = graph->Info(output).shape;
    RF_REQUIRE(num_dims == shape.rank(), ToString(output), " has rank ", shape.rank(), ", not ",
               num_dims);
    std::ranges::copy(shape.dims(), ArrayOf(dims, shape.dims().size(), "sizes").data());
  });
}

unsigned char TF_TryEvaluateConstant(TF_Graph* graph, TF_Output output, TF_Tensor** result,
                                     TF_Status* status) {
  return GuardGraph(graph, status, [&] {
    Required(result, "the place for the result") = nullptr;
    auto is_known = [&](TF_Output value) { return graph->Info(value).constant() != nullptr; };
    const Reading reading(*graph, {&output, 1}, {}, is_known, {.is_model = true});
    std::vector<Output> inputs;
    std::vector<const Tensor*> values;
    for (const auto& [value, input] : reading.cuts) {
      inputs.push_back(input.output());
      values.push_back(graph->Info(value).constant());
    }
    const Function function("constant", reading.tracer->graph(), inputs,
                            {reading.ValueOf(output).output()}, {});
    if (function.is_stateful()) return false;
    Tensor value;
    InterpretFunction(function, values, {&value, 1});
    *result = NewTensor(value.Clone());
    return true;
  });
}

const char* TF_OperationName(TF_Operation* operation) { return operation->name.c_str(); }

const char* TF_OperationOpType(TF_Operation* operation) {
  // Differentiating may change the type, and the caller may hold the old one.
  return Ask(operation, [&] { return Intern(operation->type).data(); });
}

const char* TF_OperationDevice(TF_Operation* operation) {
  return Ask(operation, [&] { return operation->device.c_str(); });
}

void TF_OperationToNodeDef(TF_Operation* operation, TF_Buffer* node_def, TF_Status* status) {
  GuardGraph(operation ? operation->graph : nullptr, status,
             [&] { FillBuffer(node_def, SerializeNode(*operation)); });
}

int TF_OperationNumInputs(TF_Operation* operation) {
  return Ask(operation, [&] { return operation->inputs.size(); });
}

int TF_OperationNumOutputs(TF_Operation* operation) {
  return Ask(operation, [&] { return operation->outputs.size(); });
}

TF_Output TF_OperationInput(TF_Input input) {
  return Ask(input.oper, [&] { return input.oper->inputs.at(input.index); });
}

TF_DataType TF_OperationInputType(TF_Input input) {
  return TF_OperationOutputType(TF_OperationInput(input));
}

TF_DataType TF_OperationOutputType(TF_Output output) {
  return Ask(output.oper, [&] { return FromDType(output.oper->graph->Info(output).dtype); });
}

int TF_OperationInputListLength(TF_Operation* operation, const char* argument, TF_Status* status) {
  return ListLength(operation, &TF_Operation::input_arguments, argument, status);
}

int TF_OperationOutputListLength(TF_Operation* operation, const char* argument, TF_Status* status) {
  return ListLength(operation, &TF_Operation::output_arguments, argument, status);
}

void TF_OperationAllInputs(TF_Operation* operation, TF_Output* inputs, int room) {
  Ask(operation, [&] { CopyOut(operation->inputs, inputs, room); });
}

int TF_OperationOutputNumConsumers(TF_Output output) {
  return TF_OperationOutputConsumers(output, nullptr, 0);
}

int TF_OperationOutputConsumers(TF_Output output, TF_Input* consumers, int room) {
  return Ask(output.oper, [&] {
    std::vector<TF_Input> all;
    for (TF_Operation* user : output.oper->users) {
      for (int i = 0; i < user->inputs.size(); ++i) {
        if (user->inputs[i] == output) all.push_back({user, i});
      }
    }
    return CopyOut(all, consumers, room);
  });
}

int TF_OperationNumControlInputs(TF_Operation* operation) {
  return TF_OperationGetControlInputs(operation, nullptr, 0);
}

int TF_OperationGetControlInputs(TF_Operation* operation, TF_Operation** inputs, int room) {
  return Ask(operation, [&] { return CopyOut(operation->control_inputs, inputs, room); });
}

int TF_OperationNumControlOutputs(TF_Operation* operation) {
  return TF_OperationGetControlOutputs(operation, nullptr, 0);
}

int TF_OperationGetControlOutputs(TF_Operation* operation, TF_Operation** outputs, int room) {
  return Ask(operation, [&] {
    std::vector<TF_Operation*> all;
    for (TF_Operation* user : operation->users) {
      if (std::ranges::count(user->control_inputs, operation)) all.push_back(user);
    }
    return CopyOut(all, outputs, room);
  });
}
