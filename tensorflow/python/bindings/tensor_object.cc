#include "tensorflow/python/bindings/tensor_object.h"

#include <structmember.h>

#include "tensorflow/core/graph/graph.h"
#include "tensorflow/core/runtime/apply.h"
#include "tensorflow/core/runtime/context.h"
#include "tensorflow/python/bindings/numpy_arrays.h"

namespace rillflow::python {
namespace {

PythonName eager_tensor("framework.tensor", "EagerTensor");
PythonName symbolic_tensor("framework.symbolic_tensor", "SymbolicTensor");

TensorObject& Self(PyObject* object) { return *reinterpret_cast<TensorObject*>(object); }

// Freed tensor objects, kept for reuse under the GIL.
PyObject* spare_objects[64];
int spare_count = 0;

void Deallocate(PyObject* object) {
  PyTypeObject* type = Py_TYPE(object);
  PyObject_GC_UnTrack(object);
  if (Self(object).weak_references) PyObject_ClearWeakRefs(object);
  Py_CLEAR(Self(object).dict);
  Self(object).value.~Value();
  if (type->tp_dealloc == Deallocate && spare_count < std::ssize(spare_objects)) {
    spare_objects[spare_count++] = object;
  } else {
    type->tp_free(object);
  }
  Py_DECREF(type);
}

// A tensor of one of our own two classes, without its value.
PyObject* AllocateTensor(PyTypeObject* type) {
  // They add no state, so Python's general deallocator for subclasses has nothing to do.
  type->tp_dealloc = Deallocate;
  if (spare_count == 0) return type->tp_alloc(type, 0);
  PyObject* object = PyObject_Init(spare_objects[--spare_count], type);
  PyObject_GC_Track(object);
  return object;
}

int Traverse(PyObject* object, visitproc visit, void* arg) {
  Py_VISIT(Self(object).dict);
  Py_VISIT(Py_TYPE(object));
  return 0;
}

int Clear(PyObject* object) {
  Py_CLEAR(Self(object).dict);
  return 0;
}

// A getter, or a method without arguments, from a function of the value.
template <auto kRead, typename Unused = void*>
PyObject* Reader(PyObject* object, Unused) {
  return Guard([&] { return kRead(Unwrap(object)); });
}

py::object GetDType(const Value& value) {
  return py::reinterpret_borrow<py::object>(DTypeToPython(value.dtype()));
}
py::object GetShape(const Value& value) { return ShapeToPython(value.shape()); }
py::object GetDims(const Value& value) { return DimsToPython(value.shape()); }
py::object GetId(const Value& value) { return py::int_(value.id()); }

py::object GetRank(const Value& value) {
  if (!value.shape().has_rank()) return py::none();
  return py::int_(value.shape().rank());
}

py::object GetDevice(const Value& value) {
  return py::str(value.is_symbolic() ? value.output().node->device : value.device()->name());
}

py::object CopyToNumpy(const Value& value) {
  return TensorToNumpy(HostTensor(value), /*copy=*/true);
}
py::object ViewAsNumpy(const Value& value) {
  return TensorToNumpy(HostTensor(value), /*copy=*/false);
}

// The buffer is that of a read-only NumPy view, which keeps the data alive.
int GetBuffer(PyObject* object, Py_buffer* buffer, int flags) {
  buffer->obj = nullptr;
  const auto view = py::reinterpret_steal<py::object>(Guard([&] {
    const Value& value = Unwrap(object);
    if (value.is_symbolic() || !kPlainData.contains(value.dtype())) {
      Raise(PyExc_BufferError, "Only an eager tensor of numbers can be viewed as a buffer.");
    }
    return ViewAsNumpy(value);
  }));
  return view ? PyObject_GetBuffer(view.ptr(), buffer, flags) : -1;
}

PyGetSetDef properties[] = {
    {"dtype", Reader<GetDType>, nullptr, "The type of the elements."},
    {"shape", Reader<GetShape>, nullptr, "The static shape, as a TensorShape."},
    {"ndim", Reader<GetRank>, nullptr, "The number of axes, or None if that is unknown."},
    {"device", Reader<GetDevice>, nullptr, "The name of the device that holds it."},
    {"_dims", Reader<GetDims>},
    {"_id", Reader<GetId>},
    {"__dict__", PyObject_GenericGetDict, PyObject_GenericSetDict},
    {}};

PyMethodDef methods[] = {{"_numpy_copy", Reader<CopyToNumpy, PyObject*>, METH_NOARGS},
                         {"_numpy_view", Reader<ViewAsNumpy, PyObject*>, METH_NOARGS},
                         {}};

PyMemberDef members[] = {
    {"__dictoffset__", T_PYSSIZET, offsetof(TensorObject, dict), READONLY},
    {"__weaklistoffset__", T_PYSSIZET, offsetof(TensorObject, weak_references), READONLY},
    {}};

PyObject* RefuseNew(PyTypeObject*, PyObject*, PyObject*) {
  PyErr_SetString(PyExc_TypeError, "A Tensor cannot be constructed directly. Use tf.constant.");
  return nullptr;
}

RF_BINDINGS(Tensors) {
  PyType_Slot slots[] = {{Py_tp_new, reinterpret_cast<void*>(RefuseNew)},
                         {Py_tp_dealloc, reinterpret_cast<void*>(Deallocate)},
                         {Py_tp_traverse, reinterpret_cast<void*>(Traverse)},
                         {Py_tp_clear, reinterpret_cast<void*>(Clear)},
                         {Py_mp_subscript, reinterpret_cast<void*>(Subscript)},
                         {Py_bf_getbuffer, reinterpret_cast<void*>(GetBuffer)},
                         {Py_tp_getset, properties},
                         {Py_tp_methods, methods},
                         {Py_tp_members, members},
                         {}};
  PyType_Spec spec = {"tensorflow.python.bindings._core.TensorBase", sizeof(TensorObject), 0,
                      Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC, slots};
  operand_type = MakeOperandType();
  const py::handle operand(reinterpret_cast<PyObject*>(operand_type));
  const py::handle tensor = Own(PyType_FromSpecWithBases(&spec, operand.ptr())).release();
  tensor_type = reinterpret_cast<PyTypeObject*>(tensor.ptr());
  module.attr("Operand") = operand;
  module.attr("TensorBase") = tensor;
}

}  // namespace

PyTypeObject* operand_type = nullptr;
PyTypeObject* tensor_type = nullptr;

py::object Wrap(Value value) {
  if (!value) return py::none();
  PyTypeObject* type = value.is_symbolic() ? symbolic_tensor.type() : eager_tensor.type();
  py::object object = Own(AllocateTensor(type));
  new (&Self(object.ptr()).value) Value(std::move(value));
  return object;
}

py::object WrapList(ValueSpan values) {
  py::object list = Own(PyList_New(values.size()));
  for (size_t i = 0; i < values.size(); ++i)
    PyList_SET_ITEM(list.ptr(), i, Wrap(values[i]).release().ptr());
  return list;
}

Tensor HostTensor(const Value& value) { return TensorOn(HostDevice(), value); }

}  // namespace rillflow::python
