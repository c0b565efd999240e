// A function as a list of steps for one GPU: ops, and fused programs.
#pragma once

#include <memory>

#include "tensorflow/core/cuda/programs/program.h"
#include "tensorflow/core/runtime/executor.h"

namespace rillflow::cuda {

struct Fusion;

// Runs a node, or else a fusion, on values in numbered slots.
struct Step {
  const Node* node = nullptr;
  std::unique_ptr<Fusion> fusion;
  std::vector<int> inputs, outputs;
  // The slots that no later step reads.
  std::vector<int> expired;
};

struct Fusion {
  Program program;
  std::vector<TensorType> results;
  // For each result, the slot of a variable's handle if it may be written straight there, or -1.
  std::vector<int> destinations;
  // The same work op by op, for small tensors that are all on the host.
  std::vector<Step> members;
};

// It refers to the function's nodes, which must outlive it.
class Plan {
 public:
  struct Options {
    bool fuses = false;
    // Whether the handles among the inputs are of distinct variables.
    bool has_distinct_variables = false;
  };

  // These are for the current GPU. Several threads may run a plan at once.
  Plan(const Function& function, Options options);
  void Run(TensorPointers inputs, std::span<Tensor> outputs) const;

 private:
  friend class Scheduler;

  // Whether inputs are first brought to the GPU. Without that, each op fetches what it needs.
  const bool gathers_inputs_;
  // For each slot, its constant if it has one. The first are the inputs.
  std::vector<Tensor> constants_;
  std::vector<Step> steps_;
  std::vector<int> outputs_;
};

}  // namespace rillflow::cuda
