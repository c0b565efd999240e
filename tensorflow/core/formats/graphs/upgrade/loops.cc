// From the frames of TensorFlow 1 to While.
//
// A value comes into a frame through Enter. If it changes, a Merge takes it from there and from
// NextIteration, and a Switch on LoopCond sends it on to the body or to Exit.
#include <algorithm>

#include "tensorflow/core/formats/graphs/upgrade/draft.h"

namespace rillflow::upgrade {
namespace {

// As deep as the reader goes.
constexpr int kDeepestNesting = 64;

// The outermost frame around a node, and how many there are. Enter and Exit lie inside theirs.
struct Place {
  std::string_view frame;
  int depth = 0;
};

std::string_view FrameName(const DraftNode& enter) {
  if (!enter.attr("frame_name")) ThrowIrregular(enter, "names no frame");
  return FromField(tensorflow_AttrValue_s(enter.attr("frame_name")));
}

// A node lies where the deepest of its inputs does. Only our own constants come from further out.
std::vector<Place> FindPlaces(const Body& body, const Wiring& wiring) {
  std::vector<Place> places(body.nodes.size());
  for (const int position : wiring.Sorted()) {
    const DraftNode& node = body.nodes[position];
    Place& place = places[position];
    for (const std::string_view name : node.sources()) {
      const int source = wiring.Find(name);
      if (source < 0 || body.nodes[source].op == "NextIteration") continue;
      const int depth = places[source].depth - (body.nodes[source].op == "Exit");
      if (depth > place.depth) place = {places[source].frame, depth};
    }
    if (node.op == "Enter" && place.depth++ == 0) place.frame = FrameName(node);
    const bool needs_frame =
        node.op == "Exit" || node.op == "NextIteration" || node.op == "LoopCond";
    if (needs_frame && place.depth == 0) ThrowIrregular(node, "lies in no frame");
  }
  return places;
}

// One outermost frame. It changes the frame's nodes in place, and then copies them.
class Loop {
 public:
  Loop(Body& body, const Wiring& wiring, const std::vector<Place>& places,
       const std::vector<int>& members)
      : body_(body), wiring_(wiring), places_(places), frame_(places[members[0]].frame) {
    for (const int position : members) {
      if (places[position].depth == 1) own_[body.nodes[position].op].push_back(position);
    }
  }

  // Returns the While node, and turns each Exit into one of its outputs.
  DraftNode Replace(Workshop& workshop, int depth) {
    const DraftNode& first = body_.nodes[own_["Enter"].at(0)];
    if (own_["LoopCond"].size() != 1) ThrowIrregular(first, "enters a frame without one condition");
    DraftNode loop = {workshop.NewName(frame_, "While"), "While"};
    const std::string condition = body_.nodes[own_["LoopCond"][0]].name;
    FindVariables();
    for (const int position : own_["Exit"]) ReplaceExit(body_.nodes[position], condition, loop);
    Straighten(condition);

    const auto is_member = [&](int at) {
      return places_[at].depth > 0 && places_[at].frame == frame_ && !variables_.contains(at) &&
             !(places_[at].depth == 1 && std::ranges::binary_search(own_["Exit"], at));
    };
    Body test = captures_.Extract(body_, wiring_, {{condition}}, is_member).first;
    Body step = captures_.Extract(body_, wiring_, next_values_, is_member).first;
    const int count = captures_.inputs.size();
    loop.inputs = captures_.inputs;
    for (int i = dtypes_.size(); i < count; ++i)
      step.results.push_back(captures_.Add(loop.inputs[i]));
    std::ranges::copy(first_values_, loop.inputs.begin());
    for (const std::string& name : captures_.controls) {
      if (!variables_.contains(wiring_.Find(name))) loop.controls.push_back(name);
    }
    for (const auto& [name, part] : {std::pair("cond", &test), std::pair("body", &step)}) {
      ReplaceControlFlow(*part, workshop, depth + 1);
      loop.attrs[name] = workshop.AddFunction(StrCat(frame_, "/", name), *part, count, dtypes_);
    }
    return loop;
  }

