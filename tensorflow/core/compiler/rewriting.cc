#include "tensorflow/core/compiler/rewriting.h"

#include <algorithm>
#include <map>

#include "tensorflow/core/compiler/preparation.h"
#include "tensorflow/core/runtime/tracer.h"

namespace rillflow {
namespace {

// Keeps the search for steady values, and so compiling, linear in the graph.
constexpr int kMostSteadyNodes = 48;

auto& Rewrites() {
  static auto& rewrites = *new std::map<std::pair<RewriteStage, std::string_view>, Rewrite>;
  return rewrites;
}

}  // namespace

bool RegisterRewrite(RewriteStage stage, std::string_view name, Rewrite rewrite) {
  return Rewrites().emplace(std::pair(stage, name), rewrite).second;
}

Ref<Function> RunRewrites(Ref<Function> function) {
  for (const auto& [key, rewrite] : Rewrites()) function = rewrite(std::move(function));
  return function;
}

OpDef& PlanOp(std::string_view signature) { return (new OpDef(signature))->NoGrad(); }

Rewriter::Rewriter(Ref<Function> function) : function_(std::move(function)) {}

void Rewriter::Index() {
  if (std::exchange(is_indexed_, true)) return;
  effects_before_.resize(function_->graph()->size());
  int effects = 0;
  for (const Node* node : function_->nodes()) {
    for (int i = 0; i < node->inputs.size(); ++i) uses_[node->inputs[i].id()].push_back({node, i});
    effects_before_[node->index] = effects;
    effects += HasSideEffects(*node);
  }
  for (int i = 0; i < function_->outputs().size(); ++i) {
    uses_[function_->outputs()[i].id()].push_back({nullptr, i});
  }
}

std::span<const Use> Rewriter::Uses(Output value) {
  Index();
  return uses_[value.id()];
}

const Node* Rewriter::OnlyUser(Output value) {
  const std::span<const Use> uses = Uses(value);
  return uses.size() == 1 ? uses[0].node : nullptr;
}

bool Rewriter::IsUndisturbed(const Node& first, const Node& last) {
  Index();
  return effects_before_[last.index] <= effects_before_[first.index] + HasSideEffects(first);
}

bool Rewriter::CollectSteady(Output value, const Node& at, std::vector<const Node*>& nodes) {
  const Node& node = *value.node;
  if (std::ranges::count(nodes, &node)) return true;
  if (nodes.size() == kMostSteadyNodes || IsOp(&node, "Placeholder")) return false;
  nodes.push_back(&node);
  if (IsOp(&node, "ReadVariableOp")) {
    // A write comes last, if there is one. One through another handle is seen when the plan runs.
    const Node* last_user = Uses(node.inputs[0]).back().node;
    const bool is_written = last_user && HasSideEffects(*last_user);
    return IsOp(node.inputs[0].node, "Placeholder") && !is_written && IsUndisturbed(node, at);
  }
  return !IsStateful(*node.op, node.attrs) && !node.op->has(kMayBlock) &&
         std::ranges::all_of(node.inputs,
                             [&](Output input) { return CollectSteady(input, at, nodes); });
}

bool Rewriter::IsSteady(Output value, const Node& at) {
  std::vector<const Node*> nodes;
  return CollectSteady(value, at, nodes);
}

void Rewriter::Replace(const Node& node, std::function<Values()> build) {
  builders_[node.index] = std::move(build);
}

Values Rewriter::Prepare(std::span<const Output> sources, FunctionRef<Values(ValueSpan)> prepare) {
  std::vector<const Node*> nodes;
  Values arguments;
  for (Output source : sources) {
    std::vector<const Node*> own;
    if (!CollectSteady(source, *current_, own)) {
      for (Output each : sources) arguments.push_back(Now(each));
      return prepare(arguments);
    }
    nodes.insert(nodes.end(), own.begin(), own.end());
  }
  std::ranges::sort(nodes, {}, &Node::index);

  Values variables;
  const auto tracer = MakeRef<Tracer>(MakeRef<Graph>("preparation"));
  Ref<Function> preparation;
  {
    const TraceScope scope(tracer);
    std::unordered_map<const Node*, Values> copies;
    for (const Node* node : nodes) {
      if (copies.contains(node)) continue;
      Values inputs;
      for (Output input : node->inputs) {
        if (!copies.contains(input.node)) {
          variables.push_back(Now(input));
          copies[input.node] = {tracer->AddInput(input.info())};
        }
        inputs.push_back(copies[input.node][input.index]);
      }
      tracer->origin = node->origin;
      copies[node] = Apply(*node->op, inputs, node->attrs, node->name);
    }
    for (Output source : sources) arguments.push_back(copies[source.node][source.index]);
    preparation = tracer->Finish("preparation", prepare(arguments));
  }
  return ApplyPreparation(std::move(preparation), variables);
}

Ref<Function> Rewriter::Finish() {
  if (builders_.empty()) return function_;
  const auto tracer = MakeRef<Tracer>(MakeRef<Graph>(function_->name()));
  const TraceScope scope(tracer);
  values_.resize(function_->graph()->size());
  for (Output input : function_->inputs()) {
    values_[input.node->index] = {tracer->AddInput(input.info(), input.node->name)};
  }
  auto now = [&](std::span<const Output> outputs) {
    Values values;
    for (Output output : outputs) values.push_back(Now(output));
    return values;
  };
  for (const Node* node : function_->nodes()) {
    current_ = node;
    tracer->origin = node->origin;
    const auto builder = builders_.find(node->index);
    values_[node->index] = builder != builders_.end()
                               ? builder->second()
                               : Apply(*node->op, now(node->inputs), node->attrs, node->name);
  }
  return tracer->Finish(function_->name(), now(function_->outputs()));
}

}  // namespace rillflow
