// TFE_Op: an op or a function, with what it has been given so far.
#pragma once

#include "tensorflow/c/eager/internal/context.h"

struct TFE_OpAttrs {
  const TFE_Op* op;
};

struct TFE_Op {
  explicit TFE_Op(TFE_Context& owner) : context(rillflow::Ref<TFE_Context>::Share(&owner)) {}
  TFE_Op(const TFE_Op&) = delete;

  // Forgets all but the context. Throws if there is no such op or function.
  void Reset(std::string_view op_or_function_name);
  void SetDevice(std::string_view wanted);
  void AddInput(TFE_TensorHandle* input);
  void SetAttr(std::string_view attr_name, rillflow::AttrValue value);
  // How many tensors belong to an argument, or -1 if that is not known yet.
  int64_t LengthOf(const rillflow::ArgDef& argument) const;

  // Gives the op to Apply, in whatever scope the thread has.
  rillflow::Values Apply(rillflow::ValueSpan values, std::string_view node_name = {}) const;
  // Places the op and runs it. Returns the number of outputs.
  int Execute(std::span<TFE_TensorHandle*> outputs);
  // -1 if that is not known before it runs.
  int64_t CountOutputs() const;
  // Enough room for the outputs, once it has its inputs.
  int64_t MostOutputs() const;

  const rillflow::Ref<TFE_Context> context;
  std::string name;
  // For a function, the op that calls it. Null if the last Reset failed.
  const rillflow::OpDef* definition = nullptr;
  rillflow::Ref<rillflow::Function> function;

  // Null if none was requested, or if the requested one is missing.
  rillflow::Device* device = nullptr;
  std::string missing_device;

  rillflow::SmallVector<rillflow::c::Handle, 4> inputs;
  // The argument that the next input is for, or -1 once a list has been given piecemeal.
  int next_argument = 0;
  // Functions are held by name until the op runs.
  rillflow::Attrs attrs;
  const TFE_OpAttrs attrs_view = {this};
  rillflow::Ref<rillflow::Cancellation> cancellation;
  // The first error of a setter that has no status.
  TF_Status postponed;
};

namespace rillflow::c {

// Throws unless it is an op that has a type.
template <typename Op>
Op& Usable(Op* op) {
  if (!Required(op, "the op").definition) Throw(Code::kFailedPrecondition, "the op has no type");
  return *op;
}

}  // namespace rillflow::c