 private:
  // The producer, if it is an op of this kind.
  const DraftNode* Producer(const Edge& edge, std::string_view op) const {
    const int position = wiring_.Find(edge.node);
    return position >= 0 && body_.nodes[position].op == op ? &body_.nodes[position] : nullptr;
  }

  // The Merges become the first arguments.
  void FindVariables() {
    for (const int position : own_["Merge"]) {
      const DraftNode& merge = body_.nodes[position];
      if (merge.inputs.size() != 2) continue;
      const int next = Producer(merge.inputs[1], "NextIteration") ? 1 : 0;
      if (!Producer(merge.inputs[next], "NextIteration")) continue;
      const DraftNode* enter = Producer(merge.inputs[1 - next], "Enter");
      if (!enter) ThrowIrregular(merge, "gets its first value from no Enter");
      variables_[position] = dtypes_.size();
      dtypes_.push_back(TypeOf(merge));
      first_values_.push_back(enter->input(0));
      next_values_.push_back(merge.inputs[next]);
      captures_.Add({merge.name});
      std::ranges::copy(enter->controls, std::back_inserter(captures_.controls));
    }
  }

  void ReplaceExit(DraftNode& exit, const std::string& condition, const DraftNode& loop) {
    const DraftNode* fork = Producer(exit.input(0), "Switch");
    const auto variable = variables_.find(fork ? wiring_.Find(fork->input(0).node) : -1);
    if (variable == variables_.end() || fork->input(1).node != condition || exit.input(0).index) {
      ThrowIrregular(exit, "does not return a variable of its loop");
    }
    exit.Become("Identity", {{loop.name, variable->second}});
    exit.controls.clear();
  }

  // Within a function, the ops that steer the loop only pass their values on.
  void Straighten(const std::string& condition) {
    for (const int position : own_["Switch"]) {
      DraftNode& fork = body_.nodes[position];
      if (fork.input(1).node == condition) fork.Become("IdentityN", {fork.input(0), fork.input(0)});
    }
    for (const char* op : {"Enter", "NextIteration", "LoopCond"}) {
      for (const int at : own_[op]) body_.nodes[at].Become("Identity", {body_.nodes[at].input(0)});
    }
  }

  Body& body_;
  const Wiring& wiring_;
  const std::vector<Place>& places_;
  const std::string_view frame_;
  // The positions of its nodes that lie in no inner frame, by op.
  std::map<std::string, std::vector<int>> own_;
  // By the position of each variable's Merge, its number.
  std::map<int, int> variables_;
  std::vector<int32_t> dtypes_;
  std::vector<Edge> first_values_, next_values_;
  Captures captures_;
};

}  // namespace

void ReplaceLoops(Body& body, Workshop& workshop, int depth) {
  const Wiring wiring(body);
  const std::vector<Place> places = FindPlaces(body, wiring);
  std::map<std::string_view, std::vector<int>> frames;
  std::vector<bool> stays(body.nodes.size());
  for (int i = 0; i < body.nodes.size(); ++i) {
    if (places[i].depth) frames[places[i].frame].push_back(i);
    stays[i] = places[i].depth == (body.nodes[i].op == "Exit");
  }
  // Each takes the place of its frame's last node.
  std::map<int, DraftNode> loops;
  for (const auto& [name, members] : frames) {
    if (std::ranges::none_of(members, [&](int at) { return stays[at]; })) continue;
    loops[members.back()] = Loop(body, wiring, places, members).Replace(workshop, depth);
  }
  std::vector<DraftNode> nodes;
  for (int i = 0; i < body.nodes.size(); ++i) {
    if (loops.contains(i)) nodes.push_back(std::move(loops[i]));
    if (stays[i]) nodes.push_back(std::move(body.nodes[i]));
  }
  body.nodes = std::move(nodes);
}

void ReplaceControlFlow(Body& body, Workshop& workshop, int depth) {
  RF_REQUIRE(depth <= kDeepestNesting, "loops and branches are nested more than ", kDeepestNesting,
             " deep");
  ReplaceLoops(body, workshop, depth);
  ReplaceConditionals(body, workshop, depth);
}

}  // namespace rillflow::upgrade
