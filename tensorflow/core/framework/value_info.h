// What is known of a value before it is computed.
#pragma once

#include <vector>

#include "tensorflow/core/framework/tensor.h"

namespace rillflow {

struct TensorType {
  DType dtype = DType::kInvalid;
  Shape shape = Shape::UnknownRank();

  friend bool operator==(const TensorType&, const TensorType&) = default;
};
std::string ToString(const TensorType& type);

// What a resource or variant holds: a variable's value, a list's elements, a dataset's components.
// Empty if unknown.
using Contents = std::vector<TensorType>;

// An object that can say what it holds.
class Container : public Object {
 public:
  virtual Contents contents() const = 0;
};

// Stands for an entry of a partly known integer tensor, such as the batch size in tf.shape(x).
inline constexpr int64_t kUnknownValue = INT32_MIN;

struct ValueInfo : TensorType {
  ValueInfo();
  ValueInfo(TensorType type, Contents contents = {});
  ValueInfo(const ValueInfo&);
  ValueInfo& operator=(const ValueInfo&);
  ~ValueInfo();

  // The tensor's type and contents, without its value.
  static ValueInfo Like(const Tensor& tensor);

  // The value, if all of it is known.
  const Tensor* constant() const { return value && !is_partial ? &value : nullptr; }

  Contents contents;
  Tensor value;
  // Whether some entries of `value` are kUnknownValue.
  bool is_partial = false;
};

}  // namespace rillflow
