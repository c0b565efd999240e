#include "tensorflow/core/data/workers.h"

#include <pthread.h>
#include <time.h>

#include <system_error>
#include <thread>

#include "tensorflow/core/platform/errors.h"
#include "tensorflow/core/platform/forks/forks.h"
#include "tensorflow/core/platform/forks/pause_gate.h"
#include "tensorflow/core/runtime/host_language.h"
#include "tensorflow/core/runtime/thread_options.h"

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

// Unlike a fork, the interpreter's exit also waits for the workers that are inside Python.
constinit PauseGate exit_gate;

// Around a worker's wait, in which it holds no lock that a forked child could ask for.
class RestScope {
 public:
  RestScope() { exit_gate.Leave(); }
  ~RestScope() { exit_gate.Enter(); }

 private:
  const IdleScope idle_;
};

void ForgetWorkers() {
  exit_gate.Reset(/*is_inside=*/false);
  this_thread = {};
}

}  // namespace

void Poll() {
  ThisThread& thread = this_thread;
  if (thread.crew) {
    if (exit_gate.is_closed()) RestScope();
    OfferPause();
    if (thread.crew->is_stopped()) throw Stopped();
    return;
  }
  timespec now;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  const int64_t milliseconds = now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
  if (milliseconds < thread.next_interrupt_check) return;
  thread.next_interrupt_check = milliseconds + 50;
  RequireNotCancelled();
  if (host_language.check_interrupt) host_language.check_interrupt();
}

void Await(std::condition_variable& signal, Lock& lock, int64_t microseconds) {
  if (std::exchange(this_thread.has_paused_workers, false)) exit_gate.Open();
  if (signal.wait_for(lock, std::chrono::microseconds(microseconds)) == std::cv_status::no_timeout)
    return;
  lock.unlock();
  Poll();
  lock.lock();
}

void PauseWorkers(int64_t milliseconds) {
  if (std::exchange(this_thread.has_paused_workers, true)) return;
  exit_gate.Close(this_thread.crew != nullptr, std::chrono::milliseconds(milliseconds));
}

void Crew::StartThreads(int count) {
  [[maybe_unused]] static const bool registered = (AtFork(nullptr, nullptr, ForgetWorkers), true);
  forks_ = ForkCount();
  const Lock lock(mutex_);
  for (; running_ < count; ++running_) {
    try {
      std::thread([crew = Ref<Crew>::Share(this)]() mutable {
        pthread_setname_np(pthread_self(), "tf_data");
        exit_gate.Enter();
        SetBusy(true);
        this_thread.crew = crew.get();
        crew->Work();
        {
          const Lock lock(crew->mutex_);
          --crew->running_;
          crew->progress_.notify_all();
        }
        this_thread.crew = nullptr;
        crew = nullptr;
        SetBusy(false);
        exit_gate.Leave();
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
  const IdleScope idle;
  Lock lock(mutex_);
  work_.notify_all();
  // The collector may drop an iterator from within its own worker's Python code.
  if (this_thread.crew == this) return;
  progress_.wait_for(lock, std::chrono::milliseconds(500), [this] { return running_ == 0; });
}

bool Crew::IsOrphaned() const { return forks_ >= 0 && forks_ != ForkCount(); }

void Crew::RequireSameProcess() const {
  if (!IsOrphaned()) return;
  Throw(Code::kFailedPrecondition,
        "this iterator's threads stayed in the parent process at a fork. Make a new iterator");
}

void Crew::Sleep(Lock& lock) {
  {
    const RestScope resting;
    work_.wait(lock);
    lock.unlock();  // The scope's end may pause.
  }
  lock.lock();
}

}  // namespace rillflow::data
