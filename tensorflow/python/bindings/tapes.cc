// Tapes, and gradients written in Python.
#include <algorithm>

#include "tensorflow/core/runtime/tape.h"
#include "tensorflow/python/bindings/casters.h"
#include "tensorflow/python/bindings/interpreter_lock.h"

namespace rillflow::python {
namespace {

PythonName indexed_slices("framework.indexed_slices", "IndexedSlices");

// Calls function(upstream, inputs, outputs), each a list, for a list with a gradient per input.
class PythonGradient : public GradientOverride {
 public:
  explicit PythonGradient(py::object function) : function_(std::move(function)) {}

  void Compute(GradContext& context) override {
    const InterpreterLock gil;
    py::list upstream, inputs, outputs;
    for (int i = 0; i < context.num_inputs(); ++i) inputs.append(Wrap(context.input(i)));
    for (int i = 0; i < context.num_outputs(); ++i) {
      upstream.append(GradientToPython(context.raw_grad(i)));
      outputs.append(Wrap(context.output(i)));
    }
    const auto gradients = (*function_)(upstream, inputs, outputs).cast<std::vector<Gradient>>();
    if (gradients.size() != context.num_inputs()) {
      Throw(Mistake::kValue, "the gradient function gave ", gradients.size(), " gradients for ",
            context.num_inputs(), " inputs");
    }
    for (int i = 0; i < gradients.size(); ++i) context.set(i, gradients[i]);
  }

 private:
  SharedObject function_;
};

void Start(Recorder& recorder) {
  ThreadState::Get().recorders.push_back(Ref<Recorder>::Share(&recorder));
}

// Returns whether it was recording on this thread, in the current trace.
bool Stop(Recorder& recorder) {
  Recorders& recorders = ThreadState::Get().recorders;
  const auto* found = std::ranges::find(recorders, &recorder, &Ref<Recorder>::get);
  if (found == recorders.end()) return false;
  recorders.erase(found - recorders.begin());
  return true;
}

RF_BINDINGS(Tapes) {
  RefClass<Object>(module, "Object").def("__repr__", &Object::Describe);
  RefClass<Recorder>(module, "Recorder").def("start", Start).def("stop", Stop);
  RefClass<Tape, Recorder>(module, "Tape")
      .def(py::init([](bool is_persistent, bool watches_trainable) {
        return Hold(MakeRef<Tape>(is_persistent, watches_trainable));
      }))
      .def("watch", &Tape::Watch)
      .def("watched_resources", &Tape::watched_resources)
      .def("differentiate",
           [](Tape& tape, const std::vector<Value>& targets, const std::vector<Gradient>& seeds,
              const std::vector<Value>& sources) {
             return tape.Differentiate(targets, seeds, sources);
           });
  module.def("recorders", [] {
    const Recorders& recorders = ThreadState::Get().recorders;
    return std::vector(recorders.begin(), recorders.end());
  });
  module.def("set_recorders", [](const std::vector<Ref<Recorder>>& recorders) {
    ThreadState::Get().recorders = Recorders(recorders);
  });
  module.def("set_trainable", [](Value handle) { handle.set_trainable(true); });
  module.def("densify", Densify);
  module.def("python_gradient", [](py::object function) -> Ref<Object> {
    return MakeRef<PythonGradient>(std::move(function));
  });
}

}  // namespace

Gradient GradientFromPython(py::handle object) {
  if (object.is_none()) return {};
  if (!PyObject_TypeCheck(object.ptr(), indexed_slices.type())) return ToValue(object);
  const py::object dense_shape = object.attr("dense_shape");
  return {ToValue(object.attr("values")), ToValue(object.attr("indices")),
          dense_shape.is_none() ? Value() : ToValue(dense_shape)};
}

py::object GradientToPython(const Gradient& gradient) {
  if (!gradient.is_sparse()) return Wrap(gradient.values);
  return (*indexed_slices)(gradient.values, gradient.indices, gradient.dense_shape);
}

}  // namespace rillflow::python
