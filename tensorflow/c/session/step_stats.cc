#include "tensorflow/c/session/step_stats.h"

#include <chrono>
#include <mutex>

#include "tensorflow/c/basics/messages.h"
#include "tensorflow/core/runtime/context.h"
#include "tensorflow/core/runtime/op_log.h"

namespace rillflow::c {
namespace {

OpLog LogOf(FunctionRef<void()> run) {
  // The process has one log.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (IsLoggingOps()) {
    Throw(Code::kFailedPrecondition, "a run cannot be traced while the profiler is on");
  }
  StartOpLog();
  try {
    run();
  } catch (...) {
    StopOpLog();
    throw;
  }
  return StopOpLog();
}

std::string NodeStats(const OpEvent& event, int64_t epoch_ns) {
  constexpr int kName = 1, kStart = 2, kOpEnd = 4, kEnd = 5, kLabel = 8, kThread = 10;
  std::string node;
  AppendField(node, kName, event.name);
  AppendNumber(node, kStart, (epoch_ns + event.start_ns) / 1000);
  for (int field : {kOpEnd, kEnd})
    AppendNumber(node, field, (event.end_ns - event.start_ns) / 1000);
  AppendField(node, kLabel, StrCat(event.name, " = ", event.op, "()"));
  AppendNumber(node, kThread, static_cast<uint32_t>(event.thread));
  return node;
}

}  // namespace

std::string TimeSteps(FunctionRef<void()> run) {
  constexpr int kDevicesField = 1, kNameField = 1, kNodesField = 2;
  const std::chrono::nanoseconds epoch = std::chrono::system_clock::now().time_since_epoch() -
                                         std::chrono::steady_clock::now().time_since_epoch();
  std::string device, stats;
  AppendField(device, kNameField, HostDevice().name());
  for (const OpLog log = LogOf(run); const OpEvent& event : log.events) {
    if (event.stage != OpStage::kRan) continue;
    AppendField(device, kNodesField, NodeStats(event, epoch.count()));
  }
  AppendField(stats, kDevicesField, device);
  return stats;
}

}  // namespace rillflow::c
