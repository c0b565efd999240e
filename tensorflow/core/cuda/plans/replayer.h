// Runs a plan for fixed shapes, as a CUDA graph once that has proved possible and worthwhile.
//
// A graph has the addresses of the variables built in. Other inputs are copied into its memory, and
// the results out of it. What the host computes from constants, such as the counter of a loop of
// fixed length, is computed only while recording.
#pragma once

#include "tensorflow/core/cuda/device/recording.h"
#include "tensorflow/core/cuda/plans/plan.h"

namespace rillflow::cuda {

// For the current GPU, and a plan whose variables are distinct.
class Replayer {
 public:
  void Run(const Plan& plan, TensorPointers inputs, std::span<Tensor> outputs);

 private:
  class Recorded;

  bool TryReplay(Ref<RefCounted>& contents, const Plan& plan, TensorPointers inputs,
                 std::span<Tensor> outputs);

  RecordingSlot slot_{Gpu::Current()};
  // Whether the last ordinary run made enough launches for the data that a replay must copy.
  std::atomic<bool> is_worthwhile_ = false;
  // The slot guards the rest. Each recording doubles the wait before the next.
  int calls_to_wait_ = 0, next_wait_ = 1, failures_ = 0;
};

}  // namespace rillflow::cuda
