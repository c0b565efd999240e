// What the registry knows of an op, for tools and tests that work on every op.
#include "tensorflow/core/framework/op.h"
#include "tensorflow/python/bindings/attribute_values.h"
#include "tensorflow/python/bindings/casters.h"

namespace rillflow::python {
namespace {

using namespace pybind11::literals;

py::dict DescribeInput(const OpDef& op, const ArgDef& input) {
  const auto attr_name = [&](int index) -> py::object {
    if (index < 0) return py::none();
    return py::str(op.attrs[index].name);
  };
  return py::dict("name"_a = input.name,
                  "dtype"_a = input.dtype == DType::kInvalid ? py::none() : py::cast(input.dtype),
                  "type_attr"_a = attr_name(input.type_attr),
                  "length_attr"_a = attr_name(input.length_attr));
}

py::dict DescribeAttr(const AttrDef& attr) {
  std::vector<DType> types;
  for (int number = 1; attr.kind == AttrKind::kType && number < kNumDTypes; ++number) {
    const DType dtype = DTypeFromNumber(number);
    if (attr.allowed_types.contains(dtype)) types.push_back(dtype);
  }
  return py::dict("name"_a = attr.name, "kind"_a = ToString(attr.kind), "is_list"_a = attr.is_list,
                  "is_inferred"_a = attr.is_inferred,
                  "default"_a = AttrToPython(attr.default_value), "types"_a = types,
                  "strings"_a = attr.allowed_strings);
}

py::dict DescribeOp(std::string_view name) {
  const OpDef& op = GetOp(name);
  py::list inputs, attrs;
  for (const ArgDef& input : op.inputs) inputs.append(DescribeInput(op, input));
  for (const AttrDef& attr : op.attrs) attrs.append(DescribeAttr(attr));
  return py::dict("inputs"_a = inputs, "attrs"_a = attrs, "does_io"_a = op.has(kDoesIo));
}

RF_BINDINGS(Signatures) { module.def("describe_op", DescribeOp); }

}  // namespace
}  // namespace rillflow::python
