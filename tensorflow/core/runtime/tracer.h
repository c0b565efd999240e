// Building a graph from the ops that a thread applies.
#pragma once

#include <unordered_map>
#include <vector>

#include "tensorflow/core/graph/function.h"
#include "tensorflow/core/runtime/context.h"

namespace rillflow {

// A value from outside a graph, and the placeholder that stands for it inside.
struct Capture {
  Value outer;
  Value inner;
};

class Tracer : public RefCounted {
 public:
  // Eager values may be captured, and so may those of the graphs of `parent` and its ancestors.
  explicit Tracer(Ref<Graph> graph, Ref<Tracer> parent = nullptr);
  // A new graph inside the one that the thread is tracing, if any.
  static Ref<Tracer> Nested(std::string name);
  ~Tracer() override;

  const Ref<Graph>& graph() const { return graph_; }
  const Ref<Tracer>& parent() const { return parent_; }
  const std::vector<Value>& inputs() const { return inputs_; }
  const std::vector<Capture>& captures() const { return captures_; }

  // A placeholder that is the next argument of the function.
  Value AddInput(const ValueInfo& info, std::string_view name = "input");
  Value AddConstant(const Tensor& tensor, std::string_view name = {});
  // Infers the outputs and captures the inputs. Call Apply rather than this, or no tape hears.
  Values AddNode(const OpDef& op, ValueSpan inputs, const Attrs& attrs, std::string_view name);

  // The value as this graph sees it: itself, a constant if it is eager and has no gradient, or a
  // capture. Throws if it belongs to a graph that is out of scope.
  Value Import(const Value& value);

  // A function of the inputs and then the captures.
  Ref<Function> Finish(std::string name, ValueSpan outputs);

  // For new nodes: what they wait for, and their origin in place of the user's current line.
  std::vector<Node*> control_inputs;
  Ref<Origin> origin;

 private:
  Node& Add(Node node, std::string_view name);
  Value AddPlaceholder(const ValueInfo& info, std::string_view name);

  Ref<Graph> graph_;
  GraphOwner owner_{graph_};
  Ref<Tracer> parent_;
  std::vector<Value> inputs_;
  std::vector<Capture> captures_;
  std::unordered_map<ValueId, Value> imported_;
};

// Sends the thread's ops to a tracer, or with null to eager mode, and hides the current tapes.
class TraceScope {
 public:
  explicit TraceScope(Ref<Tracer> tracer);
  ~TraceScope();

 private:
  Ref<Tracer> tracer_;
  ScopedAssignment<Tracer*> current_;
  ScopedAssignment<std::string> name_scope_;
  RecorderScope recorders_;
};

// Applies the function's nodes to `inputs` one by one. That runs it op by op in eager mode, and
// inlines it while tracing. `apply`, if given, stands in for applying each node.
using NodeApplier = FunctionRef<Values(const Node& node, ValueSpan inputs)>;
Values Replay(const Function& function, ValueSpan inputs);
Values Replay(const Function& function, ValueSpan inputs, NodeApplier apply);

}  // namespace rillflow
