// From the reference variables of TensorFlow 1 to resource variables.
//
// A node that gave a reference now gives the value, and "<its name>/_handle" gives the handle.
#include <algorithm>

#include <deque>

#include "tensorflow/core/formats/graphs/upgrade/draft.h"
#include "tensorflow/core/formats/tensor_proto.h"

namespace rillflow::upgrade {
namespace {

bool IsVariable(std::string_view op) { return op == "VariableV2" || op == "Variable"; }

// These are their op without "Ref".
bool IsPassage(std::string_view op) {
  return op == "RefEnter" || op == "RefExit" || op == "RefIdentity" || op == "RefMerge" ||
         op == "RefNextIteration" || op == "RefSwitch";
}

// These twins are older ops themselves, so only their names and their handles matter here.
const std::deque<OpDef>& OptimizerSteps() {
  static const auto& steps = *[] {
    auto* made = new std::deque<OpDef>;
    for (const auto& [name, slots] : {std::pair("GradientDescent", 0),
                                      {"Momentum", 1},
                                      {"Adagrad", 1},
                                      {"AdagradV2", 1},
                                      {"Adadelta", 2},
                                      {"AdaMax", 2},
                                      {"Adam", 2},
                                      {"RMSProp", 2},
                                      {"CenteredRMSProp", 3}}) {
      std::string signature = StrCat("ResourceApply", name, "(var: resource");
      for (int i = 0; i < slots; ++i) signature += StrCat(", slot", i, ": resource");
      made->emplace_back(signature + ")");
    }
    return made;
  }();
  return steps;
}

// The op that does the same to a handle, or null.
const OpDef* ResourceTwin(std::string_view op) {
  if (op == "IsVariableInitialized") return FindOp("VarIsInitializedOp");
  if (FindOp(op)) return nullptr;
  for (const OpDef& step : OptimizerSteps()) {
    if (op.starts_with("Apply") && step.name == StrCat("Resource", op)) return &step;
  }
  const OpDef* twin =
      FindOp(op.starts_with("Assign") ? StrCat(op, "VariableOp") : StrCat("Resource", op));
  return twin && twin->outputs.empty() ? twin : nullptr;
}

struct Reference {
  // The position of the variable's node, or -1 if the node gives no reference.
  int variable = -1;
  std::string handle;
};

class References {
 public:
  References(const Body& body, Workshop& workshop)
      : body_(body),
        workshop_(workshop),
        wiring_(body),
        references_(body.nodes.size()),
        changes_shape_(body.nodes.size()) {
    for (const int position : wiring_.Sorted()) Study(position);
  }

  Body Replace() {
    for (int position = 0; position < body_.nodes.size(); ++position) Rewrite(position);
    return {std::move(nodes_), body_.results};
  }

 private:
  // Null if that node gives none.
  const Reference* Find(std::string_view name) const {
    const int position = wiring_.Find(name);
    return position >= 0 && references_[position].variable >= 0 ? &references_[position] : nullptr;
  }

  // A variable's snapshot, "v/read", shared its memory. So whoever waited for a write saw it there.
  const Edge& BehindSnapshot(const Edge& edge) const {
    const int position = wiring_.Find(edge.node);
    if (position < 0) return edge;
    const DraftNode& node = body_.nodes[position];
    const int source = node.op == "Identity" ? wiring_.Find(node.input(0).node) : -1;
    const bool is_snapshot =
        source >= 0 && IsVariable(body_.nodes[source].op) && node.controls.empty();
    return is_snapshot ? node.inputs[0] : edge;
  }

  void Study(int position) {
    const DraftNode& node = body_.nodes[position];
    const Reference* first = node.inputs.empty() ? nullptr : Find(node.inputs[0].node);
    if (IsVariable(node.op)) references_[position] = {position, node.name + "/_handle"};
    if (!first) return;
    if (node.op == "RefSwitch" || (node.op == "RefEnter" && node.flag("is_constant"))) {
      references_[position] = {first->variable, node.name};
    } else if (const OpDef* twin = ResourceTwin(node.op);
               node.op == "RefIdentity" || (twin && twin->outputs.empty())) {
      references_[position] = {first->variable, node.name + "/_handle"};
    }
    if (node.op == "Assign" && node.attr("validate_shape") && !node.flag("validate_shape")) {
      changes_shape_[first->variable] = true;
    }
  }

