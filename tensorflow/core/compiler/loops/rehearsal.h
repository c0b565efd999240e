// Running a loop's counters, subscripts and lists while compiling, without the data.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "tensorflow/core/compiler/loops/known_list.h"

namespace rillflow::loops {

struct Rehearsal {
  int64_t turns = 0;
  // For the body's values that were known on every turn: their data, and what was read from lists.
  std::unordered_map<ValueId, std::vector<Tensor>> data;
  std::unordered_map<ValueId, std::vector<Element>> reads;
  // The body's list ops that could be followed on every turn.
  std::unordered_set<const Node*> followed;
  // The variables after the last turn. What the body wrote to a list is a term whose source is the
  // body's value, and whose row is the turn unless that value is a constant.
  std::vector<Known> final;
};

// Throws if the condition depends on data, an op fails, or `budget` steps are not enough.
Rehearsal Rehearse(const Function& condition, const Function& body, std::vector<Known> variables,
                   int64_t& budget);

}  // namespace rillflow::loops
