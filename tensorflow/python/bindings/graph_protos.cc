// Reading and writing GraphDefs, which cross to Python as bytes.
#include "tensorflow/core/formats/graphs/freezing.h"
#include "tensorflow/core/formats/graphs/graph_writer.h"
#include "tensorflow/python/bindings/casters.h"

namespace rillflow::python {
namespace {

// Traces capture a deferred value whatever its dtype, and never take it for a constant.
class PinnedTensor : public Deferred {
 public:
  explicit PinnedTensor(Tensor tensor) : tensor_(std::move(tensor)) {}
  const Shape& shape() override { return tensor_.shape(); }
  const Tensor& tensor() override { return tensor_; }

 private:
  const Tensor tensor_;
};

// In Python, a capture is a tensor, or the pair of a function's name and a tensor's.
void BindSavedGradient(GraphReader& reader, const std::string& function, std::vector<int> parts,
                       const py::list& captures) {
  std::vector<GradientCapture> bound;
  for (py::handle capture : captures) {
    if (py::isinstance<py::tuple>(capture)) {
      const auto [owner, tensor] = capture.cast<std::pair<std::string, std::string>>();
      bound.push_back({.function = owner, .tensor = tensor});
    } else {
      bound.push_back({capture.cast<Value>()});
    }
  }
  reader.BindGradient(function, std::move(parts), std::move(bound));
}

py::list WrittenGradients(const GraphWriter& writer) {
  py::list all;
  for (const WrittenGradient& gradient : writer.gradients()) {
    py::list captures;
    for (const auto& [value, function, tensor] : gradient.captures) {
      captures.append(value ? Wrap(value) : py::object(py::make_tuple(function, tensor)));
    }
    all.append(py::make_tuple(gradient.name, gradient.function, gradient.parts, captures));
  }
  return all;
}

py::object ValuesIn(const Function& function, const std::vector<Output>& outputs) {
  Values values;
  for (Output output : outputs) values.push_back(Value(function.graph(), output));
  return WrapList(values);
}

RF_BINDINGS(GraphProtos) {
  py::class_<GraphReader>(module, "GraphReader")
      .def(py::init([](std::string bytes, std::optional<std::string> folder, std::string suffix) {
        return new GraphReader(std::move(bytes), {std::move(folder), std::move(suffix)});
      }))
      .def("read_function",
           [](GraphReader& reader, std::string_view name, const std::vector<Value>& last_inputs) {
             return reader.ReadFunction(name, last_inputs);
           })
      .def("read_nodes",
           [](GraphReader& reader, const std::string& prefix,
              const std::map<std::string, Value>& replacements,
              const std::vector<std::string>& targets) {
             py::dict indices;
             for (const auto& [name, node] : reader.ReadNodes(prefix, replacements, targets)) {
               indices[py::str(name)] = node->index;
             }
             return indices;
           })
      .def("bind_gradient", BindSavedGradient);
  py::class_<GraphWriter>(module, "GraphWriter")
      .def(py::init([](bool strips_defaults, bool adds_shapes, bool saves_gradients) {
             return new GraphWriter({strips_defaults, adds_shapes, saves_gradients});
           }),
           py::arg("strips_defaults") = false, py::arg("adds_shapes") = false,
           py::arg("saves_gradients") = false)
      .def("add_function", &GraphWriter::AddFunction)
      .def("add_nodes", &GraphWriter::AddNodes)
      .def("gradients", WrittenGradients)
      .def("serialize", [](const GraphWriter& writer) { return py::bytes(writer.Serialize()); });
  module.attr("GRAPH_VERSION") = kGraphVersion;
  module.def("set_function_attributes", SetFunctionAttrs);
  module.def("serialize_op_def",
             [](std::string_view name) { return py::bytes(SerializeOpDef(GetOp(name))); });
  module.def("function_inputs", [](const Function& f) { return ValuesIn(f, f.inputs()); });
  module.def("function_outputs", [](const Function& f) { return ValuesIn(f, f.outputs()); });
  module.def("add_frozen", [](const Function& function, const std::vector<Value>& inputs) {
    return WrapList(AddFrozen(function, inputs));
  });
  module.def("pinned", [](const Value& value) {
    return Value(value.dtype(), MakeRef<PinnedTensor>(value.tensor()), value.device());
  });
}

}  // namespace
}  // namespace rillflow::python
