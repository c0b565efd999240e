#include "tensorflow/core/runtime/promise.h"

#include "tensorflow/core/runtime/host_language.h"

namespace rillflow {

const Tensor& Promise::tensor() {
  const BlockingRegion region(future_.wait_for(std::chrono::seconds(0)) !=
                              std::future_status::ready);
  try {
    return future_.get();
  } catch (const Error& error) {
    throw Error(error);  // Each reader gets a copy, to which it may add.
  }
}

}  // namespace rillflow
