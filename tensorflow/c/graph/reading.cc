#include "tensorflow/c/graph/reading.h"

#include <algorithm>

#include "tensorflow/c/basics/buffer.h"
#include "tensorflow/core/formats/graphs/graph_reader.h"
#include "tensorflow/core/framework/io_permission.h"

namespace rillflow::c {
namespace {

// No operation's name starts with an underscore.
std::string CutName(const Value& input) { return StrCat("_cut_", input.output().node->index); }

}  // namespace

Reading::Reading(const TF_Graph& graph, std::span<const TF_Output> outputs,
                 std::span<TF_Operation* const> targets, FunctionRef<bool(TF_Output)> is_cut,
                 const ReadingPurpose& purpose)
    : graph_(graph), is_model_(purpose.is_model) {
  const TraceScope scope(tracer);
  const ScopedAssignment<Device*> anywhere(ThreadState::Get().device, nullptr);
  Gather(outputs, targets, is_cut);
  Serialize();
  std::map<std::string, Value> replacements;
  for (const auto& [value, input] : cuts) replacements[CutName(input) + ":0"] = input;
  nodes_ =
      GraphReader(serialized, {confined_to, purpose.resource_suffix}).ReadNodes("", replacements);
  // The caller's own operations, added to a loaded model, are not confined with it.
  for (const TF_Operation* operation : operations) {
    const auto found = nodes_.find(operation->name);
    if (!operation->confined_to && found != nodes_.end()) {
      found->second->attrs.Remove(kPermissionAttr);
    }
  }
}

void Reading::Gather(std::span<const TF_Output> outputs, std::span<TF_Operation* const> targets,
                     FunctionRef<bool(TF_Output)> is_cut) {
  auto need = [&](TF_Operation* operation) {
    // Feeding an operation's only output stands for running it.
    if (operation->outputs.size() == 1 && is_cut({operation, 0})) return;
    if (gathered_.insert(operation).second) operations.push_back(operation);
  };
  auto need_value = [&](TF_Output value) {
    if (!is_cut(value)) return need(value.oper);
    Cut(value);
  };
  std::ranges::for_each(outputs, need_value);
  std::ranges::for_each(targets, need);
  for (size_t i = 0; i < operations.size(); ++i) {
    const TF_Operation& operation = *operations[i];
    std::ranges::for_each(operation.inputs, need_value);
    if (!is_model_) std::ranges::for_each(operation.control_inputs, need);
  }
  std::ranges::sort(operations, {}, &TF_Operation::index);
}

void Reading::Serialize() {
  std::set<std::string> callees;
  for (const TF_Operation* operation : operations) {
    std::string node = SerializeSettings(*operation);
    AppendField(node, kNodeNameField, operation->name);
    for (TF_Output input : operation->inputs) {
      const auto cut = cuts.find(input);
      AppendField(node, kNodeInputField,
                  cut == cuts.end() ? InputText(input) : CutName(cut->second));
    }
    for (const TF_Operation* input : operation->control_inputs) {
      if (!is_model_ && gathered_.contains(input)) {
        AppendField(node, kNodeInputField, "^" + input->name);
      }
    }
    AppendField(serialized, kGraphNodeField, node);
    callees.insert(operation->callees.begin(), operation->callees.end());
    if (operation->confined_to) confined_to = operation->confined_to;
  }
  const auto functions = graph_.functions.Closure(std::move(callees));
  for (const auto& function : functions) {
    if (function->confined_to) confined_to = function->confined_to;
  }
  AppendLibrary(serialized, graph_, functions);
}

Value Reading::Cut(TF_Output value) {
  if (const auto found = cuts.find(value); found != cuts.end()) return found->second;
  const ValueInfo& info = graph_.Info(value);
  return cuts[value] = tracer->AddInput(is_model_ ? info : ValueInfo({info.dtype}), "_cut");
}

Value Reading::ValueOf(TF_Output value) const {
  if (const auto found = cuts.find(value); found != cuts.end()) return found->second;
  Node& node = NodeOf(*value.oper);
  RF_REQUIRE(value.index < node.outputs.size(), "the operation '", node.name, "' has no output ",
             value.index);
  return Value(tracer->graph(), {&node, value.index});
}

Node& Reading::NodeOf(const TF_Operation& operation) const { return *nodes_.at(operation.name); }

}  // namespace rillflow::c
