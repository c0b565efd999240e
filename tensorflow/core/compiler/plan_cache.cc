#include "tensorflow/core/compiler/plan_cache.h"

#include <atomic>
#include <mutex>

#include "tensorflow/core/compiler/frame.h"
#include "tensorflow/core/compiler/specialize.h"

namespace rillflow {
namespace {

std::atomic<bool> is_optimizing = true;

// A plan, or the knowledge that the function does not compile for these shapes. It then runs in a
// more general way, which raises the error only if the op is reached, and in program order.
class Entry {
 public:
  Entry(const Function& function, std::vector<Shape> shapes) : shapes_(std::move(shapes)) {
    try {
      plan_ = Compile(function, shapes_);
    } catch (const Error&) {
    }
  }
  ~Entry() { delete idle_frame_.load(); }

  bool Accepts(TensorPointers inputs, bool exactly) const {
    for (int i = 0; i < inputs.size(); ++i) {
      const Shape& shape = inputs[i]->shape();
      if (shape != shapes_[i] && (exactly || !Compatible(shape, shapes_[i]))) return false;
    }
    return true;
  }

  // False if there is no plan.
  bool Run(TensorPointers inputs, std::span<Tensor> outputs) {
    if (!plan_) return false;
    std::unique_ptr<Frame> frame(idle_frame_.exchange(nullptr));
    if (!frame) frame = std::make_unique<Frame>(*plan_);
    frame->Run(inputs, outputs);
    delete idle_frame_.exchange(frame.release());
    return true;
  }

 private:
  const std::vector<Shape> shapes_;
  std::optional<Plan> plan_;
  std::atomic<Frame*> idle_frame_ = nullptr;
};

// Entries are only added, so finding one takes no lock.
class PlanCache : public RefCounted {
 public:
  // Null if the cache is full of others.
  Entry* Specialized(const Function& function, TensorPointers inputs) {
    const int seen = count_.load(std::memory_order_acquire);
    if (Entry* entry = Find(inputs, 0, seen); entry || seen == kMostPlansPerFunction) return entry;
    std::lock_guard lock(mutex_);
    if (Entry* entry = Find(inputs, seen, count_); entry || count_ == kMostPlansPerFunction)
      return entry;
    std::vector<Shape> shapes;
    for (const Tensor* input : inputs) shapes.push_back(input->shape());
    entries_[count_] = std::make_unique<Entry>(function, std::move(shapes));
    return entries_[count_++].get();
  }

  Entry& General(const Function& function) {
    std::lock_guard lock(mutex_);
    if (!general_) general_ = std::make_unique<Entry>(function, DeclaredInputShapes(function));
    return *general_;
  }

 private:
  Entry* Find(TensorPointers inputs, int begin, int end) const {
    for (int i = begin; i < end; ++i) {
      if (entries_[i]->Accepts(inputs, /*exactly=*/true)) return entries_[i].get();
    }
    return nullptr;
  }

  std::mutex mutex_;
  std::atomic<int> count_ = 0;
  std::unique_ptr<Entry> entries_[kMostPlansPerFunction];
  std::unique_ptr<Entry> general_;
};

void RunCompiled(const Function& function, TensorPointers inputs, std::span<Tensor> outputs) {
  for (int i = 0; i < inputs.size(); ++i) {
    const DType declared = function.inputs()[i].info().dtype;
    RF_REQUIRE(inputs[i]->dtype() == declared, "input ", i, " of the function '", function.name(),
               "' must be ", declared, ", but is ", *inputs[i]);
  }
  if (IsOptimizationEnabled()) {
    PlanCache& cache = function.attachment<PlanCache>();
    Entry* specialized = cache.Specialized(function, inputs);
    if (specialized && specialized->Run(inputs, outputs)) return;
    Entry& general = cache.General(function);
    if (general.Accepts(inputs, /*exactly=*/false) && general.Run(inputs, outputs)) return;
  }
  InterpretFunction(function, inputs, outputs);
}

const bool kIsRegistered = SetFunctionRunner(RunCompiled);

}  // namespace

void SetOptimizationEnabled(bool enabled) { is_optimizing = enabled; }
bool IsOptimizationEnabled() { return is_optimizing.load(std::memory_order_relaxed); }

}  // namespace rillflow
