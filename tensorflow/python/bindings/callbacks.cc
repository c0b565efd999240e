// Python functions that the core calls: from kernels, and after each op.
#include "tensorflow/core/ops/callbacks/callback.h"
#include "tensorflow/core/runtime/tracer.h"
#include "tensorflow/python/bindings/casters.h"
#include "tensorflow/python/bindings/interpreter_lock.h"

namespace rillflow::python {
namespace {

PythonName status_of("callbacks.failures", "status_of");

// Calls function(inputs) eagerly, for a list of tensors.
class PythonCallback : public Callback {
 public:
  explicit PythonCallback(py::object function) : function_(std::move(function)) {}

  py::handle function() const { return *function_; }

  std::vector<Tensor> Call(std::span<const Tensor> inputs) override {
    const InterpreterLock gil;
    const TraceScope eagerly(nullptr);
    try {
      py::list arguments;
      for (const Tensor& input : inputs) arguments.append(Wrap(Value(input)));
      std::vector<Tensor> results;
      for (py::handle result : function()(arguments))
        results.push_back(HostTensor(ToValue(result)));
      return results;
    } catch (const py::error_already_set& error) {
      // KeyboardInterrupt and SystemExit are no failures of the op.
      if (!error.matches(PyExc_Exception)) throw;
      const py::object trace = error.trace() ? error.trace() : py::none();
      const auto [code, text] =
          (*status_of)(error.value(), trace).cast<std::pair<int, std::string>>();
      Throw(static_cast<Code>(code), text);
    }
  }

 private:
  SharedObject function_;
};

// Calls function(op_name, inputs, outputs) after each op that could have a gradient.
class Observer : public Recorder {
 public:
  explicit Observer(py::object function) : function_(std::move(function)) {}

  bool Wants(ValueSpan) override { return true; }

  void Record(const OpDef& op, const Attrs&, ValueSpan inputs, ValueSpan outputs) override {
    const InterpreterLock gil;
    const RecorderScope unrecorded;
    (*function_)(op.name, WrapList(inputs), WrapList(outputs));
  }

 private:
  SharedObject function_;
};

RF_BINDINGS(Callbacks) {
  module.def("callback", [](py::object function) -> Ref<Object> {
    return MakeRef<PythonCallback>(std::move(function));
  });
  module.def("callback_to_variant", [](py::object function) {
    return Value(Tensor::OfObject(DType::kVariant, MakeRef<PythonCallback>(std::move(function))));
  });
  module.def("callback_from_variant", [](const Value& variant) {
    return variant.tensor().object<PythonCallback>("a Python function").function();
  });
  module.def("observer", [](py::object function) -> Ref<Recorder> {
    return MakeRef<Observer>(std::move(function));
  });
}

}  // namespace
}  // namespace rillflow::python
