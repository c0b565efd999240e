// What tf.Operation shows of a node, and the gradients that users register for ops.
#include <algorithm>

#include "tensorflow/core/formats/graphs/graph_writer.h"
#include "tensorflow/core/runtime/tape.h"
#include "tensorflow/core/runtime/tracer.h"
#include "tensorflow/python/bindings/attribute_values.h"
#include "tensorflow/python/bindings/casters.h"
#include "tensorflow/python/bindings/interpreter_lock.h"

namespace rillflow::python {
namespace {

// Python names a node by its graph and its index.
Node& NodeAt(const Graph& graph, int index) {
  RF_REQUIRE(index >= 0 && index < graph.size(), "the graph has no node ", index);
  return graph.node(index);
}

std::vector<Node*> NodesAt(const Graph& graph, const std::vector<int>& indices) {
  std::vector<Node*> nodes;
  for (int index : indices) nodes.push_back(&NodeAt(graph, index));
  return nodes;
}

std::vector<int> IndicesOf(const std::vector<Node*>& nodes) {
  std::vector<int> indices;
  for (const Node* node : nodes) indices.push_back(node->index);
  return indices;
}

// Every public attribute: given, left at its default, or following from the inputs.
py::dict AllAttrs(const OpDef& op, const Attrs& given, std::span<const DType> dtypes) {
  const Attrs attrs = WithInferredAttrs(op, given, dtypes);
  py::dict all;
  for (const AttrDef& attr : op.attrs) {
    const AttrValue* value = attrs.Find(attr.name);
    all[py::str(attr.name)] = AttrToPython(value ? *value : attr.default_value);
  }
  return all;
}

// In the order of graph.operation.NodeFacts.
py::tuple DescribeNode(const Ref<Graph>& graph, int index) {
  Node& node = NodeAt(*graph, index);
  Values inputs, outputs;
  SmallVector<DType, 8> dtypes;
  for (Output input : node.inputs) {
    inputs.push_back(Value(graph, input));
    dtypes.push_back(input.info().dtype);
  }
  for (int i = 0; i < node.outputs.size(); ++i) outputs.push_back(Value(graph, {&node, i}));
  py::object origin = py::none();
  if (node.origin)
    origin = py::make_tuple(node.origin->file, node.origin->line, node.origin->function);
  return py::make_tuple(node.name, node.op->name, node.device, WrapList(inputs), WrapList(outputs),
                        IndicesOf(node.control_inputs), AllAttrs(*node.op, node.attrs, dtypes),
                        origin);
}

Output OutputOf(const Value& value) {
  RF_REQUIRE(value.is_symbolic(), "an eager tensor belongs to no graph");
  return value.output();
}

std::vector<int> Consumers(const Value& value) {
  const Output output = OutputOf(value);
  const Ref<Graph> graph = value.graph();
  std::vector<int> indices;
  for (int i = output.node->index + 1; i < graph->size(); ++i) {
    indices.insert(indices.end(), std::ranges::count(graph->node(i).inputs, output), i);
  }
  return indices;
}

void ApplyByName(std::string_view type, const std::vector<Value>& inputs, const py::dict& given,
                 std::string_view name) {
  const OpDef& op = GetOp(type);
  Attrs attrs;
  for (const auto [key, value] : given) {
    const std::string key_text = py::str(key);
    const int index = op.FindAttr(key_text);
    if (index < 0) Throw(Mistake::kValue, op.name, " has no attribute ", key_text);
    attrs.Set(op.attrs[index].name, AttrFromPython(op.attrs[index], value));
  }
  Apply(op, inputs, attrs, name);
}

// The variables and the kernel states, such as random streams, that one session has for the nodes
// of its graph.
class OwnStates {
 public:
  py::object ReplayWith(const Function& function, const std::vector<Value>& inputs) {
    return WrapList(Replay(function, inputs, [this](const Node& node, ValueSpan arguments) {
      return ApplyNode(node, arguments);
    }));
  }

 private:
  Values ApplyNode(const Node& node, ValueSpan inputs) {
    if (node.op->name == "VarHandleOp") {
      const TraceScope eagerly(nullptr);
      Values& handle = handles_[node.index];
      if (handle.empty()) handle = Apply(*node.op, inputs, node.attrs);
      return handle;
    }
    Attrs attrs = node.attrs;
    if (attrs.Find(kStateAttr)) {
      attrs.Set(kStateAttr, states_.try_emplace(node.index, NewKernelState()).first->second);
    }
    return Apply(*node.op, inputs, attrs, node.name);
  }

