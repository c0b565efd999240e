// The op that a loop becomes when its number of turns and its shapes are known.
//
// Its body takes what the last turn left, one row of each scanned input, and the whole of each
// other input. The body's first results go to the next turn, and after the last are the op's first
// outputs. The op's other outputs have a row for each turn.
#pragma once

#include "tensorflow/core/graph/function.h"

namespace rillflow::loops {

// Carried inputs come first.
enum class Role { kCarried, kScanned, kWhole };

struct Scan {
  static const OpDef& Op();
  static Scan From(const Attrs& attrs);
  Attrs ToAttrs() const;

  int num_carried() const;

  int64_t turns;
  // Whether the first turn has the last row.
  bool is_reversed;
  std::vector<Role> roles;
  // If the examples of a batch do not affect each other, each part of the batch makes all its turns
  // alone. The first body is for the larger parts, and the last for those with an example fewer.
  std::vector<Ref<Function>> bodies;
  int64_t parts = 1;
  int64_t batch = 1;
  // For each input, whether the body's first axis is the batch. Then that of every result is too.
  std::vector<bool> is_batched;
};

}  // namespace rillflow::loops
