// The part that a node can take in a fused program.
#pragma once

#include "tensorflow/core/compiler/fused_program.h"

namespace rillflow {

// A tile holds whole rows. They must fit the cache, and long ones must be enough for the threads.
constexpr bool CanTile(int64_t rows, int64_t width) { return width <= (rows < 16 ? 4096 : 65536); }

struct FusionRole {
  enum Kind {
    kNone,
    // With more operands than its loop takes, it sums them from left to right.
    kComputes,
    // It copies each operand into a band of its result.
    kJoins,
    kViews,
    kReadsVariable,
    kWritesVariable,
  };

  bool is_on_variable() const { return kind >= kReadsVariable; }

  Kind kind = kNone;
  // For a write: how its new value follows from the given one, or from the old and the given.
  FusedWork work;
  bool reads_old_value = false;
  // Whether some data would make it throw.
  bool may_fail = false;
  // The number of rows that it needs its program to have, or zero for any.
  int64_t rows = 0;
  // The values that it computes with. For a write that leaves out the variable.
  SmallVector<Output, 3> operands;
  // For each operand: the part of it that is read or, for a join, where it goes. Empty if none is.
  std::vector<Band> bands;
  // A scalar that the loop takes after them.
  Tensor parameter;
};

FusionRole FindFusionRole(const Node& node, bool has_machine_code);

}  // namespace rillflow
