// Executors, and the cancellation of their ops.
#include <condition_variable>

#include "tensorflow/c/eager/internal/op.h"

using namespace rillflow;
using namespace rillflow::c;

struct TFE_Executor {
  // Null if it is synchronous.
  Ref<AsyncExecutor> queue;
};

struct TFE_CancellationManager {
  enum class Stage { kIdle, kCancelling, kCancelled };

  // Calls `change` on the callbacks unless cancelling has begun.
  bool Change(FunctionRef<void()> change) {
    const std::lock_guard lock(mutex);
    return stage == Stage::kIdle && Guard(nullptr, [&] { return change(), true; });
  }

  const Ref<Cancellation> signal = MakeRef<Cancellation>();
  std::atomic<TFE_CancellationToken> next_token = 0;
  std::atomic<Stage> stage = Stage::kIdle;
  std::mutex mutex;
  std::condition_variable ended;
  std::map<TFE_CancellationToken, TFE_CancelCallback> callbacks;
};
using Stage = TFE_CancellationManager::Stage;

TFE_Executor* TFE_NewExecutor(bool is_async, bool, int most_pending) {
  return Guard(nullptr, [&] {
    return new TFE_Executor{is_async ? MakeRef<AsyncExecutor>(most_pending) : nullptr};
  });
}

void TFE_DeleteExecutor(TFE_Executor* executor) { delete executor; }

bool TFE_ExecutorIsAsync(TFE_Executor* executor) { return executor && executor->queue; }

void TFE_ExecutorWaitForAllPendingNodes(TFE_Executor* executor, TF_Status* status) {
  Guard(status, [&] {
    if (Required(executor, "the executor").queue) executor->queue->Wait();
  });
}

void TFE_ExecutorClearError(TFE_Executor* executor) {
  Guard(nullptr, [&] {
    if (TFE_ExecutorIsAsync(executor)) executor->queue->ClearError();
  });
}

void TFE_ContextSetExecutorForThread(TFE_Context* context, TFE_Executor* executor) {
  Guard(nullptr, [&] {
    Required(context, "the context").ChangeMode([&](Mode& mode) {
      mode.executor = Required(executor, "the executor").queue;
    });
  });
}

TFE_Executor* TFE_ContextGetExecutorForThread(TFE_Context* context) {
  return Guard(nullptr,
               [&] { return new TFE_Executor{Required(context, "the context").mode().executor}; });
}

void TFE_ContextAsyncWait(TFE_Context* context, TF_Status* status) {
  Guard(status, [&] {
    std::optional<Error> first;
    for (const Ref<AsyncExecutor>& executor : Required(context, "the context").executors()) {
      const std::optional<Error> error = executor->ClearError();
      if (!first) first = error;
    }
    if (first) throw *first;
  });
}

TFE_CancellationManager* TFE_NewCancellationManager() {
  return Guard(nullptr, [] { return new TFE_CancellationManager; });
}

void TFE_DeleteCancellationManager(TFE_CancellationManager* manager) {
  if (manager && !manager->callbacks.empty()) TFE_CancellationManagerStartCancel(manager);
  delete manager;
}

void TFE_CancellationManagerStartCancel(TFE_CancellationManager* manager) {
  if (!manager || !manager->Change([&] { manager->stage = Stage::kCancelling; })) return;
  manager->signal->Cancel();
  for (const auto& [token, entry] : std::exchange(manager->callbacks, {}))
    entry.callback(entry.context);
  const std::lock_guard lock(manager->mutex);
  manager->stage = Stage::kCancelled;
  manager->ended.notify_all();
}

bool TFE_CancellationManagerIsCancelling(TFE_CancellationManager* manager) {
  return manager && manager->stage == Stage::kCancelling;
}

bool TFE_CancellationManagerIsCancelled(TFE_CancellationManager* manager) {
  return manager && manager->stage == Stage::kCancelled;
}

TFE_CancellationToken TFE_CancellationManagerGetToken(TFE_CancellationManager* manager) {
  return manager ? manager->next_token++ : -1;
}

bool TFE_CancellationManagerRegisterCallback(TFE_CancellationManager* manager,
                                             TFE_CancellationToken token,
                                             const TFE_CancelCallback* callback, const char*) {
  return manager && callback && callback->callback &&
         manager->Change([&] { manager->callbacks[token] = *callback; });
}

bool TFE_CancellationManagerTryDeregisterCallback(TFE_CancellationManager* manager,
                                                  TFE_CancellationToken token) {
  return manager && manager->Change([&] { manager->callbacks.erase(token); });
}

bool TFE_CancellationManagerDeregisterCallback(TFE_CancellationManager* manager,
                                               TFE_CancellationToken token) {
  if (!manager) return false;
  if (TFE_CancellationManagerTryDeregisterCallback(manager, token)) return true;
  std::unique_lock lock(manager->mutex);
  manager->ended.wait(lock, [&] { return manager->stage != Stage::kCancelling; });
  return false;
}

void TFE_OpSetCancellationManager(TFE_Op* op, TFE_CancellationManager* manager, TF_Status* status) {
  Guard(status, [&] { Required(op, "the op").cancellation = manager ? manager->signal : nullptr; });
}
