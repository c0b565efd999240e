// The Python callable of an op, made from its record: there is no binding code per op.
#include <Python.h>
#include <structmember.h>

#include <algorithm>

#include "tensorflow/core/runtime/apply.h"
#include "tensorflow/core/runtime/context.h"
#include "tensorflow/python/bindings/attribute_values.h"
#include "tensorflow/python/bindings/conversion.h"
#include "tensorflow/python/bindings/numpy_arrays.h"

namespace rillflow::python {
namespace {

struct OpCallObject {
  PyObject_HEAD vectorcallfunc vectorcall;
  const OpDef* op;
  // Interned: the inputs, the attributes, and "name".
  PyObject* keywords;
  // Makes the named tuple of an op with several outputs. Null until it is needed.
  PyObject* make_result;
};

PyTypeObject* op_call_type = nullptr;
PythonName last_operation("graph.operation", "last_operation");

// The arguments of one call, turned into inputs and attributes.
class Invocation {
 public:
  Invocation(const OpCallObject& call, PyObject* const* arguments, Py_ssize_t positional,
             PyObject* keywords)
      : op_(*call.op), slots_(PyTuple_GET_SIZE(call.keywords), nullptr) {
    if (positional >= slots_.size()) Fail("got too many arguments");
    std::copy_n(arguments, positional, slots_.data());
    for (Py_ssize_t i = 0; keywords && i < PyTuple_GET_SIZE(keywords); ++i) {
      AddKeyword(call.keywords, PyTuple_GET_ITEM(keywords, i), arguments[positional + i]);
    }
    ReadAttrs();
    ReadInputs();
  }

  Values Run() const {
    PyObject* name = slots_.back();
    return Apply(op_, inputs_, attrs_, name && name != Py_None ? TextOf(name) : "");
  }

  // How many outputs an output argument has.
  int64_t Count(const ArgDef& output) const {
    if (!output.is_list()) return 1;
    const AttrDef& attr = op_.attrs[output.length_attr];
    for (int i = 0; i < op_.inputs.size(); ++i) {
      if (op_.inputs[i].length_attr == output.length_attr) return counts_[i];
    }
    const AttrValue& length = OpContext(op_, attrs_).attr(attr.name);
    return attr.is_list ? length.as_list().size() : length.as_int();
  }

 private:
  struct Operand {
    PyObject* object;
    const ArgDef* argument;
  };

  template <typename... Args>
  [[noreturn]] void Fail(const Args&... message) const {
    Raise(PyExc_TypeError, StrCat(op_.name, " ", message..., "."));
  }

  void AddKeyword(PyObject* known, PyObject* keyword, PyObject* value) {
    PyObject** names = PySequence_Fast_ITEMS(known);
    int slot = std::find(names, names + slots_.size(), keyword) - names;
    if (slot == slots_.size()) {
      const std::string_view text = TextOf(keyword);
      if (text.starts_with('_'))
        return void(attrs_.Set(Intern(text), PrivateAttrFromPython(value)));
      slot =
          std::find_if(names, names + slot, [&](PyObject* name) { return TextOf(name) == text; }) -
          names;
      if (slot == slots_.size()) Fail("has no argument '", text, "'");
    }
    if (slots_[slot]) Fail("got two values for '", TextOf(keyword), "'");
    slots_[slot] = value;
  }

  void ReadAttrs() {
    for (int i = 0; i < op_.attrs.size(); ++i) {
      const AttrDef& attr = op_.attrs[i];
      PyObject* given = slots_[op_.inputs.size() + i];
      const bool is_optional = attr.is_inferred || attr.default_value.kind() != AttrKind::kNone;
      if (!given && !is_optional) Fail("needs the argument '", attr.name, "'");
      if (!given || (given == Py_None && is_optional)) continue;
      AttrValue value = AttrFromPython(attr, given);
      if (value.kind() == AttrKind::kType) types_[i] = value.as_type();
      attrs_.Set(attr.name, std::move(value));
    }
  }

