// Matrix products and Einsum, as batches of products on cuBLASLt.
#include <algorithm>
#include <map>

#include "tensorflow/core/cuda/ops/blas.h"
#include "tensorflow/core/cuda/ops/copies.h"
#include "tensorflow/core/cuda/ops/registry.h"
#include "tensorflow/core/ops/linalg/equation.h"

namespace rillflow::cuda {
namespace {

bool HasOneFloatingType(const KernelContext& context) {
  const DType dtype = context.output_dtype(0);
  return kFloating.contains(dtype) && context.dtype(0) == dtype &&
         context.dtype(context.num_inputs() - 1) == dtype;
}

bool ProductGpu(KernelContext& context, const char* flips_a, const char* flips_b) {
  if (!HasOneFloatingType(context)) return false;
  const Tensor& output = context.output();
  const Shape batch = output.shape().Slice(0, -2);
  const auto factor = [&](int i, const char* flips) {
    Tensor matrices = Input(context, i);
    if (matrices.shape().Slice(0, -2).num_elements() > 1) {
      matrices = ReadBox(matrices, Stretched(matrices.shape().dims(), output.rank()),
                         Concatenate(batch, matrices.shape().Slice(-2)));
    }
    return Factor{matrices, context.attr(flips).as_bool()};
  };
  const Factor a = factor(0, flips_a), b = factor(1, flips_b);
  const int64_t depth = a.matrices.dim(a.is_transposed ? -2 : -1), columns = output.dim(-1);
  // With one right factor, the left ones are the rows of one matrix.
  const bool is_one = !a.is_transposed && b.matrices.size() == depth * columns;
  const int64_t count = is_one ? 1 : batch.num_elements();
  return MultiplyMatrices(a, b, depth,
                          output.Reshaped({count, output.size() / count / columns, columns}));
}

// A tensor with a number on each axis, as in kernels/cpu/linalg/contraction.h.
struct Labeled {
  Tensor tensor;
  Dims labels;
};

Dims operator+(Dims a, const Dims& b) { return a.append(b), a; }

class Contraction {
 public:
  explicit Contraction(const KernelContext& context) {
    const Equation equation(context.attr("equation").as_string(), context.num_inputs());
    output_ = equation.output.Labels(context.output_shape(0).rank());
    for (int i = 0; i < context.num_inputs(); ++i) {
      const Tensor input = Input(context, i);
      operands_.push_back({input, equation.inputs[i].Labels(input.rank())});
      for (int axis = 0; axis < input.rank(); ++axis) {
        int64_t& size = sizes_[operands_[i].labels[axis]];
        size = std::max(size, input.dim(axis));
      }
    }
  }

  // No tensor if it would have to write a diagonal.
  Tensor Run() {
    if (Select(output_, [](int64_t) { return true; }) != output_) return {};
    for (int i = 0; i < operands_.size(); ++i) SumLoneLabels(i);
    const Labeled result = operands_.size() == 1 ? operands_[0] : Multiply();
    return result.tensor ? Arranged(result, output_) : Tensor();
  }

 private:
  static bool Has(const Dims& labels, int64_t label) { return std::ranges::count(labels, label); }

  // In order, and each once.
  static Dims Select(const Dims& labels, FunctionRef<bool(int64_t)> is_wanted) {
    Dims selected;
    for (int64_t label : labels) {
      if (is_wanted(label) && !Has(selected, label)) selected.push_back(label);
    }
    return selected;
  }

  Shape ShapeOf(const Dims& labels) const {
    Dims dims;
    for (int64_t label : labels) dims.push_back(sizes_.at(label));
    return dims;
  }

  // It reads diagonals and broadcasts, by strides.
  Tensor Arranged(const Labeled& operand, const Dims& order) const {
    const Layout own = Stretched(operand.tensor.shape().dims(), operand.labels.size());
    Layout layout{0, Dims(order.size(), 0)};
    for (int axis = 0; axis < operand.labels.size(); ++axis) {
      layout.strides[std::ranges::find(order, operand.labels[axis]) - order.begin()] +=
          own.strides[axis];
    }
    return ReadBox(operand.tensor, layout, ShapeOf(order));
  }

  void SumLoneLabels(int i) {
    Labeled& operand = operands_[i];
    const auto is_needed = [&](int64_t label) {
      return Has(output_, label) || (operands_.size() == 2 && Has(operands_[1 - i].labels, label));
    };
    const Dims kept = Select(operand.labels, is_needed);
    const Dims lone = Select(operand.labels, std::not_fn(is_needed));
    if (lone.empty()) return;
    const Tensor lines = Arranged(operand, kept + lone)
                             .Reshaped(Concatenate(ShapeOf(kept), {ShapeOf(lone).num_elements()}));
    operand = {Compute("Sum", {lines, Tensor::Int(-1)}), kept};
  }

  Factor AsFactor(const Labeled& operand, const Dims& batch, const Dims& rows,
                  const Dims& columns) const {
    const bool flips = operand.labels == batch + columns + rows;
    return {Arranged(operand, flips ? operand.labels : batch + rows + columns), flips};
  }

  Labeled Multiply() {
    // The one whose own labels come first in the output gives the rows.
    const Dims unshared = Select(output_, [&](int64_t label) { return !IsShared(label); });
    const bool swaps = !unshared.empty() && Has(operands_[1].labels, unshared[0]);
    const Labeled &a = operands_[swaps], &b = operands_[!swaps];
    const Dims batch = Select(output_, [&](int64_t label) { return IsShared(label); });
    const Dims rows = Select(unshared, [&](int64_t label) { return Has(a.labels, label); });
    const Dims columns = Select(unshared, [&](int64_t label) { return Has(b.labels, label); });
    const Dims summed = Select(a.labels, [&](int64_t label) { return !Has(output_, label); });
    const auto count = [&](const Dims& labels) { return ShapeOf(labels).num_elements(); };
    const Tensor product = NewTensor(a.tensor.dtype(), {count(batch), count(rows), count(columns)});
    if (!MultiplyMatrices(AsFactor(a, batch, rows, summed), AsFactor(b, batch, summed, columns),
                          count(summed), product)) {
      return {};
    }
    const Dims labels = batch + rows + columns;
    return {product.Reshaped(ShapeOf(labels)), labels};
  }

  bool IsShared(int64_t label) const {
    return Has(operands_[0].labels, label) && Has(operands_[1].labels, label);
  }

  std::vector<Labeled> operands_;
  Dims output_;
  std::map<int64_t, int64_t> sizes_;
};

bool EinsumGpu(KernelContext& context) {
  const Tensor result = HasOneFloatingType(context) ? Contraction(context).Run() : Tensor();
  context.set_output(0, result);
  return static_cast<bool>(result);
}

RF_GPU_OPS(Products) {
  using std::placeholders::_1;
  GpuOp("MatMul", std::bind(ProductGpu, _1, "transpose_a", "transpose_b"));
  for (const char* name : {"BatchMatMul", "BatchMatMulV2", "BatchMatMulV3"}) {
    GpuOp(name, std::bind(ProductGpu, _1, "adj_x", "adj_y"));
  }
  GpuOp("Einsum", EinsumGpu);
}

}  // namespace
}  // namespace rillflow::cuda
