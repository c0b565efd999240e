#include "tensorflow/core/runtime/async_executor.h"

#include <pthread.h>

#include <algorithm>
#include <condition_variable>
#include <cstdlib>
#include <system_error>
#include <thread>

#include "tensorflow/core/platform/allocator.h"
#include "tensorflow/core/platform/forks/forks.h"
#include "tensorflow/core/runtime/apply.h"
#include "tensorflow/core/runtime/host_language.h"
#include "tensorflow/core/runtime/promise.h"
#include "tensorflow/core/runtime/thread_options.h"

namespace rillflow {
namespace {

constexpr std::chrono::milliseconds kIdleLife(100);
constexpr std::chrono::milliseconds kInterruptCheck(50);

thread_local bool is_worker = false;

SmallVector<DType, 4> OutputDTypes(const OpDef& op, ValueSpan inputs, const Attrs& attrs) {
  std::vector<ValueInfo> infos;
  infos.reserve(inputs.size());
  SmallVector<const ValueInfo*, 6> pointers;
  for (const Value& input : inputs) {
    if (input.is_symbolic()) input.tensor();  // It throws the explanation.
    pointers.push_back(&infos.emplace_back(TensorType{input.dtype()}));
  }
  try {
    const ShapeContext context(op, attrs, pointers);
    SmallVector<DType, 4> dtypes;
    for (int i = 0; i < context.num_outputs(); ++i) dtypes.push_back(context.output_dtype(i));
    return dtypes;
  } catch (Error& error) {
    error.set_mistake(Mistake::kNone);  // The op is being run, not traced.
    throw;
  }
}

}  // namespace

class AsyncExecutor::Output : public Promise {
 public:
  explicit Output(AsyncExecutor* executor) : executor_(Ref<AsyncExecutor>::Share(executor)) {}

  const Tensor& tensor() override {
    executor_->Await(place);
    return Promise::tensor();
  }

  // Of its op among all of the executor's, from 1.
  int64_t place = 0;

 private:
  const Ref<AsyncExecutor> executor_;
};

struct AsyncExecutor::Job {
  std::optional<Error> Run(SmallVector<Tensor, 2>& results) {
    const UnbrokenScope unbroken;
    // A thread that waits has scopes and tapes of its own.
    const ScopedAssignment<ThreadState> state(ThreadState::Get(),
                                              {.device = device, .context = context});
    const ScopedAssignment<ThreadOptions> options(thread_options,
                                                  {.cancellation = cancellation.get()});
    std::optional<Error> failure;
    try {
      RequireNotCancelled();
      for (const Value& value : RunNow(*device, *op, inputs, attrs)) {
        results.push_back(TensorOn(*device, value));
      }
      return {};
    } catch (const Error& error) {
      failure = error;
    } catch (const std::bad_alloc&) {
      failure.emplace(Code::kResourceExhausted, "out of memory");
    } catch (const std::length_error&) {
      failure.emplace(Code::kResourceExhausted, "out of memory");
    } catch (const std::exception& exception) {
      failure.emplace(Code::kUnknown, exception.what());
      foreign_failure = std::current_exception();
    }
    failure->Blame(op->name);
    return failure;
  }

  Device* device;
  Context* context;
  const OpDef* op;
  Values inputs;
  Attrs attrs;
  Ref<Cancellation> cancellation;
  SmallVector<Ref<Output>, 2> outputs;
  // Such as a KeyboardInterrupt, if the op ran on the thread that waits for it.
  std::exception_ptr foreign_failure;
};

struct AsyncExecutor::Shared {
  // Keeps workers from starting ops, and lets those that run end.
  Lock Pause() {
    Lock lock(mutex);
    ++pauses;
    change.wait_for(lock, kPatienceWithOps, [this] {
      return std::ranges::none_of(executors, [](AsyncExecutor* each) { return each->running_; });
    });
    return lock;
  }

  void ResumeInParent() {
    --pauses;
    mutex.unlock();
    change.notify_all();
  }

  void ResumeInChild() {
    new (&change) std::condition_variable;
    for (AsyncExecutor* executor : executors) {
      executor->has_worker_ = false;
      if (!executor->running_) continue;
      executor->Finish({}, Error(Code::kAborted, StrCat(executor->running_->op->name,
                                                        ": the process forked while it ran")));
    }
    ResumeInParent();
  }

