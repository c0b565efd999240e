// Making functions, and adding the ops that hold them.
#pragma once

#include "tensorflow/core/runtime/expressions.h"
#include "tensorflow/core/runtime/tracer.h"

namespace rillflow {

using Body = FunctionRef<Values(ValueSpan)>;
using Functions = std::vector<Ref<Function>>;

// All those among the attributes, in order.
Functions FunctionsOf(const Attrs& attrs);

std::vector<ValueInfo> InfosOf(std::span<const Output> outputs);

// Adds to a symbolic value's shape and contents what is known from elsewhere.
void Refine(const Value& value, const ValueInfo& known);

// `body` must capture nothing.
Ref<Function> TraceFunction(std::string name, std::span<const ValueInfo> inputs, Body body);

// The attribute Tout of an op that returns what the function does.
AttrValue ResultTypes(const Function& function);

// Sets then_branch and else_branch for an If, or branches for a Case, and Tout.
void SetBranches(Attrs& attrs, bool is_case, const Functions& branches);

const OpDef& CallOpFor(const Function& function);
Values CallFunction(const Ref<Function>& function, ValueSpan inputs);

// Adds an If or a Case of `count` branches, which may use values from outside.
Values AddBranches(const Value& selector, bool is_case, int count, FunctionRef<Values(int)> branch);

// Adds a While that applies `body` `turns` times to variables of the given types. The body may use
// values from outside.
Values AddCountedLoop(const Value& turns, ValueSpan initial, std::span<const ValueInfo> types,
                      Body body);

}  // namespace rillflow
