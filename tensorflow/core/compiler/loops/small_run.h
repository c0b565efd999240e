// Running a small program.
#pragma once

#include <optional>

#include "tensorflow/core/compiler/loops/small_program.h"
#include "tensorflow/core/platform/allocator.h"

namespace rillflow::loops {

std::vector<Tensor> InputsOf(const KernelContext& context);

class SmallRun {
 public:
  // The inputs that vary but are not carried are left to ReadRow.
  SmallRun(const SmallProgram& program, std::span<const Tensor> inputs);

  // Makes one turn. False if the condition did not hold.
  bool Turn();
  // Makes about as many turns as `rows` rows of the sprint, which there must be. False if it
  // stopped near the loop's end.
  bool Sprint(int64_t rows);

  // Sets an input of the next turn, and gets an output of the last.
  void ReadRow(int input, const Tensor& rows, int64_t row);
  void WriteRow(int output, const Tensor& rows, int64_t row) const;
  void WriteCarried(int input, const Tensor& to) const;

 private:
  struct Copy {
    const char* from;
    char* to;
    int64_t bytes;
  };

  // A step with its addresses on even or on odd turns.
  struct Bound {
    const SmallProgram::Step* step;
    std::vector<void*> addresses;
    std::vector<machine_code::Cursor> cursors;
    std::vector<Copy> copies;
    std::vector<Tensor> tensors;
    std::vector<const Tensor*> inputs;
    std::unique_ptr<KernelContext> kernel;
    bool is_settled = false;
  };

  char* Address(int cell, int parity) const {
    return memory_.data() + program_.cells[cell].offsets[parity];
  }
  void Fill(int cell, const Tensor& value);
  Bound Bind(const SmallProgram::Step& step, int parity, std::span<const Tensor> inputs) const;
  static void RunKernel(Bound& bound);

  const SmallProgram& program_;
  const Scratch<char> memory_;
  const Ref<Buffer> owner_ = MakeRef<Buffer>();
  std::vector<Bound> steps_[2];
  int parity_ = 0;
};

}  // namespace rillflow::loops
