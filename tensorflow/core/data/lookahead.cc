#include "tensorflow/core/data/lookahead.h"

#include <time.h>

#include <algorithm>
#include <list>

#include "tensorflow/core/data/archive.h"
#include "tensorflow/core/data/workers.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow::data {
namespace {

// A moment, on the wall and in the time that all the threads of the process have run.
struct Moment {
  static int64_t Microseconds(clockid_t clock) {
    timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1'000'000 + now.tv_nsec / 1000;
  }
  int64_t wall = Microseconds(CLOCK_MONOTONIC);
  int64_t processor = Microseconds(CLOCK_PROCESS_CPUTIME_ID);
};

// Decides whether work is worth other threads. It must be slow several times in a row, unlike a
// call that compiled, filled a buffer or lost its core. And it is not, if it is a small part of the
// time of a consumer that keeps every core busy: a thread could then only preempt the consumer's.
class CostMeter {
 public:
  explicit CostMeter(int64_t microseconds) : limit_(microseconds) {}

  template <typename Work>
  void Run(const Work& work) {
    if (untimed_-- > 0) return work();
    const Moment start;
    work();
    const int64_t cost = Moment::Microseconds(CLOCK_MONOTONIC) - start.wall;
    const bool is_slow = cost > limit_ && !(slow_in_a_row_ > 0 && IsDwarfed(cost, start));
    slow_in_a_row_ = is_slow ? slow_in_a_row_ + 1 : 0;
    untimed_ = is_slow ? 0 : 15;
    last_start_ = start;
  }
  bool is_slow() const { return slow_in_a_row_ >= 4; }

 private:
  bool IsDwarfed(int64_t cost, const Moment& now) const {
    const int64_t period = now.wall - last_start_.wall;
    return 8 * cost < period &&
           3 * (now.processor - last_start_.processor) > 2 * NumThreads() * period;
  }

  int64_t limit_;
  int64_t untimed_ = 0;
  int slow_in_a_row_ = 0;
  Moment last_start_{0, 0};
};

class Queue final : public Crew {
 public:
  Queue(Input input, Lookahead plan)
      : input_(std::move(input)), plan_(std::move(plan)), meter_(plan_.transform ? 30 : 100) {}

  bool Next(Element& element) {
    if (!has_threads_) {
      if (!plan_.starts_at_once && !meter_.is_slow() && slots_.empty()) return NextHere(element);
      Start();
    }
    RequireSameProcess();
    Poll();  // A taker that always finds an element ready would never learn that it must stop.
    Lock lock(mutex_);
    Slots::iterator found = FirstDone();
    // A short wait for several elements saves being woken for each.
    for (bool is_patient = is_long(); found == slots_.end(); is_patient = false) {
      if (slots_.empty() && has_ended_) return false;
      wake_at_ = is_patient ? plan_.most_elements / 2 : 1;
      is_patient ? Await(progress_, lock, 200) : Await(progress_, lock);
      found = FirstDone();
    }
    wake_at_ = INT64_MAX;
    Slots taken;
    taken.splice(taken.end(), slots_, found);
    bytes_ -= found->bytes;
    const bool is_low =
        !is_long() || (slots_.size() <= plan_.most_elements / 2 && bytes_ <= plan_.most_bytes / 2);
    lock.unlock();
    if (is_low) work_.notify_one();
    if (found->error) std::rethrow_exception(found->error);
    element.swap(found->element);
    return true;
  }

  bool IsReady() {
    if (!has_threads_ && !plan_.starts_at_once) return true;
    if (!has_threads_) Start();
    RequireSameProcess();
    const Lock lock(mutex_);
    return FirstDone() != slots_.end() || (slots_.empty() && has_ended_);
  }

  void Transfer(Archive& archive) {
    RequireSameProcess();
    struct Hold {
      ~Hold() { queue.SetHeld(false); }
      Queue& queue;
    } hold{*this};
    SetHeld(true);
    for (Lock lock(mutex_); unfinished_ > 0; Await(progress_, lock)) wake_at_ = 0;
    const Contents& types = plan_.transform ? plan_.result_types : input_.components();
    slots_.resize(archive.Size(slots_.size()), {.is_done = true});
    for (Slot& slot : slots_) {
      archive.Failure(slot.error);
      if (!slot.error) archive.Tensors(slot.element, types);
    }
    input_.Transfer(archive);
  }

 private:
  struct Slot {
    Element element;
    std::exception_ptr error;
    int64_t bytes = 0;
    bool is_done = false;
  };
  using Slots = std::list<Slot>;

  // A long buffer is refilled in runs, rather than after each element.
  bool is_long() const { return !plan_.transform && plan_.most_elements >= 8; }

