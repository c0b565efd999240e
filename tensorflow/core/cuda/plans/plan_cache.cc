#include "tensorflow/core/cuda/plans/plan_cache.h"

#include <algorithm>

#include "tensorflow/core/compiler/plan_cache.h"
#include "tensorflow/core/compiler/specialize.h"
#include "tensorflow/core/cuda/plans/forwarding.h"
#include "tensorflow/core/cuda/plans/replayer.h"
#include "tensorflow/core/runtime/context.h"
#include "tensorflow/core/runtime/op_log.h"

namespace rillflow::cuda {
namespace {

// The loops and branches of a compiled plan are recorded with it, or not at all.
thread_local bool is_inside_plan = false;

bool HasDistinctResources(TensorPointers inputs) {
  std::vector<const Object*> objects;
  for (const Tensor* input : inputs) {
    if (input->dtype() == DType::kResource) objects.push_back(input->object_or_null());
  }
  std::ranges::sort(objects);
  return std::ranges::adjacent_find(objects) == objects.end();
}

}  // namespace

struct PlanCache::Entry {
  // Leaves no plan if an op rejects the shapes. Interpreting then raises the error in its turn.
  void Compile(const Function& source) {
    try {
      function = Specialize(source, shapes);
      if (has_distinct_variables) function = ForwardVariables(*function);
    } catch (const Error&) {
      return;
    }
    plan.emplace(*function, Plan::Options{true, has_distinct_variables});
  }

  bool Accepts(TensorPointers inputs) const {
    return std::ranges::equal(inputs, shapes, {}, &Tensor::shape);
  }

  std::vector<Shape> shapes;
  bool has_distinct_variables = false;
  Ref<Function> function;
  std::optional<Plan> plan;
  Replayer replayer;
};

PlanCache::PlanCache() = default;
PlanCache::~PlanCache() = default;

PlanCache::Entry* PlanCache::Find(const Function& function, TensorPointers inputs) {
  const bool are_distinct = HasDistinctResources(inputs);
  std::lock_guard lock(mutex_);
  for (const auto& entry : entries_) {
    if (entry->has_distinct_variables == are_distinct && entry->Accepts(inputs)) return entry.get();
  }
  const bool is_full = entries_.size() == kMostPlansPerFunction;
  if (is_full && general_) return general_.get();
  auto entry = std::make_unique<Entry>();
  for (int i = 0; i < inputs.size(); ++i) {
    entry->shapes.push_back(is_full ? function.inputs()[i].info().shape : inputs[i]->shape());
  }
  entry->has_distinct_variables = are_distinct && !is_full;
  entry->Compile(function);
  return (is_full ? general_ = std::move(entry) : entries_.emplace_back(std::move(entry))).get();
}

void PlanCache::Run(const Function& function, TensorPointers inputs, std::span<Tensor> outputs) {
  Entry* entry = IsOptimizationEnabled() ? Find(function, inputs) : nullptr;
  if (!entry || !entry->plan ||
      !std::ranges::equal(inputs, entry->shapes, [](const Tensor* input, const Shape& shape) {
        return Compatible(input->shape(), shape);
      })) {
    return Interpret(function, inputs, outputs);
  }
  const bool may_replay = entry->has_distinct_variables && !is_inside_plan && !IsLoggingOps();
  const ScopedAssignment<bool> inside(is_inside_plan, true);
  may_replay ? entry->replayer.Run(*entry->plan, inputs, outputs)
             : entry->plan->Run(inputs, outputs);
}

void PlanCache::Interpret(const Function& function, TensorPointers inputs,
                          std::span<Tensor> outputs) {
  {
    std::lock_guard lock(mutex_);
    if (!interpreted_) interpreted_.emplace(function, Plan::Options());
  }
  interpreted_->Run(inputs, outputs);
}

}  // namespace rillflow::cuda
