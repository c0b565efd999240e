#include "tensorflow/core/ops/list/summable.h"

#include <map>
#include <typeinfo>

#include "tensorflow/core/framework/accelerator.h"
#include "tensorflow/core/runtime/context.h"

namespace rillflow {
namespace {

constexpr int kDeepestNesting = 100;

const Summable* SummableOrNull(const Tensor& tensor, int64_t i) {
  return dynamic_cast<const Summable*>(tensor.data<Ref<Object>>()[i].get());
}

const Summable& SummableAt(const Tensor& tensor, int64_t i) {
  const Summable* found = SummableOrNull(tensor, i);
  RF_REQUIRE(found, "only variants that are tensor lists or optionals have zeros and sums");
  return *found;
}

// Collections may hold one collection many times, so each pair is visited once in a call. Otherwise
// the cost could double with every level. `b` is null for zeros.
Ref<Object> Once(const Summable& a, const Summable* b) {
  using Results = std::map<std::pair<const Summable*, const Summable*>, Ref<Object>>;
  thread_local Results* outermost = nullptr;
  const auto compute = [&] { return b ? a.Plus(*b) : a.Zeros(); };
  if (a.nesting() == 0) return compute();
  Results own;
  const ScopedAssignment<Results*> scope(outermost, outermost ? outermost : &own);
  Ref<Object>& result = (*outermost)[{&a, b}];
  if (!result) result = compute();
  return result;
}

// The elements of a list that a GPU's ops made may lie in its memory.
Tensor RunWhereTheyLie(const OpDef& op, std::initializer_list<const Tensor*> inputs) {
  const Attrs none;
  SmallVector<Tensor, 1> results;
  SmallVector<Tensor, 2> on_host;
  SmallVector<const Tensor*, 2> operands;
  for (const Tensor* input : inputs) {
    Accelerator* home = HomeOf(*input);
    if (home && home->Execute(op, none, inputs, results)) return results[0];
    on_host.push_back(home ? home->Download(*input) : *input);
  }
  for (const Tensor& input : on_host) operands.push_back(&input);
  KernelContext kernel(op, none, operands);
  kernel.Run();
  return kernel.results()[0];
}

}  // namespace

int NestingAround(const Tensor& tensor) {
  int nesting = 0;
  for (int64_t i = 0; tensor.dtype() == DType::kVariant && i < tensor.size(); ++i) {
    const Summable* inner = SummableOrNull(tensor, i);
    if (inner) nesting = std::max(nesting, inner->nesting() + 1);
  }
  RF_REQUIRE(nesting <= kDeepestNesting, "lists and optionals nest at most ", kDeepestNesting,
             " deep");
  return nesting;
}

Tensor ZerosLikeTensor(const Tensor& tensor) {
  if (HomeOf(tensor)) return RunWhereTheyLie(GetOp("ZerosLike"), {&tensor});
  const Tensor zeros = Tensor::Zeros(tensor.dtype(), tensor.shape());
  for (int64_t i = 0; tensor.dtype() == DType::kVariant && i < tensor.size(); ++i) {
    zeros.mutable_data<Ref<Object>>()[i] = Once(SummableAt(tensor, i), nullptr);
  }
  return zeros;
}

Tensor AddTensors(const Tensor& a, const Tensor& b) {
  RF_REQUIRE(a.dtype() == b.dtype() && a.shape() == b.shape(), "cannot add the elements ", a,
             " and ", b);
  if (a.dtype() != DType::kVariant) {
    static const OpDef& add = GetOp("AddV2");
    return RunWhereTheyLie(add, {&a, &b});
  }
  const Tensor sum(a.dtype(), a.shape());
  for (int64_t i = 0; i < a.size(); ++i) {
    const Summable &left = SummableAt(a, i), &right = SummableAt(b, i);
    RF_REQUIRE(typeid(left) == typeid(right), "cannot add ", left.Describe(), " and ",
               right.Describe());
    sum.mutable_data<Ref<Object>>()[i] = Once(left, &right);
  }
  return sum;
}

}  // namespace rillflow
