#pragma once

#include <unordered_map>

#include "tensorflow/core/compiler/fusion_roles.h"
#include "tensorflow/core/compiler/plan.h"

namespace rillflow {

// Makes one step of nodes that are given in order. The values that it returns are its own names,
// to be given back to it.
class FusedStepBuilder {
 public:
  int Input(int slot);
  int Add(const Node& node, const FusionRole& role, std::span<const FusedOperand> operands);
  int AddWrite(const Node& node, const FusionRole& role, int variable_slot, FusedOperand given);
  void Output(int value, int slot);

  // With `rows` zero, each element is a row.
  Step Finish(int64_t rows);

 private:
  int Push(FusedOp op);

  Step step_;
  std::unordered_map<int, int> input_of_slot_;
  std::vector<FusedOp> ops_;
  std::vector<int> outputs_, new_values_;
};

}  // namespace rillflow
