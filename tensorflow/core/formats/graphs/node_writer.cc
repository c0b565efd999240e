#include "tensorflow/core/formats/graphs/node_writer.h"

#include <algorithm>
#include <atomic>

#include "tensorflow/core/formats/graphs/lowering.h"

namespace rillflow {
namespace {

bool IsLetter(char letter) { return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z'; }
bool IsAlphanumeric(char letter) { return IsLetter(letter) || (letter >= '0' && letter <= '9'); }

bool AreEqual(const AttrValue& a, const AttrValue& b) {
  std::string first, second;
  a.AppendKey(first);
  b.AppendKey(second);
  return first == second;
}

// Callers may give whole numbers where floats are declared.
AttrValue AsDeclared(const AttrDef& attr, const AttrValue& value) {
  if (attr.kind != AttrKind::kFloat) return value;
  if (!attr.is_list) return value.as_float();
  std::vector<double> numbers;
  for (const AttrValue& item : value.as_list()) numbers.push_back(item.as_float());
  return AttrValue::ListOf(numbers);
}

// These count as stateful only so that nothing is assumed of their values.
bool IsOrdered(const Node& node) {
  return IsStateful(*node.op, node.attrs) && !node.op->name.starts_with("Placeholder");
}

}  // namespace

std::string ValidName(std::string_view name, std::string_view others) {
  std::string valid(name);
  for (char& letter : valid) {
    if (!IsAlphanumeric(letter) && others.find(letter) == others.npos) letter = '_';
  }
  return !valid.empty() && IsAlphanumeric(valid[0]) ? valid : "n" + valid;
}

std::string NodeWriter::UniqueName(std::string name) {
  const std::string wanted = name;
  while (!taken_.insert(name).second) name = StrCat(wanted, "_", clashes_[wanted]++);
  return name;
}

std::string NodeWriter::NewArgumentName(std::string_view wanted) {
  std::string name = ValidName(wanted, "");
  for (char& letter : name) letter |= IsLetter(letter) ? 0x20 : 0;
  return UniqueName(IsLetter(name[0]) ? name : "a" + name);
}

std::string NodeWriter::AddArgument(Output input) {
  const std::string name = NewArgumentName(input.node->name);
  arguments_.emplace(input.id(), name);
  return name;
}

const std::string& NodeWriter::NameOfNode(const Node& node) const {
  const auto found = names_.find(&node);
  return found == names_.end() ? node.name : found->second;
}

std::string NodeWriter::TensorName(Output value) const {
  const auto found = arguments_.find(value.id());
  if (found != arguments_.end()) return found->second + ":0";
  return StrCat(NameOfNode(*value.node), ":", value.index);
}

std::string NodeWriter::InputName(Output value) const {
  if (const auto found = arguments_.find(value.id()); found != arguments_.end()) {
    return found->second;
  }
  const Node& node = *value.node;
  if (!in_function_) return value.index == 0 ? NameOfNode(node) : TensorName(value);
  if (lowered_.contains(&node)) return StrCat(NameOfNode(node), ":output:", value.index);
  const Dims counts = OutputCounts(node);
  int argument = 0, index = value.index;
  while (argument + 1 < counts.size() && index >= counts[argument]) index -= counts[argument++];
  return StrCat(NameOfNode(node), ":", node.op->outputs[argument].name, ":", index);
}

void NodeWriter::SetAttr(NodeProto* proto, std::string_view name, const AttrValue& value) {
  Allocated(tensorflow_NodeDef_attr_set(proto, ToField(name),
                                        AttrToProto(value, arena_, name_function_), arena_.get()));
}

void NodeWriter::WriteAttrs(const Node& node, NodeProto* proto) {
  std::vector<DType> dtypes;
  for (Output input : node.inputs) dtypes.push_back(input.info().dtype);
  const OpDef* op = node.op;
  Attrs attrs = node.attrs;
  if (const Ref<Function> stand_in = Lower(node)) {
    lowered_.insert(&node);
    std::vector<DType> results;
    for (const ValueInfo& output : node.outputs) results.push_back(output.dtype);
    op = &GetOp(stand_in->is_stateful() ? "StatefulPartitionedCall" : "PartitionedCall");
    attrs = {{"f", stand_in}, {"Tout", AttrValue::ListOf(results)}};
  }
  // TensorFlow tells resources apart by name alone.
  const bool is_variable = op->name == "VarHandleOp";
  if ((is_variable || op->FindAttr("use_node_name_sharing") >= 0) &&
      OpContext(*op, attrs).attr("shared_name").as_string().empty()) {
    static std::atomic<int64_t> count = 0;
    const std::string& name = NameOfNode(node);
    attrs.Set("shared_name", is_variable && !in_function_ ? name : StrCat(name, "_", count++));
  }
  attrs = WithInferredAttrs(*op, attrs, dtypes);
  tensorflow_NodeDef_set_op(proto, ToField(op->name));
  for (const AttrDef& attr : op->attrs) {
    const AttrValue* given = attrs.Find(attr.name);
    const AttrValue& value = given ? *given : attr.default_value;
    // The stripped ones must be known to have a default in TensorFlow too.
    const bool may_strip = options_.strips_defaults && !attr.is_inferred &&
                           attr.default_value.kind() != AttrKind::kNone;
    if (value.kind() == AttrKind::kNone || (may_strip && AreEqual(value, attr.default_value))) {
      continue;
    }
    SetAttr(proto, attr.name, AsDeclared(attr, value));
  }
}

void NodeWriter::WriteInputs(const Node& node, NodeProto* proto) {
  auto add = [&](const std::string& name) {
    Allocated(tensorflow_NodeDef_add_input(proto, CopyToField(name, arena_), arena_.get()));
  };
  for (Output input : node.inputs) add(InputName(input));
  std::vector<const Node*> awaited(node.control_inputs.begin(), node.control_inputs.end());
  if (keeps_order_ && IsOrdered(node)) {
    const bool writes = HasSideEffects(node);
    if (writes && !reads_since_.empty()) {
      awaited.insert(awaited.end(), reads_since_.begin(), reads_since_.end());
      reads_since_.clear();
    } else if (last_write_) {
      awaited.push_back(last_write_);
    }
    if (writes) {
      last_write_ = &node;
    } else {
      reads_since_.push_back(&node);
    }
  }
  std::ranges::sort(awaited, {}, &Node::index);
  awaited.erase(std::unique(awaited.begin(), awaited.end()), awaited.end());
  for (const Node* other : awaited) {
    // A function's arguments are ready before any of its nodes.
    if (!in_function_ || names_.contains(other)) add("^" + NameOfNode(*other));
  }
}

void NodeWriter::Write(const Node& node, NodeProto* proto) {
  const std::string& name = names_[&node] = UniqueName(ValidName(node.name, "./->"));
  tensorflow_NodeDef_set_name(proto, CopyToField(name, arena_));
  if (const size_t at = node.device.find("/device:"); at != node.device.npos) {
    tensorflow_NodeDef_set_device(proto, CopyToField(node.device.substr(at), arena_));
  }
  WriteAttrs(node, proto);
  WriteInputs(node, proto);
  if (!options_.adds_shapes || node.outputs.empty()) return;
  std::vector<Shape> shapes;
  for (const ValueInfo& output : node.outputs) shapes.push_back(output.shape);
  SetAttr(proto, kShapesAttr, AttrValue::ListOf(shapes));
}

std::vector<std::string> NodeWriter::LastEffects() const {
  std::vector<std::string> names;
  if (last_write_) names.push_back(NameOfNode(*last_write_));
  for (const Node* read : reads_since_) names.push_back(NameOfNode(*read));
  return names;
}

}  // namespace rillflow
