#include "tensorflow/core/platform/thread_pool.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <climits>
#include <cstdlib>
#include <exception>
#include <utility>

#include "tensorflow/core/platform/errors.h"
#include "tensorflow/core/platform/forks/forks.h"
#include "tensorflow/core/platform/machine.h"

namespace rillflow {
namespace {

constexpr int kMostThreads = 1024;
// Long enough to bridge the Python between two steps of a training loop.
constexpr int64_t kSpinNanoseconds = 600'000;
// With more threads than cores, some must share one, and moving them is in vain.
constexpr int64_t kNanosecondsBetweenMoves = 2'000'000;

void Relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

int64_t Nanoseconds() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

// The kernel may wake a worker on its caller's core, and leave the two there for many milliseconds
// while another core idles. This moves the calling thread off `core`, without pinning it.
void LeaveCore(int core) {
  cpu_set_t allowed;
  if (core < 0 || core >= CPU_SETSIZE || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
    return;
  cpu_set_t others = allowed;
  CPU_CLR(core, &others);
  if (sched_setaffinity(0, sizeof others, &others) == 0)
    sched_setaffinity(0, sizeof allowed, &allowed);
}

// A place where threads wait for a condition: first spinning, then asleep.
class Signal {
 public:
  void Await(FunctionRef<bool()> condition) {
    const int64_t deadline = Nanoseconds() + kSpinNanoseconds;
    do {
      for (int i = 0; i < 256; ++i) {
        if (condition()) return;
        Relax();
      }
      sched_yield();  // On a crowded machine, the thread that we wait for may need this core.
    } while (Nanoseconds() < deadline);
    sleepers_.fetch_add(1);
    for (uint32_t seen = epoch_.load(); !condition(); seen = epoch_.load()) {
      syscall(SYS_futex, &epoch_, FUTEX_WAIT_PRIVATE, seen, nullptr, nullptr, 0);
    }
    sleepers_.fetch_sub(1);
  }

  void Notify(int most_woken) {
    if (sleepers_.load() == 0) return;
    epoch_.fetch_add(1);
    syscall(SYS_futex, &epoch_, FUTEX_WAKE_PRIVATE, most_woken, nullptr, nullptr, 0);
  }

 private:
  std::atomic<uint32_t> epoch_ = 0;
  std::atomic<int> sleepers_ = 0;
};

// Runs one loop at a time. A worker reads the loop's fields only while it holds an unfinished
// task, so the caller never waits for a worker that is slow to wake.
class Pool {
 public:
  bool TryRun(uint32_t count, int threads, FunctionRef<void(int64_t)> task) {
    if (busy_.exchange(true, std::memory_order_acquire)) return false;
    const UnbrokenScope unbroken;  // The workers would go on, and may take locks.
    Resize(threads - 1);
    task_ = &task;
    caller_core_.store(sched_getcpu(), std::memory_order_relaxed);
    unfinished_.store(count, std::memory_order_relaxed);
    unclaimed_.store(uint64_t{count} << 32);
    work_.Notify(count - 1);
    Work(/*from_front=*/true);
    done_.Await([&] { return unfinished_.load() == 0; });
    std::exception_ptr failure = std::exchange(failure_, nullptr);
    failed_.store(false, std::memory_order_relaxed);
    busy_.store(false, std::memory_order_release);
    if (failure) std::rethrow_exception(failure);
    return true;
  }

 private:
  static bool IsEmpty(uint64_t range) { return static_cast<uint32_t>(range) == range >> 32; }

  // The caller claims from the front and workers from the back, so successive loops over the same
  // data tend to find it in the same core's cache.
  void Work(bool from_front) {
    for (uint64_t range = unclaimed_.load(); !IsEmpty(range);) {
      const uint64_t rest = from_front ? range + 1 : range - (uint64_t{1} << 32);
      if (!unclaimed_.compare_exchange_weak(range, rest)) continue;
      try {
        (*task_)(from_front ? static_cast<uint32_t>(range) : rest >> 32);
      } catch (...) {
        if (!failed_.exchange(true)) failure_ = std::current_exception();
      }
      if (unfinished_.fetch_sub(1) == 1) done_.Notify(1);
      range = unclaimed_.load();
    }
  }

  static void* Serve(void* self) {
    Pool& pool = *static_cast<Pool*>(self);
    for (int64_t next_move = 0;;) {
      pool.work_.Await([&] { return !IsEmpty(pool.unclaimed_.load()) || pool.surplus_ > 0; });
      const int core = pool.caller_core_.load(std::memory_order_relaxed);
      if (core == sched_getcpu() && Nanoseconds() >= next_move) {
        LeaveCore(core);
        next_move = Nanoseconds() + kNanosecondsBetweenMoves;
      }
      for (int surplus = pool.surplus_; surplus > 0;) {
        if (pool.surplus_.compare_exchange_weak(surplus, surplus - 1)) return nullptr;
      }
      pool.Work(/*from_front=*/false);
    }
  }

  void Resize(int wanted) {
    if (wanted == workers_) return;
    if (wanted < workers_) {
      surplus_ += std::exchange(workers_, wanted) - wanted;
      return work_.Notify(INT_MAX);
    }
    // Workers inherit a mask that leaves signals to the program's own threads.
    sigset_t blocked, previous;
    sigfillset(&blocked);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    // If the system refuses a thread, those that exist do the work.
    for (pthread_t id; workers_ < wanted && pthread_create(&id, nullptr, Serve, this) == 0;) {
      pthread_setname_np(id, "rillflow");
      pthread_detach(id);
      ++workers_;
    }
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  }

  std::atomic<bool> busy_ = false;
  int workers_ = 0;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
  // The first unclaimed task in the low half, and the end in the high half.
  alignas(64) std::atomic<uint64_t> unclaimed_ = 0;
  const FunctionRef<void(int64_t)>* task_ = nullptr;
  std::atomic<int> caller_core_ = -1;
  std::atomic<int> surplus_ = 0;
  alignas(64) std::atomic<int64_t> unfinished_ = 0;
  alignas(64) Signal work_;
  alignas(64) Signal done_;
};

Pool& GetPool() {
  static Pool* pool = [] {
    AtFork(nullptr, nullptr, [] { new (&GetPool()) Pool; });  // The child has no workers.
    return new Pool;
  }();
  return *pool;
}

int DefaultThreads() {
  const char* setting = std::getenv("TF_NUM_INTRAOP_THREADS");
  const long requested = setting ? std::strtol(setting, nullptr, 10) : 0;
  return std::min<long>(requested > 0 ? requested : UsableCores(), kMostThreads);
}

std::atomic<int> thread_count = 0;

}  // namespace

int NumThreads() {
  int count = thread_count.load(std::memory_order_relaxed);
  if (count == 0) thread_count = count = DefaultThreads();
  return count;
}

void SetNumThreads(int count) {
  RF_REQUIRE(count >= 0 && count <= kMostThreads, "the thread count must be from 0 to ",
             kMostThreads, ", but is ", count);
  thread_count = count;
}

void ParallelTasks(int64_t count, FunctionRef<void(int64_t)> task) {
  const int threads = count > 1 && count <= INT32_MAX ? NumThreads() : 1;
  if (threads > 1 && GetPool().TryRun(count, threads, task)) return;
  for (int64_t i = 0; i < count; ++i) task(i);
}

void SplitAmongThreads(int64_t count, int64_t grain, FunctionRef<void(int64_t, int64_t)> body) {
  const int threads = NumThreads();
  if (threads == 1) return body(0, count);
  grain = std::max<int64_t>(grain, 1);
  const int64_t grains = (count - 1) / grain + 1;
  // Several ranges per thread, so that one that starts late does not hold up the rest.
  const int64_t ranges = std::min<int64_t>(grains, 4 * threads);
  auto start = [&](int64_t i) {
    return (grains / ranges * i + std::min(i, grains % ranges)) * grain;
  };
  ParallelTasks(ranges, [&](int64_t i) { body(start(i), std::min(start(i + 1), count)); });
}

}  // namespace rillflow
