#pragma once

#include "tensorflow/core/framework/tensor.h"

namespace rillflow {

// A tensor as an element of a variant tensor. A serialized sparse tensor is three of these.
struct BoxedTensor : Object {
  explicit BoxedTensor(Tensor tensor) : tensor(std::move(tensor)) {}
  std::string Describe() const override { return ToString(tensor); }

  const Tensor tensor;
};

}  // namespace rillflow
