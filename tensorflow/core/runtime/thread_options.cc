#include "tensorflow/core/runtime/thread_options.h"

#include <algorithm>
#include <cstdio>

#include "tensorflow/core/graph/nested_functions.h"
#include "tensorflow/core/runtime/async_executor.h"

namespace rillflow {
namespace {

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
