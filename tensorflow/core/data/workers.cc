#include "tensorflow/core/data/workers.h"

#include <pthread.h>
#include <time.h>
#include <unistd.h>

#include <system_error>
#include <thread>

#include "tensorflow/core/platform/errors.h"
#include "tensorflow/core/runtime/host_language.h"

namespace rillflow::data {
namespace {

struct Stopped : std::exception {
  const char* what() const noexcept override { return "the iterator has been dropped"; }
};

struct ThisThread {
  Crew* crew = nullptr;
  int64_t next_interrupt_check = 0;
  bool has_paused_workers = false;
};
thread_local ThisThread this_thread;

std::atomic<int> forks = 0;
std::atomic<int> pauses = 0;
// The workers that are neither waiting nor paused.
std::atomic<int> busy = 0;

void BecomeBusy() {
  for (++busy; pauses > 0; ++busy) {
    --busy;
    usleep(1000);
  }
}

class IdleScope {
 public:
  IdleScope() { busy -= this_thread.crew != nullptr; }
  ~IdleScope() {
    if (this_thread.crew) BecomeBusy();
  }
};

void Pause(int64_t milliseconds) {
  ++pauses;
  const int own = this_thread.crew != nullptr;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(milliseconds);
  while (busy > own && std::chrono::steady_clock::now() < deadline) usleep(200);
}

// A worker that is paused holds none of the runtime's locks, which a child could never take.
// Neither does one that stays busy because it waits for the interpreter's.
void PrepareForForks() {
  static const int registered = pthread_atfork([] { Pause(100); }, [] { --pauses; },
                                               [] {
                                                 ++forks;
                                                 pauses = 0, busy = 0;
                                                 this_thread = {};
                                               });
  static_cast<void>(registered);
}

}  // namespace

void Poll() {
  ThisThread& thread = this_thread;
  if (thread.crew) {
    if (pauses.load(std::memory_order_relaxed) > 0) IdleScope();
    if (thread.crew->is_stopped()) throw Stopped();
    return;
  }
  timespec now;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  const int64_t milliseconds = now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
  if (milliseconds < thread.next_interrupt_check) return;
  thread.next_interrupt_check = milliseconds + 50;
  if (host_language.check_interrupt) host_language.check_interrupt();
}

void Await(std::condition_variable& signal, Lock& lock, int64_t microseconds) {
  if (std::exchange(this_thread.has_paused_workers, false)) --pauses;
  std::cv_status status;
  {
    const IdleScope idle;
    status = signal.wait_for(lock, std::chrono::microseconds(microseconds));
  }
  if (status == std::cv_status::no_timeout) return;
  lock.unlock();
  Poll();
  lock.lock();
}

void PauseWorkers(int64_t milliseconds) {
  if (!std::exchange(this_thread.has_paused_workers, true)) Pause(milliseconds);
}

void Crew::StartThreads(int count) {
  PrepareForForks();
  forks_ = forks;
  const Lock lock(mutex_);
  for (; running_ < count; ++running_) {
    try {
      std::thread([crew = Ref<Crew>::Share(this)]() mutable {
        pthread_setname_np(pthread_self(), "tf_data");
        BecomeBusy();
        this_thread.crew = crew.get();
        crew->Work();
        {
          const Lock lock(crew->mutex_);
          --crew->running_;
          crew->progress_.notify_all();
        }
        this_thread.crew = nullptr;
        crew = nullptr;
        --busy;
      }).detach();
    } catch (const std::system_error& error) {
      if (running_ > 0) return;
      Throw(Code::kResourceExhausted, "cannot start a thread: ", error.what());
    }
  }
}

void Crew::Stop() {
  is_stopped_ = true;
  if (forks_ < 0 || IsOrphaned() || this_thread.has_paused_workers) return;
  const BlockingRegion region;
  Lock lock(mutex_);
  work_.notify_all();
  // The collector may drop an iterator from within its own worker's Python code.
  if (this_thread.crew == this) return;
  progress_.wait_for(lock, std::chrono::milliseconds(500), [this] { return running_ == 0; });
}

bool Crew::IsOrphaned() const { return forks_ >= 0 && forks_ != forks; }

void Crew::RequireSameProcess() const {
  if (!IsOrphaned()) return;
  Throw(Code::kFailedPrecondition,
        "this iterator's threads stayed in the parent process at a fork. Make a new iterator");
}

void Crew::Sleep(Lock& lock) {
  const IdleScope idle;
  work_.wait(lock);
}

}  // namespace rillflow::data
