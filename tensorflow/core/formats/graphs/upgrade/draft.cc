#include "tensorflow/core/formats/graphs/upgrade/draft.h"

#include <algorithm>
#include <set>

#include "tensorflow/core/formats/tensor_proto.h"
#include "tensorflow/core/framework/tensor.upb.h"

namespace rillflow::upgrade {
namespace {

// Branches that share nodes each get a copy, which a file could make go on and on.
constexpr int64_t kMostFunctionNodes = 1 << 22;

std::string ArgumentName(int position) { return StrCat("_argument_", position); }

}  // namespace

const AttrProto* DraftNode::attr(const std::string& attr_name) const {
  const auto found = attrs.find(attr_name);
  return found == attrs.end() ? nullptr : found->second;
}

bool DraftNode::flag(const std::string& attr_name) const {
  return attr(attr_name) && tensorflow_AttrValue_b(attr(attr_name));
}

const Edge& DraftNode::input(size_t i) const {
  RF_REQUIRE(i < inputs.size(), "the ", op, " node '", name, "' has too few inputs");
  return inputs[i];
}

void DraftNode::Become(std::string new_op, std::vector<Edge> new_inputs) {
  op = std::move(new_op);
  inputs = std::move(new_inputs);
  const OpDef* record = FindOp(op);
  std::erase_if(attrs, [&](const auto& entry) {
    const int found = record ? record->FindAttr(entry.first) : -1;
    return found < 0 ? entry.first != kShapesAttr : record->attrs[found].is_inferred;
  });
}

std::vector<std::string_view> DraftNode::sources() const {
  std::vector<std::string_view> names(controls.begin(), controls.end());
  for (const Edge& edge : inputs) names.push_back(edge.node);
  return names;
}

Wiring::Wiring(const Body& body) : body_(body), consumers_(body.nodes.size()) {
  for (int i = 0; i < body.nodes.size(); ++i) {
    const std::string& name = body.nodes[i].name;
    RF_REQUIRE(positions_.emplace(name, i).second, "two nodes are named '", name, "'");
  }
  for (int i = 0; i < body.nodes.size(); ++i) {
    for (const std::string_view source : body.nodes[i].sources()) {
      if (const int found = Find(source); found >= 0) consumers_[found].push_back(i);
    }
  }
}

int Wiring::Find(std::string_view name) const {
  const auto found = positions_.find(name);
  return found == positions_.end() ? -1 : found->second;
}

std::vector<int> Wiring::Sorted() const {
  const int count = consumers_.size();
  const auto goes_forward = [&](int at) { return body_.nodes[at].op != "NextIteration"; };
  std::vector<int> waits(count), order;
  for (int i = 0; i < count; ++i) {
    for (const int consumer : consumers_[i]) waits[consumer] += goes_forward(i);
  }
  for (int i = 0; i < count; ++i) {
    if (waits[i] == 0) order.push_back(i);
  }
  for (size_t i = 0; i < order.size(); ++i) {
    for (const int consumer : consumers_[order[i]]) {
      if (goes_forward(order[i]) && --waits[consumer] == 0) order.push_back(consumer);
    }
  }
  for (int i = 0; i < count; ++i) {
    RF_REQUIRE(waits[i] == 0, "the node '", body_.nodes[i].name, "' depends on a cycle");
  }
  return order;
}

Edge Captures::Add(const Edge& outer) {
  const auto [place, is_new] = positions_.try_emplace(outer, inputs.size());
  if (is_new) inputs.push_back(outer);
  return {ArgumentName(place->second)};
}

std::pair<Body, std::vector<int>> Captures::Extract(const Body& from, const Wiring& wiring,
                                                    std::vector<Edge> results,
                                                    FunctionRef<bool(int)> is_member) {
  std::set<int> needed;
  std::vector<int> pending;
  const auto is_inside = [&](std::string_view name) {
    const int found = wiring.Find(name);
    if (found < 0 || !(from.nodes[found].is_free || is_member(found))) return false;
    if (needed.insert(found).second) pending.push_back(found);
    return true;
  };
  const auto redirect = [&](Edge& edge) {
    if (!is_inside(edge.node)) edge = Add(edge);
  };
  std::ranges::for_each(results, redirect);
  std::map<int, DraftNode> copies;
  while (!pending.empty()) {
    DraftNode& copy = copies[pending.back()] = from.nodes[pending.back()];
    pending.pop_back();
    std::ranges::for_each(copy.inputs, redirect);
    std::erase_if(copy.controls, [&](const std::string& name) {
      if (is_inside(name)) return false;
      controls.push_back(name);
      return true;
    });
  }
  Body body = {{}, std::move(results)};
  for (auto& [position, copy] : copies) body.nodes.push_back(std::move(copy));
  return {std::move(body), {needed.begin(), needed.end()}};
}

const AttrProto* Workshop::Attr(const AttrValue& value) {
  if (value.kind() != AttrKind::kTensor) return AttrToProto(value, arena_);
  // Parsed, so that the message does not refer to the tensor.
  const std::string bytes = SerializeTensor(value.as_tensor());
  AttrProto* proto = Allocated(tensorflow_AttrValue_new(arena_.get()));
  tensorflow_AttrValue_set_tensor(
      proto, Allocated(tensorflow_TensorProto_parse(bytes.data(), bytes.size(), arena_.get())));
  return proto;
}

std::string Workshop::NewName(std::string_view stem, std::string_view purpose) {
  return StrCat(stem, "/_", purpose, "_", names_++);
}

Edge Workshop::AddFor(const DraftNode& user, std::vector<DraftNode>& nodes, std::string op,
                      std::vector<Edge> inputs) {
  nodes.push_back({NewName(user.name, op), op, std::move(inputs), user.controls, {}, user.device});
  return {nodes.back().name};
}

Edge Workshop::AddConstant(const DraftNode& user, std::vector<DraftNode>& nodes,
                           const Tensor& value) {
  const Edge constant = AddFor(user, nodes, "Const", {});
  nodes.back().attrs = {{"value", Attr(value)}, {"dtype", Attr(value.dtype())}};
  nodes.back().controls.clear();
  nodes.back().is_free = true;
  return constant;
}

const AttrProto* Workshop::AddFunction(std::string_view stem, const Body& body, int num_arguments,
                                       const std::vector<int32_t>& dtypes) {
  RF_REQUIRE((function_nodes_ += body.nodes.size() + num_arguments) <= kMostFunctionNodes,
             "the graph's loops and branches come to more than ", kMostFunctionNodes, " nodes");
  upb_Arena* arena = arena_.get();
  std::string text = NewName(stem, "function");
  std::ranges::replace(text, '/', '_');
  const upb_StringView name = CopyToField(text, arena_);
  auto* library = Allocated(tensorflow_GraphDef_mutable_library(graph_, arena));
  auto* function = Allocated(tensorflow_FunctionDefLibrary_add_function(library, arena));
  auto* signature = Allocated(tensorflow_FunctionDef_mutable_signature(function, arena));
  tensorflow_OpDef_set_name(signature, name);
  for (int i = 0; i < num_arguments; ++i) {
    ArgProto* argument = Allocated(tensorflow_OpDef_add_input_arg(signature, arena));
    tensorflow_OpDef_ArgDef_set_name(argument, CopyToField(ArgumentName(i), arena_));
    if (i < dtypes.size()) tensorflow_OpDef_ArgDef_set_type(argument, dtypes[i]);
  }
  for (int i = 0; i < body.results.size(); ++i) {
    const upb_StringView own = CopyToField(StrCat("result_", i), arena_);
    tensorflow_OpDef_ArgDef_set_name(Allocated(tensorflow_OpDef_add_output_arg(signature, arena)),
                                     own);
    Allocated(tensorflow_FunctionDef_ret_set(
        function, own, CopyToField(ToString(body.results[i]), arena_), arena));
  }
  for (const DraftNode& node : body.nodes) {
    Write(node, Allocated(tensorflow_FunctionDef_add_node_def(function, arena)));
  }
  AttrProto* attr = Allocated(tensorflow_AttrValue_new(arena));
  tensorflow_NameAttrList_set_name(Allocated(tensorflow_AttrValue_mutable_func(attr, arena)), name);
  return attr;
}

void Workshop::Write(const DraftNode& node, NodeProto* proto) {
  tensorflow_NodeDef_set_name(proto, CopyToField(node.name, arena_));
  tensorflow_NodeDef_set_op(proto, CopyToField(node.op, arena_));
  tensorflow_NodeDef_set_device(proto, ToField(node.device));
  const auto add_input = [&](const std::string& text) {
    Allocated(tensorflow_NodeDef_add_input(proto, CopyToField(text, arena_), arena_.get()));
  };
  for (const Edge& edge : node.inputs) add_input(ToString(edge));
  for (const std::string& name : std::set(node.controls.begin(), node.controls.end())) {
    add_input("^" + name);
  }
  for (const auto& [name, value] : node.attrs) {
    if (!value) continue;
    Allocated(tensorflow_NodeDef_attr_set(proto, CopyToField(name, arena_),
                                          const_cast<AttrProto*>(value), arena_.get()));
  }
}

std::vector<DraftNode> ReadDrafts(NodeProtos protos) {
  std::vector<DraftNode> nodes;
  for (const NodeProto* proto : protos) {
    DraftNode& node = nodes.emplace_back(std::string(NameOf(proto)), std::string(OpOf(proto)));
    node.device = FromField(tensorflow_NodeDef_device(proto));
    for (const upb_StringView field : Items(proto, tensorflow_NodeDef_input)) {
      const std::string_view text = FromField(field);
      if (text.starts_with('^')) {
        node.controls.emplace_back(text.substr(1));
      } else {
        node.inputs.push_back(ReadEdge(text));
      }
    }
    ForEachAttr(proto, [&](std::string_view name, const AttrProto* value) {
      node.attrs.emplace(name, value);
    });
  }
  return nodes;
}

Edge ReadEdge(std::string_view text) {
  const InputName name(text);
  return {std::string(name.node), name.index, std::string(name.output)};
}

std::string ToString(const Edge& edge) {
  return StrCat(edge.node, ":", edge.output, edge.output.empty() ? "" : ":", edge.index);
}

int32_t TypeOf(const DraftNode& node) {
  RF_REQUIRE(node.attr("T"), "the ", node.op, " node '", node.name, "' lacks the attribute T");
  return static_cast<int32_t>(DTypeFromProto(tensorflow_AttrValue_type(node.attr("T"))));
}

void ThrowIrregular(const DraftNode& node, std::string_view problem) {
  Throw(Code::kUnimplemented, "the ", node.op, " node '", node.name, "' ", problem,
        ". Of TensorFlow 1's control flow, only what cond and while_loop make is supported");
}

}  // namespace rillflow::upgrade
