// The background threads of pipelines, and how they are stopped.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>

#include "tensorflow/core/platform/ref_counted.h"

namespace rillflow::data {

using Lock = std::unique_lock<std::mutex>;

// Sources call this for each element, so that no loop over them is beyond stopping. It throws if
// the user has pressed Ctrl-C, or if this is a worker whose iterator has been dropped. Neither
// exception is an Error.
void Poll();

// Waits on `signal` for at most `microseconds`, and then polls.
void Await(std::condition_variable& signal, Lock& lock, int64_t microseconds = 10'000);

// Holds all workers between two elements, as the interpreter's exit needs, until this thread next
// waits for one. It gives those that are busy a moment to get there.
void PauseWorkers(int64_t milliseconds);

// What some threads share with the iterator that owns them. Each thread keeps it alive, so the
// owner need not wait for one that is stuck in the user's code.
class Crew : public RefCounted {
 public:
  // These two are for the owner, which must not hold the mutex.
  void StartThreads(int count);
  void Stop();

  // Throws in a forked child, where the threads are gone and the mutex may be locked for good.
  void RequireSameProcess() const;
  bool is_stopped() const { return is_stopped_.load(std::memory_order_relaxed); }

 protected:
  virtual void Work() = 0;
  // A worker's wait for `work_`.
  void Sleep(Lock& lock);

  std::mutex mutex_;
  std::condition_variable work_;
  std::condition_variable progress_;

 private:
  bool IsOrphaned() const;

  std::atomic<bool> is_stopped_ = false;
  int running_ = 0;
  // The number of forks before the threads started, or -1 while there are none.
  int forks_ = -1;
};

}  // namespace rillflow::data
