// What ZerosLike and AddN, and so gradients, need of the objects in variant tensors.
#pragma once

#include "tensorflow/core/framework/value_info.h"

namespace rillflow {

// An immutable collection of tensors.
class Summable : public Container {
 public:
  virtual Ref<Object> Zeros() const = 0;
  // `other` is of the same class.
  virtual Ref<Object> Plus(const Summable& other) const = 0;
  // How many levels of collections lie inside this one, at most.
  virtual int nesting() const = 0;
};

// The nesting of a collection that holds `tensor`. Freeing and adding recurse, so this throws
// beyond a bound.
int NestingAround(const Tensor& tensor);

// Both look inside variants.
Tensor ZerosLikeTensor(const Tensor& tensor);
Tensor AddTensors(const Tensor& a, const Tensor& b);

}  // namespace rillflow
