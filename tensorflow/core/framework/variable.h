// The resource behind a tf.Variable.
#pragma once

#include <mutex>

#include "tensorflow/core/framework/value_info.h"
#include "tensorflow/core/platform/function_ref.h"

namespace rillflow {

// A read shares the buffer. A write in place copies it first if anyone else can see it.
class Variable : public Container {
 public:
  // Every value that it takes must fit `type`, whose shape may be partial.
  Variable(std::string name, TensorType type);

  // The variable behind a resource tensor. Throws if it is anything else.
  static Variable& From(const Tensor& handle);

  const TensorType& type() const { return type_; }
  bool is_initialized() const;
  // Changes with every write, so that what is derived from the value can be cached.
  uint64_t version() const;

  // Throws a failed-precondition error if it has no value yet.
  Tensor Read() const;
  void Assign(const Tensor& value);
  // Lets `write` change the elements, under the variable's lock. It must check its arguments before
  // it writes anything, so that an error leaves the value as it was.
  void Update(FunctionRef<void(const Tensor&)> write);
  // The same where every element is rewritten, which spares the copy. `from` may be `to`.
  void Rewrite(FunctionRef<void(const Tensor& from, const Tensor& to)> write);

  // Throws unless the variable has this dtype.
  void RequireDType(DType dtype) const;

  Contents contents() const override { return {type_}; }
  std::string Describe() const override;

 private:
  void RequireValue() const;

  const std::string name_;
  const TensorType type_;
  mutable std::mutex mutex_;
  Tensor value_;
  uint64_t version_ = 0;
};

}  // namespace rillflow
