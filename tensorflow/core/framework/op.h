// The one record of each op, and the registry of them. See docs/adding_ops.md.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "tensorflow/core/framework/loop.h"
#include "tensorflow/core/framework/op_context.h"
#include "tensorflow/core/framework/signature.h"

namespace rillflow {

// These work on Values, and are defined in the runtime.
class BatchContext;
class ExpandContext;
class GradContext;

enum Trait : uint32_t {
  // Reads or changes state, so it is never folded, merged, reordered or (unless it only reads)
  // dropped.
  kStateful = 1 << 0,
  // With kStateful: it changes nothing.
  kOnlyReads = 1 << 1,
  // Touches files, the terminal or Python.
  kDoesIo = 1 << 2,
  // Output 0 is always input 0's data, under another shape at most.
  kView = 1 << 3,
  // Each result depends on the inputs at its own place, after broadcasting.
  kElementwise = 1 << 4,
  // Only moves the elements of the inputs that share the output's type attribute (or of its only
  // input), so tracing runs it on partly known shape vectors.
  kRearranges = 1 << 5,
  // Its kernel uses KernelContext::state.
  kKeepsState = 1 << 6,
  // It may take long however small its inputs are, so other Python threads run meanwhile.
  kMayBlock = 1 << 7,
};

// The inputs and outputs that a gradient reads. A tape lets go of the rest.
struct Saved {
  static constexpr uint32_t Bit(int index) { return 1u << (index < 31 ? index : 31); }
  constexpr Saved operator|(Saved other) const {
    return {inputs | other.inputs, outputs | other.outputs};
  }
  uint32_t inputs = 0;
  uint32_t outputs = 0;
};
constexpr Saved SaveInput(int index) { return {.inputs = Saved::Bit(index)}; }
constexpr Saved SaveOutput(int index) { return {.outputs = Saved::Bit(index)}; }
inline constexpr Saved kSaveInputs = {.inputs = ~0u};
inline constexpr Saved kSaveOutputs = {.outputs = ~0u};

// How to compute an elementwise op for given dtypes. `parameter`, if there is one, is a scalar
// from the attributes that the loop takes after the op's inputs. A null loop means that this use
// of the op cannot be fused.
struct LoopStep {
  Loop loop = nullptr;
  Tensor parameter;
};

using ShapeFunction = std::function<void(ShapeContext&)>;
using Kernel = std::function<void(KernelContext&)>;
using GradFunction = std::function<void(GradContext&)>;
using Expansion = std::function<void(ExpandContext&)>;
using BatchRule = std::function<void(BatchContext&)>;
using LoopFinder = std::function<LoopStep(const ShapeContext&)>;

class OpDef : public Signature {
 public:
  using Signature::Signature;

  // Limits a type attribute, which otherwise allows every dtype.
  OpDef& Types(std::string_view attr_name, DTypeSet allowed);
  OpDef& Traits(uint32_t added);
  // Checks the inputs' shapes and the attributes, and says what it can of the outputs' shapes.
  OpDef& Shape(ShapeFunction function);
  OpDef& Cpu(Kernel kernel);
  // Also sets kElementwise.
  OpDef& Fusible(LoopFinder finder);
  OpDef& Grad(GradFunction function, Saved needed = {});
  // The gradient is absent by design. Without this or Grad, asking for one is an error.
  OpDef& NoGrad();
  // The same result from other ops. It stands in for a missing shape function, kernel or gradient,
  // and for a private op (named "_Name") in a saved graph.
  OpDef& Expand(Expansion function);
  // Runs instead of the op when a tape is about to record it, unless it sets no outputs. A call
  // uses this to keep the intermediates that its gradient needs.
  OpDef& WhenRecorded(Expansion function);
  OpDef& Batch(BatchRule rule);

  bool has(Trait trait) const { return traits & trait; }

  uint32_t traits = 0;
  ShapeFunction shape;
  Kernel cpu;
  LoopFinder find_loop;
  GradFunction gradient;
  Saved saved = kSaveInputs;
  bool is_differentiable = true;
  Expansion expansion;
  Expansion when_recorded;
  BatchRule batch;
};

// Adds a record. Call it only inside RF_OP_FAMILY.
OpDef& Op(std::string_view signature);

// Opens a block of Op(...) records, which runs when the registry is first consulted.
#define RF_OP_FAMILY(name)                                                          \
  static void Define##name();                                                       \
  static const bool k##name##Registered = ::rillflow::RegisterFamily(Define##name); \
  static void Define##name()

bool RegisterFamily(void (*define)());

// Null if there is none.
const OpDef* FindOp(std::string_view name);
// Throws a not-found error if there is none.
const OpDef& GetOp(std::string_view name);
// Sorted by name.
std::vector<const OpDef*> AllOps();

// Shape functions that many families share.
void SameShapeAsInput(ShapeContext& context);
void BroadcastInputs(ShapeContext& context);
void ScalarOutputs(ShapeContext& context);

}  // namespace rillflow
