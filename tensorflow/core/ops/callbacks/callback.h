// A function of the calling language that a kernel runs.
#pragma once

#include <vector>

#include "tensorflow/core/framework/op.h"

namespace rillflow {

// It lies in the private attribute kCallbackAttr, so it lives as long as its node and is never
// saved: a loaded graph cannot reach one.
class Callback : public Object {
 public:
  // May be called on any thread.
  virtual std::vector<Tensor> Call(std::span<const Tensor> inputs) = 0;
  std::string Describe() const override { return "<callback>"; }
};
inline constexpr std::string_view kCallbackAttr = "_callback";

// Null if this use of the op has none.
inline Callback* FindCallback(const OpContext& context) {
  const AttrValue* value = context.attrs().Find(kCallbackAttr);
  return value ? dynamic_cast<Callback*>(&value->as_object()) : nullptr;
}

}  // namespace rillflow
