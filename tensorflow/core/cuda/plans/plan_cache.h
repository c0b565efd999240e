// The plans of one function on one GPU, by the shapes of its inputs.
#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "tensorflow/core/cuda/plans/plan.h"

namespace rillflow::cuda {

// It must always be given the same function, and the same GPU must be current.
class PlanCache {
 public:
  PlanCache();
  ~PlanCache();

  void Run(const Function& function, TensorPointers inputs, std::span<Tensor> outputs);
  // Node by node. The functions that they call are compiled, and replay, each by itself.
  void Interpret(const Function& function, TensorPointers inputs, std::span<Tensor> outputs);

 private:
  struct Entry;

  Entry* Find(const Function& function, TensorPointers inputs);

  std::mutex mutex_;
  std::vector<std::unique_ptr<Entry>> entries_;
  std::unique_ptr<Entry> general_;
  std::optional<Plan> interpreted_;
};

}  // namespace rillflow::cuda
