// A function compiled for the shapes of a call: a list of steps over numbered slots.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "tensorflow/core/compiler/fused_program.h"
#include "tensorflow/core/graph/function.h"

namespace rillflow {

// Holds one value during a run.
struct Slot : TensorType {
  bool in_arena() const { return offset >= 0; }

  Tensor constant;
  // Where it lies in the arena. Without a place there, its step allocates it.
  int64_t offset = -1;
};

// A variable that a fused program writes. The numbers are places among the step's inputs.
struct Update {
  // The handle, in whose place the program reads the old value.
  int variable;
  // The earlier reads of it that nothing needs afterwards, and that the new value may overwrite.
  std::vector<int> last_reads;
};

// Runs either one node's kernel or a fused program.
struct Step {
  const Node* node = nullptr;
  std::unique_ptr<FusedProgram> program;
  std::vector<int> inputs;
  std::vector<int> outputs;
  // The program's outputs after those.
  std::vector<Update> updates;
  // The slots outside the arena that no later step reads.
  std::vector<int> expired;
  // Whether the node's shape function would decide the same on every run, and so runs only once.
  bool is_settled = false;
};

struct Plan {
  // Owns the nodes.
  Ref<Function> function;
  // The first are the function's inputs.
  std::vector<Slot> slots;
  std::vector<Step> steps;
  std::vector<int> outputs;
  // The slots outside the arena that are still full after the last step.
  std::vector<int> expired;
  int64_t arena_bytes = 0;
  // The inputs that the order of the steps takes for different variables, each with a value.
  std::vector<int> distinct_variables;
};

// Takes time linear in the graph. The shapes may be partial. Throws if an op rejects them.
Plan Compile(const Function& function, std::span<const Shape> input_shapes);

// A line per step.
std::string ToString(const Plan& plan);

// The passes of Compile. The first fills the slots and steps from plan.function, and the second
// gives the slots their memory.
void ScheduleSteps(Plan& plan);
void PlanMemory(Plan& plan);

}  // namespace rillflow
