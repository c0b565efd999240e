// A log of what happens to ops on every thread, for profiles and for the tests' coverage.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace rillflow {

enum class OpStage { kTraced, kRan, kDifferentiated };

struct OpEvent {
  OpStage stage;
  // The op's type, or "Fused" for a fused program.
  std::string_view op;
  // The node's name, or a fused program's ops.
  std::string name;
  int64_t thread = 0;
  // On the monotonic clock. The events of an op that runs others enclose theirs.
  int64_t start_ns = 0;
  int64_t end_ns = 0;
  int64_t output_bytes = 0;
};

struct OpLog {
  static constexpr size_t kMostEvents = 2'000'000;
  std::vector<OpEvent> events;
  // How many more there were than it holds.
  int64_t dropped = 0;
};

// Starting discards an earlier log.
void StartOpLog();
OpLog StopOpLog();

namespace internal {
extern std::atomic<bool> is_logging_ops;
}
inline bool IsLoggingOps() { return internal::is_logging_ops.load(std::memory_order_relaxed); }

// Logs an event that lasts for a scope. `op` must last as long as the process.
class LoggedOp {
 public:
  LoggedOp(OpStage stage, std::string_view op, std::string_view name = "");
  LoggedOp(const LoggedOp&) = delete;
  ~LoggedOp();

  void AddBytes(int64_t bytes) { event_.output_bytes += bytes; }

 private:
  OpEvent event_;
};

}  // namespace rillflow
