// From serialized Example and SequenceExample messages to tensors.
#pragma once

#include <vector>

#include "tensorflow/core/framework/op_context.h"

namespace rillflow {

enum class FeatureLayout { kSparse, kDense, kRagged };

// A feature that an op asks for.
struct WantedFeature {
  FeatureLayout layout;
  DType dtype;
  // The op's first output for it, and the distance to each further one. A sparse feature has
  // indices, values and a shape. A ragged one has values and splits for each level. A dense one has
  // values, and lengths if it is a feature list.
  int output, output_step;
  std::string_view key = "";
  // For dense features: the shape of one example's or one step's values. An example's first size
  // may be unknown, and then the batch is padded.
  const Shape* shape = nullptr;
  // For a dense feature of an example: its padding, or else its default, which is empty if it is
  // required.
  const Tensor* fallback = nullptr;
  // For a dense feature list.
  bool may_be_missing = false;
};
using WantedFeatures = std::vector<WantedFeature>;

// Reads input 0, a scalar or a vector, and makes the outputs. `features` are those of an Example or
// of a SequenceExample's context. `names` is for messages, and may be null or empty.
void ParseExamples(KernelContext& context, const Tensor* names, const WantedFeatures& features,
                   const WantedFeatures& feature_lists = {});

}  // namespace rillflow
