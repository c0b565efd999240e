// Straight-line code on vectors of 32-bit lanes, between a kernel's ops and its machine code. A
// value is the index of the instruction that makes it, and a truth is a lane of all ones.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <vector>

#include "tensorflow/core/compiler/machine_code/kernel.h"

namespace rillflow::machine_code {

// The comments say what the immediate is. Each means what the AVX2 instruction of its name does.
// clang-format off
enum class Opcode : uint8_t {
  kConstant,                               // The bits.
  kLoad, kLoadBytes, kStore, kStoreBytes,  // The operand.
  kStopUnless,
  kAdd, kSub, kMul, kDiv, kMin, kMax, kSqrt, kIntToFloat,
  kMulAdd, kNegMulAdd, kMulSub,
  kAnd, kAndNot, kOr, kXor,
  kBlend,                                  // None: the second input where the third is negative.
  kCompare,                                // A Comparison.
  kRound,                                  // A Rounding.
  kShiftLeft, kShiftRight,                 // The count.
  kIntAdd, kIntSub, kIntMul, kIntMin, kIntMax, kIntEqual, kIntGreater,
};
// clang-format on
enum Comparison { kIfEqual = 0x00, kIfUnordered = 0x03, kIfLess = 0x11, kIfAtMost = 0x12 };
enum Rounding { kToEven = 8, kDown, kUp, kToZero };

constexpr bool IsMemoryAccess(Opcode opcode) {
  return opcode >= Opcode::kLoad && opcode <= Opcode::kStoreBytes;
}

inline constexpr int kNoValue = -1;

struct Instruction {
  bool has_result() const { return opcode < Opcode::kStore || opcode > Opcode::kStopUnless; }
  friend auto operator<=>(const Instruction&, const Instruction&) = default;

  Opcode opcode;
  int inputs[3] = {kNoValue, kNoValue, kNoValue};
  uint32_t immediate = 0;
  // No slower than its inputs'.
  Pace pace = Pace::kFixed;
};

class VectorCode {
 public:
  // Gives an earlier value if that is the same.
  int Add(Instruction instruction);
  const std::vector<Instruction>& instructions() const { return instructions_; }

 private:
  std::vector<Instruction> instructions_;
  std::map<Instruction, int> known_;
};

VectorCode Lower(std::span<const KernelBuilder::Statement> statements);

// Null on other processors than x86-64.
std::unique_ptr<Kernel> Assemble(const VectorCode& code);

}  // namespace rillflow::machine_code
