#include "tensorflow/core/kernels/cpu/linalg/contraction.h"

#include <algorithm>
#include <cstring>

#include "tensorflow/core/kernels/cpu/gemm/labeled_product.h"
#include "tensorflow/core/kernels/cpu/gemm/matmul.h"
#include "tensorflow/core/kernels/cpu/movement/strided_copy.h"
#include "tensorflow/core/kernels/cpu/movement/transpose.h"
#include "tensorflow/core/kernels/cpu/reduction/reduce.h"

namespace rillflow {
namespace {

int Position(const Dims& labels, int64_t label) {
  return std::find(labels.begin(), labels.end(), label) - labels.begin();
}

bool Has(const Dims& labels, int64_t label) { return Position(labels, label) < labels.size(); }

// The labels that `other` has too, or else those that it lacks.
Dims Filter(const Dims& labels, const Dims& other, bool shared) {
  Dims chosen;
  for (int64_t label : labels) {
    if (Has(other, label) == shared) chosen.push_back(label);
  }
  return chosen;
}

Dims Join(Dims first, const Dims& second, const Dims& third = {}) {
  first.append(second);
  first.append(third);
  return first;
}

Dims Positions(const Dims& labels, const Dims& wanted) {
  Dims positions;
  for (int64_t label : wanted) positions.push_back(Position(labels, label));
  return positions;
}

Dims SizesOf(const LabeledTensor& x, const Dims& labels) {
  return Permute(x.tensor.shape().dims(), Positions(x.labels, labels));
}

int64_t CountOf(const LabeledTensor& x, const Dims& labels) {
  return Shape(SizesOf(x, labels)).num_elements();
}

// A tensor seen with one axis for each distinct label. Axes of size 1 are left out, which is all
// that broadcasting needs.
struct Diagonal {
  explicit Diagonal(const LabeledTensor& x) {
    const Dims strides = Strides(x.tensor.shape().dims());
    for (int axis = 0; axis < x.labels.size(); ++axis) {
      if (x.tensor.dim(axis) == 1) continue;
      if (const int seen = Position(labels, x.labels[axis]); seen < labels.size()) {
        layout.strides[seen] += strides[axis];
        is_whole = false;
      } else {
        labels.push_back(x.labels[axis]);
        sizes.push_back(x.tensor.dim(axis));
        layout.strides.push_back(strides[axis]);
      }
    }
  }

  Dims labels;
  Dims sizes;
  Layout layout;
  bool is_whole = true;
};

LabeledTensor TakeDiagonal(const LabeledTensor& x) {
  const Diagonal diagonal(x);
  if (diagonal.is_whole) return {x.tensor.Reshaped(diagonal.sizes), diagonal.labels};
  const Tensor taken(x.tensor.dtype(), diagonal.sizes);
  StridedCopy(diagonal.sizes, x.tensor, diagonal.layout, taken, Dense(diagonal.sizes));
  return {taken, diagonal.labels};
}

LabeledTensor SumAllBut(const LabeledTensor& x, const Dims& needed) {
  const Dims kept = Filter(x.labels, needed, true);
  if (kept.size() == x.labels.size()) return x;
  AxisSet axes;
  for (int axis = 0; axis < x.labels.size(); ++axis) axes[axis] = !Has(kept, x.labels[axis]);
  const Tensor sums(x.tensor.dtype(), SizesOf(x, kept));
  Reduce(Reducer::kSum, sums.dtype(), x.tensor.data(), x.tensor.shape().dims(), axes,
         sums.mutable_data());
  return {sums, kept};
}

// A batch of matrices, stored transposed if that keeps the operand's innermost axis in place.
struct Matrices {
  Matrices(const LabeledTensor& x, const Dims& batch, const Dims& rows, const Dims& columns)
      : is_transposed(!x.labels.empty() && Has(rows, x.labels.back())) {
    const Dims& outer = is_transposed ? columns : rows;
    const Dims& inner = is_transposed ? rows : columns;
    tensor = Transpose(x.tensor, Positions(x.labels, Join(batch, outer, inner)))
                 .Reshaped({CountOf(x, batch), CountOf(x, outer), CountOf(x, inner)});
  }

  bool is_transposed;
  Tensor tensor;
};

// Writes into `output` if the product's axes come out in its order, and else into a new tensor.
LabeledTensor MultiplyPair(const LabeledTensor& a, const LabeledTensor& b, const Diagonal& wanted,
                           const Tensor& output) {
  const Dims batch = Filter(Filter(wanted.labels, a.labels, true), b.labels, true);
  const Dims rows = Filter(a.labels, b.labels, false), columns = Filter(b.labels, a.labels, false);
  const Dims summed = Filter(a.labels, wanted.labels, false);
  const Dims labels = Join(batch, rows, columns);
  const Shape shape = {CountOf(a, batch), CountOf(a, rows), CountOf(b, columns)};
  const Tensor product = wanted.is_whole && labels == wanted.labels ? output.Reshaped(shape)
                                                                    : Tensor(output.dtype(), shape);
  const Matrices left(a, batch, rows, summed), right(b, batch, summed, columns);
  MatMul({left.tensor, left.is_transposed}, {right.tensor, right.is_transposed}, product);
  return {product.Reshaped(Permute(wanted.sizes, Positions(wanted.labels, labels))), labels};
}

// False if the operands would have to be rearranged first.
template <typename T>
bool MultiplyInPlace(std::span<const LabeledTensor> operands, const LabeledTensor& output) {
  auto shape = [](const LabeledTensor& x) {
    return gemm::LabeledShape{x.tensor.shape().dims(), x.labels};
  };
  const auto product =
      gemm::LabeledProduct::Find(shape(operands[0]), shape(operands[1]), shape(output));
  if (!product) return false;
  const int right = product->right_operand();
  product->Run(operands[1 - right].tensor.data<T>(), operands[right].tensor.data<T>(),
               output.tensor.mutable_data<T>());
  return true;
}

}  // namespace

void Contract(std::span<const LabeledTensor> operands, const LabeledTensor& output) {
  const Tensor& result = output.tensor;
  if (result.size() == 0) return;
  if (operands.size() == 2) {
    if (result.dtype() == DType::kFloat32 && MultiplyInPlace<float>(operands, output)) return;
    if (result.dtype() == DType::kFloat64 && MultiplyInPlace<double>(operands, output)) return;
  }
  const Diagonal wanted(output);
  const bool has_terms = operands.front().tensor.size() > 0 && operands.back().tensor.size() > 0;
  if (!has_terms || !wanted.is_whole) std::memset(result.mutable_data(), 0, result.bytes());
  if (!has_terms) return;

  LabeledTensor x = TakeDiagonal(operands[0]);
  if (operands.size() == 1) {
    x = SumAllBut(x, wanted.labels);
  } else {
    const LabeledTensor y = SumAllBut(TakeDiagonal(operands[1]), Join(wanted.labels, x.labels));
    x = SumAllBut(x, Join(wanted.labels, y.labels));
    // The operand that has the output's innermost axis goes on the right.
    const bool swap = !wanted.labels.empty() && !Has(y.labels, wanted.labels.back());
    x = MultiplyPair(swap ? y : x, swap ? x : y, wanted, result);
  }
  if (x.tensor.data() == result.data()) return;
  const Dims strides =
      Permute(Strides(x.tensor.shape().dims()), Positions(x.labels, wanted.labels));
  StridedCopy(wanted.sizes, x.tensor, {0, strides}, result, wanted.layout);
}

}  // namespace rillflow
