#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "tensorflow/core/graph/function.h"
#include "tensorflow/core/runtime/value.h"

namespace rillflow {

// Adds ops to the current trace, simplifying each as Specialize does. It serves one graph.
class Simplifier {
 public:
  Values Inline(const Function& function, ValueSpan inputs);
  Values Add(const OpDef& op, ValueSpan inputs, const Attrs& attrs = {},
             std::string_view name = {});
  // Add, for a registered op with one output.
  Value Call(std::string_view op, ValueSpan inputs, const Attrs& attrs = {});
  Value SharedConstant(const Tensor& tensor);

 private:
  Values AddStateful(const OpDef& op, ValueSpan inputs, const Attrs& attrs, std::string_view name);
  Values AddPure(const OpDef& op, ValueSpan inputs, const Attrs& attrs, std::string_view name);
  Values InlineExpansion(const OpDef& op, ValueSpan inputs, const Attrs& attrs);

  std::unordered_map<std::string, Values> known_;
  std::unordered_map<std::string, Value> constants_;
  std::map<ValueId, Values> scalar_reads_;
};

}  // namespace rillflow
