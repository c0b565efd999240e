// TFE_Context, and the handles that belong to it.
#pragma once

#include <map>
#include <optional>

#include "tensorflow/c/basics/functions.h"
#include "tensorflow/c/eager/c_api_experimental.h"
#include "tensorflow/core/runtime/async_executor.h"
#include "tensorflow/core/runtime/thread_options.h"

namespace rillflow::c {

inline constexpr std::string_view kAddressSpace = "/job:localhost/replica:0/task:0";

// How a thread runs its ops in one context.
struct Mode {
  // Null if it is synchronous.
  Ref<AsyncExecutor> executor;
  PlacementPolicy policy = PlacementPolicy::kSilent;
};

}  // namespace rillflow::c

// Ops and handles keep it alive after TFE_DeleteContext, since they refer to its devices.
struct TFE_Context final : rillflow::RefCounted {
  using Mode = rillflow::c::Mode;

  explicit TFE_Context(Mode mode = {}) : shared_mode_(std::move(mode)) {}

  // That of the calling thread.
  Mode mode() const { return has_thread_modes_ ? ThreadMode() : shared_mode_; }
  void ChangeMode(rillflow::FunctionRef<void(Mode&)> change);
  // Those that may have ops of this context.
  std::vector<rillflow::Ref<rillflow::AsyncExecutor>> executors() const;

  // Throws if there is none.
  rillflow::Device& GetDevice(std::string_view name) const;
  // Throws after Close.
  void RequireOpen() const;
  // Waits for the queued ops, and lets go of the custom devices and the named variables.
  void Close();

  rillflow::Context core;
  rillflow::c::FunctionLibrary functions;
  std::atomic<bool> collects_graphs = false;

  // It guards the rest.
  mutable std::mutex mutex;
  std::vector<rillflow::Ref<rillflow::Function>> collected;
  // The handles of those that have a shared name.
  std::map<std::string, rillflow::Value> variables;

 private:
  Mode ThreadMode() const;

  const Mode shared_mode_;
  std::atomic<bool> has_thread_modes_ = false;
  std::atomic<bool> is_closed_ = false;
  std::map<uint64_t, Mode> thread_modes_;
  // Those that a thread gave up while they had work.
  std::vector<rillflow::Ref<rillflow::AsyncExecutor>> replaced_;
};

// The unified API also keeps symbolic values in it.
struct TFE_TensorHandle final : rillflow::RefCounted {
  TFE_TensorHandle(rillflow::Value content, TFE_Context* owner);

  // Null on the first CPU, which all contexts share.
  const rillflow::Ref<TFE_Context> context;
  const rillflow::Value value;
};

namespace rillflow::c {

using Handle = Ref<TFE_TensorHandle>;

// Throws if it is null.
const Value& ValueOf(const TFE_TensorHandle* handle);
// The same, and also if it lies on a device of another context.
const Value& ValueIn(const TFE_Context& context, const TFE_TensorHandle* handle);

Handle CopyToDevice(TFE_Context& context, TFE_TensorHandle* handle, Device& target);

// Until its end, Apply runs ops in the context and in the thread's mode there.
class ContextScope {
 public:
  ContextScope(TFE_Context& context, Device* device, Cancellation* cancellation = nullptr)
      : mode_(context.mode()),
        thread_(ThreadState::Get()),
        context_(thread_.context, &context.core),
        device_(thread_.device, device),
        options_(thread_options, {mode_.executor.get(), mode_.policy,
                                  cancellation ? cancellation : thread_options.cancellation}) {}

 private:
  const Mode mode_;
  ThreadState& thread_;
  const ScopedAssignment<Context*> context_;
  const ScopedAssignment<Device*> device_;
  const ScopedAssignment<ThreadOptions> options_;
};

}  // namespace rillflow::c
