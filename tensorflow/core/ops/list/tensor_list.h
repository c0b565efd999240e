// The value behind a tensor list.
#pragma once

#include "tensorflow/core/ops/list/tensor_trie.h"

namespace rillflow {

// Cheap to copy, so a kernel changes a copy of its input. An element that is not set reads as
// zeros.
class TensorList {
 public:
  // A negative `most_elements` is no limit.
  TensorList(DType dtype, Shape element_shape, int64_t most_elements = -1);

  // The list in a variant scalar. Throws if it is anything else.
  static const TensorList& From(const Tensor& handle);
  // The same, and throws unless its elements have this dtype.
  static const TensorList& From(const Tensor& handle, DType dtype);
  Tensor ToHandle() &&;

  DType dtype() const { return dtype_; }
  const Shape& element_shape() const { return element_shape_; }
  int64_t size() const { return size_; }

  // The element, or no tensor if not even its shape is known. Throws if there is no such index.
  Tensor Find(int64_t index) const;
  // The first index from this one on at which Find gives a tensor, or the size. A list may be far
  // longer than what it holds.
  int64_t NextSet(int64_t index) const;
  // As Find, but zeros in place of no tensor. `hint` says what the caller knows of their shape.
  Tensor Get(int64_t index, const Shape& hint) const;
  // `hint`, completed from what the list declares and then from what it holds. Throws unless that
  // defines it fully.
  Shape ShapeOfUnset(const Shape& hint) const;

  void Set(int64_t index, const Tensor& element);
  void Resize(int64_t size);

 private:
  class Boxed;

  void RequireIndex(int64_t index) const;

  DType dtype_;
  Shape element_shape_;
  int64_t most_elements_;
  int64_t size_ = 0;
  int nesting_ = 0;
  TensorTrie elements_;
  // Where an element is not set, it is zeros like this tensor. So ZerosLike takes constant time,
  // and a sum of gradients visits only the elements that have one.
  TensorTrie zeroed_;
};

}  // namespace rillflow
