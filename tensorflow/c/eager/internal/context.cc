#include "tensorflow/c/eager/internal/context.h"

#include <algorithm>

#include "tensorflow/c/basics/buffer.h"
#include "tensorflow/c/basics/devices.h"
#include "tensorflow/c/basics/tensor.h"
#include "tensorflow/c/eager/internal/plugin_device.h"
#include "tensorflow/core/formats/graphs/graph_writer.h"

using namespace rillflow;
using namespace rillflow::c;

struct TFE_ContextOptions {
  std::string config;
  bool is_async = false;
  bool uses_tfrt = false;
  int policy = TFE_DEVICE_PLACEMENT_SILENT;
};

namespace {

// Unlike a thread's id, it is never used again.
uint64_t ThreadNumber() {
  static std::atomic<uint64_t> count = 0;
  static thread_local const uint64_t number = ++count;
  return number;
}

PlacementPolicy ToPolicy(int number) {
  RF_REQUIRE(number >= 0 && number <= TFE_DEVICE_PLACEMENT_SILENT_FOR_INT32,
             "there is no placement policy ", number);
  return static_cast<PlacementPolicy>(number);
}

TFE_Context& Self(TFE_Context* context) { return Required(context, "the context"); }

void RefuseToEnable(std::string_view what, bool enable, TF_Status* status) {
  Guard(status, [&] {
    if (enable) Throw(Code::kUnimplemented, what, " is not supported");
  });
}

}  // namespace

TFE_Context::Mode TFE_Context::ThreadMode() const {
  const std::lock_guard lock(mutex);
  const auto found = thread_modes_.find(ThreadNumber());
  return found == thread_modes_.end() ? shared_mode_ : found->second;
}

void TFE_Context::ChangeMode(FunctionRef<void(Mode&)> change) {
  const std::lock_guard lock(mutex);
  Mode& own = thread_modes_.try_emplace(ThreadNumber(), shared_mode_).first->second;
  if (own.executor && !std::ranges::count(replaced_, own.executor))
    replaced_.push_back(own.executor);
  std::erase_if(replaced_, [](const Ref<AsyncExecutor>& executor) { return executor->is_idle(); });
  change(own);
  has_thread_modes_ = true;
}

std::vector<Ref<AsyncExecutor>> TFE_Context::executors() const {
  const std::lock_guard lock(mutex);
  std::vector<Ref<AsyncExecutor>> all = replaced_;
  all.push_back(shared_mode_.executor);
  for (const auto& [thread, mode] : thread_modes_) all.push_back(mode.executor);
  std::erase(all, Ref<AsyncExecutor>());
  return all;
}

Device& TFE_Context::GetDevice(std::string_view name) const {
  Device* device = core.FindDevice(name);
  RF_REQUIRE(device, name, " unknown device. There are: ", [&] {
    std::vector<std::string> names;
    for (const Device* known : core.devices()) names.push_back(known->name());
    return StrJoin(names);
  }());
  return *device;
}

void TFE_Context::RequireOpen() const {
  if (is_closed_) Throw(Code::kFailedPrecondition, "the context has been deleted");
}

void TFE_Context::Close() {
  for (const Ref<AsyncExecutor>& executor : executors()) executor->Drain();
  variables.clear();
  is_closed_ = true;
  for (Device* device : core.devices()) {
    if (PluginDevice* plugin = AsPlugin(device)) plugin->Close();
  }
}

TFE_ContextOptions* TFE_NewContextOptions() { return new (std::nothrow) TFE_ContextOptions; }

void TFE_DeleteContextOptions(TFE_ContextOptions* options) { delete options; }

void TFE_ContextOptionsSetConfig(TFE_ContextOptions* options, const void* proto, size_t length,
                                 TF_Status* status) {
  Guard(status, [&] {
    CheckConfig(BytesOf(proto, length));
    Required(options, "the options").config = BytesOf(proto, length);
  });
}

void TFE_ContextOptionsSetAsync(TFE_ContextOptions* options, unsigned char enable) {
  if (options) options->is_async = enable;
}

void TFE_ContextOptionsSetTfrt(TFE_ContextOptions* options, bool use_tfrt) {
  if (options) options->uses_tfrt = use_tfrt;
}

void TFE_ContextOptionsSetDevicePlacementPolicy(TFE_ContextOptions* options,
                                                TFE_ContextDevicePlacementPolicy policy) {
  if (options) options->policy = NumberOf(policy);
}

TFE_Context* TFE_NewContext(const TFE_ContextOptions* options, TF_Status* status) {
  return Guard(status, [&] {
    const TFE_ContextOptions& given = Required(options, "the options");
    if (given.uses_tfrt) Throw(Code::kUnimplemented, "TFRT is not supported");
    auto context = MakeRef<TFE_Context>(
        Mode{given.is_async ? MakeRef<AsyncExecutor>() : nullptr, ToPolicy(given.policy)});
    ApplyConfig(given.config, context->core);
    return context.release();
  });
}

void TFE_DeleteContext(TFE_Context* context) {
  if (const auto owned = Ref<TFE_Context>::Adopt(context)) Guard(nullptr, [&] { owned->Close(); });
}

TF_DeviceList* TFE_ContextListDevices(TFE_Context* context, TF_Status* status) {
  return Guard(status, [&] { return NewDeviceList(Self(context).core); });
}

