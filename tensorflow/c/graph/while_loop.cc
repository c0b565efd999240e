// Loops, which become a While operation and two functions.
#include "tensorflow/c/graph/graph.h"

using namespace rillflow;
using namespace rillflow::c;

namespace {

struct OpenLoop {
  Ref<TF_Graph> parent;
  std::vector<TF_Output> inputs;
  Ref<TF_Graph> condition = MakeRef<TF_Graph>();
  Ref<TF_Graph> body = MakeRef<TF_Graph>();
  std::vector<TF_Output> condition_inputs, body_inputs, body_outputs;
};

// The caller's struct has no room for a pointer of ours, so open loops are found by their body.
std::mutex loops_mutex;
auto& open_loops = *new std::map<const TF_Graph*, std::unique_ptr<OpenLoop>>;

std::unique_ptr<OpenLoop> Close(const TF_WhileParams* params) {
  const std::lock_guard lock(loops_mutex);
  auto found = open_loops.extract(Required(params, "the loop").body_graph);
  RF_REQUIRE(found, "the TF_WhileParams must come from a successful TF_NewWhile");
  return std::move(found.mapped());
}

TF_Operation* Finish(TF_OperationDescription* description) {
  TF_Status status;
  TF_Operation* operation = TF_FinishOperation(description, &status);
  status.ThrowIfFailed();
  return operation;
}

TF_Output AddPlaceholder(TF_Graph& graph, const std::string& name, const ValueInfo& like) {
  TF_OperationDescription* description = TF_NewOperation(&graph, "Placeholder", name.c_str());
  TF_SetAttrType(description, "dtype", static_cast<TF_DataType>(like.dtype));
  TF_Operation* placeholder = Finish(description);
  if (like.dtype == DType::kResource) placeholder->outputs[0].contents = like.contents;
  return {placeholder, 0};
}

// Returns the function's name.
std::string AddFunction(TF_Graph& parent, const TF_Graph& graph, const char* name,
                        std::span<const TF_Output> inputs, std::span<const TF_Output> outputs) {
  TF_Status status;
  const std::unique_ptr<TF_Function> function(
      TF_GraphToFunction(&graph, name, /*append_hash=*/1, -1, nullptr, inputs.size(), inputs.data(),
                         outputs.size(), outputs.data(), nullptr, nullptr, nullptr, &status));
  status.ThrowIfFailed();
  parent.functions.Add(*function);
  return function->name;
}

void Check(const OpenLoop& loop, const TF_WhileParams& params) {
  RF_REQUIRE(params.cond_output.oper, "TF_WhileParams `cond_output` field isn't set");
  const ValueInfo& condition = loop.condition->Info(params.cond_output);
  RF_REQUIRE(condition.dtype == DType::kBool && Compatible(condition.shape, Shape()),
             "a loop's condition must be a bool scalar, but is ", TensorType(condition));
  for (int i = 0; i < loop.inputs.size(); ++i) {
    RF_REQUIRE(loop.body_outputs[i].oper, "TF_WhileParams `body_outputs[", i, "]` field isn't set");
    const DType next = loop.body->Info(loop.body_outputs[i]).dtype;
    const DType first = loop.parent->Info(loop.inputs[i]).dtype;
    RF_REQUIRE(next == first, "loop variable ", i, " is ", first, ", but the body makes it ", next);
  }
  RF_REQUIRE(params.name, "TF_WhileParams `name` field is null");
}

}  // namespace

TF_WhileParams TF_NewWhile(TF_Graph* graph, TF_Output* inputs, int count, TF_Status* status) {
  OpenLoop* opened = GuardGraph(graph, status, [&] {
    RF_REQUIRE(count != 0, "TF_NewWhile() must be passed at least one input");
    auto loop = std::make_unique<OpenLoop>(Ref<TF_Graph>::Share(graph));
    for (TF_Output input : ArrayOf(inputs, count, "inputs")) {
      const ValueInfo& info = graph->Info(input);
      const size_t index = loop->inputs.size();
      loop->inputs.push_back(input);
      loop->condition_inputs.push_back(
          AddPlaceholder(*loop->condition, StrCat("cond_input", index), info));
      loop->body_inputs.push_back(AddPlaceholder(*loop->body, StrCat("body_input", index), info));
    }
    loop->body_outputs.assign(count, {nullptr, -1});
    const std::lock_guard lock(loops_mutex);
    const TF_Graph* key = loop->body.get();
    return (open_loops[key] = std::move(loop)).get();
  });
  if (!opened) return {};
  return {count,
          opened->condition.get(),
          opened->condition_inputs.data(),
          {nullptr, -1},
          opened->body.get(),
          opened->body_inputs.data(),
          opened->body_outputs.data(),
          nullptr};
}

void TF_FinishWhile(const TF_WhileParams* params, TF_Status* status, TF_Output* outputs) {
  Guard(status, [&] {
    const std::unique_ptr<OpenLoop> loop = Close(params);
    TF_Graph& parent = *loop->parent;
    const std::lock_guard lock(parent.mutex);
    Check(*loop, *params);
    ArrayOf(outputs, loop->inputs.size(), "outputs");
    Transaction transaction(parent);
    const std::string condition = AddFunction(parent, *loop->condition, "while_cond",
                                              loop->condition_inputs, {&params->cond_output, 1});
    const std::string body =
        AddFunction(parent, *loop->body, "while_body", loop->body_inputs, loop->body_outputs);
    TF_OperationDescription* description = TF_NewOperation(&parent, "While", params->name);
    TF_AddInputList(description, loop->inputs.data(), loop->inputs.size());
    TF_SetAttrFuncName(description, "cond", condition.data(), condition.size());
    TF_SetAttrFuncName(description, "body", body.data(), body.size());
    TF_Operation* operation = Finish(description);
    for (int i = 0; i < loop->inputs.size(); ++i) outputs[i] = {operation, i};
    transaction.Keep();
  });
}

void TF_AbortWhile(const TF_WhileParams* params) {
  Guard(nullptr, [&] { Close(params); });
}