  std::mutex mutex;
  std::condition_variable change;
  std::vector<AsyncExecutor*> executors;
  int pauses = 0;
};

AsyncExecutor::Shared& AsyncExecutor::shared() {
  static Shared* all = [] {
    // The allocator's handler must be added first, so that it takes its lock after the ops have
    // ended.
    GetMemoryStats();
    AtFork([] { shared().Pause().release(); }, [] { shared().ResumeInParent(); },
           [] { shared().ResumeInChild(); });
    std::atexit(StopWorkers);
    return new Shared;
  }();
  return *all;
}

void AsyncExecutor::StopWorkers() {
  static std::atomic<bool> have_stopped = false;
  if (!have_stopped.exchange(true)) shared().Pause();
}

AsyncExecutor::AsyncExecutor(int64_t most_pending) : most_pending_(most_pending) {
  const Lock lock(shared().mutex);
  shared().executors.push_back(this);
}

AsyncExecutor::~AsyncExecutor() {
  const Lock lock(shared().mutex);
  std::erase(shared().executors, this);
}

Values AsyncExecutor::Enqueue(Device& device, const OpDef& op, ValueSpan inputs,
                              const Attrs& attrs) {
  auto job = std::make_unique<Job>(
      &device, ThreadState::Get().context, &op, Values(inputs), attrs,
      MakeRef<Cancellation>(Ref<Cancellation>::Share(thread_options.cancellation)));
  Values outputs;
  for (DType dtype : OutputDTypes(op, inputs, attrs)) {
    job->outputs.push_back(MakeRef<Output>(this));
    outputs.push_back(Value(dtype, job->outputs.back(), &device));
  }
  Lock lock(shared().mutex);
  while (most_pending_ > 0 && enqueued_ - finished_ >= most_pending_) {
    const int64_t next = finished_ + 1;
    lock.unlock();
    Await(next);
    lock.lock();
  }
  if (error_) throw *error_;
  if (!has_worker_) StartWorker();
  for (const Ref<Output>& output : job->outputs) output->place = enqueued_ + 1;
  queue_.push_back(std::move(job));
  ++enqueued_;
  shared().change.notify_all();
  return outputs;
}

void AsyncExecutor::StartWorker() {
  try {
    std::thread([self = Ref<AsyncExecutor>::Share(this)] { self->Work(); }).detach();
  } catch (const std::system_error& error) {
    Throw(Code::kResourceExhausted, "cannot start a thread: ", error.what());
  }
  has_worker_ = true;
}

void AsyncExecutor::Work() {
  pthread_setname_np(pthread_self(), "tf_async");
  is_worker = true;
  Shared& all = shared();
  Lock lock(all.mutex);
  const auto can_run = [&] { return !queue_.empty() && !running_ && all.pauses == 0; };
  do {
    while (all.change.wait_for(lock, kIdleLife, can_run)) RunNext(lock);
  } while (!queue_.empty());
  has_worker_ = false;
}

void AsyncExecutor::RunNext(Lock& lock) {
  std::unique_ptr<Job> job = std::move(queue_.front());
  queue_.pop_front();
  running_ = job.get();
  std::optional<Error> failure = error_;
  SmallVector<Tensor, 2> results;
  lock.unlock();
  if (!failure) failure = job->Run(results);
  // Dropping a value may call the user's code, so it happens outside the lock.
  job->inputs.clear();
  lock.lock();
  if (running_ == job.get()) Finish(results, failure);
  lock.unlock();
  results.clear();
  std::exception_ptr foreign_failure = job->foreign_failure;
  job.reset();
  if (foreign_failure && !is_worker) std::rethrow_exception(foreign_failure);
  foreign_failure = nullptr;
  lock.lock();
}

void AsyncExecutor::Finish(std::span<Tensor> results, const std::optional<Error>& failure) {
  for (int i = 0; i < running_->outputs.size(); ++i) {
    if (failure) {
      running_->outputs[i]->Fail(*failure);
    } else {
      running_->outputs[i]->Resolve(std::move(results[i]));
    }
  }
  if (failure) error_ = failure;
  running_ = nullptr;
  ++finished_;
  shared().change.notify_all();
}

void AsyncExecutor::Await(int64_t count) {
  Shared& all = shared();
  if (const Lock lock(all.mutex); finished_ >= count) return;
  const BlockingRegion region;
  auto next_check = std::chrono::steady_clock::now() + kInterruptCheck;
  for (Lock lock(all.mutex); finished_ < count;) {
    if (running_) {
      all.change.wait_until(lock, next_check);
    } else {
      RunNext(lock);
    }
    if (std::chrono::steady_clock::now() < next_check) continue;
    lock.unlock();
    try {
      if (host_language.check_interrupt) host_language.check_interrupt();
    } catch (const std::exception&) {
      // An endless loop would otherwise block the queue for good.
      lock.lock();
      if (running_) running_->cancellation->Cancel();
      throw;
    }
    lock.lock();
    next_check = std::chrono::steady_clock::now() + kInterruptCheck;
  }
}

void AsyncExecutor::Drain() {
  Lock lock(shared().mutex);
  const int64_t count = enqueued_;
  lock.unlock();
  Await(count);
}

void AsyncExecutor::Wait() {
  Drain();
  const Lock lock(shared().mutex);
  if (error_) throw *error_;
}

std::optional<Error> AsyncExecutor::ClearError() {
  Drain();
  const Lock lock(shared().mutex);
  return std::exchange(error_, std::nullopt);
}

bool AsyncExecutor::is_idle() const {
  const Lock lock(shared().mutex);
  return finished_ == enqueued_;
}

}  // namespace rillflow
