// TF_AddGradients. The operations between the sources and the targets are read into a graph of the
// core, the core differentiates that, and the nodes that it adds become operations.
#include "tensorflow/core/runtime/gradients.h"

#include <algorithm>

#include "tensorflow/c/graph/import.h"
#include "tensorflow/c/graph/reading.h"
#include "tensorflow/core/formats/graphs/graph_writer.h"
#include "tensorflow/core/runtime/tape.h"

using namespace rillflow;
using namespace rillflow::c;

namespace {

// The gradient that TF_GraphCopyFunction gave a function.
class GradientFunction : public GradientOverride {
 public:
  explicit GradientFunction(Ref<Function> function) : function_(std::move(function)) {}

  void Compute(GradContext& context) override {
    Values inputs;
    for (int i = 0; i < context.num_inputs(); ++i) inputs.push_back(context.input(i));
    for (int i = 0; i < context.num_outputs(); ++i) inputs.push_back(context.grad(i));
    const Values results = Replay(*function_, inputs);
    RF_REQUIRE(results.size() == context.num_inputs(), "the gradient function '", function_->name(),
               "' must return ", context.num_inputs(), " tensors, but returns ", results.size());
    for (int i = 0; i < results.size(); ++i) context.set(i, results[i]);
  }

 private:
  const Ref<Function> function_;
};

// The operations that depend on the sources. A reference variable passes no gradient on.
std::set<const TF_Operation*> After(std::span<const TF_Output> sources) {
  std::set<const TF_Operation*> after;
  std::vector<TF_Output> pending(sources.begin(), sources.end());
  while (!pending.empty()) {
    const TF_Output value = pending.back();
    pending.pop_back();
    for (TF_Operation* user : value.oper->users) {
      if (after.contains(user) || UsesReference(user->record) ||
          !std::ranges::count(user->inputs, value)) {
        continue;
      }
      after.insert(user);
      for (int i = 0; i < user->outputs.size(); ++i) pending.push_back({user, i});
    }
  }
  return after;
}

// Turns nodes of a reading into operations.
class Exporter {
 public:
  Exporter(TF_Graph& graph, const Reading& reading, std::string prefix)
      : graph_(graph), reading_(reading), prefix_(std::move(prefix)) {
    for (const auto& [value, input] : reading.cuts) cuts_[input.output().node] = value;
    for (TF_Operation* operation : reading.operations) {
      operations_[&reading.NodeOf(*operation)] = operation;
    }
  }

  // `first` is the index of the first node that differentiating added.
  void Export(ValueSpan results, int first) {
    const std::vector<Node*> nodes = Needed(results, first);
    GraphWriter writer({});
    for (const Node* node : nodes) {
      writer.AddNodes(reading_.tracer->graph(), node->index, node->index + 1, false);
    }
    const std::string bytes = writer.Serialize();
    MessageArena arena;
    const GraphProto* proto = RF_PARSE(GraphDef, bytes, arena);
    Transaction transaction(graph_);
    AddFunctions(graph_, proto, reading_.confined_to);
    for (int i = 0; const NodeProto* written : Items(proto, tensorflow_GraphDef_node)) {
      const Node& node = *nodes[i++];
      TF_Operation operation = OperationLike(graph_, written);
      operation.name = graph_.UniqueName(StrCat(prefix_, "/", NameOf(written)));
      operation.confined_to = reading_.confined_to;
      for (Output input : node.inputs) operation.inputs.push_back(Find(input));
      Complete(operation);
      if (!operation.callees.empty()) operation.outputs = node.outputs;
      if (const auto old = operations_.find(&node); old != operations_.end()) {
        Widen(*old->second, std::move(operation));
      } else {
        operations_[&node] = &graph_.Add(std::move(operation));
      }
    }
    transaction.Keep();
    replaced_.clear();
  }

  ~Exporter() {
    for (auto& [operation, before] : replaced_) Replace(*operation, std::move(before));
  }

  TF_Output Find(Output value) const {
    const auto cut = cuts_.find(value.node);
    return cut != cuts_.end() ? cut->second : TF_Output{operations_.at(value.node), value.index};
  }

 private:
  // The new nodes that matter, and the calls and loops that now return their intermediates too.
  std::vector<Node*> Needed(ValueSpan results, int first) const {
    const Graph& model = *reading_.tracer->graph();
    std::vector<bool> is_needed(model.size());
    for (const Value& result : results) is_needed[result.output().node->index] = true;
    std::vector<Node*> nodes;
    for (int i = model.size() - 1; i >= 0; --i) {
      Node& node = model.node(i);
      const auto old = operations_.find(&node);
      if (old != operations_.end()) {
        if (node.outputs.size() > old->second->outputs.size()) nodes.push_back(&node);
      } else if (!cuts_.contains(&node) && (is_needed[i] || (i >= first && HasSideEffects(node)))) {
        nodes.push_back(&node);
        for (Output input : node.inputs) is_needed[input.node->index] = true;
      }
    }
    std::ranges::reverse(nodes);
    return nodes;
  }

