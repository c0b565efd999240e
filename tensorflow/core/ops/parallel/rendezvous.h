// Where the participants of a collective op meet, within one process.
#pragma once

#include <string>
#include <vector>

#include "tensorflow/core/framework/tensor.h"

namespace rillflow {

struct Meeting {
  int64_t group_size;
  int64_t group_key;
  int64_t instance_key;
  // What the participants do, on which they must agree.
  std::string purpose;
  // Zero for no limit.
  double timeout_seconds;
};

// Waits for the whole group, and returns what each participant offered, in the order of their
// devices. A participant is the device of the thread's scope. If one gives up, all fail. The keys
// may be used again afterwards.
std::vector<Tensor> Meet(const Meeting& meeting, Tensor offer);

}  // namespace rillflow
