// Running a plan.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "tensorflow/core/compiler/plan.h"
#include "tensorflow/core/platform/allocator.h"
#include "tensorflow/core/runtime/executor.h"

namespace rillflow {

// The state of one run at a time. Using it again spares setting up the arena and the kernels, but
// after an exception it must be dropped.
class Frame {
 public:
  explicit Frame(const Plan& plan);

  // The inputs must fit the shapes that the plan was compiled for.
  void Run(TensorPointers inputs, std::span<Tensor> outputs);
  // The same, but an output that arrives as a tensor of the right type, which no input overlaps, is
  // offered to the step that makes it. The result may lie elsewhere all the same.
  void RunInto(TensorPointers inputs, std::span<Tensor> outputs);

 private:
  struct KernelState {
    std::vector<const Tensor*> inputs;
    std::optional<KernelContext> context;
  };

  void BindArena();
  void RunSteps(TensorPointers inputs, std::span<Tensor> outputs);
  void RunProgram(const Step& step);
  void RunKernel(const Step& step, KernelState& state);
  void Collect(const Step& step, int index, Tensor& result);

  const Plan& plan_;
  std::vector<Tensor> slots_;
  std::vector<KernelState> kernels_;
  std::vector<void*> addresses_;
  // Marks the tensors that lie in the arena. It does not own the memory.
  const Ref<Buffer> arena_mark_ = MakeRef<Buffer>();
  std::optional<Scratch<char>> arena_;
  const char* bound_to_ = nullptr;
};

}  // namespace rillflow
