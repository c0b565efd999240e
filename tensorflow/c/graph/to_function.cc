// Writing part of a graph as a FunctionDef.
#include <algorithm>
#include <cctype>

#include "tensorflow/c/basics/messages.h"
#include "tensorflow/c/graph/graph.h"
#include "tensorflow/core/formats/graphs/argument_writer.h"
#include "tensorflow/core/platform/fingerprint.h"

using namespace rillflow;
using namespace rillflow::c;

namespace {

// A signature allows lower-case letters, digits and underscores, with a letter first.
std::string ArgumentName(std::string_view wanted) {
  std::string name;
  for (unsigned char letter : wanted) {
    if (name.empty() && !std::isalpha(letter)) continue;
    name += std::isalnum(letter) ? std::tolower(letter) : '_';
  }
  return name.empty() ? "unknown" : name;
}

class FunctionWriter {
 public:
  FunctionWriter(const TF_Graph& graph, std::string_view name) : graph_(graph), name_(name) {}

  // Names that the caller chose come before all others.
  void Reserve(std::span<const char* const> names) {
    for (const char* name : names) {
      RF_REQUIRE(taken_.emplace(RequiredText(name, "an output's name")).second,
                 "two outputs are named '", name, "'");
    }
  }

  void AddInput(TF_Output input) {
    const ValueInfo& info = graph_.Info(input);
    RF_REQUIRE(!UsesReference(input.oper->record), "a function cannot take the reference ",
               ToString(input));
    RF_REQUIRE(!arguments_.contains(input), "TF_Output ", ToString(input),
               " appears more than once in the input list");
    const std::string& name = arguments_[input] = Unique(ArgumentName(input.oper->name));
    Describe(tensorflow_OpDef_add_input_arg(signature_, arena_.get()), name, info);
    if (input.oper->type != "Placeholder" || !info.shape.has_rank()) return;
    auto* attrs = Allocated(tensorflow_FunctionDef_ArgAttrs_new(arena_.get()));
    AttrProto* shapes = AttrToProto(AttrValue::ListOf(std::span(&info.shape, 1)), arena_);
    Allocated(tensorflow_FunctionDef_ArgAttrs_attr_set(attrs, ToField(kShapesAttr), shapes,
                                                       arena_.get()));
    Allocated(
        tensorflow_FunctionDef_arg_attr_set(proto_, arguments_.size() - 1, attrs, arena_.get()));
  }

  void AddOutput(TF_Output output, const char* chosen) {
    const ValueInfo& info = graph_.Info(output);
    const std::string name = chosen ? chosen : Unique(ArgumentName(output.oper->name));
    Describe(tensorflow_OpDef_add_output_arg(signature_, arena_.get()), name, info);
    results_.emplace_back(name, output);
  }

  // Every operation but those of the inputs.
  std::vector<const TF_Operation*> WholeBody() const {
    std::vector<const TF_Operation*> body;
    for (const auto& operation : graph_.operations) {
      if (!IsInput(operation.get())) {
        body.push_back(operation.get());
        continue;
      }
      RF_REQUIRE(operation->outputs.size() == 1,
                 "when num_opers is -1, the operation of an input "
                 "must have one output, but '",
                 operation->name, "' has ", operation->outputs.size());
    }
    return body;
  }

  void AddBody(std::span<const TF_Operation* const> body) {
    for (const TF_Operation* operation : body) {
      RF_REQUIRE(nodes_.emplace(operation, Unique(graph_.Own(operation).name)).second,
                 "the operation '", operation->name, "' is listed twice");
    }
    for (const TF_Operation* operation : body) AddNode(*operation);
    for (const auto& [name, output] : results_) {
      Allocated(tensorflow_FunctionDef_ret_set(proto_, Copy(name), Copy(TensorName(output)),
                                               arena_.get()));
    }
  }

  void AddControlOutput(const TF_Operation* operation, const char* chosen) {
    const std::string name = chosen ? chosen : graph_.Own(operation).name;
    RF_REQUIRE(nodes_.contains(operation), "the control output '", name, "' is not in the body");
    RF_REQUIRE(!tensorflow_FunctionDef_control_ret_get(proto_, ToField(name), nullptr),
               "two control outputs are named '", name, "'");
    Allocated(tensorflow_OpDef_add_control_output(signature_, Copy(name), arena_.get()));
    Allocated(tensorflow_FunctionDef_control_ret_set(proto_, Copy(name), Copy(nodes_[operation]),
                                                     arena_.get()));
  }

  TF_Function Finish(bool appends_hash, const char* description) {
    if (description) tensorflow_OpDef_set_description(signature_, ToField(description));
    if (appends_hash)
      name_ += StrCat("_", Fingerprint64(RF_SERIALIZE(FunctionDef, proto_) + body_));
    tensorflow_OpDef_set_name(signature_, ToField(name_));
    TF_Function function = TF_Function::Parse(RF_SERIALIZE(FunctionDef, proto_) + body_);
    function.confined_to = confined_to_;
    // The list is complete. With their own lists, it would double at each level of nesting.
    for (const auto& callee : graph_.functions.Closure(function.references)) {
      function.callees.emplace_back(*callee).callees.clear();
    }
    return function;
  }

