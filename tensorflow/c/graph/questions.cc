// Questions about ops, and descriptions for people.
#include <cstring>

#include "tensorflow/c/basics/messages.h"
#include "tensorflow/c/c_api_experimental.h"
#include "tensorflow/c/graph/graph.h"

using namespace rillflow;
using namespace rillflow::c;

namespace {

char* HandOver(const std::string& text, size_t* length) {
  if (length) *length = text.size();
  return strdup(text.c_str());
}

}  // namespace

const char* TF_GraphDebugString(TF_Graph* graph, size_t* length) {
  return GuardGraph(graph, nullptr, [&] {
    std::string text;
    for (const auto& operation : graph->operations) {
      std::vector<std::string> inputs;
      for (TF_Output input : operation->inputs) inputs.push_back(InputText(input));
      for (const TF_Operation* input : operation->control_inputs)
        inputs.push_back("^" + input->name);
      const std::vector<TensorType> types(operation->outputs.begin(), operation->outputs.end());
      text += StrCat(operation->name, " = ", operation->type, "(", StrJoin(inputs), ") -> ",
                     StrJoin(types), "\n");
    }
    return HandOver(text, length);
  });
}

char* TF_FunctionDebugString(TF_Function* function, size_t* length) {
  return Guard(nullptr, [&] {
    MessageArena arena;
    const auto* proto = RF_PARSE(FunctionDef, Required(function, "the function").definition, arena);
    std::string text = function->name + ":\n";
    for (const NodeProto* node : Items(proto, tensorflow_FunctionDef_node_def)) {
      std::vector<std::string_view> inputs;
      for (upb_StringView input : Items(node, tensorflow_NodeDef_input))
        inputs.push_back(FromField(input));
      text += StrCat("  ", NameOf(node), " = ", OpOf(node), "(", StrJoin(inputs), ")\n");
    }
    return HandOver(text, length);
  });
}

void TF_MakeInternalErrorStatus(TF_Status* status, const char* message) {
  TF_SetStatus(status, TF_INTERNAL, message);
}

int TF_OpIsStateful(const char* type, TF_Status* status) {
  return Guard(status, [&] {
    const OpDef& record = GetRecord(RequiredText(type, "the type"));
    // The core counts placeholders as stateful so that nothing is assumed of their values.
    return record.name == "VarHandleOp" ||
           (IsStateful(record, {}) && !record.name.starts_with("Placeholder"));
  });
}

const char* TF_GetNumberAttrForOpListInput(const char* type, int input_index, TF_Status* status) {
  return Guard(status, [&] {
    const OpDef& record = GetRecord(RequiredText(type, "the type"));
    RF_REQUIRE(input_index >= 0 && input_index < record.inputs.size(), type, " has no input ",
               input_index);
    const ArgDef& input = record.inputs[input_index];
    if (!input.is_list() || record.attrs[input.length_attr].is_list) {
      Throw(Code::kNotFound, "the input ", input.name, " of ", type,
            " has no attribute for its length");
    }
    return Intern(record.attrs[input.length_attr].name).data();
  });
}