  static void Replace(TF_Operation& operation, TF_Operation other) {
    operation.type = std::move(other.type);
    operation.attrs = std::move(other.attrs);
    TakeCompletion(operation, std::move(other));
  }

  // It keeps its inputs and its first outputs, and still runs once.
  void Widen(TF_Operation& operation, TF_Operation wider) {
    replaced_.emplace_back(&operation, operation);
    Replace(operation, std::move(wider));
    ++graph_.changes;
  }

  TF_Graph& graph_;
  const Reading& reading_;
  const std::string prefix_;
  std::map<const Node*, TF_Output> cuts_;
  std::map<const Node*, TF_Operation*> operations_;
  // What to put back after a failure.
  std::vector<std::pair<TF_Operation*, TF_Operation>> replaced_;
};

std::vector<TF_Output> Differentiate(TF_Graph& graph, const std::string& prefix,
                                     std::span<const TF_Output> ys, std::span<const TF_Output> xs,
                                     std::span<const TF_Output> seeds) {
  for (auto values : {ys, xs, seeds}) {
    for (TF_Output value : values) graph.Info(value);
  }
  const std::set<const TF_Operation*> after = After(xs);
  Reading reading(graph, ys, {}, [&](TF_Output value) { return !after.contains(value.oper); },
                  {.is_model = true});
  const TraceScope scope(reading.tracer);
  for (const TF_Operation* operation : reading.operations) {
    const auto gradient = graph.gradients.find(operation->type);
    if (gradient == graph.gradients.end()) continue;
    reading.NodeOf(*operation)
        .attrs.Set(kGradientAttr,
                   MakeRef<GradientFunction>(graph.functions.Compile(gradient->second)));
  }
  auto is_read = [&](TF_Output value) {
    return std::ranges::count(reading.operations, value.oper);
  };
  for (TF_Output x : xs) {
    RF_REQUIRE(is_read(x) || std::ranges::count(reading.cuts, x.oper,
                                                [](auto& cut) { return cut.first.oper; }),
               "Cannot compute the partial derivative for node '", x.oper->name,
               "' as it's unreachable from the output node(s).");
  }
  auto find = [&](TF_Output value) {
    return is_read(value) ? reading.ValueOf(value) : reading.Cut(value);
  };
  Values targets, sources, results;
  std::vector<Gradient> initial;
  for (TF_Output y : ys) targets.push_back(find(y));
  for (TF_Output x : xs) sources.push_back(find(x));
  for (int i = 0; i < seeds.size(); ++i) {
    const TensorType seed = graph.Info(seeds[i]), y = graph.Info(ys[i]);
    RF_REQUIRE(seed.dtype == y.dtype && Compatible(seed.shape, y.shape), "the gradient given for ",
               ToString(ys[i]), " must be ", y, ", but is ", seed);
    initial.push_back(find(seeds[i]));
  }
  const int first = reading.tracer->graph()->size();
  const auto gradients =
      Tape::OfGraph(reading.tracer->graph(), sources)->Differentiate(targets, initial, sources);
  for (const Gradient& gradient : gradients) {
    if (!gradient) continue;
    // The result lies under the prefix even if it is a seed or a value of the graph.
    const Value dense = Densify(gradient);
    results.push_back(dense.output().node->index >= first ? dense : Call("Identity", {dense}));
  }
  Exporter exporter(graph, reading, prefix);
  exporter.Export(results, first);
  std::vector<TF_Output> outputs;
  for (int next = 0; const Gradient& gradient : gradients) {
    outputs.push_back(gradient ? exporter.Find(results[next++].output()) : TF_Output{nullptr, -1});
  }
  return outputs;
}

}  // namespace

void TF_AddGradientsWithPrefix(TF_Graph* graph, const char* prefix, TF_Output* y, int ny,
                               TF_Output* x, int nx, TF_Output* seeds, TF_Status* status,
                               TF_Output* results) {
  GuardGraph(graph, status, [&] {
    RF_REQUIRE(!prefix || !graph->IsTaken(prefix), "the prefix '", prefix,
               "' conflicts with an operation of the graph");
    ArrayOf(results, nx, "places for gradients");
    std::ranges::copy(Differentiate(*graph, prefix ? prefix : graph->UniqueName("gradients"),
                                    ArrayOf(y, ny, "outputs"), ArrayOf(x, nx, "inputs"),
                                    ArrayOf(seeds, seeds ? ny : 0, "seeds")),
                      results);
  });
}

void TF_AddGradients(TF_Graph* graph, TF_Output* y, int ny, TF_Output* x, int nx, TF_Output* seeds,
                     TF_Status* status, TF_Output* results) {
  TF_AddGradientsWithPrefix(graph, nullptr, y, ny, x, nx, seeds, status, results);
}
