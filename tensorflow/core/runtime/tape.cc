#include "tensorflow/core/runtime/tape.h"

#include <algorithm>
#include <unordered_map>

#include "tensorflow/core/graph/graph.h"
#include "tensorflow/core/runtime/custom_devices.h"

namespace rillflow {
namespace {

bool HasGradient(const Value& value) { return kDifferentiable.contains(value.dtype()); }

// The gradients that have reached each value that depends on a source.
class Accumulator {
 public:
  void Track(ValueId id, bool is_source = false) { entries_[id].is_source |= is_source; }
  bool Tracks(ValueId id) const { return entries_.contains(id); }

  void Add(ValueId id, Gradient gradient) {
    Entry& entry = entries_[id];
    entry.terms.push_back(std::move(gradient));
    // Summing now and then bounds the memory of a weight that a long loop uses.
    if (entry.terms.size() >= kMostTerms && !entry.terms.back().is_sparse()) Collapse(entry);
  }

  Gradient Total(ValueId id) {
    const auto found = entries_.find(id);
    if (found == entries_.end() || found->second.terms.empty()) return {};
    Entry& entry = found->second;
    Collapse(entry);
    Gradient total = entry.terms[0];
    if (!entry.is_source) entry.terms.clear();
    return total;
  }

 private:
  static constexpr int kMostTerms = 8;

  struct Entry {
    SmallVector<Gradient, 1> terms;
    bool is_source = false;
  };

  static void Collapse(Entry& entry) {
    if (entry.terms.size() > 1) entry.terms = {AddGradients(entry.terms)};
  }

  std::unordered_map<ValueId, Entry> entries_;
};

void Backpropagate(const RecordedOp& recorded, Accumulator& accumulator) {
  SmallVector<bool, 8> needed;
  for (const RecordedValue& input : recorded.inputs) needed.push_back(accumulator.Tracks(input.id));
  if (std::ranges::count(needed, true) == 0) return;
  SmallVector<Gradient, 2> upstream;
  for (const RecordedValue& output : recorded.outputs)
    upstream.push_back(accumulator.Total(output.id));
  if (std::ranges::none_of(upstream, &Gradient::operator bool)) return;
  SmallVector<Gradient, 4> results(needed.size());
  GradContext context(recorded, upstream, needed, results);
  try {
    const CustomScopeOf scope(recorded.outputs[0].value);
    ComputeGradient(context);
  } catch (Error& error) {
    error.Append(StrCat("\n  in the gradient of ", recorded.op->name));
    throw;
  }
  for (int i = 0; i < needed.size(); ++i) {
    if (needed[i] && results[i]) accumulator.Add(recorded.inputs[i].id, std::move(results[i]));
  }
}

}  // namespace

Tape::Tape(bool is_persistent, bool watches_trainable)
    : is_persistent_(is_persistent), watches_trainable_(watches_trainable) {}

Tape::~Tape() = default;

Ref<Tape> Tape::OfGraph(const Ref<Graph>& graph, ValueSpan sources, ValueSpan stops) {
  Ref<Tape> tape = MakeRef<Tape>();
  for (const Value& source : sources) tape->Watch(source);
  std::unordered_set<ValueId> stopped;
  for (const Value& stop : stops) stopped.insert(stop.id());
  for (int i = 0; i < graph->size(); ++i) {
    Node& node = graph->node(i);
    if (!node.op->is_differentiable && !node.attrs.Find(kGradientAttr)) continue;
    Values inputs, outputs;
    for (Output input : node.inputs) inputs.push_back(Value(graph, input));
    for (int k = 0; k < node.outputs.size(); ++k) outputs.push_back(Value(graph, {&node, k}));
    auto is_stopped = [&](const Value& output) { return stopped.contains(output.id()); };
    if (tape->Wants(inputs) && std::ranges::none_of(outputs, is_stopped)) {
      tape->Record(*node.op, node.attrs, inputs, outputs);
    }
  }
  return tape;
}

void Tape::Watch(const Value& value) {
  if (HasGradient(value) && watched_.insert(value.id()).second &&
      value.dtype() == DType::kResource) {
    resources_.push_back(value);
  }
}

bool Tape::Wants(ValueSpan inputs) {
  bool wanted = false;
  for (const Value& input : inputs) {
    if (watches_trainable_ && input.is_trainable()) Watch(input);
    wanted = wanted || IsWatching(input);
  }
  return wanted;
}

void Tape::Record(const OpDef& op, const Attrs& attrs, ValueSpan inputs, ValueSpan outputs) {
  if (std::ranges::none_of(outputs, HasGradient)) return;
  for (const Value& output : outputs) {
    if (HasGradient(output)) watched_.insert(output.id());
  }
  ops_.emplace_back(op, attrs, inputs, outputs);
}

std::vector<Gradient> Tape::Differentiate(ValueSpan targets, std::span<const Gradient> seeds,
                                          ValueSpan sources) {
  RF_REQUIRE(seeds.empty() || seeds.size() == targets.size(), "there are ", targets.size(),
             " targets but ", seeds.size(), " output gradients");
  Accumulator accumulator;
  for (const Value& source : sources) {
    if (IsWatching(source)) accumulator.Track(source.id(), /*is_source=*/true);
  }
  std::deque<RecordedOp> consumed;
  if (!is_persistent_) {
    consumed.swap(ops_);
    watched_.clear();
  }
  std::deque<RecordedOp>& ops = is_persistent_ ? ops_ : consumed;
  for (const RecordedOp& recorded : ops) {
    auto is_tracked = [&](const RecordedValue& input) { return accumulator.Tracks(input.id); };
    if (std::ranges::none_of(recorded.inputs, is_tracked)) continue;
    for (const RecordedValue& output : recorded.outputs) {
      if (kDifferentiable.contains(output.dtype)) accumulator.Track(output.id);
    }
  }
  const int64_t count = ops.size();
  for (int i = 0; i < targets.size(); ++i) {
    if (!accumulator.Tracks(targets[i].id())) continue;
    accumulator.Add(targets[i].id(), !seeds.empty() && seeds[i] ? seeds[i] : OnesLike(targets[i]));
  }
  for (int64_t i = count - 1; i >= 0; --i) {
    Backpropagate(ops[i], accumulator);
    if (!is_persistent_) ops.pop_back();
  }
  std::vector<Gradient> gradients;
  for (const Value& source : sources) gradients.push_back(accumulator.Total(source.id()));
  return gradients;
}

}  // namespace rillflow
