#include "tensorflow/core/ops/window/staging.h"

#include "tensorflow/core/kernels/cpu/movement/transpose.h"
#include "tensorflow/core/ops/nested/run_kernel.h"

namespace rillflow {
namespace {

// The permutation that moves one axis, and keeps the order of the others.
Dims MoveAxis(int rank, int from, int to) {
  Dims order;
  for (int axis = 0; axis < rank; ++axis) {
    if (axis != from) order.push_back(axis);
  }
  order.insert(to, from);
  return order;
}

Dims ToChannelsLast(int rank) { return MoveAxis(rank, 1, rank - 1); }

}  // namespace

DType ComputeDType(DType dtype) {
  if (kHalves.contains(dtype)) return DType::kFloat32;
  return (kIntegers | kQuantized).contains(dtype) ? DType::kInt64 : dtype;
}

Tensor StageInput(const Tensor& tensor, bool channels_first) {
  return nested::Converted(
      channels_first ? Transpose(tensor, ToChannelsLast(tensor.rank())) : tensor,
      ComputeDType(tensor.dtype()));
}

StagedOutput::StagedOutput(KernelContext& context, int index, bool channels_first)
    : output_(context.output(index)), channels_first_(channels_first) {
  const DType dtype = ComputeDType(output_.dtype());
  if (channels_first) {
    staged_ = Tensor(dtype, Permute(output_.shape().dims(), ToChannelsLast(output_.rank())));
  } else {
    staged_ = nested::StandIn(output_, dtype);
  }
}

void StagedOutput::Finish() const {
  if (channels_first_) {
    const int rank = output_.rank();
    TransposeInto(nested::Converted(staged_, output_.dtype()), MoveAxis(rank, rank - 1, 1),
                  output_);
  } else {
    nested::ConvertInto(staged_, output_);
  }
}

}  // namespace rillflow
