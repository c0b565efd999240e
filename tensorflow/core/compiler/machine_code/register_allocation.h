// Orders vector code for the processor, and gives its values registers.
#pragma once

#include <vector>

#include "tensorflow/core/compiler/machine_code/vector_code.h"

namespace rillflow::machine_code {

// The one after these is the assembler's own.
inline constexpr int kNumRegisters = 15;

struct Place {
  enum Kind : uint8_t { kNowhere, kRegister, kConstant, kStack };
  bool is_register() const { return kind == kRegister; }
  friend bool operator==(Place, Place) = default;

  Kind kind = kNowhere;
  // Constants and the stack are counted in vectors.
  int index = 0;
};

// An instruction whose values have places. The result is a register, and so are the inputs but for
// the second, or for an only input that is computed with. In a fused multiply-add the result is
// also the first input or the third, and either of the last two may be in memory.
struct Placed {
  // Null to copy the one input to the result, either of which may be in memory.
  const Instruction* instruction;
  Place result;
  Place inputs[3];
  // Which of the vectors that are computed together it is for.
  int vector = 0;
};
using Block = std::vector<Placed>;

// No value stays in a register from one block to the next.
struct Blocks {
  std::vector<uint32_t> constants;
  int stack_vectors = 0;
  Block before_rows, before_elements, for_one_vector;
  // For `width` vectors, whose instructions alternate so that their latencies overlap.
  Block for_many_vectors;
  int width = 1;
};

// The result refers to `code`.
Blocks AllocateRegisters(const VectorCode& code);

}  // namespace rillflow::machine_code