void TFE_ContextClearCaches(TFE_Context* context) {
  Guard(nullptr, [&] {
    for (const Ref<AsyncExecutor>& executor : Self(context).executors()) executor->Drain();
    ClearKernelStates();
  });
}

void TFE_ContextSetThreadLocalDevicePlacementPolicy(TFE_Context* context,
                                                    TFE_ContextDevicePlacementPolicy policy) {
  Guard(nullptr, [&] {
    Self(context).ChangeMode([&](Mode& mode) { mode.policy = ToPolicy(NumberOf(policy)); });
  });
}

TFE_ContextDevicePlacementPolicy TFE_ContextGetDevicePlacementPolicy(TFE_Context* context) {
  return Guard(nullptr, TFE_DEVICE_PLACEMENT_SILENT, [&] {
    return static_cast<TFE_ContextDevicePlacementPolicy>(Self(context).mode().policy);
  });
}

void TFE_ContextStartStep(TFE_Context*) {}

void TFE_ContextEndStep(TFE_Context*) {}

void TFE_ContextSetSoftDevicePlacement(TFE_Context* context, unsigned char enable,
                                       TF_Status* status) {
  Guard(status, [&] { Self(context).core.soft_placement = enable; });
}

void TFE_ContextSetLogDevicePlacement(TFE_Context* context, unsigned char enable,
                                      TF_Status* status) {
  Guard(status, [&] { Self(context).core.log_placement = enable; });
}

void TFE_ContextSetRunEagerOpAsFunction(TFE_Context*, unsigned char enable, TF_Status* status) {
  RefuseToEnable("running each op as a function", enable, status);
}

void TFE_ContextSetJitCompileRewrite(TFE_Context*, unsigned char enable, TF_Status* status) {
  RefuseToEnable("compiling each op with XLA", enable, status);
}

void TFE_SetLogicalCpuDevices(TFE_Context* context, int count, const char* prefix,
                              TF_Status* status) {
  constexpr int kMostCpus = 1024;
  Guard(status, [&] {
    if (prefix && *prefix && prefix != kAddressSpace) {
      Throw(Code::kUnimplemented, "devices must lie in ", kAddressSpace, ", not in ", prefix);
    }
    RF_REQUIRE(count >= 1 && count <= kMostCpus, "there can be 1 to ", kMostCpus, " CPUs, not ",
               count);
    Self(context).core.EnsureCpus(count);
  });
}

void TFE_HostAddressSpace(TFE_Context*, TF_Buffer* name) {
  Guard(nullptr, [&] { FillBuffer(name, kAddressSpace); });
}

void TFE_ContextAddFunctionDef(TFE_Context* context, const char* function_def, size_t length,
                               TF_Status* status) {
  Guard(status,
        [&] { Self(context).functions.Add(TF_Function::Parse(BytesOf(function_def, length))); });
}

void TFE_ContextAddFunction(TFE_Context* context, TF_Function* function, TF_Status* status) {
  Guard(status, [&] { Self(context).functions.Add(Required(function, "the function")); });
}

void TFE_ContextRemoveFunction(TFE_Context* context, const char* name, TF_Status* status) {
  Guard(status, [&] {
    RF_REQUIRE(Self(context).functions.Contains(RequiredText(name, "the name")),
               "Tried to remove non-existent function '", name, "'.");
    context->functions.Remove(name);
  });
}

unsigned char TFE_ContextHasFunction(TFE_Context* context, const char* name) {
  return context && name && context->functions.Contains(name);
}

void TFE_ContextGetFunctionDef(TFE_Context* context, const char* name, TF_Buffer* function_def,
                               TF_Status* status) {
  Guard(status, [&] {
    FillBuffer(function_def,
               Self(context).functions.Get(RequiredText(name, "the name"))->definition);
  });
}

TF_Function* TFE_ContextGetFunction(TFE_Context* context, const char* name, TF_Status* status) {
  return Guard(status, [&] {
    return new TF_Function(*Self(context).functions.Get(RequiredText(name, "the name")));
  });
}

void TFE_ContextEnableRunMetadata(TFE_Context* context) {
  if (context) context->collects_graphs = true;
}

void TFE_ContextDisableRunMetadata(TFE_Context* context) {
  if (context) context->collects_graphs = false;
}

void TFE_ContextEnableGraphCollection(TFE_Context* context) {
  TFE_ContextEnableRunMetadata(context);
}

void TFE_ContextDisableGraphCollection(TFE_Context* context) {
  TFE_ContextDisableRunMetadata(context);
}

void TFE_ContextExportRunMetadata(TFE_Context* context, TF_Buffer* metadata, TF_Status* status) {
  constexpr int kFunctionGraphsField = 4, kPreOptimizationGraphField = 2;
  Guard(status, [&] {
    const std::lock_guard lock(Self(context).mutex);
    std::string message;
    for (const Ref<Function>& function : context->collected) {
      GraphWriter writer({});
      writer.AddNodes(function->graph(), 0, function->graph()->size(), /*keeps_order=*/true);
      std::string graphs;
      AppendField(graphs, kPreOptimizationGraphField, writer.Serialize());
      AppendField(message, kFunctionGraphsField, graphs);
    }
    FillBuffer(metadata, message);
    context->collected.clear();
  });
}
