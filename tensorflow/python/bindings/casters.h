// Lets pybind11 functions take and return the core's types.
#pragma once

#include <pybind11/stl.h>

#include <memory>

#include "tensorflow/python/bindings/conversion.h"

namespace rillflow::python {

// The Python class of a reference-counted type. Functions take and return Ref<T> or T&.
template <typename T, typename... Bases>
using RefClass = py::class_<T, Bases..., std::shared_ptr<T>>;

// What a RefClass holds, and what its py::init must return.
template <typename T>
std::shared_ptr<T> Hold(Ref<T> ref) {
  return std::shared_ptr<T>(ref.release(), [](T* object) { object->DropReference(); });
}

// None, a tensor or IndexedSlices.
Gradient GradientFromPython(py::handle object);
py::object GradientToPython(const Gradient& gradient);

}  // namespace rillflow::python

namespace pybind11::detail {

#define RF_CASTER(Type, python_name, from_python, to_python)                        \
  template <>                                                                       \
  struct type_caster<rillflow::Type> {                                              \
    PYBIND11_TYPE_CASTER(rillflow::Type, const_name(python_name));                  \
    bool load(handle source, bool) {                                                \
      value = rillflow::python::from_python(source);                                \
      return true;                                                                  \
    }                                                                               \
    static handle cast(const rillflow::Type& source, return_value_policy, handle) { \
      return rillflow::python::to_python(source).inc_ref();                         \
    }                                                                               \
  };
RF_CASTER(Value, "Tensor", ToValue, Wrap)
RF_CASTER(Gradient, "Gradient", GradientFromPython, GradientToPython)
RF_CASTER(DType, "DType", DTypeFromPython, DTypeToPython)
RF_CASTER(Shape, "TensorShape", ShapeFromPython, ShapeToPython)
#undef RF_CASTER

template <typename T>
struct type_caster<rillflow::Ref<T>> {
  PYBIND11_TYPE_CASTER(rillflow::Ref<T>, make_caster<T>::name);
  bool load(handle source, bool convert) {
    if (source.is_none()) return true;
    make_caster<T> pointer;
    if (!pointer.load(source, convert)) return false;
    value = rillflow::Ref<T>::Share(cast_op<T*>(pointer));
    return true;
  }
  static handle cast(rillflow::Ref<T> source, return_value_policy, handle) {
    if (!source) return none().release();
    return pybind11::cast(rillflow::python::Hold(std::move(source))).release();
  }
};

}  // namespace pybind11::detail
