#include "tensorflow/core/cuda/ops/copies.h"

#include "tensorflow/core/cuda/programs/launch.h"
#include "tensorflow/core/kernels/cpu/movement/transpose.h"

namespace rillflow::cuda {
namespace {

// One kernel serves all the dtypes of a size.
DType CarrierOf(DType dtype) {
  constexpr DType kCarriers[] = {DType::kUInt8, DType::kUInt16, DType::kUInt32, DType::kUInt64};
  for (DType carrier : kCarriers) {
    if (DTypeSize(carrier) == DTypeSize(dtype)) return carrier;
  }
  return dtype;
}

// Describes the copy as the transposing of matrices that are worth cutting into tiles, if it is.
bool FindMatrices(IntSpan box, IntSpan strides, TransposeArguments& matrices) {
  Dims sizes, steps;
  for (int axis = 0; axis < box.size(); ++axis) {
    if (box[axis] == 1) continue;
    const bool joins = !steps.empty() && steps.back() == strides[axis] * box[axis];
    if (!joins) sizes.push_back(1), steps.push_back(0);
    sizes.back() *= box[axis];
    steps.back() = strides[axis];
  }
  if (sizes.size() == 2) sizes.insert(0, 1), steps.insert(0, sizes[1] * sizes[2]);
  if (sizes.size() != 3 || steps != Dims{sizes[1] * sizes[2], 1, sizes[1]}) return false;
  matrices = {.batches = sizes[0], .rows = sizes[2], .columns = sizes[1]};
  return std::min(sizes[1], sizes[2]) >= TransposeArguments::kTile / 2;
}

bool IsDense(IntSpan box, IntSpan strides) {
  const Dims dense = Strides(box);
  for (int axis = 0; axis < box.size(); ++axis) {
    if (box[axis] != 1 && strides[axis] != dense[axis]) return false;
  }
  return true;
}

}  // namespace

void CopyBoxes(std::span<const BoxCopy> copies) {
  while (!copies.empty()) {
    const Dims& box = copies[0].box;
    // Each operand may pass a stride for each axis.
    const int most = box.size() <= 8 ? Program::kMostOperands / 2 : 1;
    Program program;
    std::vector<Operand> operands;
    int count = 0;
    for (; count < copies.size() && count < most && copies[count].box == box; ++count) {
      program.Output(program.Input(CarrierOf(copies[count].to.tensor.dtype())));
      operands.push_back(copies[count].from);
    }
    for (const BoxCopy& copy : copies.first(count)) operands.push_back(copy.to);
    program.Run(box, std::move(operands));
    copies = copies.subspan(count);
  }
}

void Broadcast(const Tensor& input, const Tensor& output) {
  const int rank = output.rank();
  CopyBox({output.shape().dims(), Operand::Whole(input, rank), Operand::Whole(output, rank)});
}

void FillZeros(const Tensor& output) { Broadcast(Tensor::Zeros(output.dtype(), {}), output); }

Tensor ReadBox(const Tensor& input, const Layout& layout, const Shape& shape) {
  if (IsDense(shape.dims(), layout.strides)) return input.View(layout.offset, shape);
  const Tensor output = NewTensor(input.dtype(), shape);
  if (TransposeArguments matrices; FindMatrices(shape.dims(), layout.strides, matrices)) {
    constexpr int kTile = TransposeArguments::kTile;
    matrices.input = input.View(layout.offset, shape).data();
    matrices.output = output.mutable_data();
    Launch(
        matrices,
        matrices.batches * CeilDivide(matrices.rows, kTile) * CeilDivide(matrices.columns, kTile),
        "permute.h", "Transpose", CarrierOf(input.dtype()));
  } else {
    CopyBox({shape.dims(), {input, layout}, Operand::Whole(output, output.rank())});
  }
  return output;
}

Tensor Permuted(const Tensor& input, IntSpan perm) {
  const Dims& dims = input.shape().dims();
  return ReadBox(input, {0, Permute(Strides(dims), perm)}, Permute(dims, perm));
}

Tensor Padded(const Tensor& input, IntSpan before, const Tensor& value, const Shape& shape) {
  if (input.shape() == shape) return input;
  const Tensor output = NewTensor(input.dtype(), shape);
  Broadcast(value, output);
  CopyBox({input.shape().dims(),
           Operand::Whole(input, input.rank()),
           {output, BoxAt(shape.dims(), before)}});
  return output;
}

}  // namespace rillflow::cuda
