// Changing finished operations, and the functions of a graph.
#include <algorithm>

#include "tensorflow/c/basics/messages.h"
#include "tensorflow/c/basics/tensor.h"
#include "tensorflow/c/c_api_experimental.h"
#include "tensorflow/c/graph/graph.h"

using namespace rillflow;
using namespace rillflow::c;

namespace {

void Change(TF_Graph* graph, TF_Operation* operation, TF_Status* status,
            FunctionRef<void(TF_Operation&)> change) {
  GuardGraph(graph, status, [&] {
    change(graph->Own(operation));
    ++graph->changes;
  });
}

void NoteUser(TF_Operation& source, TF_Operation* user) {
  if (!std::ranges::count(source.users, user)) source.users.push_back(user);
}

// What was computed from the operation's old outputs no longer holds.
void ForgetValuesAfter(TF_Operation& changed) {
  std::vector<TF_Operation*> pending = changed.users;
  std::set<TF_Operation*> seen;
  while (!pending.empty()) {
    TF_Operation* operation = pending.back();
    pending.pop_back();
    if (!seen.insert(operation).second || operation->inputs.empty()) continue;
    for (ValueInfo& info : operation->outputs) info.value = {};
    pending.insert(pending.end(), operation->users.begin(), operation->users.end());
  }
}

// Edits a copy, which replaces the operation only if it is sound and its users still are.
void Revise(TF_Graph* graph, TF_Operation* operation, TF_Status* status,
            FunctionRef<void(TF_Operation&)> edit) {
  Change(graph, operation, status, [&](TF_Operation& old) {
    TF_Operation revised = old;
    edit(revised);
    Complete(revised);
    RF_REQUIRE(old.users.empty() || std::ranges::equal(old.outputs, revised.outputs, {},
                                                       &ValueInfo::dtype, &ValueInfo::dtype),
               "the change would alter the dtypes of '", old.name, "', which others use");
    old.attrs = std::move(revised.attrs);
    old.inputs = std::move(revised.inputs);
    TakeCompletion(old, std::move(revised));
    for (TF_Output input : old.inputs) NoteUser(*input.oper, &old);
    ForgetValuesAfter(old);
  });
}

}  // namespace

void TF_GraphSetTensorShape(TF_Graph* graph, TF_Output output, const int64_t* dims, int num_dims,
                            TF_Status* status) {
  GuardGraph(graph, status, [&] {
    Shape& shape = graph->Info(output).shape;
    shape = MergeShapes(shape, PartialShapeOf(dims, num_dims), "the known and the given shape");
  });
}

void TF_UpdateEdge(TF_Graph* graph, TF_Output source, TF_Input destination, TF_Status* status) {
  Revise(graph, destination.oper, status, [&](TF_Operation& operation) {
    if (destination.index < 0 || destination.index >= operation.inputs.size()) {
      Throw(Code::kOutOfRange, "the operation '", operation.name, "' has no input ",
            destination.index);
    }
    TF_Output& input = operation.inputs[destination.index];
    MergeShapes(graph->Info(input).shape, graph->Info(source).shape,
                "the old and the new input's shapes");
    input = source;
  });
}

void TF_SetAttr(TF_Graph* graph, TF_Operation* operation, const char* name, TF_Buffer* attr_value,
                TF_Status* status) {
  Revise(graph, operation, status, [&](TF_Operation& revised) {
    MessageArena arena;
    revised.attrs[std::string(RequiredText(name, "the attribute's name"))] =
        RF_SERIALIZE(AttrValue, RF_PARSE(AttrValue, BytesOf(attr_value), arena));
  });
}

void TF_ClearAttr(TF_Graph* graph, TF_Operation* operation, const char* name, TF_Status* status) {
  Revise(graph, operation, status, [&](TF_Operation& revised) {
    revised.attrs.erase(std::string(RequiredText(name, "the attribute's name")));
  });
}

void TF_AddOperationControlInput(TF_Graph* graph, TF_Operation* operation, TF_Operation* input) {
  Change(graph, operation, nullptr, [&](TF_Operation& own) {
    NoteUser(graph->Own(input), &own);
    if (!std::ranges::count(own.control_inputs, input)) own.control_inputs.push_back(input);
  });
}

void TF_RemoveAllControlInputs(TF_Graph* graph, TF_Operation* operation) {
  Change(graph, operation, nullptr, [](TF_Operation& own) { own.control_inputs.clear(); });
}

void TF_SetRequestedDevice(TF_Graph* graph, TF_Operation* operation, const char* device) {
  Change(graph, operation, nullptr,
         [&](TF_Operation& own) { own.device = RequiredText(device, "the device"); });
}

void TF_GraphCopyFunction(TF_Graph* graph, const TF_Function* function, const TF_Function* gradient,
                          TF_Status* status) {
  GuardGraph(graph, status, [&] {
    std::vector<TF_Function> added = {Required(function, "the function")};
    if (gradient) {
      const auto known = graph->gradients.find(function->name);
      RF_REQUIRE(known == graph->gradients.end() || known->second == gradient->name,
                 "the function '", function->name, "' already has the gradient '", known->second,
                 "'");
      added.push_back(*gradient);
    }
    graph->functions.Add(added);
    if (gradient) graph->gradients[function->name] = gradient->name;
  });
}

void TF_GraphRemoveFunction(TF_Graph* graph, const char* name, TF_Status* status) {
  GuardGraph(graph, status, [&] {
    graph->functions.Remove(RequiredText(name, "the name"));
    graph->gradients.erase(name);
    ++graph->changes;
  });
}

int TF_GraphNumFunctions(TF_Graph* graph) {
  return GuardGraph(graph, nullptr, [&] { return graph->functions.names().size(); });
}

int TF_GraphGetFunctions(TF_Graph* graph, TF_Function** functions, int room, TF_Status* status) {
  return GuardGraph(graph, status, [&] {
    const std::vector<std::string> names = graph->functions.names();
    const int count = std::min(ArrayOf(functions, room, "places").size(), names.size());
    for (int i = 0; i < count; ++i) functions[i] = new TF_Function(*graph->functions.Get(names[i]));
    return count;
  });
}
