// A turn of a loop over tensors so small that a plan would spend its time between the ops. Every
// value has a fixed cell in one block of memory, padded to whole vectors.
#pragma once

#include <compare>
#include <memory>
#include <vector>

#include "tensorflow/core/compiler/machine_code/kernel.h"
#include "tensorflow/core/graph/function.h"
#include "tensorflow/core/kernels/cpu/reduction/loops.h"

namespace rillflow::loops {

// The most that an op of a small program may give.
inline constexpr int64_t kMostSmallElements = 256;
// Matrix products up to this size are written out in machine code.
inline constexpr int64_t kMostSmallMultiplications = 64;

// The count, rounded up to fill vectors of 32 bytes.
int64_t WholeVectors(int64_t count, DType dtype);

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
    int64_t size() const { return shape.num_elements(); }

    Tensor constant;
    // Whether it is an input that only kernels can read, where it lies.
    bool is_outside = false;
    // Where it lies on even and on odd turns. A carried value and its next one trade places.
    int64_t offsets[2] = {};
    int64_t bytes = 0, padded_bytes = 0;
  };

  struct Place {
    friend auto operator<=>(Place, Place) = default;
    int cell;
    int element = 0;
  };

  struct Move {
    Place from, to;
    int64_t count;
  };

  struct Step {
    enum Kind { kCode, kLoop, kReduction, kProduct, kMoves, kKernel, kCheck } kind;
    const Node* node = nullptr;
    std::vector<int> inputs, outputs;
    // Of results, for the first three kinds.
    int64_t count = 0;

    std::shared_ptr<const machine_code::Kernel> code;
    std::vector<Place> operands;

    Loop loop = nullptr;
    unsigned scalars = 0;

    Reducer reducer = {};
    ReductionKernel reduction = {};
    // Of each sum, also in a product.
    int64_t length = 0;

    std::vector<Move> moves;
  };

  std::string Describe() const override { return "<small program>"; }
  int AddCell(const TensorType& type);
  int AddConstant(const Tensor& value);

  Ref<Function> function;
  Form form;
  // The first are the function's inputs.
  std::vector<Cell> cells;
  std::vector<int> outputs;
  std::vector<Step> steps;
  int64_t bytes = 0;
  // Has code if there is some for all of a turn. Each of its rows makes several turns in registers,
  // or none if it stops. It leaves the carried values in the cells where it found them.
  Step sprint{Step::kCode};
};

// Null if an op has a side effect, or a result that is large or of unknown shape.
Ref<SmallProgram> CompileSmall(Ref<Function> function, SmallProgram::Form form);

}  // namespace rillflow::loops