  std::unordered_map<int, Values> handles_;
  std::unordered_map<int, AttrValue> states_;
};

std::vector<Output> OutputsIn(const Ref<Graph>& graph, const std::vector<Value>& values) {
  std::vector<Output> outputs;
  for (const Value& value : values) {
    RF_REQUIRE(value.graph() == graph, "a tensor belongs to another graph");
    outputs.push_back(value.output());
  }
  return outputs;
}

// Just the nodes that `fetches` and `targets` need, as a function of `feeds`.
Ref<Function> PartOf(const Ref<Graph>& graph, const std::vector<Value>& feeds,
                     const std::vector<Value>& fetches, const std::vector<int>& targets) {
  return MakeRef<Function>(graph->name(), graph, OutputsIn(graph, feeds), OutputsIn(graph, fetches),
                           NodesAt(*graph, targets));
}

// Asks find(op_name, attributes) for the override when the gradient is taken.
class LookedUpGradient : public GradientOverride {
 public:
  explicit LookedUpGradient(py::object find) : find_(std::move(find)) {}

  void Compute(GradContext& context) override {
    const InterpreterLock gil;
    SmallVector<DType, 8> dtypes;
    for (int i = 0; i < context.num_inputs(); ++i) dtypes.push_back(context.input_dtype(i));
    const py::object found =
        (*find_)(context.op().name, AllAttrs(context.op(), context.attrs(), dtypes));
    if (!py::isinstance<py::str>(found)) {
      return dynamic_cast<GradientOverride&>(*found.cast<Ref<Object>>()).Compute(context);
    }
    // Another op lends its gradient.
    const OpDef* lender = FindOp(found.cast<std::string>());
    if (lender && !lender->is_differentiable) return;
    if (!lender || !lender->gradient || lender->has_input_lists ||
        lender->inputs.size() != context.num_inputs() ||
        lender->outputs.size() != context.num_outputs()) {
      Throw(Mistake::kLookup, "no gradient that fits ", context.op().name, " is registered as '",
            found.cast<std::string>(), "'");
    }
    lender->gradient(context);
  }

 private:
  SharedObject find_;
};

// With None, the op has no gradient by design. Returns false if it has a gradient already.
bool RegisterGradient(std::string_view name, const py::object& find) {
  auto& op = const_cast<OpDef&>(GetOp(name));
  if (op.gradient || op.expansion || !op.is_differentiable) return false;
  if (find.is_none()) {
    op.NoGrad();
  } else {
    op.Grad([found = MakeRef<LookedUpGradient>(find)](
                GradContext& context) { found->Compute(context); },
            kSaveInputs | kSaveOutputs);
  }
  return true;
}

RF_BINDINGS(Operations) {
  module.def("describe_node", DescribeNode);
  module.def("find_node", [](const Graph& graph, std::string_view name) {
    const Node* node = graph.Find(name);
    return node ? node->index : -1;
  });
  module.def("locate", [](const Value& value) {
    const Output output = OutputOf(value);
    return py::make_tuple(value.graph(), output.node->index, output.index);
  });
  module.def("consumers", Consumers);
  module.def("apply_by_name", ApplyByName);
  module.def("tracer_of", [](const Ref<Graph>& graph) { return MakeRef<Tracer>(graph); });
  module.def("exchange_control_inputs", [](Tracer& tracer, const std::vector<int>& indices) {
    return IndicesOf(std::exchange(tracer.control_inputs, NodesAt(*tracer.graph(), indices)));
  });
  py::class_<OwnStates>(module, "OwnStates").def(py::init()).def("replay", &OwnStates::ReplayWith);
  module.def("part_of", PartOf);

  module.def("tape_of_graph",
             [](const Ref<Graph>& graph, const std::vector<Value>& sources,
                const std::vector<Value>& stops) { return Tape::OfGraph(graph, sources, stops); });
  module.def("register_gradient", RegisterGradient);
  module.def("override_gradient", [](const Graph& graph, int index, py::object find) {
    NodeAt(graph, index).attrs.Set(kGradientAttr, MakeRef<LookedUpGradient>(std::move(find)));
  });
}

}  // namespace
}  // namespace rillflow::python
