#include "tensorflow/c/graph/graph.h"

#include <algorithm>
#include <cctype>

#include "tensorflow/c/basics/messages.h"
#include "tensorflow/core/formats/graphs/graph_writer.h"

using namespace rillflow;
using namespace rillflow::c;

namespace {

bool IsValidName(std::string_view name) {
  auto is_letter = [](unsigned char letter) { return std::isalnum(letter) || letter == '.'; };
  return !name.empty() && is_letter(name[0]) && std::ranges::all_of(name, [&](char letter) {
    return is_letter(letter) || std::string_view("_/->").find(letter) != name.npos;
  });
}

}  // namespace

std::string ToString(TF_Output output) { return StrCat(output.oper->name, ":", output.index); }

TF_Operation* TF_Graph::Find(std::string_view name) const {
  const auto found = by_name.find(name);
  return found == by_name.end() ? nullptr : found->second;
}

bool TF_Graph::IsTaken(const std::string& name) const {
  const auto below = by_name.lower_bound(name + "/");
  return Find(name) || (below != by_name.end() && below->first.starts_with(name + "/"));
}

std::string TF_Graph::UniqueName(const std::string& wanted) const {
  std::string name = wanted;
  for (int number = 1; IsTaken(name); ++number) name = StrCat(wanted, "_", number);
  return name;
}

TF_Operation& TF_Graph::Own(const TF_Operation* operation) const {
  RF_REQUIRE(Required(operation, "an operation").graph == this, "the operation '", operation->name,
             "' belongs to another graph");
  return *operations[operation->index];
}

ValueInfo& TF_Graph::Info(TF_Output output) const {
  TF_Operation& operation = Own(output.oper);
  if (output.index < 0 || output.index >= operation.outputs.size()) {
    Throw(Code::kOutOfRange, "the operation '", operation.name, "' (", operation.type,
          ") has no output ", output.index, ": it has ", operation.outputs.size());
  }
  return operation.outputs[output.index];
}

TF_Operation& TF_Graph::Add(TF_Operation operation) {
  RF_REQUIRE(IsValidName(operation.name), "'", operation.name,
             "' is not a valid name for an operation");
  RF_REQUIRE(!Find(operation.name), "Duplicate node name in graph: '", operation.name, "'");
  operation.index = operations.size();
  TF_Operation& added =
      *operations.emplace_back(std::make_unique<TF_Operation>(std::move(operation)));
  by_name.emplace(added.name, &added);
  auto note = [&](TF_Operation* source) {
    if (source->users.empty() || source->users.back() != &added) source->users.push_back(&added);
  };
  for (TF_Output input : added.inputs) note(input.oper);
  std::ranges::for_each(added.control_inputs, note);
  return added;
}

namespace rillflow::c {

Transaction::Transaction(TF_Graph& graph)
    : graph_(graph), operations_(graph.operations.size()), functions_(graph.functions.names()) {}

Transaction::~Transaction() {
  if (is_kept_) return;
  for (; graph_.operations.size() > operations_; graph_.operations.pop_back()) {
    TF_Operation* last = graph_.operations.back().get();
    for (TF_Output input : last->inputs) std::erase(input.oper->users, last);
    for (TF_Operation* input : last->control_inputs) std::erase(input->users, last);
    graph_.by_name.erase(last->name);
  }
  for (const std::string& name : graph_.functions.names()) {
    if (!std::ranges::binary_search(functions_, name)) graph_.functions.Remove(name);
  }
}

std::string SerializeSettings(const TF_Operation& operation) {
  constexpr int kOpField = 2, kAttrField = 5;
  std::string node;
  AppendField(node, kOpField, operation.type);
  for (const auto& [name, value] : operation.attrs) AppendEntry(node, kAttrField, name, value);
  return node;
}

std::string InputText(TF_Output input) {
  return input.index ? ::ToString(input) : input.oper->name;
}

std::string SerializeVersions() {
  MessageArena arena;
  tensorflow_VersionDef* versions = Allocated(tensorflow_VersionDef_new(arena.get()));
  tensorflow_VersionDef_set_producer(versions, kGraphVersion);
  return RF_SERIALIZE(VersionDef, versions);
}

void AppendLibrary(std::string& graph_def, const TF_Graph& graph,
                   std::span<const std::shared_ptr<const TF_Function>> functions) {
  constexpr int kGradientField = 2, kRegisteredField = 3, kVersionsField = 4;
  std::string library;
  for (const auto& function : functions) {
    AppendField(library, kLibraryFunctionField, function->definition);
  }
  // Both messages are a pair of strings, as the entry of a map is.
  for (const auto& [function, gradient] : graph.gradients) {
    AppendEntry(library, kGradientField, function, gradient);
  }
  for (const auto& [type, gradient] : graph.registered_gradients) {
    AppendEntry(library, kRegisteredField, gradient, type);
  }
  AppendField(graph_def, kGraphLibraryField, library);
  AppendField(graph_def, kVersionsField, SerializeVersions());
}

}  // namespace rillflow::c
