// A sparse array of tensors whose copies share their structure.
#pragma once

#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/platform/function_ref.h"

namespace rillflow {

// Copying costs nothing, and a change copies one path from the root. Indices are not negative.
class TensorTrie {
 public:
  using Combiner = FunctionRef<Tensor(const Tensor&, const Tensor&)>;

  bool empty() const { return !root_; }
  // Null if it is not set.
  const Tensor* Find(int64_t index) const;
  void Set(int64_t index, const Tensor& tensor);
  // Unsets everything from `length` on.
  void Truncate(int64_t length);
  // Visits what is set, in order, until `visit` returns false.
  void ForEach(FunctionRef<bool(const Tensor&)> visit) const;

  // The entries of both, combined where both are set. It visits only what they have in common.
  static TensorTrie Union(TensorTrie a, TensorTrie b, Combiner combine);

 private:
  int64_t capacity() const;
  void Grow();

  // A leaf at height zero, and otherwise a branch.
  Ref<RefCounted> root_;
  int height_ = 0;
};

}  // namespace rillflow
