// A turn of a loop over tensors so small that a plan would spend its time between the ops. Every
// value has a fixed cell in one block of memory, padded to whole vectors.
#pragma once

#include <memory>
#include <vector>

#include "tensorflow/core/compiler/machine_code/kernel.h"
#include "tensorflow/core/graph/function.h"

namespace rillflow::loops {

// The most that an op of a small program may give.
inline constexpr int64_t kMostSmallElements = 256;

struct SmallProgram : Object {
  struct Form {
    // The first inputs are the first outputs of the turn before.
    int carried;
    // The inputs from this one on are the same on each turn.
    int varying;
    // Whether the last output is a bool without which the turn does not take place.
    bool has_condition = false;
  };

  struct Cell : TensorType {
    // Where it lies on even and on odd turns. A carried value and its next one trade places.
    int64_t offsets[2] = {};
    int64_t bytes = 0, padded_bytes = 0;
    Tensor constant;
    // Whether it is an input that only kernels can read, where it lies.
    bool is_outside = false;
  };

  // Of bytes from one of a step's inputs to one of its outputs.
  struct Move {
    int from_cell, to_cell;
    int64_t from, to, bytes;
  };

  struct Step {
    enum Kind { kCode, kLoop, kMoves, kKernel, kCheck } kind;
    const Node* node = nullptr;
    // The inputs, then the outputs.
    std::vector<int> cells;
    int64_t count = 0;
    std::shared_ptr<const machine_code::Kernel> code;
    Loop loop = nullptr;
    unsigned scalars = 0;
    std::vector<Move> moves;
  };

  std::string Describe() const override { return "<small program>"; }

  Ref<Function> function;
  Form form;
  // The first are the function's inputs.
  std::vector<Cell> cells;
  std::vector<int> outputs;
  std::vector<Step> steps;
  int64_t bytes = 0;
  // If there is machine code for all of a turn: each of its rows makes several turns in registers,
  // unless the condition fails in one of them. It leaves the carried values where they were.
  Step sprint{Step::kCode};
};

// Null if an op has a side effect, or a result that is large or of unknown shape.
Ref<SmallProgram> CompileSmall(Ref<Function> function, SmallProgram::Form form);

}  // namespace rillflow::loops
