// A sum of products over labeled axes, such as an einsum, as matrix products that read and write
// their tensors where they lie. Nothing is transposed in memory.
#pragma once

#include <optional>

#include "tensorflow/core/framework/shape.h"
#include "tensorflow/core/kernels/cpu/gemm/engine.h"

namespace rillflow::gemm {

// A dense tensor's axes, each with a number. Axes with one label have one size, or else size 1.
struct LabeledShape {
  Dims sizes;
  Dims labels;
};

class LabeledProduct {
 public:
  // Sums over the labels that `output` lacks. Nothing if the engine could not read the operands
  // efficiently, or if there is more to do than multiplying, such as taking a diagonal.
  static std::optional<LabeledProduct> Find(const LabeledShape& x, const LabeledShape& y,
                                            const LabeledShape& output);

  // Which operand is B: the one that has the output's innermost axis.
  int right_operand() const { return right_operand_; }
  int64_t rows() const { return a_rows_.size(); }
  // These are the output's last elements, which an epilogue's bias spans.
  int64_t columns() const { return columns_; }
  // Whether B is one matrix, which can be packed.
  bool shares_right() const { return batch_.empty(); }

  template <typename T>
  RightMatrix<T> Right(const T* data) const {
    return {data, b_depth_, columns_, column_stride_};
  }

  template <typename T>
  void Run(const T* a, const T* b, T* output, const Epilogue<T>& epilogue = {},
           const PackedMatrix<T>* packed_b = nullptr) const;

  // A label's size, and its stride in A, B and C. That is zero where it is absent.
  struct Axis {
    int64_t label, size, strides[3];
  };

 private:
  int right_operand_ = 1;
  SmallVector<Axis, 4> batch_;
  Nest a_rows_, a_depth_, b_depth_, c_rows_;
  int64_t columns_ = 1;
  int64_t column_stride_ = 1;
};

}  // namespace rillflow::gemm
