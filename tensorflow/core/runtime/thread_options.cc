#include "tensorflow/core/runtime/thread_options.h"

#include <algorithm>
#include <cstdio>

#include "tensorflow/core/graph/function.h"
#include "tensorflow/core/runtime/async_executor.h"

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

// The caller's next line may rely on a file that the op wrote, or on its report that an iterator
// has ended.
bool MustRunInCaller(const OpDef& op, ValueSpan inputs, const Attrs& attrs) {
  const bool waits_for_resource = op.has(kMayBlock) && !inputs.empty() &&
                                  inputs[0].dtype() == DType::kResource && !HoldsFunction(attrs);
  return waits_for_resource || DoesIo(op, attrs);
}

void CheckPolicy(PlacementPolicy policy, const Device& device, const OpDef& op, ValueSpan inputs,
                 const Attrs& attrs) {
  // These are how a program asks for a copy. A function's inputs are always copied.
  if (op.name == "Identity" || op.name == "IdentityN" || op.name == "_EagerConst" ||
      HoldsFunction(attrs)) {
    return;
  }
  for (int i = 0; i < inputs.size(); ++i) {
    const Device* home = inputs[i].device();
    const DType dtype = inputs[i].dtype();
    if (!home || home == &device || dtype == DType::kResource) continue;
    if (policy == PlacementPolicy::kSilentForInt32 && dtype == DType::kInt32) continue;
    const std::string conflict = StrCat("input #", i, " was expected to be on ", device.name(),
                                        " but is actually on ", home->name());
    RF_REQUIRE(policy == PlacementPolicy::kWarn, "Tensors on conflicting devices: ", conflict,
               ". Copy it there first, or choose the silent placement policy");
    std::fputs(StrCat("Warning: ", op.name, ": ", conflict, ", so it is copied\n").c_str(), stderr);
  }
}

}  // namespace

constinit thread_local ThreadOptions thread_options;

void RequireNotCancelled() {
  if (thread_options.cancellation && thread_options.cancellation->is_cancelled()) {
    Throw(Code::kCancelled, "the op was cancelled");
  }
}

Values RunUnderOptions(Device& device, const OpDef& op, ValueSpan inputs, const Attrs& attrs) {
  const ThreadOptions options = thread_options;
  if (options.policy != PlacementPolicy::kSilent) {
    CheckPolicy(options.policy, device, op, inputs, attrs);
  }
  if (AsyncExecutor* executor = options.executor) {
    if (op.name.starts_with('_') && op.has(kStateful)) {
      // Such an op steers the runtime itself, which an earlier failure must not prevent.
      executor->Drain();
    } else if (MustRunInCaller(op, inputs, attrs)) {
      executor->Wait();
    } else {
      return executor->Enqueue(device, op, inputs, attrs);
    }
  }
  const ScopedAssignment<ThreadOptions> inside(thread_options,
                                               {.cancellation = options.cancellation});
  return RunNow(device, op, inputs, attrs);
}

}  // namespace rillflow
