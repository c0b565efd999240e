// Elementwise ops of one shape, run together over cache-sized blocks with the loops that eager
// mode uses. Intermediates live in a few registers of one block each.
#pragma once

#include <span>
#include <vector>

#include "tensorflow/core/graph/graph.h"

namespace rillflow {

// One op of a program. Values are numbered: the program's inputs, then the result of each op.
struct FusedOp {
  const Node* node;
  Loop loop;
  SmallVector<int, 3> operands;
  DType dtype;
  // For a chain of basic operations: its LinkBits.
  unsigned links = 0;
};

class FusedProgram {
 public:
  // Each input broadcasts to `shape`, which is known and not empty. `outputs` are distinct results.
  FusedProgram(const Shape& shape, std::span<const TensorType> inputs, std::vector<FusedOp> ops,
               std::span<const int> outputs);

  // `data` has the address of each input and then of each output.
  void Run(void* const* data) const;

  // Whether the output may be given the input's memory.
  bool CanOverwrite(int output, int input) const;

  // The ops' names, in order.
  std::string Describe() const { return StrJoin(names_, " "); }

 private:
  // How to read a broadcast input: the sizes and strides of the merged axes, innermost first.
  struct Spread {
    Dims sizes, strides;
    int element_size;
  };

  // Places are numbered: the inputs, the outputs, then the registers.
  struct Instruction {
    const Node* node;
    // Null to spread the one operand over a register.
    Loop loop;
    SmallVector<int, 3> operands;
    int result;
    unsigned scalars;
    int spread;
  };

  static Spread SpreadOf(const Shape& shape, const TensorType& input);
  static void Load(const Spread& spread, const char* from, int64_t begin, int64_t count, char* to);
  void Prefetch(void* const* data, int64_t begin, int64_t count) const;
  void RunRange(void* const* data, int64_t begin, int64_t end) const;

  int64_t size_;
  int num_inputs_;
  int64_t block_;
  int64_t register_bytes_;
  int num_registers_ = 0;
  // How many elements of the next block each instruction prefetches.
  int64_t prefetch_step_ = 0;
  std::vector<Instruction> instructions_;
  std::vector<std::string_view> names_;
  std::vector<Spread> spreads_;
  // For each input and output: the bytes per element, or zero if it is broadcast.
  std::vector<int> strides_;
  // For each input the last instruction that reads it, and for each output the one that writes it.
  std::vector<int> moments_;
};

}  // namespace rillflow
