// The fast path of tf.function: from Python arguments to a traced function that suits them.
#include <Python.h>
#include <structmember.h>

#include <algorithm>

#include "tensorflow/core/graph/function.h"
#include "tensorflow/core/runtime/apply.h"
#include "tensorflow/python/bindings/casters.h"
#include "tensorflow/python/bindings/numpy_arrays.h"

namespace rillflow::python {
namespace {

bool runs_eagerly = false;
// Tells apart the places in a distribution strategy, each of which has its own traces.
thread_local int64_t call_context = 0;

// A function with the values that it captured.
class Closure {
 public:
  Closure(const Ref<Function>& function, std::vector<Value> captured)
      : function_(function),
        op_(GetOp(function->is_stateful() ? "StatefulPartitionedCall" : "PartitionedCall")),
        captured_(std::move(captured)) {
    std::vector<DType> dtypes;
    for (Output output : function->outputs()) dtypes.push_back(output.info().dtype);
    attrs_ = {{"Tout", AttrValue::ListOf(dtypes)}, {"f", function}};
  }

  DType input_dtype(int i) const { return function_->inputs()[i].info().dtype; }

  // Whether a variable is passed twice, or is passed and also captured. A trace with a placeholder
  // for it would split its gradient.
  bool HasAliases(ValueSpan inputs) const {
    SmallVector<ValueId, 16> handles;
    for (ValueSpan values : {inputs, ValueSpan(captured_)}) {
      for (const Value& value : values) {
        if (value.dtype() == DType::kResource) handles.push_back(value.id());
      }
      if (handles.empty()) return false;
    }
    std::ranges::sort(handles);
    return std::ranges::adjacent_find(handles) != handles.end();
  }

  Values Call(Values inputs) const {
    inputs.append(captured_);
    return Apply(op_, inputs, attrs_);
  }

 private:
  Ref<Function> function_;
  const OpDef& op_;
  std::vector<Value> captured_;
  Attrs attrs_;
};

// How to call a closure for arguments of one kind.
struct Shortcut {
  std::shared_ptr<Closure> closure;
  // For each input, its place among the arguments' tensors.
  std::vector<int> order;
};

// Sums up a call's arguments in a key that is equal only for calls that one trace can serve.
// Objects of unknown classes count by address, which Python must approve before it keeps the key.
class ArgumentKey {
 public:
  ArgumentKey() {
    if (call_context) Append('c', call_context);
  }

  // False if the arguments cannot be summed up.
  bool Add(PyObject* object, int depth = 0) {
    PyTypeObject* type = Py_TYPE(object);
    if (IsTensor(object))
      return AddTensor('t', object, Unwrap(object).dtype(), Unwrap(object).shape());
    if (type == &PyTuple_Type || type == &PyList_Type) return AddItems(object, depth);
    if (type == &PyDict_Type) return AddEntries(object, depth);
    if (object == Py_None || type == &PyBool_Type) return Append('a', object);
    if (type == &PyFloat_Type) return Append('f', PyFloat_AS_DOUBLE(object));
    if (type == &PyLong_Type) {
      int overflow;
      return Append('i', PyLong_AsLongLongAndOverflow(object, &overflow)) && !overflow;
    }
    if (type == &PyUnicode_Type && PyUnicode_IS_ASCII(object)) {
      const std::string_view text = TextOf(object);
      Append('s', text.size());
      bytes.append(text);
      return true;
    }
    if (IsNumpyArray(object)) return AddTensor('t', object, NumpyDType(object), NumpyShape(object));
    if (const Value handle = VariableHandle(object)) {
      const Contents contents = handle.info().contents;
      return contents.size() == 1 && AddTensor(handle.is_trainable() ? 'v' : 'u', object,
                                               contents[0].dtype, contents[0].shape);
    }
    // A composite that never changes, such as an iterator, may stand for itself by a tuple.
    static PyObject* summary_name = PyUnicode_InternFromString("_call_summary");
    if (_PyType_Lookup(type, summary_name) && depth <= kDeepest) {
      return Append('c', type) && Add(py::getattr(object, summary_name).ptr(), depth + 1);
    }
    unknown.push_back(object);
    return Append('a', object);
  }

  SmallVector<char, 256> bytes;
  SmallVector<py::object, 8> tensors;
  SmallVector<py::handle, 4> unknown;
  // Whether the tensors are in the order in which Python flattens them.
  bool is_ordered = true;

 private:
  template <typename T>
  bool Append(char tag, const T& value) {
    bytes.push_back(tag);
    bytes.append({reinterpret_cast<const char*>(&value), sizeof value});
    return true;
  }

  bool AddTensor(char tag, PyObject* object, DType dtype, const Shape& shape) {
    tensors.push_back(py::reinterpret_borrow<py::object>(object));
    Append(tag, dtype);
    for (int64_t size : shape.dims()) Append('x', size);
    return shape.has_rank();
  }

  bool AddItems(PyObject* sequence, int depth) {
    Append(PyList_Check(sequence) ? '[' : '(',
           static_cast<int>(PySequence_Fast_GET_SIZE(sequence)));
    for (Py_ssize_t i = 0; i < PySequence_Fast_GET_SIZE(sequence); ++i) {
      if (depth > kDeepest || !Add(PySequence_Fast_GET_ITEM(sequence, i), depth + 1)) return false;
    }
    return true;
  }

