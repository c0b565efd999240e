// How the calling thread's eager ops run.
#pragma once

#include <atomic>

#include "tensorflow/core/runtime/context.h"

namespace rillflow {

class AsyncExecutor;

// What happens when an op's input lies on another device. The numbers are those of the C API.
enum class PlacementPolicy { kExplicit = 0, kWarn = 1, kSilent = 2, kSilentForInt32 = 3 };

// Ends the waits of ops that run under it, such as a collective's wait for its peers.
class Cancellation : public RefCounted {
 public:
  explicit Cancellation(Ref<Cancellation> parent = nullptr) : parent_(std::move(parent)) {}

  void Cancel() { is_cancelled_ = true; }
  bool is_cancelled() const { return is_cancelled_ || (parent_ && parent_->is_cancelled()); }

 private:
  const Ref<Cancellation> parent_;
  std::atomic<bool> is_cancelled_ = false;
};

// Whoever sets a pointer keeps its object alive.
struct ThreadOptions {
  bool is_plain() const { return !executor && policy == PlacementPolicy::kSilent; }

  // Null if each op ends before its call does.
  AsyncExecutor* executor = nullptr;
  PlacementPolicy policy = PlacementPolicy::kSilent;
  Cancellation* cancellation = nullptr;
};
extern constinit thread_local ThreadOptions thread_options;

// Throws if the thread's op has been cancelled.
void RequireNotCancelled();

// Runs an op that has been placed on a device that is not custom, whatever the thread's options.
Values RunNow(Device& device, const OpDef& op, ValueSpan inputs, const Attrs& attrs);

// The same under the options: it checks the policy, and then runs the op or queues it.
Values RunUnderOptions(Device& device, const OpDef& op, ValueSpan inputs, const Attrs& attrs);

}  // namespace rillflow
