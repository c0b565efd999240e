#include "tensorflow/core/framework/value_info.h"

namespace rillflow {

std::string ToString(const TensorType& type) { return StrCat(type.dtype, type.shape); }

ValueInfo::ValueInfo() = default;
ValueInfo::ValueInfo(TensorType type, Contents contents)
    : TensorType(std::move(type)), contents(std::move(contents)) {}
ValueInfo::ValueInfo(const ValueInfo&) = default;
ValueInfo& ValueInfo::operator=(const ValueInfo&) = default;
ValueInfo::~ValueInfo() = default;

ValueInfo ValueInfo::Like(const Tensor& tensor) {
  const auto* container = dynamic_cast<const Container*>(tensor.object_or_null());
  return {{tensor.dtype(), tensor.shape()}, container ? container->contents() : Contents()};
}

}  // namespace rillflow
