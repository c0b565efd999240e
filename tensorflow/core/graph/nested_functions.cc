#include "tensorflow/core/graph/nested_functions.h"

#include <algorithm>
#include <atomic>

namespace rillflow {
namespace {

bool AnyFunction(const AttrValue& value, FunctionRef<bool(const Function&)> test) {
  if (value.kind() == AttrKind::kFunction) return test(*value.as_function());
  return value.kind() == AttrKind::kList &&
         std::ranges::any_of(value.as_list(), [&](auto& item) { return AnyFunction(item, test); });
}

bool AnyFunction(const Attrs& attrs, FunctionRef<bool(const Function&)> test) {
  return std::ranges::any_of(attrs,
                             [&](const Attr& attr) { return AnyFunction(attr.value, test); });
}

}  // namespace

bool HoldsFunction(const Attrs& attrs) {
  return AnyFunction(attrs, [](const Function&) { return true; });
}

bool DoesIo(const OpDef& op, const Attrs& attrs) {
  struct Verdict : RefCounted {
    std::atomic<int> does_io = -1;
  };
  return op.has(kDoesIo) || AnyFunction(attrs, [](const Function& function) {
           std::atomic<int>& does_io = function.attachment<Verdict>().does_io;
           if (does_io < 0) {
             does_io = std::ranges::any_of(
                 function.nodes(), [](const Node* node) { return DoesIo(*node->op, node->attrs); });
           }
           return does_io > 0;
         });
}

}  // namespace rillflow
