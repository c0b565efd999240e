// What the records of elementwise ops have in common.
#pragma once

#include "tensorflow/core/kernels/cpu/elementwise/formula.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {

// Adds an op that broadcasts its inputs and computes `formula` for the dtype of the last of them,
// which is T. If `parameter` names a float attribute, that is the formula's final input.
OpDef& FormulaOp(std::string_view signature, Formula formula, DTypeSet types,
                 std::string_view parameter = {});

// "Name(x: T) -> y: T" and "Name(x: T, y: T) -> z: T".
OpDef& UnaryOp(std::string_view name, Formula formula, DTypeSet types);
OpDef& BinaryOp(std::string_view name, Formula formula, DTypeSet types);

// Gives an op of one input the gradient rule(incoming gradient, its input or its output).
using UnaryRule = Value (*)(const Value& gradient, const Value& saved);
void GradFromInput(OpDef& op, UnaryRule rule);
void GradFromOutput(OpDef& op, UnaryRule rule);

// A UnaryRule, as an expression in the incoming gradient g and the saved input or output x.
#define RF_RULE(...) [](const Value& g, const Value& x) { return __VA_ARGS__; }

// If input i needs a gradient, it is make() summed over the axes along which i was broadcast.
void SetBroadcastGrad(GradContext& context, int i, FunctionRef<Value()> make);

// A number stands for a scalar of the other operand's dtype.
Value Compare(std::string_view op, const Value& x, double y);
Value Where(const Value& condition, const Value& x, double otherwise);
Value Where(const Value& condition, double x, const Value& otherwise);

inline Value Square(const Value& x) { return Call("Square", {x}); }

}  // namespace rillflow
