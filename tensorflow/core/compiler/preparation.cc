#include "tensorflow/core/compiler/preparation.h"

#include <algorithm>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "tensorflow/core/compiler/rewriting.h"
#include "tensorflow/core/framework/variable.h"
#include "tensorflow/core/runtime/executor.h"

namespace rillflow {
namespace {

constexpr std::string_view kPreparationAttr = "_preparation";

// The results of one function for one list of variables, which it does not keep alive.
struct Results {
  std::mutex mutex;
  SmallVector<uint64_t, 6> versions;
  std::vector<Tensor> tensors;
};

// The plans of a function for different batch sizes need the same weights, so they share them.
std::shared_ptr<Results> SharedResults(const std::string& key) {
  static std::mutex mutex;
  static auto& table = *new std::unordered_map<std::string, std::weak_ptr<Results>>;
  static size_t size_after_sweep = 0;
  std::lock_guard lock(mutex);
  if (table.size() > 2 * size_after_sweep) {
    std::erase_if(table, [](const auto& entry) { return entry.second.expired(); });
    size_after_sweep = table.size();
  }
  std::weak_ptr<Results>& entry = table[key];
  std::shared_ptr<Results> results = entry.lock();
  if (!results) entry = results = std::make_shared<Results>();
  return results;
}

// Bytes that are equal just when two functions compute the same.
std::string KeyOf(const Function& function) {
  std::string key;
  auto append = [&](Output value) {
    AttrValue(Dims{value.node->index, value.index}).AppendKey(key);
  };
  std::ranges::for_each(function.inputs(), append);
  for (const Node* node : function.nodes()) {
    key += StrCat(node->index, node->op->name);
    std::ranges::for_each(node->inputs, append);
    for (const auto& [name, value] : node->attrs) value.AppendKey(key += name);
  }
  std::ranges::for_each(function.outputs(), append);
  return key;
}

class Preparation : public Object {
 public:
  explicit Preparation(Ref<Function> function)
      : function_(std::move(function)), key_(KeyOf(*function_)) {}

  const Function& function() const { return *function_; }
  std::string Describe() const override { return "<preparation>"; }

  void Run(KernelContext& context) {
    SmallVector<const Tensor*, 6> handles;
    SmallVector<uintptr_t, 6> addresses;
    // No two writes give the same version, even to different variables. They are read before the
    // values, so a write by another thread meanwhile only makes the next call prepare again.
    SmallVector<uint64_t, 6> versions;
    for (int i = 0; i < context.num_inputs(); ++i) {
      const Variable& variable = Variable::From(context.input(i));
      handles.push_back(&context.input(i));
      addresses.push_back(reinterpret_cast<uintptr_t>(&variable));
      versions.push_back(variable.version());
    }
    const std::shared_ptr<Results> results = ResultsFor(addresses);
    std::lock_guard lock(results->mutex);
    if (results->tensors.empty() || !std::ranges::equal(results->versions, versions)) {
      results->tensors.clear();
      std::vector<Tensor> fresh(context.num_outputs());
      InterpretFunction(*function_, handles, fresh);
      results->tensors = std::move(fresh);
      results->versions = versions;
    }
    for (int i = 0; i < context.num_outputs(); ++i) context.set_output(i, results->tensors[i]);
  }

 private:
  std::shared_ptr<Results> ResultsFor(const SmallVector<uintptr_t, 6>& addresses) {
    std::lock_guard lock(mutex_);
    if (!results_ || !std::ranges::equal(addresses_, addresses)) {
      std::string key = key_;
      for (uintptr_t address : addresses) AttrValue(address).AppendKey(key);
      results_ = SharedResults(key);
      addresses_ = addresses;
    }
    return results_;
  }

  const Ref<Function> function_;
  const std::string key_;
  std::mutex mutex_;
  SmallVector<uintptr_t, 6> addresses_;
  std::shared_ptr<Results> results_;
};

Preparation& PreparationOf(const OpContext& context) {
  return static_cast<Preparation&>(context.attrs().Find(kPreparationAttr)->as_object());
}

void PreparedShape(ShapeContext& context) {
  const std::vector<Output>& outputs = PreparationOf(context).function().outputs();
  for (int i = 0; i < outputs.size(); ++i) context.set_output_shape(i, outputs[i].info().shape);
}

}  // namespace

Values ApplyPreparation(Ref<Function> function, ValueSpan variables) {
  static const OpDef& op =
      PlanOp("_Prepared(variables: *Tin; Tout: list(type)) -> output: *Tout")
          .Traits(kStateful | kOnlyReads)
          .Shape(PreparedShape)
          .Cpu([](KernelContext& context) { PreparationOf(context).Run(context); });
  std::vector<DType> dtypes;
  for (Output output : function->outputs()) dtypes.push_back(output.info().dtype);
  return Apply(op, variables,
               {{"Tout", AttrValue::ListOf(dtypes)},
                {kPreparationAttr, MakeRef<Preparation>(std::move(function))}});
}

}  // namespace rillflow
