// The loops that a fused program runs in turn on each tile of its rows.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "tensorflow/core/compiler/machine_code/kernel.h"
#include "tensorflow/core/compiler/spread.h"
#include "tensorflow/core/kernels/cpu/reduction/reducer.h"

namespace rillflow {

// Where a value lies: in one of the program's inputs and outputs, or in a register of one tile.
struct Location {
  int index = -1;
  bool is_register = false;
  int element_size = 0;
  // Elements in each of the program's rows. It means nothing for a broadcast input.
  int64_t width = 0;
};

struct Access {
  Location location;
  Spread spread;
};

struct Tile {
  // Where the value's first element is, or would be if a register held all rows.
  char* Origin(const Location& location) const {
    if (!location.is_register) return static_cast<char*>(data[location.index]);
    return registers + location.index * register_bytes - Offset(location);
  }
  // Where the tile's first row is.
  char* Start(const Location& location) const { return Origin(location) + Offset(location); }
  int64_t Offset(const Location& location) const {
    return first_row * location.width * location.element_size;
  }

  void* const* data;
  char* registers;
  int64_t register_bytes;
  int64_t first_row;
  int64_t rows;
};

using Stage = std::function<void(const Tile&)>;

// The operands are whole or scalars.
Stage LoopStage(Loop loop, std::span<const Access> operands, Location result);

Stage SpreadStage(Access operand, Location result);

// The longest runs of elements within which each general spread is contiguous or constant, or zero
// if there is none.
int64_t CommonRun(std::span<const Access> accesses);

// There is an access for each of the kernel's operands, and the last is a result.
Stage MachineCodeStage(std::shared_ptr<const machine_code::Kernel> kernel,
                       std::vector<Access> accesses);

// These are for float32 and float64, and give the bits that the ops' kernels do.
Stage RowReductionStage(Reducer reducer, DType dtype, Location operand, Location result);
Stage SoftmaxStage(bool is_logarithm, DType dtype, Location operand, Location result);

// Leaves a row of `partials` for each kColumnBlock rows, which one thread must take in order, in
// tiles that are multiples of kColumnGroup.
Stage ColumnSumStage(DType dtype, Location operand, Location partials);

}  // namespace rillflow
