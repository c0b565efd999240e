#include "tensorflow/core/platform/thread_pool.h"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>
#include <vector>

#include "tensorflow/core/platform/errors.h"

namespace rillflow {
namespace {

bool CoversOnce(int64_t count, int64_t grain) {
  std::vector<int> visits(count);
  std::atomic<bool> aligned = true;
  ParallelFor(count, grain, [&](int64_t begin, int64_t end) {
    if (begin % grain != 0) aligned = false;
    for (int64_t i = begin; i < end; ++i) ++visits[i];
  });
  return aligned && visits == std::vector<int>(count, 1);
}

TEST(ThreadPool, CoversEveryIndexOnceAtAnyThreadCount) {
  for (int threads : {1, 5, 2, 3}) {
    SetNumThreads(threads);
    for (int count : {0, 1, 7, 64, 1001}) {
      for (int grain : {1, 3, 64}) EXPECT_TRUE(CoversOnce(count, grain)) << count << " " << grain;
    }
  }
}

TEST(ThreadPool, LoopsNestAndOverlap) {
  SetNumThreads(3);
  std::atomic<int> covered = 0;
  auto nested = [&] { ParallelTasks(20, [&](int64_t) { covered += CoversOnce(100, 2); }); };
  std::thread other(nested);
  nested();
  other.join();
  EXPECT_EQ(covered, 40);
}

TEST(ThreadPool, AnExceptionReachesTheCallerAndThePoolGoesOn) {
  SetNumThreads(3);
  EXPECT_THROW(ParallelTasks(50, [](int64_t i) { RF_REQUIRE(i % 7 != 6, "bad ", i); }), Error);
  EXPECT_TRUE(CoversOnce(100, 1));
}

// Neither the sanitizer nor qemu-user can follow threads started after a fork.
#if !defined(__SANITIZE_THREAD__) && !defined(__aarch64__)
TEST(ThreadPool, WorksInAForkedChild) {
  SetNumThreads(3);
  ASSERT_TRUE(CoversOnce(100, 1));
  const pid_t child = fork();
  if (child == 0) _exit(CoversOnce(1000, 1) ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}
#endif

}  // namespace
}  // namespace rillflow