  void Start() {
    StartThreads(plan_.threads);
    has_threads_ = true;
  }

  void SetHeld(bool is_held) {
    const Lock lock(mutex_);
    is_held_ = is_held;
    work_.notify_all();
  }

  bool NextHere(Element& element) {
    bool found = true;
    if (!plan_.transform) {
      meter_.Run([&] { found = input_.Next(element); });
      return found;
    }
    if (!input_.Next(argument_)) return false;
    meter_.Run([&] { plan_.transform(argument_, element); });
    return true;
  }

  Slots::iterator FirstDone() {
    if (!plan_.keeps_order) return std::ranges::find_if(slots_, &Slot::is_done);
    return !slots_.empty() && slots_.front().is_done ? slots_.begin() : slots_.end();
  }

  bool IsFull() const {
    return slots_.size() >= plan_.most_elements || (bytes_ >= plan_.most_bytes && !slots_.empty());
  }

  template <typename Step>
  static void RunUnlocked(Lock& lock, Slot& slot, const Step& step) {
    lock.unlock();
    try {
      step();
      slot.bytes = BytesOf(slot.element);
    } catch (const std::exception&) {
      slot.error = std::current_exception();
    }
    lock.lock();
  }

  void Work() override {
    Lock lock(mutex_);
    while (!is_stopped() && !has_ended_) {
      if (is_held_ || is_reading_ || IsFull()) {
        if (wake_at_ != INT64_MAX && !is_reading_) progress_.notify_all();
        Sleep(lock);
        continue;
      }
      Slot& slot = slots_.emplace_back();
      ++unfinished_;
      bool found = true;
      is_reading_ = true;
      RunUnlocked(lock, slot, [&] { found = input_.Next(slot.element); });
      is_reading_ = false;
      if (!found) {
        slots_.pop_back();
        --unfinished_;
        has_ended_ = true;
        work_.notify_all();
        progress_.notify_all();
        return;
      }
      if (plan_.transform && !slot.error) {
        if (!IsFull()) work_.notify_one();
        RunUnlocked(lock, slot, [&] {
          const Element argument = std::exchange(slot.element, {});
          plan_.transform(argument, slot.element);
        });
      }
      slot.is_done = true;
      --unfinished_;
      bytes_ += slot.bytes;
      if (slots_.size() >= wake_at_) progress_.notify_all();
    }
  }

  Input input_;
  const Lookahead plan_;
  // The consumer's own.
  CostMeter meter_;
  Element argument_;
  bool has_threads_ = false;
  // Guarded by the mutex. The slots are in the order of the input.
  Slots slots_;
  int64_t bytes_ = 0;
  int64_t wake_at_ = INT64_MAX;
  int unfinished_ = 0;
  bool is_reading_ = false;
  bool is_held_ = false;
  bool has_ended_ = false;
};

class QueueIterator final : public Iterator {
 public:
  explicit QueueIterator(Ref<Queue> queue) : queue_(std::move(queue)) {}
  ~QueueIterator() override { queue_->Stop(); }

  bool Next(Element& element) override { return queue_->Next(element); }
  void Transfer(Archive& archive) override { queue_->Transfer(archive); }
  bool IsReady() override { return queue_->IsReady(); }

 private:
  Ref<Queue> queue_;
};

}  // namespace

IteratorPtr RunAhead(Input input, Lookahead plan) {
  return std::make_unique<QueueIterator>(MakeRef<Queue>(std::move(input), std::move(plan)));
}

Lookahead AutomaticBuffer(const Dataset& dataset, const Settings& settings, int64_t most_bytes) {
  // Work with effects is lost when the iterator is dropped, so little of it is done early. And the
  // size of what a variant holds is not known.
  const bool is_cautious =
      dataset.traits() & kStateful ||
      std::ranges::count(dataset.components(), DType::kVariant, &TensorType::dtype);
  if (settings.ram_budget > 0) most_bytes = std::min(most_bytes, settings.ram_budget);
  return {.most_elements = !settings.autotunes ? 2
                           : is_cautious       ? 8
                                               : 128,
          .most_bytes = most_bytes,
          .starts_at_once = (dataset.traits() & (kDoesIo | kStateful)) != 0};
}

int ThreadsFor(int64_t requested, uint32_t traits, const Settings& settings) {
  constexpr int64_t kMostThreads = 256;
  if (requested == kAutotune) {
    // Threads that wait for files or for Python leave their cores free.
    requested = traits & kDoesIo ? std::max(NumThreads(), 4) : NumThreads();
    if (settings.cpu_budget > 0) requested = settings.cpu_budget;
  }
  if (settings.most_threads > 0) requested = std::min(requested, settings.most_threads);
  return std::min(requested, kMostThreads);
}

}  // namespace rillflow::data
