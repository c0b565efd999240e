#include "tensorflow/core/formats/graphs/node_reader.h"

#include <algorithm>

#include "tensorflow/core/formats/graphs/saved_gradients.h"
#include "tensorflow/core/framework/io_permission.h"

namespace rillflow {
namespace {

// Transforms add inputs to calls and loops, so the length of an op's only list must stay unsaid.
bool IsImplied(const OpDef& op, int attr) {
  bool is_length = false, has_other_list = false;
  for (const ArgDef& input : op.inputs) {
    is_length |= input.length_attr == attr;
    has_other_list |= input.is_list() && input.length_attr != attr;
    if (input.type_attr == attr && !input.is_list()) return true;
  }
  return is_length && !has_other_list;
}

// The file knows the shapes that the user declared. Plans infer shapes again, without these.
void RefineShapes(Node& node, const std::vector<Shape>& shapes) {
  for (int i = 0; i < std::min(shapes.size(), node.outputs.size()); ++i) {
    ValueInfo& info = node.outputs[i];
    if (kObjects.contains(info.dtype) || !Compatible(info.shape, shapes[i])) continue;
    info.shape = MergeShapes(info.shape, shapes[i]);
  }
}

std::string TensorKey(const InputName& name) { return StrCat(name.node, ":", name.index); }

}  // namespace

const OpDef* FindPublicOp(std::string_view name) {
  return name.starts_with('_') ? nullptr : FindOp(name);
}

bool NodeReader::IsGiven(const InputName& name) const {
  return !given_.empty() && name.output.empty() && given_.contains(TensorKey(name));
}

Value NodeReader::Find(std::string_view tensor_name) const {
  const InputName name(tensor_name);
  if (IsGiven(name)) return given_.at(TensorKey(name));
  const auto found = nodes_.find(name.node);
  RF_REQUIRE(found != nodes_.end(), "there is no tensor named '", tensor_name, "'");
  Node& node = *found->second;
  int64_t first = 0, count = node.outputs.size();
  if (const auto call = output_names_.find(&node);
      call != output_names_.end() && !name.output.empty()) {
    first = std::ranges::find(call->second, name.output) - call->second.begin();
    count = first < count;
  } else if (!name.output.empty() && node.op->outputs.size() > 1) {
    const Dims counts = OutputCounts(node);
    int argument = 0;
    for (; argument < counts.size() && node.op->outputs[argument].name != name.output; ++argument) {
      first += counts[argument];
    }
    count = argument < counts.size() ? counts[argument] : 0;
  }
  RF_REQUIRE(name.index < count, "the op ", node.op->name, " has no output '", tensor_name, "'");
  return Value(ThreadState::Get().tracer->graph(), {&node, static_cast<int>(first + name.index)});
}

Attrs NodeReader::ReadAttrs(const NodeProto* proto, const OpDef& op, ValueSpan inputs) {
  Attrs attrs;
  // Branches and loop bodies end with their node's inputs. Those of a dataset need not.
  const bool passes_inputs = !op.inputs.empty() && op.inputs.back().is_list();
  auto find = [&](std::string_view name) {
    return source_.FindFunction(name, passes_inputs ? inputs : ValueSpan());
  };
  // In the record's order, which tells the branches of an If apart.
  for (int i = 0; i < op.attrs.size(); ++i) {
    const AttrProto* value = FindAttr(proto, op.attrs[i].name);
    if (value && !IsImplied(op, i)) attrs.Set(op.attrs[i].name, AttrFromProto(value, find));
  }
  // Private attributes are never taken from a file.
  ForEachAttr(proto, [&](std::string_view name, const AttrProto*) {
    if (!name.starts_with('_') && op.FindAttr(name) < 0) {
      Throw(Code::kUnimplemented, op.name, ": the attribute ", name, " is not supported");
    }
  });
  if (const AttrProto* type = FindAttr(proto, kGradientTypeAttr)) {
    const Ref<Object> gradient = source_.FindGradient(FromField(tensorflow_AttrValue_s(type)));
    if (gradient) attrs.Set(kGradientAttr, gradient);
  }
  if (op.has(kDoesIo) && source_.permission) {
    if (!op.cpu) Throw(Code::kPermissionDenied, op.name, ": its I/O cannot be confined");
    attrs.Set(kPermissionAttr, source_.permission);
  }
  if (op.FindAttr("shared_name") >= 0) NameResource(proto, op, attrs);
  return attrs;
}

void NodeReader::NameResource(const NodeProto* proto, const OpDef& op, Attrs& attrs) const {
  const OpContext context(op, attrs);
  const AttrValue* given = attrs.Find("shared_name");
  std::string name = given ? given->as_string() : "";
  if (op.name == "VarHandleOp") {  // Its node stands for the variable.
    attrs.Set("debug_name", name.empty() ? NameOf(proto) : name).Remove("shared_name");
    return;
  }
  if (name.empty()) {
    const bool by_node = op.FindAttr("use_node_name_sharing") >= 0 &&
                         context.attr("use_node_name_sharing").as_bool();
    const Graph& graph = *ThreadState::Get().tracer->graph();
    name = StrCat(by_node ? "" : graph.name() + "/", NameOf(proto));
  }
  attrs.Set("shared_name", name + source_.resource_suffix);
}

Node& NodeReader::AddUnchecked(const NodeProto* proto) {
  Tracer& tracer = *ThreadState::Get().tracer;
  const ScopedAssignment<std::vector<Node*>> waits(tracer.control_inputs, tracer.control_inputs);
  Values inputs;
  for (upb_StringView field : Items(proto, tensorflow_NodeDef_input)) {
    const InputName name(FromField(field));
    if (!name.is_control) {
      inputs.push_back(Find(FromField(field)));
    } else if (const auto found = nodes_.find(name.node); found != nodes_.end()) {
      tracer.control_inputs.push_back(found->second);
    }
  }
  const std::string name = StrCat(prefix_, NameOf(proto), "/");
  Values outputs;
  if (source_.HasFunction(OpOf(proto))) {
    outputs = ApplyCall(source_.FindFunction(OpOf(proto), inputs), inputs, name);
  } else {
    const OpDef& op = GetOp(OpOf(proto));
    outputs = Apply(op, inputs, ReadAttrs(proto, op, inputs), name);
  }
  const Graph& graph = *tracer.graph();
  Node& node = outputs.empty() ? graph.node(graph.size() - 1) : *outputs[0].output().node;
  if (source_.HasFunction(OpOf(proto))) output_names_[&node] = source_.OutputNames(OpOf(proto));
  RefineShapes(node, ShapesFromProto(FindAttr(proto, kShapesAttr)));
  if (const auto device = FromField(tensorflow_NodeDef_device(proto)); !device.empty()) {
    node.device = device;
  }
  return node;
}

Node& NodeReader::Add(const NodeProto* proto) {
  try {
    return *(nodes_[NameOf(proto)] = &AddUnchecked(proto));
  } catch (Error& error) {
    error.Append(StrCat("\n  in the saved node '", NameOf(proto), "' of '",
                        ThreadState::Get().tracer->graph()->name(), "'"));
    throw;
  }
}

}  // namespace rillflow
