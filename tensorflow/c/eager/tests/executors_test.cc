// Async executors and cancellation.
#include <sys/wait.h>

#include <thread>

#include "tensorflow/c/eager/tests/fixture.h"

namespace c_testing {
namespace {

using Manager = Owned<TFE_CancellationManager, TFE_DeleteCancellationManager>;

Executor UseExecutor(TFE_Context* context, bool is_async, int most_pending = 0) {
  Executor executor = TFE_NewExecutor(is_async, false, most_pending);
  TFE_ContextSetExecutorForThread(context, executor);
  return executor;
}

TEST_P(Eager, AnErrorPoisonsOutputsUntilItIsCleared) {
  const Executor executor = TFE_ContextGetExecutorForThread(context);
  ASSERT_EQ(TFE_ExecutorIsAsync(executor), is_async());
  const auto mismatch = [] { return Fails(TF_INVALID_ARGUMENT, kMismatch); };
  if (!is_async()) {
    EXPECT_FALSE(Call("MatMul", {Square(), Tall()}, "", mismatch()));
    return TFE_ExecutorWaitForAllPendingNodes(executor, Ok());
  }
  const Handle product = Call("MatMul", {Square(), Tall()});
  EXPECT_FALSE(Resolve(product, mismatch()));
  TFE_TensorHandleGetStatus(product, mismatch());
  TFE_ExecutorWaitForAllPendingNodes(executor, mismatch());
  const Op sound = NewOp("Neg", {Scalar(1)});
  Execute(sound, mismatch());
  TFE_ExecutorClearError(executor);
  EXPECT_EQ(Read(Execute(sound)), Numbers{-1});
  TFE_TensorHandleNumDims(Call("Neg", {product}), mismatch());
  TFE_ContextAsyncWait(context, mismatch());
  TFE_ContextAsyncWait(context, Ok());
}

// A collective cannot end before its peer has started, so it holds up the queue.
TEST_P(Eager, OpsWaitInTheQueueAndAreSkippedAfterAnError) {
  const Handle variable = NewVariable(Scalar(0), kCpu0);
  TFE_ContextAsyncWait(context, Ok());
  const Executor first = UseExecutor(context, true);
  const Handle sum = Execute(NewAllReduce({Scalar(1)}, kCpu0));
  Call("AssignAddVariableOp", {variable, sum});
  Call("MatMul", {Square(), Tall()});
  Call("AssignAddVariableOp", {variable, sum});
  const Handle behind = Call("Neg", {sum});

  UseExecutor(context, is_async());
  EXPECT_EQ(Read(ReadVariable(variable)), Numbers{0});
  EXPECT_EQ(Read(Execute(NewAllReduce({Scalar(2)}, kCpu1))), Numbers{3});
  TFE_ExecutorWaitForAllPendingNodes(first, Fails(TF_INVALID_ARGUMENT, kMismatch));
  Resolve(behind, Fails(TF_INVALID_ARGUMENT, kMismatch));
  EXPECT_EQ(Read(ReadVariable(variable)), Numbers{3});
}

TEST_P(Eager, ThreadsShareAContext) {
  const Handle total = NewVariable(Scalar(0), kCpu1), one = Scalar(1);
  TFE_ContextAsyncWait(context, Ok());
  std::vector<std::thread> threads;
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([&, i] {
      if (i >= 2) UseExecutor(context, true, /*most_pending=*/i - 2);
      for (int step = 0; step < 100; ++step)
        Call("AssignAddVariableOp", {total, Call("Abs", {one})});
    });
  }
  for (std::thread& thread : threads) thread.join();
  TFE_ContextAsyncWait(context, Ok());
  EXPECT_EQ(Read(ReadVariable(total)), Numbers{400});
}

TEST_P(Eager, AForkedChildFinishesTheQueue) {
  Handle sum = Scalar(0);
  for (int i = 0; i < 1000; ++i) sum = Call("AddV2", {sum, Scalar(1)});
  const pid_t child = fork();
  if (child == 0) _exit(Read(sum) != Numbers{1000});
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(Read(sum), Numbers{1000});
}

TEST_P(Eager, CancellingEndsAWaitingOp) {
  const Manager manager = TFE_NewCancellationManager();
  const Executor executor = UseExecutor(context, true);
  const Op lonely = NewAllReduce({Scalar(1)}, kCpu0);
  TFE_OpSetCancellationManager(lonely, manager, Ok());
  const Handle sum = Execute(lonely);
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  TFE_CancellationManagerStartCancel(manager);
  Resolve(sum, Fails(TF_CANCELLED));

  UseExecutor(context, is_async());
  const Op late = NewOp("Neg", {Scalar(1)});
  TFE_OpSetCancellationManager(late, manager, Ok());
  Execute(late, Fails(TF_CANCELLED));
}

TEST(Cancellation, RegisteredCallbacksRunOnce) {
  const Manager manager = TFE_NewCancellationManager();
  int calls = 0;
  const TFE_CancelCallback callback = {[](void* count) { ++*static_cast<int*>(count); }, &calls};
  const auto kept = TFE_CancellationManagerGetToken(manager);
  const auto dropped = TFE_CancellationManagerGetToken(manager);
  EXPECT_TRUE(TFE_CancellationManagerRegisterCallback(manager, kept, &callback, ""));
  EXPECT_TRUE(TFE_CancellationManagerRegisterCallback(manager, dropped, &callback, ""));
  EXPECT_TRUE(TFE_CancellationManagerDeregisterCallback(manager, dropped));
  EXPECT_FALSE(TFE_CancellationManagerIsCancelled(manager));
  TFE_CancellationManagerStartCancel(manager);
  TFE_CancellationManagerStartCancel(manager);
  EXPECT_EQ(calls, 1);
  EXPECT_TRUE(TFE_CancellationManagerIsCancelled(manager));
  EXPECT_FALSE(TFE_CancellationManagerRegisterCallback(manager, dropped, &callback, ""));
  EXPECT_FALSE(TFE_CancellationManagerDeregisterCallback(manager, kept));
}

}  // namespace
}  // namespace c_testing
