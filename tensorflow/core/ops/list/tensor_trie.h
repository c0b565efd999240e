// A sparse array of tensors whose copies share their structure.
#pragma once

#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/platform/function_ref.h"

namespace rillflow {

// Copying costs nothing, and a change copies one path from the root at most. The block of the last
// change is held aside, so that a change next to it copies only that block.
class TensorTrie {
 public:
  using Combiner = FunctionRef<Tensor(const Tensor&, const Tensor&)>;

  bool empty() const { return end_ == 0; }
  // Null if it is not set. Indices must not be negative.
  const Tensor* Find(int64_t index) const;
  // The first index from this one on that is set, or INT64_MAX.
  int64_t NextSet(int64_t index) const;
  void Set(int64_t index, const Tensor& tensor);
  // Unsets everything from `length` on.
  void Truncate(int64_t length);
  // Visits what is set, in order.
  void ForEach(FunctionRef<void(const Tensor&)> visit) const;

  // The entries of both, combined where both are set. It visits only what they have in common.
  static TensorTrie Union(TensorTrie a, TensorTrie b, Combiner combine);

 private:
  using Link = Ref<RefCounted>;

  int64_t capacity() const;
  void Grow();
  const Link& Block(int64_t number) const;
  void HoldBlock(int64_t number);
  void PutBlockBack();

  // A tree of blocks of tensors. At height zero the root is itself a block.
  Link root_;
  int height_ = 0;
  // It overrides the tree's block of that number.
  Link held_;
  int64_t held_number_ = -1;
  // Nothing is set from this index on.
  int64_t end_ = 0;
};

}  // namespace rillflow
