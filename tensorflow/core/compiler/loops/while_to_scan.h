#pragma once

#include "tensorflow/core/compiler/loops/known_list.h"

namespace rillflow::loops {

// A value, and the list that it is if that is known.
struct Tracked {
  Value value;
  std::shared_ptr<KnownList> list;
};

// Adds a scan, and the ops before and after it, that give the results of a While. Its condition and
// body are specialized for the variables' first shapes. Throws if it cannot be one, having added
// only ops that have no side effects.
std::vector<Tracked> AddScan(Simplifier& graph, const Function& condition, const Function& body,
                             std::span<const Tracked> variables, int64_t& budget);

}  // namespace rillflow::loops
