#include "tensorflow/c/graph/older_calls.h"

#include "tensorflow/c/basics/attributes.h"
#include "tensorflow/c/graph/reading.h"

namespace rillflow::c {

const OpDef* FindOlderCall(std::string_view type) {
  const OpDef* record = FindOp(type) ? nullptr : FindRecord(type);
  return UsesReference(record) ? nullptr : record;
}

Values ApplyOlder(const OpDef& record, ValueSpan inputs, const Attrs& attrs) {
  const auto graph = MakeRef<TF_Graph>();
  TF_Operation described{graph.get(), std::string(record.name), std::string(record.name)};
  for (const auto& [name, value] : attrs) described.attrs.emplace(name, SerializeAttr(value));
  for (const Value& input : inputs) {
    TF_Operation source{graph.get(), StrCat("input_", described.inputs.size())};
    source.outputs.push_back(TensorType{input.dtype()});
    described.inputs.push_back({&graph->Add(std::move(source)), 0});
  }
  Complete(described);
  TF_Operation* const call = &graph->Add(std::move(described));
  const Reading reading(*graph, {}, {&call, 1}, [&](TF_Output value) { return value.oper != call; },
                        {});
  std::vector<Output> parameters, results;
  for (TF_Output input : call->inputs) parameters.push_back(reading.ValueOf(input).output());
  for (int i = 0; i < call->outputs.size(); ++i) {
    results.push_back(reading.ValueOf({call, i}).output());
  }
  const std::vector<Node*> targets = {&reading.NodeOf(*call)};
  return Replay(Function(call->name, reading.tracer->graph(), parameters, results, targets),
                inputs);
}

}  // namespace rillflow::c
