// Keeps a fork from catching another thread with one of the core's locks, which the child could
// never take.
//
// A thread that works without Python's lock counts as busy. A fork waits for each busy thread to
// finish, go idle or pause. So a std::mutex must not be held at any of those places: use a
// TurnLock.
#pragma once

#include <chrono>

namespace rillflow {

// How long a fork or an exit waits for the ops that are running.
inline constexpr std::chrono::seconds kPatienceWithOps(5);

// Becoming busy waits for a fork that is under way.
void SetBusy(bool is_busy);

// Around a wait that may be long.
class IdleScope {
 public:
  IdleScope();
  IdleScope(const IdleScope&) = delete;
  ~IdleScope() { SetBusy(was_busy_); }

 private:
  const bool was_busy_;
};

// For long work to call now and then. It waits for a fork that is under way.
void OfferPause();

// Around work that a fork should not cut in two. OfferPause does nothing there.
class UnbrokenScope {
 public:
  UnbrokenScope();
  UnbrokenScope(const UnbrokenScope&) = delete;
  ~UnbrokenScope();
};

// Pauses the busy threads for good, before static objects are destroyed under them.
void PauseForExit();

// As pthread_atfork, but `before` runs once the busy threads have paused. Later ones run first.
void AtFork(void (*before)(), void (*in_parent)(), void (*in_child)());

// How many forks lie between this process and the one that loaded the library.
int ForkCount();

}  // namespace rillflow
