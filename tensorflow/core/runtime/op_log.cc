#include "tensorflow/core/runtime/op_log.h"

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include <mutex>
#include <utility>

namespace rillflow {
namespace {

std::mutex log_mutex;
// Never destroyed, since threads may still run ops while the process exits.
OpLog& current = *new OpLog;

int64_t Now() {
  timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

}  // namespace

std::atomic<bool> internal::is_logging_ops = false;

void StartOpLog() {
  const std::lock_guard lock(log_mutex);
  current = {};
  internal::is_logging_ops = true;
}

OpLog StopOpLog() {
  const std::lock_guard lock(log_mutex);
  internal::is_logging_ops = false;
  return std::exchange(current, {});
}

LoggedOp::LoggedOp(OpStage stage, std::string_view op, std::string_view name)
    : event_{stage, op, std::string(name), syscall(SYS_gettid), Now()} {}

LoggedOp::~LoggedOp() {
  event_.end_ns = Now();
  const std::lock_guard lock(log_mutex);
  if (!IsLoggingOps()) return;
  if (current.events.size() < OpLog::kMostEvents) {
    current.events.push_back(std::move(event_));
  } else {
    ++current.dropped;
  }
}

}  // namespace rillflow