 private:
  upb_StringView Copy(std::string_view text) { return CopyToField(text, arena_); }

  std::string Unique(const std::string& wanted) {
    std::string name = wanted;
    for (int number = 0; !taken_.insert(name).second; ++number) name = StrCat(wanted, "_", number);
    return name;
  }

  bool IsInput(const TF_Operation* operation) const {
    const auto found = arguments_.lower_bound({const_cast<TF_Operation*>(operation), 0});
    return found != arguments_.end() && found->first.oper == operation;
  }

  void Describe(ArgProto* argument, std::string_view name, const ValueInfo& info) {
    WriteArgument(Allocated(argument), name, info, arena_);
  }

  std::string TensorName(TF_Output value) const {
    if (const auto found = arguments_.find(value); found != arguments_.end()) return found->second;
    const auto node = nodes_.find(value.oper);
    RF_REQUIRE(node != nodes_.end(), "the function '", name_, "' uses ", ToString(value),
               ", which is not available. Make it an input, or add its operation to the body");
    auto argument = value.oper->output_arguments.begin();
    int index = value.index;
    for (; index >= argument->count; ++argument) index -= argument->count;
    return StrCat(node->second, ":", argument->name, ":", index);
  }

  void AddNode(const TF_Operation& operation) {
    constexpr int kFunctionNodeField = 3;
    std::string node = SerializeSettings(operation);
    AppendField(node, kNodeNameField, nodes_[&operation]);
    if (!operation.device.empty()) AppendField(node, kNodeDeviceField, operation.device);
    for (TF_Output input : operation.inputs) AppendField(node, kNodeInputField, TensorName(input));
    for (TF_Operation* input : operation.control_inputs) {
      const auto found = nodes_.find(input);
      RF_REQUIRE(found != nodes_.end() || IsInput(input), "the operation '", operation.name,
                 "' waits for '", input->name, "', which is not in the body of '", name_, "'");
      const std::string& name =
          found != nodes_.end() ? found->second : arguments_.lower_bound({input, 0})->second;
      AppendField(node, kNodeInputField, "^" + name);
    }
    AppendField(body_, kFunctionNodeField, node);
    if (operation.confined_to) confined_to_ = operation.confined_to;
    if (operation.record && operation.record->has(kStateful)) {
      tensorflow_OpDef_set_is_stateful(signature_, true);
    }
  }

  const TF_Graph& graph_;
  std::string name_;
  MessageArena arena_;
  FunctionProto* const proto_ = Allocated(tensorflow_FunctionDef_new(arena_.get()));
  tensorflow_OpDef* const signature_ =
      Allocated(tensorflow_FunctionDef_mutable_signature(proto_, arena_.get()));
  // The serialized nodes, as fields of the FunctionDef.
  std::string body_;
  std::set<std::string> taken_;
  std::map<TF_Output, std::string> arguments_;
  std::map<const TF_Operation*, std::string> nodes_;
  std::vector<std::pair<std::string, TF_Output>> results_;
  std::optional<std::string> confined_to_;
};

}  // namespace

TF_Function* TF_GraphToFunctionWithControlOutputs(
    const TF_Graph* graph, const char* name, unsigned char append_hash, int num_operations,
    const TF_Operation* const* operations, int num_inputs, const TF_Output* inputs, int num_outputs,
    const TF_Output* outputs, const char* const* output_names, int num_control_outputs,
    const TF_Operation* const* control_outputs, const char* const* control_output_names,
    const TF_FunctionOptions* options, const char* description, TF_Status* status) {
  return GuardGraph(graph, status, [&] {
    RF_REQUIRE(!options, "the options must be null");
    FunctionWriter writer(*graph, RequiredText(name, "the function's name"));
    if (output_names) writer.Reserve(ArrayOf(output_names, num_outputs, "names"));
    for (TF_Output input : ArrayOf(inputs, num_inputs, "inputs")) writer.AddInput(input);
    for (TF_Output output : ArrayOf(outputs, num_outputs, "outputs")) {
      writer.AddOutput(output, output_names ? *output_names++ : nullptr);
    }
    if (num_operations == -1) {
      writer.AddBody(writer.WholeBody());
    } else {
      writer.AddBody(ArrayOf(operations, num_operations, "operations"));
    }
    for (const TF_Operation* output :
         ArrayOf(control_outputs, num_control_outputs, "control outputs")) {
      writer.AddControlOutput(output, control_output_names ? *control_output_names++ : nullptr);
    }
    return new TF_Function(writer.Finish(append_hash, description));
  });
}

TF_Function* TF_GraphToFunction(const TF_Graph* graph, const char* name, unsigned char append_hash,
                                int num_operations, const TF_Operation* const* operations,
                                int num_inputs, const TF_Output* inputs, int num_outputs,
                                const TF_Output* outputs, const char* const* output_names,
                                const TF_FunctionOptions* options, const char* description,
                                TF_Status* status) {
  return TF_GraphToFunctionWithControlOutputs(
      graph, name, append_hash, num_operations, operations, num_inputs, inputs, num_outputs,
      outputs, output_names, 0, nullptr, nullptr, options, description, status);
}
