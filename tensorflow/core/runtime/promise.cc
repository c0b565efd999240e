#include "tensorflow/core/runtime/promise.h"

#include "tensorflow/core/runtime/host_language.h"

namespace rillflow {

const Tensor& Promise::tensor() {
  const BlockingRegion region;
  return future_.get();
}

}  // namespace rillflow
