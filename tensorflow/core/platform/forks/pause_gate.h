// Brings a group of threads to a halt at places of their own choosing.
#pragma once

#include <unistd.h>

#include <atomic>
#include <chrono>

namespace rillflow {

// It has no lock, so that it works on both sides of a fork.
class PauseGate {
 public:
  // Waits while the gate is closed.
  void Enter() {
    for (++inside_; closures_ > 0; ++inside_) {
      --inside_;
      usleep(1000);
    }
  }
  void Leave() { --inside_; }
  bool is_closed() const { return closures_.load(std::memory_order_relaxed) > 0; }

  // Returns once the other threads have left, or after `patience`.
  void Close(bool is_inside, std::chrono::milliseconds patience) {
    ++closures_;
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (inside_ > is_inside && std::chrono::steady_clock::now() < deadline) usleep(200);
  }
  void Open() { --closures_; }
  // For the only thread of a forked child.
  void Reset(bool is_inside) { closures_ = 0, inside_ = is_inside; }

 private:
  std::atomic<int> closures_ = 0;
  std::atomic<int> inside_ = 0;
};

}  // namespace rillflow
