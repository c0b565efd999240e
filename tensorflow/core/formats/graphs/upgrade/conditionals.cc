// From the Switch and Merge of TensorFlow 1 to If.
//
// A Switch sends its value to one of two outputs, and whatever depends on the other does not run. A
// Merge takes whichever of its inputs there is.
#include <algorithm>
#include <numeric>
#include <set>

#include "tensorflow/core/formats/graphs/upgrade/draft.h"

namespace rillflow::upgrade {
namespace {

constexpr size_t kMostConditions = 64;

// What predicates must be, for a node to run.
using Conditions = std::set<std::pair<Edge, bool>>;

// The Merges that one If replaces, and for each the input from the false and the true branch.
struct Group {
  Edge predicate;
  std::vector<int> merges;
  std::vector<Edge> results[2];
};

class Conditionals {
 public:
  Conditionals(Body& body, Workshop& workshop, int depth)
      : body_(body),
        workshop_(workshop),
        depth_(depth),
        wiring_(body),
        order_(wiring_.Sorted()),
        origins_(body.nodes.size()),
        conditions_(body.nodes.size()),
        families_(body.nodes.size()),
        is_copied_(body.nodes.size()) {
    std::iota(families_.begin(), families_.end(), 0);
    for (const int position : order_) Study(position);
  }

  void Replace() {
    for (const Edge& result : body_.results) {
      const int position = wiring_.Find(result.node);
      if (position >= 0 && IsInBranch(position)) {
        ThrowIrregular(body_.nodes[position], "is used outside its branch");
      }
    }
    std::map<std::pair<int, Edge>, std::vector<int>> related;
    for (const int position : order_) {
      if (body_.nodes[position].op != "Merge" || IsInBranch(position)) continue;
      related[{Family(position), Decision(position).first}].push_back(position);
    }
    // Each comes before the first of its Merges.
    std::map<int, DraftNode> calls;
    for (const auto& [key, merges] : related) {
      for (const Group& group : Groups(merges))
        calls[std::ranges::min(group.merges)] = MakeIf(group);
    }
    std::vector<DraftNode> nodes;
    for (int i = 0; i < body_.nodes.size(); ++i) {
      if (calls.contains(i)) nodes.push_back(std::move(calls[i]));
      if (!IsInBranch(i)) nodes.push_back(std::move(body_.nodes[i]));
    }
    body_.nodes = std::move(nodes);
  }

 private:
  bool IsInBranch(int at) const {
    return !conditions_[at].empty() || body_.nodes[at].op == "Switch";
  }

  // The tensor that it is a copy of.
  Edge Origin(const Edge& edge) const {
    const int position = wiring_.Find(edge.node);
    return position >= 0 && body_.nodes[position].op == "Identity" ? origins_[position] : edge;
  }

  Conditions ConditionsOf(const Edge& edge) const {
    const int position = wiring_.Find(edge.node);
    if (position < 0) return {};
    const DraftNode& node = body_.nodes[position];
    if (node.op == "Merge" && edge.index) ThrowIrregular(node, "is asked which input it took");
    Conditions conditions = conditions_[position];
    if (node.op == "Switch") conditions.emplace(Origin(node.input(1)), edge.index);
    return conditions;
  }

  // Nodes that branches link, other than through a Switch, are of one family.
  int Family(int position) {
    while (families_[position] != position)
      position = families_[position] = families_[families_[position]];
    return position;
  }

  void Study(int position) {
    DraftNode& node = body_.nodes[position];
    if (node.op == "Merge" && node.inputs.size() == 1) node.Become("Identity", node.inputs);
    if (node.op == "Identity") origins_[position] = Origin(node.input(0));
    Conditions& conditions = conditions_[position];
    if (node.op == "Merge") {
      if (node.inputs.size() != 2) ThrowIrregular(node, "does not have two inputs");
      std::ranges::set_intersection(ConditionsOf(node.inputs[0]), ConditionsOf(node.inputs[1]),
                                    std::inserter(conditions, conditions.end()));
    } else {
      for (const Edge& input : node.inputs) conditions.merge(ConditionsOf(input));
      for (std::string& control : node.controls) {
        // A Switch itself runs for both branches.
        int source = wiring_.Find(control);
        while (source >= 0 && body_.nodes[source].op == "Switch" && conditions_[source].empty()) {
          source = wiring_.Find(control = body_.nodes[source].input(0).node);
        }
        if (source >= 0) conditions.merge(Conditions(conditions_[source]));
      }
    }
    if (conditions.size() > kMostConditions) ThrowIrregular(node, "lies in too many branches");
    for (const std::string_view name : node.sources()) {
      const int source = wiring_.Find(name);
      if (source >= 0 && !conditions_[source].empty()) families_[Family(source)] = Family(position);
    }
  }