  // Tensors are converted first, since plain data takes its dtype from them.
  void ReadInputs() {
    SmallVector<Operand, 6> operands;
    SmallVector<py::object, 1> lists;
    for (int i = 0; const ArgDef& argument : op_.inputs) {
      PyObject* object = slots_[i++];
      if (!object) Fail("needs the argument '", argument.name, "'");
      if (!argument.is_list()) {
        operands.push_back({object, &argument});
        continue;
      }
      if (!PyList_Check(object) && !PyTuple_Check(object)) {
        Fail("expects a list for '", argument.name, "', not ", Brief(object));
      }
      lists.push_back(Own(PySequence_Tuple(object)));
      counts_.resize(op_.inputs.size(), 1);
      counts_[i - 1] = PyTuple_GET_SIZE(lists.back().ptr());
      for (py::handle item : lists.back()) operands.push_back({item.ptr(), &argument});
    }
    for (const Operand& operand : operands)
      inputs_.push_back(Bound(operand, TensorLikeToValue(operand.object)));
    for (int i = 0; i < operands.size(); ++i) {
      if (!inputs_[i]) inputs_[i] = Bound(operands[i], DataToValue(operands[i]));
    }
    if (lists.size() > 1) NameLengths();
  }

  Value Bound(const Operand& operand, Value value) {
    const int attr = operand.argument->type_attr;
    if (value && attr >= 0 && types_[attr] == DType::kInvalid) types_[attr] = value.dtype();
    return value;
  }

  static bool ListsTensor(PyObject* object) {
    if (!PyList_Check(object) && !PyTuple_Check(object)) return false;
    PyObject** items = PySequence_Fast_ITEMS(object);
    return std::any_of(items, items + PySequence_Fast_GET_SIZE(object),
                       [](PyObject* item) { return IsTensor(item); });
  }

  Value DataToValue(const Operand& operand) const {
    const int index = operand.argument->type_attr;
    if (index < 0) return ToValue(operand.object, operand.argument->dtype);
    if (types_[index] != DType::kInvalid) return ToValue(operand.object, types_[index]);
    const AttrDef& attr = op_.attrs[index];
    Value value = ToValue(operand.object);
    if (attr.allowed_types.contains(value.dtype())) return value;
    // Indices and axes may come as an empty list, as any kind of integer, or as a list of any
    // tensors.
    const bool is_empty = value.shape().num_elements() == 0;
    const bool is_index =
        !attr.allowed_types.contains(DType::kInt8) && !attr.allowed_types.contains(DType::kFloat32);
    if (!is_empty && !kIntegers.contains(value.dtype()) &&
        !(is_index && ListsTensor(operand.object)))
      return value;
    for (DType dtype : {is_empty ? DType::kInt32 : DType::kInt64, DType::kInt64, DType::kInt32}) {
      if (attr.allowed_types.contains(dtype)) return ToValue(operand.object, dtype);
    }
    return value;
  }

  // With several lists, the core needs to be told where each ends.
  void NameLengths() {
    for (int i = 0, first = 0; i < op_.inputs.size(); first += counts_[i++]) {
      if (!op_.inputs[i].is_list()) continue;
      const AttrDef& attr = op_.attrs[op_.inputs[i].length_attr];
      SmallVector<DType, 8> dtypes;
      for (int k = 0; k < counts_[i]; ++k) dtypes.push_back(inputs_[first + k].dtype());
      const AttrValue* earlier = attrs_.Find(attr.name);
      if (!earlier) {
        attrs_.Set(attr.name, attr.is_list ? AttrValue::ListOf(dtypes) : AttrValue(counts_[i]));
      } else if ((attr.is_list ? earlier->as_list().size() : earlier->as_int()) != counts_[i]) {
        Raise(PyExc_ValueError, StrCat(op_.name, ": '", op_.inputs[i].name, "' has ", counts_[i],
                                       " items, but ", attr.name, " is ", *earlier, "."));
      }
    }
  }