  void SetDType(DraftNode& read, const Reference& reference) const {
    read.attrs["dtype"] = body_.nodes[reference.variable].attr("dtype");
  }

  // Each input that is a reference becomes the handle where `takes_handle`, or else a read.
  void RewriteInputs(DraftNode& node, FunctionRef<bool(size_t)> takes_handle) {
    for (std::string& control : node.controls) {
      if (const Reference* reference = Find(control)) control = reference->handle;
    }
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (!node.controls.empty()) node.inputs[i] = BehindSnapshot(node.inputs[i]);
      const Reference* reference = Find(node.inputs[i].node);
      if (!reference) continue;
      node.inputs[i].node = reference->handle;
      if (takes_handle(i)) continue;
      node.inputs[i] = workshop_.AddFor(node, nodes_, "ReadVariableOp", {node.inputs[i]});
      SetDType(nodes_.back(), *reference);
    }
  }

  DraftNode HandleOfVariable(const DraftNode& node, int position) const {
    const AttrProto* shape = node.attr("shape");
    // The first version of the op gave an unknown shape as a scalar's.
    if (!shape || changes_shape_[position] ||
        (node.op == "Variable" && ShapeFromProto(tensorflow_AttrValue_shape(shape)).is_scalar())) {
      shape = workshop_.Attr(Shape::UnknownRank());
    }
    return {references_[position].handle,
            "VarHandleOp",
            {},
            node.controls,
            {{"dtype", node.attr("dtype")},
             {"shape", shape},
             {"shared_name", workshop_.Attr(node.name)}},
            node.device};
  }

  void Rewrite(int position) {
    DraftNode node = body_.nodes[position];
    const Reference& own = references_[position];
    const bool takes_reference = !node.inputs.empty() && Find(node.inputs[0].node);
    const OpDef* twin = takes_reference ? ResourceTwin(node.op) : nullptr;
    RewriteInputs(node, [&](size_t i) {
      if (!twin) return i == 0 && own.variable >= 0;
      return i < twin->inputs.size() && twin->inputs[i].dtype == DType::kResource;
    });
    if (twin && FindOp(twin->name)) {
      node.Become(std::string(twin->name), node.inputs);
    } else if (twin) {
      // Its own rewriting needs the attributes.
      node.op = twin->name;
    }
    if (IsPassage(node.op)) node.op.erase(0, 3);
    if (own.variable < 0 || own.handle == node.name) return nodes_.push_back(std::move(node));

    DraftNode read = {node.name, "ReadVariableOp", {{own.handle}}};
    SetDType(read, own);
    if (IsVariable(node.op)) {
      nodes_.push_back(HandleOfVariable(node, position));
    } else {
      node.name = workshop_.NewName(node.name, node.op);
      nodes_.push_back(node);
      nodes_.push_back({own.handle, "Identity", {node.inputs[0]}, {node.name}});
    }
    nodes_.push_back(std::move(read));
  }

  const Body& body_;
  Workshop& workshop_;
  const Wiring wiring_;
  std::vector<Reference> references_;
  // By the position of a variable's node.
  std::vector<bool> changes_shape_;
  std::vector<DraftNode> nodes_;
};

}  // namespace

bool IsReferenceOp(std::string_view op) {
  return IsVariable(op) || IsPassage(op) || ResourceTwin(op);
}

void ReplaceReferences(Body& body, Workshop& workshop) {
  // Sorting the nodes needs to know this one.
  for (DraftNode& node : body.nodes) {
    if (node.op == "RefNextIteration") node.op = "NextIteration";
  }
  body = References(body, workshop).Replace();
}

}  // namespace rillflow::upgrade
