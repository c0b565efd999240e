// Elementwise ops as x86-64 machine code: one pass over memory, with intermediates in registers and
// the bits that eager mode's loops give.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "tensorflow/core/compiler/machine_code/executable_memory.h"
#include "tensorflow/core/graph/graph.h"
#include "tensorflow/core/kernels/cpu/elementwise/formula.h"

namespace rillflow::machine_code {

inline constexpr int kLanes = 8;

// Whether the current SIMD target includes AVX2, and the system grants executable memory.
bool IsAvailable();

// An elementwise function on float32, int32 or bool.
struct Operation {
  static Operation Cast(DType from, DType to) { return {.dtype = from, .cast_to = to}; }

  Formula formula = {};
  // Of the last operand.
  DType dtype = DType::kInvalid;
  // If set, it is a cast and the formula means nothing.
  DType cast_to = DType::kInvalid;
  // For kPow, whose second operand is then not read.
  int8_t twice_exponent = 0;
};

// Whether there is machine code for it. With `may_stop` that includes the circular functions, which
// act as a StopUnless on arguments that are huge or not finite.
bool CanApply(const Operation& operation, bool may_stop = false);

// What the node computes, if there is machine code for it. `loop` is what its find_loop gave. The
// operands are the loop's: the node's inputs, then the parameter if there is one.
std::optional<Operation> FindOperation(const Node& node, Loop loop, bool may_stop = false);

// How often an operand's element changes.
enum class Pace : uint8_t { kFixed, kPerRow, kPerElement };

// Where an operand's first row lies, and the bytes from each row to the next.
struct Cursor {
  char* data;
  int64_t step;
};

// Safe to run on several threads at once.
class Kernel {
 public:
  Kernel(std::span<const uint8_t> code, int64_t entry);

  // Computes `count` elements in each of `rows` rows, in order; both must be positive. It advances
  // the cursors, and returns the number of rows left when a StopUnless ended it, or else zero.
  // With steps of zero and stores over the loads' memory, the rows are the turns of a loop. Those
  // are fastest if `count` is a multiple of kLanes.
  int64_t Run(Cursor* cursors, int64_t rows, int64_t count) const {
    return entry_(cursors, rows, count);
  }

 private:
  ExecutableMemory memory_;
  int64_t (*entry_)(Cursor*, int64_t, int64_t);
};

// Describes what a kernel does for one element. Values are numbered as they are made, and an
// operand is the index of a cursor, which may be both loaded and stored.
class KernelBuilder {
 public:
  // One of its calls.
  struct Statement {
    enum Kind : uint8_t { kLoad, kApply, kMultiplyAdd, kStore, kStopUnless } kind;
    Pace pace = Pace::kPerElement;
    Operation operation;
    int16_t operand = 0;
    int values[3] = {};
  };

  int Load(int16_t operand, DType dtype, Pace pace = Pace::kPerElement);
  int Apply(const Operation& operation, std::span<const int> values);
  // a b + c in float32, rounded once.
  int MultiplyAdd(int a, int b, int c);
  // Stores take place after every Load and StopUnless, so results may overwrite operands.
  void Store(int16_t operand, DType dtype, int value);
  // Ends the run, before the row's stores, if this bool is false for any element. It needs a
  // `count` of kLanes.
  void StopUnless(int value);

  // Needs IsAvailable(). Equal kernels share their code, which is freed with its last user.
  std::shared_ptr<const Kernel> Build() const;

 private:
  int Add(const Statement& statement);

  std::vector<Statement> statements_;
};

}  // namespace rillflow::machine_code
