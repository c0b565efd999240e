// Tracers, graphs and functions.
#include <optional>

#include "tensorflow/core/runtime/gpus.h"
#include "tensorflow/core/runtime/tracer.h"
#include "tensorflow/python/bindings/casters.h"

namespace rillflow::python {
namespace {

// A TraceScope for Python's `with`.
struct TraceBlock {
  Ref<Tracer> tracer;
  std::optional<TraceScope> scope;
};

// Unlike a tape, it follows the thread into the traces that Python starts.
thread_local Ref<Recorder> standing_recorder;

void Enter(TraceBlock& block) {
  block.scope.emplace(block.tracer);
  if (standing_recorder) ThreadState::Get().recorders.push_back(standing_recorder);
}

// The known elements of a value, with None for the rest, or None if nothing is known.
py::object PartialValue(const Value& value) {
  const ValueInfo info = value.info();
  if (!info.is_partial) return py::none();
  py::list items;
  for (int64_t item : info.value.ToInts())
    items.append(item == kUnknownValue ? py::none() : py::cast(item));
  return items;
}

void RefineShape(const Value& value, const Shape& shape) {
  if (!Compatible(value.shape(), shape)) {
    Throw(Mistake::kValue, "The tensor's shape ", value.shape(), " is not compatible with ", shape,
          ".");
  }
  if (!value.is_symbolic()) return;
  const Output output = value.output();
  output.node->outputs[output.index].shape = MergeShapes(value.shape(), shape);
}

// The functions of one op take the same inputs, whatever order each has captured them in.
Ref<Function> FunctionOf(Tracer& tracer, const std::vector<Value>& inputs,
                         const std::vector<Value>& outputs) {
  std::vector<Output> arguments, results;
  for (const Value& input : inputs) arguments.push_back(tracer.Import(input).output());
  for (const Value& output : outputs) results.push_back(tracer.Import(output).output());
  return MakeRef<Function>(tracer.graph()->name(), tracer.graph(), std::move(arguments),
                           std::move(results));
}

// The inputs of the node that made `value`, or nothing unless that is an op called `op_name`.
std::vector<Value> OperandsOf(const Value& value, std::string_view op_name) {
  std::vector<Value> operands;
  if (value.is_symbolic() && value.output().node->op->name == op_name) {
    for (Output input : value.output().node->inputs) operands.emplace_back(value.graph(), input);
  }
  return operands;
}

RF_BINDINGS(Tracing) {
  RefClass<Graph>(module, "Graph")
      .def_property_readonly("name", &Graph::name)
      .def("unique_name", &Graph::UniqueName)
      .def("__len__", &Graph::size);
  RefClass<Function>(module, "Function")
      .def_property_readonly("name", &Function::name)
      .def_property_readonly("graph", &Function::graph)
      .def_property_readonly("is_stateful", &Function::is_stateful)
      .def_property_readonly("op_names",
                             [](const Function& function) {
                               std::vector<std::string_view> names;
                               for (const Node* node : function.nodes())
                                 names.push_back(node->op->name);
                               return names;
                             })
      .def("replay", [](const Function& function, const std::vector<Value>& inputs) {
        return WrapList(Replay(function, inputs));
      });
  RefClass<Tracer>(module, "Tracer", py::dynamic_attr())
      .def(py::init([](std::string name) { return Hold(Tracer::Nested(std::move(name))); }))
      .def_property_readonly("graph", &Tracer::graph)
      .def_property_readonly("parent", &Tracer::parent)
      .def_property_readonly("inputs", &Tracer::inputs)
      .def_property_readonly("captures",
                             [](const Tracer& tracer) {
                               std::vector<std::pair<Value, Value>> pairs;
                               for (const auto& [outer, inner] : tracer.captures())
                                 pairs.emplace_back(outer, inner);
                               return pairs;
                             })
      .def(
          "add_input",
          [](Tracer& tracer, DType dtype, const Shape& shape, std::string_view name,
             std::optional<Value> contents_like) {
            return tracer.AddInput(
                {{dtype, shape}, contents_like ? contents_like->info().contents : Contents()},
                name);
          },
          py::arg("dtype"), py::arg("shape"), py::arg("name") = "input",
          py::arg("contents_like") = py::none())
      .def("capture", &Tracer::Import)
      .def("finish", [](Tracer& tracer, std::string name, const std::vector<Value>& outputs) {
        return tracer.Finish(std::move(name), outputs);
      });
  py::class_<TraceBlock>(module, "TraceScope")
      .def(py::init([](Ref<Tracer> tracer) { return new TraceBlock{std::move(tracer)}; }))
      .def("__enter__", Enter)
      .def("__exit__", [](TraceBlock& block, const py::args&) { block.scope.reset(); });
  module.def("current_tracer", [] { return Ref<Tracer>::Share(ThreadState::Get().tracer); });
  module.def("exchange_standing_recorder", [](Ref<Recorder> recorder) {
    return std::exchange(standing_recorder, std::move(recorder));
  });
  module.def("constant_value", [](const Value& value) {
    const Tensor* constant = value.constant();
    if (constant) return Value(*constant);
    return dynamic_cast<Accelerator*>(value.device()) ? value : Value();
  });
  module.def("function_of", FunctionOf);
  module.def("operands_of", OperandsOf);
  module.def("partial_value", PartialValue);
  module.def("refine_shape", RefineShape);
  module.def("output_name", [](const Value& value) {
    RF_REQUIRE(value.is_symbolic(), "an eager tensor has no name");
    return StrCat(value.output().node->name, ":", value.output().index);
  });
  module.def("contents", [](const Value& value) {
    std::vector<std::pair<DType, Shape>> types;
    for (const TensorType& type : value.info().contents) types.emplace_back(type.dtype, type.shape);
    return types;
  });
}

}  // namespace
}  // namespace rillflow::python
