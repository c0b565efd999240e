// The data of a handle that another thread will compute.
#pragma once

#include <future>

#include "tensorflow/core/runtime/value.h"

namespace rillflow {

// Pending until one of Resolve and Fail has been called, once.
class Promise : public Deferred {
 public:
  void Resolve(Tensor tensor) { promise_.set_value(std::move(tensor)); }
  // Whatever reads the value, or takes it as an input, gets this error.
  void Fail(const Error& error) { promise_.set_exception(std::make_exception_ptr(error)); }

  const Shape& shape() override { return tensor().shape(); }
  const Tensor& tensor() override;

 private:
  std::promise<Tensor> promise_;
  const std::shared_future<Tensor> future_ = promise_.get_future();
};

}  // namespace rillflow
