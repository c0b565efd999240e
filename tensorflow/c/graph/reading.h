// Reading part of a TF_Graph into a graph of the core, as if from a file.
#pragma once

#include "tensorflow/c/graph/graph.h"
#include "tensorflow/core/runtime/tracer.h"

namespace rillflow::c {

struct ReadingPurpose {
  // A model is only studied, never run. It has no control inputs, and its cuts keep all that is
  // known of them.
  bool is_model = false;
  // Appended to the names under which tables and the like are shared.
  std::string resource_suffix;
};

class Reading {
 public:
  // Reads what `outputs` and `targets` depend on, up to the values that are cut. Those become the
  // tracer's inputs.
  Reading(const TF_Graph& graph, std::span<const TF_Output> outputs,
          std::span<TF_Operation* const> targets, FunctionRef<bool(TF_Output)> is_cut,
          const ReadingPurpose& purpose);

  // The input that stands for a value, which is added if there is none yet.
  Value Cut(TF_Output value);
  // For a value that was cut or read.
  Value ValueOf(TF_Output value) const;
  Node& NodeOf(const TF_Operation& operation) const;

  const Ref<Tracer> tracer = MakeRef<Tracer>(MakeRef<Graph>("graph"));
  // Those that were read, in the graph's order.
  std::vector<TF_Operation*> operations;
  std::map<TF_Output, Value> cuts;
  std::optional<std::string> confined_to;
  // The GraphDef that was read.
  std::string serialized;

 private:
  void Gather(std::span<const TF_Output> outputs, std::span<TF_Operation* const> targets,
              FunctionRef<bool(TF_Output)> is_cut);
  void Serialize();

  const TF_Graph& graph_;
  const bool is_model_;
  std::set<const TF_Operation*> gathered_;
  std::map<std::string, Node*> nodes_;
};

}  // namespace rillflow::c
