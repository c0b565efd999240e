#include "tensorflow/core/framework/op.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>
#include <unordered_map>

namespace rillflow {
namespace {

using Table = std::unordered_map<std::string_view, const OpDef*>;

// Look-ups take no lock: they read a snapshot, which is replaced when families are added.
class Registry {
 public:
  static Registry& Get() {
    static Registry& registry = *new Registry;
    return registry;
  }

  void AddFamily(void (*define)()) {
    std::lock_guard lock(mutex_);
    pending_.push_back(define);
    current_ = nullptr;
  }

  OpDef& Add(std::string_view signature) { return records_.emplace_back(signature); }

  const Table& table() {
    if (const Table* table = current_.load(std::memory_order_acquire)) return *table;
    std::lock_guard lock(mutex_);
    for (auto define : pending_) define();
    pending_.clear();
    Table& table = snapshots_.emplace_back();
    for (const OpDef& op : records_) {
      if (!table.emplace(op.name, &op).second) {
        Throw(Code::kAlreadyExists, "the op ", op.name, " has two records");
      }
    }
    current_ = &table;
    return table;
  }

 private:
  std::mutex mutex_;
  std::vector<void (*)()> pending_;
  std::deque<OpDef> records_;
  std::deque<Table> snapshots_;
  std::atomic<const Table*> current_ = nullptr;
};

}  // namespace

OpDef& OpDef::Types(std::string_view attr_name, DTypeSet allowed) {
  const int index = FindAttr(attr_name);
  if (index < 0) Throw(Code::kInternal, name, " has no type attribute ", attr_name);
  attrs[index].allowed_types = allowed;
  return *this;
}

OpDef& OpDef::Traits(uint32_t added) {
  traits |= added;
  return *this;
}

OpDef& OpDef::Shape(ShapeFunction function) {
  shape = std::move(function);
  return *this;
}

OpDef& OpDef::Cpu(Kernel kernel) {
  cpu = std::move(kernel);
  return *this;
}

OpDef& OpDef::Fusible(LoopFinder finder) {
  find_loop = std::move(finder);
  return Traits(kElementwise);
}

OpDef& OpDef::Grad(GradFunction function, Saved needed) {
  gradient = std::move(function);
  saved = needed;
  return *this;
}

OpDef& OpDef::NoGrad() {
  is_differentiable = false;
  return *this;
}

OpDef& OpDef::Expand(Expansion function) {
  expansion = std::move(function);
  return *this;
}

OpDef& OpDef::WhenRecorded(Expansion function) {
  when_recorded = std::move(function);
  return *this;
}

OpDef& OpDef::Batch(BatchRule rule) {
  batch = std::move(rule);
  return *this;
}

OpDef& Op(std::string_view signature) { return Registry::Get().Add(signature); }

bool RegisterFamily(void (*define)()) {
  Registry::Get().AddFamily(define);
  return true;
}

const OpDef* FindOp(std::string_view name) {
  const Table& table = Registry::Get().table();
  const auto found = table.find(name);
  return found == table.end() ? nullptr : found->second;
}

const OpDef& GetOp(std::string_view name) {
  const OpDef* op = FindOp(name);
  if (!op) Throw(Code::kNotFound, "the op ", name, " is not implemented in Rillflow");
  return *op;
}

std::vector<const OpDef*> AllOps() {
  std::vector<const OpDef*> ops;
  for (const auto& [name, op] : Registry::Get().table()) ops.push_back(op);
  std::ranges::sort(ops, {}, &OpDef::name);
  return ops;
}

void SameShapeAsInput(ShapeContext& context) { context.set_output_shape(0, context.shape(0)); }

void BroadcastInputs(ShapeContext& context) {
  Shape& shape = context.output_shape(0);
  shape = context.shape(0);
  for (int i = 1; i < context.num_inputs(); ++i) {
    const Shape& other = context.shape(i);
    if (!other.is_scalar() && other != shape) shape = BroadcastShapes(shape, other);
  }
}

void ScalarOutputs(ShapeContext& context) {
  for (int i = 0; i < context.num_outputs(); ++i) context.set_output_shape(i, {});
}

}  // namespace rillflow
