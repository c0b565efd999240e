// Ops that each make a row of their result from the same row of their operands, run together over
// cache-sized tiles of rows. Intermediates live in a few registers of one tile each.
#pragma once

#include <span>
#include <vector>

#include "tensorflow/core/compiler/fused_stages.h"

namespace rillflow {

// What an op does within a program.
struct FusedWork {
  enum Kind { kElementwise, kRowReduction, kColumnReduction, kSoftmax, kLogSoftmax };

  Kind kind = kElementwise;
  Loop loop = nullptr;
  // The same as the loop, if there is machine code for it.
  std::optional<machine_code::Operation> operation;
  Reducer reducer = Reducer::kSum;
};

// Values are numbered: the program's inputs, then the result of each op.
struct FusedOperand {
  int value;
  // As this op sees it, which a view may have changed.
  const TensorType* type;
  // Of an input. It then has as many elements as the op's result.
  Band band;
};

struct FusedOp : FusedWork {
  const Node* node;
  SmallVector<FusedOperand, 3> operands;
  const TensorType* type;
  // Where the result goes in an output that it shares with the node's other ops, the first of which
  // stands for all. Such an op has machine code, and no op reads it.
  Band band;
};

class FusedProgram {
 public:
  // `rows` divides the size of each result but a column reduction's, which no op may read. A result
  // is broadcast only along its rows. `outputs` are distinct results.
  FusedProgram(int64_t rows, int num_inputs, std::span<const FusedOp> ops,
               std::span<const int> outputs);

  // `data` has the address of each input and then of each output.
  void Run(void* const* data) const;

  // Whether the output may be given the input's memory.
  bool CanOverwrite(int output, int input) const;

  // The ops' names, in order.
  std::string Describe() const;

 private:
  friend class StagePlanner;

  // An input or an output.
  struct Port {
    // Zero unless the rows are read or written whole, and in no other way.
    int64_t row_bytes = 0;
    int element_size = 0;
    // The last stage that reads an input, and the one that writes an output.
    int moment = -1;
  };
  struct ColumnReduction {
    int port;
    Reducer reducer;
    DType dtype;
    int64_t width;
  };

  void ChooseTiles(int64_t widest_row_bytes, int64_t cost_of_row);
  void Prefetch(const Tile& tile, int64_t end_row, int share) const;
  void RunRange(void* const* data, int64_t begin, int64_t end) const;
  void RunTiles(void* const* data) const;

  int64_t rows_;
  int num_inputs_;
  std::vector<const Node*> nodes_;
  std::vector<Port> ports_;
  std::vector<Stage> stages_;
  // The node to blame if each stage fails.
  std::vector<const Node*> stage_nodes_;
  std::vector<ColumnReduction> column_reductions_;
  int num_registers_ = 0;
  int64_t register_bytes_ = 0;
  int64_t tile_rows_ = 0;
  int64_t grain_ = 0;
  bool prefetches_ = false;
};

}  // namespace rillflow
