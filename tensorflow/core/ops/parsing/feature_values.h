// The values of one serialized tf.train.Feature.
#pragma once

#include "tensorflow/core/framework/tensor.h"

namespace rillflow {

inline constexpr DTypeSet kFeatureTypes = DType::kFloat32 | DType::kInt64 | DType::kString;

// Refers to the serialized bytes. Both functions throw MalformedMessage.
struct FeatureValues {
  static FeatureValues Scan(std::string_view feature);

  // Writes the `count` values from element `first` on, in a tensor of this dtype.
  void Decode(const Tensor& to, int64_t first) const;

  // kInvalid if the feature is missing or has no list.
  DType dtype = DType::kInvalid;
  int64_t count = 0;
  std::string_view list;
};

}  // namespace rillflow
