#include "tensorflow/core/batching/custom_gradient.h"

#include "tensorflow/core/batching/vectorize.h"
#include "tensorflow/core/runtime/gradients.h"
#include "tensorflow/core/runtime/tracer.h"

namespace rillflow {
namespace {

// Runs a node's custom gradient on the batch. It was written for one example, and may use any
// value of the example's graph, so it is traced inside that graph and vectorized in turn.
class BatchedGradient : public GradientOverride {
 public:
  BatchedGradient(Ref<Graph> graph, const Node& node, std::vector<bool> batched_inputs,
                  Ref<Bindings> bindings, Value batch_size)
      : graph_(std::move(graph)),
        node_(node),
        batched_inputs_(std::move(batched_inputs)),
        bindings_(std::move(bindings)),
        batch_size_(std::move(batch_size)) {}

  // The op takes the node's batched outputs and then its inputs.
  void Compute(GradContext& context) override {
    const int first = node_.outputs.size(), count = node_.inputs.size();
    const auto home = MakeRef<Tracer>(graph_, Ref<Tracer>::Share(ThreadState::Get().tracer));
    const auto tracer = MakeRef<Tracer>(MakeRef<Graph>("gradient"), home);
    BatchValues arguments;
    std::vector<Gradient> upstream(first), results(count);
    Values inputs, outputs, gradients;
    for (Output input : node_.inputs) inputs.push_back(Value(graph_, input));
    for (int i = 0; i < first; ++i) {
      outputs.push_back(Value(graph_, {&graph_->node(node_.index), i}));
      if (!context.raw_grad(i)) continue;
      arguments.push_back({context.grad(i), true});
      upstream[i] = tracer->AddInput(TensorType(node_.outputs[i]));
    }
    {
      const TraceScope scope(tracer);
      const RecordedOp recorded(*node_.op, node_.attrs, inputs, outputs);
      SmallVector<bool, 8> needed;
      for (int i = 0; i < count; ++i) needed.push_back(context.needs(first + i));
      GradContext example(recorded, upstream, needed, results);
      ComputeGradient(example);
      for (const Gradient& result : results) {
        if (result) gradients.push_back(Densify(result));
      }
    }
    const Ref<Function> function = tracer->Finish("gradient", gradients);
    AddCaptures(*tracer, arguments);
    const BatchValues batched = Vectorize(function, arguments, batch_size_);
    for (int i = 0, next = 0; i < count; ++i) {
      if (!results[i]) continue;
      const Value stacked = Stacked(batched[next++], batch_size_);
      context.set(first + i, batched_inputs_[i] ? stacked : Sum(stacked, {0}));
    }
  }

 private:
  // What only the gradient uses has not been computed yet.
  void AddCaptures(const Tracer& tracer, BatchValues& arguments) const {
    std::vector<Output> wanted;
    for (const Capture& capture : tracer.captures()) {
      if (capture.outer.graph() == graph_) wanted.push_back(capture.outer.output());
    }
    const auto rest = MakeRef<Function>("saved", graph_, bindings_->outputs, std::move(wanted),
                                        std::span<Node* const>());
    const BatchValues saved = Vectorize(rest, bindings_->values, batch_size_);
    for (int next = 0; const Capture& capture : tracer.captures()) {
      arguments.push_back(capture.outer.graph() == graph_ ? saved[next++]
                                                          : BatchValue{capture.outer});
    }
  }

  Ref<Graph> graph_;
  GraphOwner owner_{graph_};
  const Node& node_;
  std::vector<bool> batched_inputs_;
  Ref<Bindings> bindings_;
  Value batch_size_;
};

}  // namespace

void KeepCustomGradient(const Ref<Graph>& graph, const Node& node, const Ref<Bindings>& bindings,
                        const Value& batch_size, const BatchValues& inputs, BatchValues& outputs) {
  Values linked;
  std::vector<bool> batched_inputs;
  for (BatchValue& output : outputs) {
    // Each example has its own gradient, even for an output that they share.
    if (!output.value) output = {Int(0)};
    if (!kObjects.contains(output.value.dtype())) output = {Stacked(output, batch_size), true};
    linked.push_back(output.value);
  }
  for (const auto& [value, is_batched] : inputs) {
    linked.push_back(value);
    batched_inputs.push_back(is_batched);
  }
  const Ref<Object> gradient =
      MakeRef<BatchedGradient>(graph, node, std::move(batched_inputs), bindings, batch_size);
  linked = Apply("IdentityN", linked, {{kGradientAttr, gradient}});
  for (int i = 0; i < outputs.size(); ++i) outputs[i].value = linked[i];
}

}  // namespace rillflow