  bool AddEntries(PyObject* dict, int depth) {
    is_ordered = false;
    Append('{', PyDict_GET_SIZE(dict));
    PyObject *name, *value;
    for (Py_ssize_t position = 0; PyDict_Next(dict, &position, &name, &value);) {
      if (depth > kDeepest || !Add(name, depth + 1) || !Add(value, depth + 1)) return false;
    }
    return true;
  }

  static constexpr int kDeepest = 32;
};

struct DispatcherObject {
  PyObject_HEAD long long calls;
};

// `entry` is the shortcut, and what packs its results: None for a single tensor. Gives null if
// the shortcut does not suit these arguments after all.
py::object TakeShortcut(const py::object& entry, const ArgumentKey& key) {
  const auto& shortcut = *static_cast<const Shortcut*>(
      PyCapsule_GetPointer(PyTuple_GET_ITEM(entry.ptr(), 0), nullptr));
  Values inputs;
  for (int place : shortcut.order) {
    const py::object& source = key.tensors[place];
    const DType dtype = shortcut.closure->input_dtype(inputs.size());
    const bool wants_handle = dtype == DType::kResource && !IsTensor(source);
    inputs.push_back(wants_handle ? VariableHandle(source) : ToValue(source, dtype));
  }
  if (shortcut.closure->HasAliases(inputs)) return {};
  Values outputs = shortcut.closure->Call(std::move(inputs));
  const py::handle pack = PyTuple_GET_ITEM(entry.ptr(), 1);
  return pack.is_none() ? Wrap(std::move(outputs[0])) : pack(WrapList(outputs));
}

PyObject* Dispatch(PyObject* object, PyObject* arguments, PyObject* keywords) {
  return Guard([&]() -> py::object {
    static PyObject* shortcuts_name = PyUnicode_InternFromString("_shortcuts");
    const py::handle self(object);
    ++reinterpret_cast<DispatcherObject*>(object)->calls;
    const bool has_keywords = keywords && PyDict_GET_SIZE(keywords) > 0;
    ArgumentKey key;
    py::object summary = py::none();
    if (!runs_eagerly && key.Add(arguments) && (!has_keywords || key.Add(keywords))) {
      const py::bytes bytes(key.bytes.data(), key.bytes.size());
      if (PyObject* entry = PyDict_GetItem(py::getattr(self, shortcuts_name).ptr(), bytes.ptr())) {
        py::object result = TakeShortcut(py::reinterpret_borrow<py::object>(entry), key);
        if (result) return result;
      }
      summary = py::make_tuple(bytes, std::vector(key.tensors.begin(), key.tensors.end()),
                               std::vector(key.unknown.begin(), key.unknown.end()), key.is_ordered);
    }
    return self.attr("_call_slowly")(py::handle(arguments),
                                     has_keywords ? py::handle(keywords) : py::dict(), summary);
  });
}

PyMemberDef dispatcher_members[] = {
    {"_calls", T_LONGLONG, offsetof(DispatcherObject, calls), READONLY}, {}};

RF_BINDINGS(FunctionCalls) {
  PyType_Slot slots[] = {
      {Py_tp_call, reinterpret_cast<void*>(Dispatch)}, {Py_tp_members, dispatcher_members}, {}};
  PyType_Spec spec = {"tensorflow.python.bindings._core.Dispatcher", sizeof(DispatcherObject), 0,
                      Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};
  module.attr("Dispatcher") = Own(PyType_FromSpec(&spec));
  py::class_<Closure, std::shared_ptr<Closure>>(module, "Closure")
      .def(py::init<const Ref<Function>&, std::vector<Value>>())
      .def("__call__",
           [](const Closure& closure, const std::vector<Value>& inputs) {
             return WrapList(closure.Call(Values(inputs)));
           })
      .def("shortcut", [](std::shared_ptr<Closure> closure, std::vector<int> order) {
        return py::capsule(new Shortcut{std::move(closure), std::move(order)},
                           [](void* shortcut) { delete static_cast<Shortcut*>(shortcut); });
      });
  module.def("call_context", [] { return call_context; });
  module.def("set_call_context", [](int64_t context) { call_context = context; });
  module.def("functions_run_eagerly", [] { return runs_eagerly; });
  module.def("run_functions_eagerly", [](bool enabled) { runs_eagerly = enabled; });

  // The part of a graph that computes one value, from the placeholders that it depends on.
  module.def("isolate", [](const Value& value) {
    RF_REQUIRE(value.is_symbolic(), "only a symbolic tensor belongs to a graph");
    const Ref<Graph> graph = value.graph();
    std::vector<Output> inputs;
    std::vector<Value> placeholders;
    const Function whole("isolated", graph, {}, {value.output()}, {});
    for (Node* node : whole.nodes()) {
      if (node->op->name != "Placeholder") continue;
      inputs.push_back({node, 0});
      placeholders.push_back(Value(graph, inputs.back()));
    }
    return std::pair(MakeRef<Function>("isolated", graph, inputs, std::vector{value.output()},
                                       std::span<Node* const>()),
                     placeholders);
  });
}

}  // namespace
}  // namespace rillflow::python
