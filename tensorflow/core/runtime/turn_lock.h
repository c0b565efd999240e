// A lock for work that may run Python, read a pipe or last without end.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

namespace rillflow {

// Unlike with std::mutex, a wait for it lets Python run and ends at a Ctrl-C, and any thread may
// release it. Where the wait could never end, `lock` throws a failed-precondition error: if this
// thread holds it, or if it was held at the fork that made this process.
class TurnLock {
 public:
  // `what` names the guarded thing, as "the iterator". A wait calls `poll` now and then.
  explicit TurnLock(const char* what, void (*poll)() = CheckInterrupt) : what_(what), poll_(poll) {}

  void lock();
  void unlock();

 private:
  static void CheckInterrupt();
  bool Take(bool waits);

  const char* const what_;
  void (*const poll_)();
  std::mutex mutex_;
  std::condition_variable released_;
  std::thread::id holder_;
  int forks_when_taken_ = 0;
};

}  // namespace rillflow
