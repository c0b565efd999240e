// A lock that graphs can hold. Stateful ops keep their order, so those traced between taking it and
// giving it back run under it.
#include <atomic>
#include <map>
#include <mutex>

#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/runtime/turn_lock.h"

namespace rillflow {
namespace {

struct Mutex : Object {
  std::string Describe() const override { return "<mutex>"; }

  TurnLock turns{"the mutex"};
};

// If an error keeps it from being consumed, it releases the mutex when it is dropped.
class Lock : public Object {
 public:
  explicit Lock(Mutex& mutex) : mutex_(Ref<Mutex>::Share(&mutex)) { mutex.turns.lock(); }
  ~Lock() override { Release(); }
  void Release() {
    if (is_held_.exchange(false)) mutex_->turns.unlock();
  }
  std::string Describe() const override { return "<mutex lock>"; }

 private:
  const Ref<Mutex> mutex_;
  std::atomic<bool> is_held_ = true;
};

// Without a name it is a new one.
void MutexCpu(KernelContext& context) {
  static std::mutex guard;
  static auto& named = *new std::map<std::pair<std::string, std::string>, Ref<Mutex>>;
  Ref<Mutex> mutex = MakeRef<Mutex>();
  if (const std::string& name = context.attr("shared_name").as_string(); !name.empty()) {
    const std::lock_guard lock(guard);
    mutex = named.try_emplace({context.attr("container").as_string(), name}, mutex).first->second;
  }
  context.set_output(0, Tensor::OfObject(DType::kResource, std::move(mutex)));
}

OpDef& MutexOp(std::string_view signature) {
  return Op(signature).Traits(kStateful).Shape(ScalarOutputs).NoGrad();
}

RF_OP_FAMILY(Mutexes) {
  MutexOp("MutexV2(; container: string = '', shared_name: string = '') -> resource: resource")
      .Cpu(MutexCpu);
  MutexOp("MutexLock(mutex: resource) -> mutex_lock: variant")
      .Traits(kMayBlock)
      .Cpu([](KernelContext& context) {
        Mutex& mutex = context.input(0).object<Mutex>("a mutex");
        context.set_output(0, Tensor::OfObject(DType::kVariant, MakeRef<Lock>(mutex)));
      });
  MutexOp("ConsumeMutexLock(mutex_lock: variant)").Cpu([](KernelContext& context) {
    context.input(0).object<Lock>("a mutex's lock").Release();
  });
}

}  // namespace
}  // namespace rillflow
