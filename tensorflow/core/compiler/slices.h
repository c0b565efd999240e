#pragma once

#include <optional>

#include "tensorflow/core/compiler/spread.h"
#include "tensorflow/core/graph/graph.h"

namespace rillflow {

struct SliceSource {
  Output source;
  Band band;
};

// Where a value lies, if it is a fixed range along one axis of another of known shape.
std::optional<SliceSource> FindSliceSource(Output value);

}  // namespace rillflow
