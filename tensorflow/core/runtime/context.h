// The process's devices, and each thread's place in tapes, traces and scopes.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "tensorflow/core/framework/device.h"
#include "tensorflow/core/runtime/value.h"

namespace rillflow {

class Tracer;

// CPU:0, which every context has.
Device& HostDevice();

// A device that takes over whole ops, on handles whose Deferred only it understands.
class CustomDevice : public Device {
 public:
  CustomDevice(std::string type, int index) : Device(std::move(type), index, Memory::kOpaque) {}

  // Called outside the device's own scope, so that it can apply ops to other devices.
  virtual Values Execute(const OpDef& op, ValueSpan inputs, const Attrs& attrs) = 0;
};

// A set of devices and the rules for placing ops on them. Values refer to their devices, so a
// context must outlive them.
class Context {
 public:
  Context();
  ~Context();

  // The one that Python uses.
  static Context& Default();

  std::vector<Device*> devices() const;
  // Takes "CPU:1", "/cpu:1", "/device:CPU:1" or a full name. Null if there is none.
  Device* FindDevice(std::string_view name) const;
  // Throws if the name is taken.
  Device& AddDevice(std::unique_ptr<Device> device);
  // Adds logical CPUs until there are `count`. They share memory and the thread pool.
  void EnsureCpus(int count);

  // Whether an op runs on the CPU when the requested device is missing or has no kernel for it.
  std::atomic<bool> soft_placement = true;
  std::atomic<bool> log_placement = false;

 private:
  mutable std::mutex mutex_;
  std::vector<std::unique_ptr<Device>> added_;
};

// Hears of the ops that a thread applies: a tape, or a forward-mode accumulator.
class Recorder : public RefCounted {
 public:
  // Whether an op on these inputs is of interest. It may start to watch trainable ones.
  virtual bool Wants(ValueSpan inputs) = 0;
  virtual void Record(const OpDef& op, const Attrs& attrs, ValueSpan inputs, ValueSpan outputs) = 0;
};

using Recorders = SmallVector<Ref<Recorder>, 2>;

struct ThreadState {
  static ThreadState& Get();

  // Outermost first. Each trace has its own.
  Recorders recorders;
  // Null in eager mode.
  Tracer* tracer = nullptr;
  // Null outside any device scope.
  Device* device = nullptr;
  // Null for the default one.
  Context* context = nullptr;
  // Empty, or ending in a slash.
  std::string name_scope;
};

// Gives a variable a value until the end of the scope.
template <typename T>
class ScopedAssignment {
 public:
  ScopedAssignment(T& variable, std::type_identity_t<T> value)
      : variable_(variable), previous_(std::exchange(variable, std::move(value))) {}
  ScopedAssignment(const ScopedAssignment&) = delete;
  ~ScopedAssignment() { variable_ = std::move(previous_); }

 private:
  T& variable_;
  T previous_;
};

// Hides the thread's recorders, or replaces them, until the end of the scope.
struct RecorderScope : ScopedAssignment<Recorders> {
  explicit RecorderScope(Recorders recorders = {})
      : ScopedAssignment(ThreadState::Get().recorders, std::move(recorders)) {}
};

}  // namespace rillflow