  const OpDef& op_;
  SmallVector<PyObject*, 16> slots_;
  DType types_[Signature::kMostAttrs] = {};
  Dims counts_;
  Values inputs_;
  Attrs attrs_;
};

py::handle ResultMaker(OpCallObject& call) {
  if (!call.make_result) {
    py::list fields;
    for (const ArgDef& output : call.op->outputs) fields.append(py::str(output.name));
    const py::object type =
        py::module_::import("collections")
            .attr("namedtuple")(py::str(call.op->name), fields, py::arg("rename") = true);
    call.make_result = py::object(type.attr("_make")).release().ptr();
  }
  return call.make_result;
}

PyObject* CallOp(PyObject* self, PyObject* const* arguments, size_t count, PyObject* keywords) {
  return Guard([&]() -> py::object {
    OpCallObject& call = *reinterpret_cast<OpCallObject*>(self);
    const std::vector<ArgDef>& declared = call.op->outputs;
    const Invocation invocation(call, arguments, PyVectorcall_NARGS(count), keywords);
    Values outputs = invocation.Run();
    if (declared.empty()) return ThreadState::Get().tracer ? (*last_operation)() : py::none();
    if (declared.size() == 1)
      return declared[0].is_list() ? WrapList(outputs) : Wrap(std::move(outputs[0]));
    py::list results;
    for (const Value* next = outputs.data(); const ArgDef& output : declared) {
      const size_t size = invocation.Count(output);
      results.append(output.is_list() ? WrapList(std::span(next, size)) : Wrap(*next));
      next += size;
    }
    return ResultMaker(call)(results);
  });
}

// These objects are made once per op and never freed.
py::object FindOpCall(std::string_view name) {
  const OpDef* op = FindOp(name);
  if (!op) return py::none();
  py::list keywords;
  auto add = [&](std::string_view keyword) {
    keywords.append(Own(PyUnicode_InternFromString(std::string(keyword).c_str())));
  };
  for (const ArgDef& input : op->inputs) add(input.name);
  for (const AttrDef& attr : op->attrs) add(attr.name);
  add("name");
  py::object object = Own(op_call_type->tp_alloc(op_call_type, 0));
  auto& call = *reinterpret_cast<OpCallObject*>(object.ptr());
  call.vectorcall = CallOp;
  call.op = op;
  call.keywords = py::tuple(keywords).release().ptr();
  return object;
}

PyObject* Describe(PyObject* self) {
  return Guard([&] {
    return py::str(StrCat("<op ", reinterpret_cast<OpCallObject*>(self)->op->name, ">"));
  });
}

PyMemberDef op_call_members[] = {
    {"__vectorcalloffset__", T_PYSSIZET, offsetof(OpCallObject, vectorcall), READONLY},
    {"keywords", T_OBJECT, offsetof(OpCallObject, keywords), READONLY},
    {}};

RF_BINDINGS(OpCalls) {
  PyType_Slot slots[] = {{Py_tp_call, reinterpret_cast<void*>(PyVectorcall_Call)},
                         {Py_tp_repr, reinterpret_cast<void*>(Describe)},
                         {Py_tp_members, op_call_members},
                         {}};
  PyType_Spec spec = {"tensorflow.python.bindings._core.OpCall", sizeof(OpCallObject), 0,
                      Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL | Py_TPFLAGS_IMMUTABLETYPE |
                          Py_TPFLAGS_DISALLOW_INSTANTIATION,
                      slots};
  op_call_type = reinterpret_cast<PyTypeObject*>(Own(PyType_FromSpec(&spec)).release().ptr());
  module.def("find_op", FindOpCall);
  module.def("op_names", [] {
    py::list names;
    for (const OpDef* op : AllOps()) names.append(py::str(op->name));
    return names;
  });
}

}  // namespace
}  // namespace rillflow::python
