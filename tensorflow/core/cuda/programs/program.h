// Elementwise arithmetic over strided operands, as one generated kernel. Eager ops, fused groups of
// them and all strided copies are such programs.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/kernels/cpu/elementwise/formula.h"
#include "tensorflow/core/kernels/cpu/movement/strided_copy.h"

namespace rillflow::cuda {

// Where an input's or an output's elements lie in a program's box. An input may be in any memory.
// One with no tensor is the int64 position that its layout gives.
struct Operand {
  // The tensor, broadcast to a box of this rank.
  static Operand Whole(const Tensor& tensor, int rank) {
    return {tensor, Stretched(tensor.shape().dims(), rank)};
  }

  Tensor tensor;
  Layout layout;
};

// Its values are numbered in the order of their making.
class Program {
 public:
  // With the ranks that occur, their arguments stay within a launch's 4 KiB.
  static constexpr int kMostOperands = 32;

  int Input(DType dtype);
  int Apply(Formula formula, DType result, std::span<const int> operands);
  int Apply(Formula formula, DType result, std::initializer_list<int> operands) {
    return Apply(formula, result, std::span(operands.begin(), operands.size()));
  }
  int Cast(int value, DType dtype);
  void Output(int value) { outputs_.push_back(value); }

  // Queues it on the current GPU. `operands` are the inputs and then the outputs. An output may be
  // an input with the same layout.
  void Run(IntSpan box, std::vector<Operand> operands) const;
  // The same for whole tensors, the last of which gives the box.
  void Run(std::span<const Tensor> tensors) const;
  void Run(std::initializer_list<Tensor> tensors) const {
    Run(std::span(tensors.begin(), tensors.size()));
  }

 private:
  friend class ProgramLaunch;

  int Define(DType dtype, const std::string& expression);

  std::vector<DType> dtypes_;
  std::vector<int> inputs_, outputs_;
  std::string statements_;
};

// How a program computes one use of an elementwise op.
struct Elementwise {
  // None if it cannot: the op is of another kind, has complex numbers, or must check its operands.
  static std::optional<Elementwise> Of(const ShapeContext& context);

  // `operands` ends with the value of `parameter`, if there is one.
  int AddTo(Program& program, std::span<const int> operands) const;

  // None for a cast.
  std::optional<Formula> formula;
  DType result;
  Tensor parameter;
};

}  // namespace rillflow::cuda
