#include "tensorflow/core/platform/forks/forks.h"

#include <pthread.h>

#include <atomic>
#include <utility>

#include "tensorflow/core/platform/forks/pause_gate.h"

namespace rillflow {
namespace {

struct Handlers {
  void (*before)();
  void (*in_parent)();
  void (*in_child)();
  const Handlers* next;
};

struct ForkState {
  bool is_busy = false;
  int unbroken_scopes = 0;
  // Those of the fork that this thread is making.
  const Handlers* handlers = nullptr;
};

constinit thread_local ForkState own;
constinit PauseGate gate;
std::atomic<const Handlers*> latest_handlers = nullptr;
std::atomic<int> forks = 0;

void Run(void (*Handlers::*handler)()) {
  for (const Handlers* each = own.handlers; each; each = each->next) {
    if (each->*handler) (each->*handler)();
  }
}

void BeforeFork() {
  gate.Close(own.is_busy, kPatienceWithOps);
  own.handlers = latest_handlers;
  Run(&Handlers::before);
}

void InParent() {
  Run(&Handlers::in_parent);
  gate.Open();
}

void InChild() {
  ++forks;
  gate.Reset(own.is_busy);
  Run(&Handlers::in_child);
}

const int kRegistered = pthread_atfork(BeforeFork, InParent, InChild);

}  // namespace

void SetBusy(bool is_busy) {
  if (std::exchange(own.is_busy, is_busy) != is_busy) is_busy ? gate.Enter() : gate.Leave();
}

IdleScope::IdleScope() : was_busy_(own.is_busy) { SetBusy(false); }

void OfferPause() {
  if (gate.is_closed() && own.unbroken_scopes == 0) IdleScope();
}

UnbrokenScope::UnbrokenScope() { ++own.unbroken_scopes; }
UnbrokenScope::~UnbrokenScope() { --own.unbroken_scopes; }

void PauseForExit() { gate.Close(own.is_busy, std::chrono::seconds(1)); }

void AtFork(void (*before)(), void (*in_parent)(), void (*in_child)()) {
  auto* added = new Handlers{before, in_parent, in_child, latest_handlers};
  while (!latest_handlers.compare_exchange_weak(added->next, added)) {
  }
}

int ForkCount() { return forks.load(std::memory_order_relaxed); }

}  // namespace rillflow
