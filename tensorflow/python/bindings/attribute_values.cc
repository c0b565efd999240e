#include "tensorflow/python/bindings/attribute_values.h"

#include "tensorflow/core/graph/function.h"
#include "tensorflow/core/runtime/tracer.h"
#include "tensorflow/python/bindings/casters.h"
#include "tensorflow/python/bindings/numpy_arrays.h"

namespace rillflow::python {
namespace {

template <typename T>
T Checked(T number) {
  if (number == -1 && PyErr_Occurred()) throw py::error_already_set();
  return number;
}

AttrValue ItemFromPython(AttrKind kind, py::handle object) {
  switch (kind) {
    case AttrKind::kBool:
      if (!PyNumber_Check(object.ptr())) throw py::cast_error();
      return Checked(PyObject_IsTrue(object.ptr())) > 0;
    case AttrKind::kInt:
      return Checked(PyNumber_AsSsize_t(object.ptr(), PyExc_OverflowError));
    case AttrKind::kFloat:
      return Checked(PyFloat_AsDouble(object.ptr()));
    case AttrKind::kType:
      if (object.is_none()) throw py::cast_error();
      return DTypeFromPython(object);
    case AttrKind::kString:
      return TextOf(object);
    case AttrKind::kShape:
      return ShapeFromPython(object);
    case AttrKind::kTensor: {
      const TraceScope eagerly(nullptr);
      return HostTensor(ToValue(object));
    }
    default:
      if (object.is_none()) throw py::cast_error();
      return object.cast<Ref<Function>>();
  }
}

}  // namespace

AttrValue AttrFromPython(const AttrDef& attr, py::handle object) {
  try {
    if (!attr.is_list) return ItemFromPython(attr.kind, object);
    SmallVector<AttrValue, 8> items;
    for (py::handle item : object) items.push_back(ItemFromPython(attr.kind, item));
    return AttrValue::List(items);
  } catch (const py::error_already_set& error) {
    if (!error.matches(PyExc_TypeError)) throw;
  } catch (const py::cast_error&) {
  }
  Raise(PyExc_TypeError, StrCat("Expected ", attr.is_list ? "a list of " : "", attr.kind,
                                " for argument '", attr.name, "', not ", Brief(object), "."));
}

AttrValue PrivateAttrFromPython(py::handle object) {
  if (PyBool_Check(object.ptr())) return ItemFromPython(AttrKind::kBool, object);
  if (PyLong_Check(object.ptr())) return ItemFromPython(AttrKind::kInt, object);
  if (py::isinstance<Object>(object)) return object.cast<Ref<Object>>();
  return TextOf(object);
}

py::object AttrToPython(const AttrValue& value) {
  switch (value.kind()) {
    case AttrKind::kNone:
      return py::none();
    case AttrKind::kBool:
      return py::bool_(value.as_bool());
    case AttrKind::kInt:
      return py::int_(value.as_int());
    case AttrKind::kFloat:
      return py::float_(value.as_float());
    case AttrKind::kType:
      return py::cast(value.as_type());
    case AttrKind::kString:
      return py::bytes(value.as_string());
    case AttrKind::kShape:
      return ShapeToPython(value.as_shape());
    case AttrKind::kTensor:
      return Wrap(Value(value.as_tensor()));
    case AttrKind::kFunction:
      return py::cast(value.as_function());
    case AttrKind::kObject:
      return py::cast(Ref<Object>::Share(&value.as_object()));
    case AttrKind::kList:
      break;
  }
  py::list items;
  for (const AttrValue& item : value.as_list()) items.append(AttrToPython(item));
  return items;
}

}  // namespace rillflow::python
