// A queue of eager ops, whose outputs are handles that become ready later.
#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>

#include "tensorflow/core/runtime/context.h"

namespace rillflow {

// Its ops run one at a time and in order: on a thread that lasts while there is work, or on one
// that waits for them. An op's error fails its outputs and those of all later ops, until it is
// cleared. Safe to use from several threads. A forked child carries on with its copy of the queue.
class AsyncExecutor : public RefCounted {
 public:
  // Enqueue waits while `most_pending` ops are unfinished, unless that is zero.
  explicit AsyncExecutor(int64_t most_pending = 0);
  ~AsyncExecutor() override;

  // Checks the attributes and dtypes at once. The device and the thread's context must last until
  // the op has finished. Throws the executor's error if it has one.
  Values Enqueue(Device& device, const OpDef& op, ValueSpan inputs, const Attrs& attrs);

  // Waits for the ops that have been queued so far.
  void Drain();
  // The same, and then throws the executor's error if it has one.
  void Wait();
  // The same, and then forgets the error, which it returns. Failed outputs stay so.
  std::optional<Error> ClearError();
  bool is_idle() const;

  // For the end of the process: from now on, ops run only on threads that wait for them.
  static void StopWorkers();

 private:
  class Output;
  struct Job;
  struct Shared;
  using Lock = std::unique_lock<std::mutex>;

  static Shared& shared();
  // Returns once `count` ops have finished.
  void Await(int64_t count);
  void StartWorker();
  void Work();
  void RunNext(Lock& lock);
  void Finish(std::span<Tensor> results, const std::optional<Error>& failure);

  const int64_t most_pending_;
  // The one mutex of all executors guards the rest.
  std::deque<std::unique_ptr<Job>> queue_;
  Job* running_ = nullptr;
  int64_t enqueued_ = 0;
  int64_t finished_ = 0;
  std::optional<Error> error_;
  bool has_worker_ = false;
};

}  // namespace rillflow
