#include "tensorflow/core/runtime/turn_lock.h"

#include "tensorflow/core/platform/errors.h"
#include "tensorflow/core/platform/forks/forks.h"
#include "tensorflow/core/runtime/host_language.h"

namespace rillflow {

void TurnLock::lock() {
  if (Take(/*waits=*/false)) return;
  const BlockingRegion region;
  while (!Take(/*waits=*/true)) poll_();
}

void TurnLock::unlock() {
  const std::lock_guard lock(mutex_);
  holder_ = {};
  released_.notify_one();
}

void TurnLock::CheckInterrupt() {
  if (host_language.check_interrupt) host_language.check_interrupt();
}

bool TurnLock::Take(bool waits) {
  std::unique_lock lock(mutex_);
  const auto is_free = [&] { return holder_ == std::thread::id(); };
  if (!is_free()) {
    if (forks_when_taken_ != ForkCount()) {
      Throw(Code::kFailedPrecondition, what_,
            " was in use by a thread of the parent process at a fork. Make a new one");
    }
    if (holder_ == std::this_thread::get_id()) {
      Throw(Code::kFailedPrecondition, "this thread is using ", what_,
            " already, and would wait forever");
    }
    if (!waits || !released_.wait_for(lock, std::chrono::milliseconds(10), is_free)) return false;
  }
  holder_ = std::this_thread::get_id();
  forks_when_taken_ = ForkCount();
  return true;
}

}  // namespace rillflow
