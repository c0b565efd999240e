// A finished piece of a graph that can be called.
#pragma once

#include <mutex>
#include <typeindex>
#include <vector>

#include "tensorflow/core/graph/graph.h"

namespace rillflow {

// Immutable. Several functions may share a graph: one that is being differentiated has a twin that
// also returns its intermediates.
class Function : public RefCounted {
 public:
  // `inputs` are outputs of Placeholder nodes. The function holds the nodes that `outputs` and the
  // graph's side effects depend on.
  Function(std::string name, Ref<Graph> graph, std::vector<Output> inputs,
           std::vector<Output> outputs);
  // The same, but of the side effects it has only `targets` and what they depend on. `inputs` may
  // then be any outputs, which cuts the graph there.
  Function(std::string name, Ref<Graph> graph, std::vector<Output> inputs,
           std::vector<Output> outputs, std::span<Node* const> targets);
  ~Function() override;

  const std::string& name() const { return name_; }
  const Ref<Graph>& graph() const { return graph_; }
  const std::vector<Output>& inputs() const { return inputs_; }
  const std::vector<Output>& outputs() const { return outputs_; }
  // What a call runs, in program order. The inputs' nodes are not among them.
  const std::vector<Node*>& nodes() const { return nodes_; }
  bool is_stateful() const { return is_stateful_; }

  // The one T that belongs to this function, made on first use: a place for what other layers
  // derive from it, such as plans and gradients. T derives from RefCounted and must not keep the
  // function alive.
  template <typename T>
  T& attachment() const {
    return static_cast<T&>(Attachment(typeid(T), []() -> Ref<RefCounted> { return MakeRef<T>(); }));
  }

 private:
  RefCounted& Attachment(std::type_index type, Ref<RefCounted> (*make)()) const;

  std::string name_;
  Ref<Graph> graph_;
  GraphOwner owner_{graph_};
  std::vector<Output> inputs_;
  std::vector<Output> outputs_;
  std::vector<Node*> nodes_;
  bool is_stateful_ = false;
  mutable std::mutex mutex_;
  mutable std::vector<std::pair<std::type_index, Ref<RefCounted>>> attachments_;
};

// Whether the op, or a function among its attributes, reads or changes state.
bool IsStateful(const OpDef& op, const Attrs& attrs);

// Whether a node must run even if nothing uses its outputs.
bool HasSideEffects(const Node& node);

}  // namespace rillflow