  // The predicate that a Merge depends on, and which input is there when that is true.
  std::pair<Edge, int> Decision(int position) const {
    const DraftNode& merge = body_.nodes[position];
    const Conditions second = ConditionsOf(merge.inputs[1]);
    for (const auto& [predicate, value] : ConditionsOf(merge.inputs[0])) {
      if (second.contains({predicate, !value}) && ConditionsOf(predicate).empty()) {
        return {predicate, !value};
      }
    }
    ThrowIrregular(merge, "does not join the two branches of one predicate");
  }

  // A gradient uses both the inside of a branch and what came of its results. So a Merge that
  // depends on another of its family belongs to a later If.
  std::vector<Group> Groups(const std::vector<int>& merges) const {
    std::unordered_map<int, int> rounds;
    const std::set<int> own(merges.begin(), merges.end());
    for (auto at = std::ranges::find(order_, merges[0]); *at != merges.back(); ++at) {
      if (!own.contains(*at) && !rounds.contains(*at)) continue;
      const int next = rounds[*at] + own.contains(*at);
      for (const int consumer : wiring_.consumers(*at))
        rounds[consumer] = std::max(rounds[consumer], next);
    }
    std::vector<Group> groups;
    for (const int position : merges) {
      const size_t round = rounds[position];
      groups.resize(std::max(groups.size(), round + 1));
      const auto [predicate, if_true] = Decision(position);
      groups[round].predicate = predicate;
      groups[round].merges.push_back(position);
      groups[round].results[0].push_back(body_.nodes[position].inputs[1 - if_true]);
      groups[round].results[1].push_back(body_.nodes[position].inputs[if_true]);
    }
    return groups;
  }

  // Running it a second time would give other random numbers, or repeat an effect.
  void RefuseToRepeat(size_t index, Body& branch) {
    const DraftNode node = branch.nodes[index];
    const Tensor message = Tensor::String(
        StrCat("'", node.name,
               "' is used after its TensorFlow 1 branch has ended, which is not supported"));
    const Edge never = workshop_.AddConstant(node, branch.nodes, Tensor::Scalar(DType::kBool, 0));
    const Edge text = workshop_.AddConstant(node, branch.nodes, message);
    const Edge failure = workshop_.AddFor(node, branch.nodes, "Assert", {never, text});
    branch.nodes[index].controls.push_back(failure.node);
  }

  Body Branch(const Group& group, bool value, Captures& captures) {
    auto [branch, positions] = captures.Extract(body_, wiring_, group.results[value],
                                                [&](int at) { return IsInBranch(at); });
    for (size_t i = 0; i < positions.size(); ++i) {
      const DraftNode& node = body_.nodes[positions[i]];
      if (node.op == "Switch" && Origin(node.input(1)) == group.predicate) {
        const Edge data = branch.nodes[i].input(0);
        branch.nodes[i].Become("IdentityN", {data, data});
      }
      const OpDef* op = FindOp(node.op);
      if (op && op->has(kStateful) && !op->has(kOnlyReads) && node.op != "Assert") {
        if (is_copied_[positions[i]]) RefuseToRepeat(i, branch);
        is_copied_[positions[i]] = true;
      }
    }
    ReplaceControlFlow(branch, workshop_, depth_ + 1);
    return branch;
  }

  // Also turns the Merges into its outputs.
  DraftNode MakeIf(const Group& group) {
    const std::string stem = body_.nodes[group.merges[0]].name;
    Captures captures;
    const Body branches[] = {Branch(group, false, captures), Branch(group, true, captures)};
    DraftNode call = {workshop_.NewName(stem, "If"), "If", {group.predicate}, captures.controls};
    std::ranges::copy(captures.inputs, std::back_inserter(call.inputs));
    std::vector<DType> dtypes;
    for (const int position : group.merges) {
      DraftNode& merge = body_.nodes[position];
      dtypes.push_back(static_cast<DType>(TypeOf(merge)));
      merge.Become("Identity", {{call.name, static_cast<int>(dtypes.size()) - 1}});
      origins_[position] = {merge.name};
      std::erase_if(merge.controls, [&](const std::string& name) {
        return wiring_.Find(name) >= 0 && IsInBranch(wiring_.Find(name));
      });
    }
    const int count = captures.inputs.size();
    call.attrs = {{"Tout", workshop_.Attr(AttrValue::ListOf(dtypes))},
                  {"else_branch", workshop_.AddFunction(stem + "/else", branches[0], count)},
                  {"then_branch", workshop_.AddFunction(stem + "/then", branches[1], count)}};
    return call;
  }

  Body& body_;
  Workshop& workshop_;
  const int depth_;
  const Wiring wiring_;
  const std::vector<int> order_;
  std::vector<Edge> origins_;
  std::vector<Conditions> conditions_;
  std::vector<int> families_;
  std::vector<bool> is_copied_;
};

}  // namespace

void ReplaceConditionals(Body& body, Workshop& workshop, int depth) {
  Conditionals(body, workshop, depth).Replace();
}

}  // namespace rillflow::upgrade
