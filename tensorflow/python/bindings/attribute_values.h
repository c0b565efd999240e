// Op attributes to and from Python.
#pragma once

#include "tensorflow/core/framework/signature.h"
#include "tensorflow/python/bindings/boundary.h"

namespace rillflow::python {

// Throws a TypeError that names the attribute if the object is of the wrong kind.
AttrValue AttrFromPython(const AttrDef& attr, py::handle object);

// For a private attribute, which has no declared kind: a bool, an int, a string or a core object.
AttrValue PrivateAttrFromPython(py::handle object);

// Strings come as bytes.
py::object AttrToPython(const AttrValue& value);

}  // namespace rillflow::python
