// Ops that only move, repeat or measure elements.
#include "tensorflow/core/cuda/ops/copies.h"
#include "tensorflow/core/cuda/ops/registry.h"
#include "tensorflow/core/cuda/programs/launch.h"
#include "tensorflow/core/ops/array/strided_selection.h"

namespace rillflow::cuda {
namespace {

GpuKernel& MovementOp(std::string_view name, std::function<void(KernelContext&)> move) {
  return GpuOp(name, [move](KernelContext& context) {
    return kPlainData.contains(context.output_dtype(0)) && (move(context), true);
  });
}

Dims AxesInput(const KernelContext& context, int i) {
  Dims axes = context.input(i).ToInts();
  for (int64_t& axis : axes) axis = CanonicalAxis(axis, context.input(0).rank());
  return axes;
}

void SetBox(KernelContext& context, const Layout& layout) {
  context.set_output(0, ReadBox(Input(context, 0), layout, context.output_shape(0)));
}

void ReverseGpu(KernelContext& context) {
  const Dims& dims = context.shape(0).dims();
  Layout layout = Dense(dims);
  for (int64_t axis : AxesInput(context, 1)) {
    layout.offset += (dims[axis] - 1) * layout.strides[axis];
    layout.strides[axis] *= -1;
  }
  SetBox(context, layout);
}

void ReverseSequenceGpu(KernelContext& context) {
  const Tensor input = Input(context, 0), lengths = Input(context, 1);
  const int batch = context.attr("batch_dim").as_int(), step = context.attr("seq_dim").as_int();
  const Dims strides = Strides(input.shape().dims());
  Launch(ReverseSequenceArguments{input.data(), lengths.data(), context.output().mutable_data(),
                                  input.size(), input.dim(batch), strides[batch], input.dim(step),
                                  strides[step]},
         BlocksFor(input.size()), "permute.h", "ReverseSequence",
         BytesTypeName(DTypeSize(input.dtype())), lengths.dtype());
}

void TileGpu(KernelContext& context) {
  const Tensor &input = context.input(0), &output = context.output();
  Dims repeats, once;
  for (int axis = 0; axis < input.rank(); ++axis) {
    repeats.append(Dims{output.dim(axis) / input.dim(axis), input.dim(axis)});
    once.append(Dims{1, input.dim(axis)});
  }
  CopyBox({repeats, {input, Stretched(once, once.size())}, {output, Dense(repeats)}});
}

void PadGpu(KernelContext& context) {
  const Tensor& input = context.input(0);
  Dims before;
  for (int axis = 0; axis < input.rank(); ++axis)
    before.push_back(context.input(1).IntAt(2 * axis));
  const Tensor value =
      context.num_inputs() > 2 ? context.input(2) : Tensor::Zeros(input.dtype(), {});
  context.set_output(0, Padded(input, before, value, context.output_shape(0)));
}

// Copies input 4 to the part of output 0 that the subscript selects.
void WriteSelection(KernelContext& context) {
  const auto [shape, layout] = SelectStrided(context, context.output_shape(0));
  CopyBox(
      {shape.dims(), Operand::Whole(context.input(4), shape.rank()), {context.output(), layout}});
}

// Seen as matrices, with the axes before `axis` as rows, the inputs lie side by side in the output.
void Join(KernelContext& context, int count, int axis) {
  const Tensor& whole = context.output();
  const int64_t rows = whole.shape().Slice(0, CanonicalAxis(axis, whole.rank())).num_elements();
  std::vector<BoxCopy> copies;
  for (int64_t i = 0, column = 0; i < count; ++i) {
    const Dims box = {rows, context.input(i).size() / rows};
    copies.push_back(
        {box, {context.input(i), Dense(box)}, {whole, {column, {whole.size() / rows, 1}}}});
    column += box[1];
  }
  CopyBoxes(copies);
}

void Split(KernelContext& context, int input, int axis) {
  const Tensor whole = Input(context, input);
  const int64_t rows = whole.shape().Slice(0, CanonicalAxis(axis, whole.rank())).num_elements();
  std::vector<BoxCopy> copies;
  for (int64_t i = 0, column = 0; i < context.num_outputs(); ++i) {
    const Dims box = {rows, context.output_shape(i).num_elements() / rows};
    if (box[1] > 0 && (rows == 1 || context.num_outputs() == 1)) {
      context.set_output(i, whole.View(column, context.output_shape(i)));
    } else {
      copies.push_back(
          {box, {whole, {column, {whole.size() / rows, 1}}}, {context.output(i), Dense(box)}});
    }
    column += box[1];
  }
  CopyBoxes(copies);
}

void BitcastGpu(KernelContext& context) {
  Tensor input = Input(context, 0);
  const DType dtype = context.output_dtype(0);
  if (AsAddress(input.data()) % DTypeSize(dtype) != 0) input = Gpu::Current().Clone(input);
  context.set_output(0,
                     Tensor(dtype, context.output_shape(0), input.buffer(), input.mutable_data()));
}

RF_GPU_OPS(Views) {
  for (const char* name : {"Const", "NoOp", "IdentityN", "StopGradient", "PreventGradient",
                           "Snapshot", "GuaranteeConst", "PlaceholderWithDefault", "Squeeze",
                           "EnsureShape", "Shape", "ShapeN", "Size", "Rank"}) {
    CpuKernelServes(name);
  }
  for (const char* name : {"Reshape", "ExpandDims"}) CpuKernelServes(name).HostInputs({1});
  // It is how a program moves a tensor.
  GpuOp("Identity", [](KernelContext& context) {
    context.set_output(0, Gpu::Current().CopyFromHost(context.input(0)));
    return true;
  });
  MovementOp("Bitcast", BitcastGpu);
}

RF_GPU_OPS(Repeats) {
  const auto broadcasting = [](int input) {
    return [input](KernelContext& context) { Broadcast(context.input(input), context.output()); };
  };
  MovementOp("Fill", broadcasting(1)).HostInputs({0});
  MovementOp("BroadcastTo", broadcasting(0)).HostInputs({1});
  MovementOp("ZerosLike", [](KernelContext& context) { FillZeros(context.output()); });
  MovementOp("OnesLike", [](KernelContext& context) {
    Broadcast(Tensor::Scalar(context.dtype(0), 1), context.output());
  });
  MovementOp("Tile", TileGpu).HostInputs({1});
  for (const char* name : {"Pad", "PadV2"}) MovementOp(name, PadGpu).HostInputs({1});
}

RF_GPU_OPS(Boxes) {
  MovementOp("Transpose", [](KernelContext& context) {
    context.set_output(0, Permuted(Input(context, 0), AxesInput(context, 1)));
  }).HostInputs({1});
  MovementOp("ReverseV2", ReverseGpu).HostInputs({1});
  MovementOp("ReverseSequence", ReverseSequenceGpu);
  MovementOp("Slice", [](KernelContext& context) {
    SetBox(context, BoxAt(context.shape(0).dims(), context.input(1).ToInts()));
  }).HostInputs({1, 2});
  MovementOp("StridedSlice", [](KernelContext& context) {
    SetBox(context, SelectStrided(context, context.shape(0)).layout);
  }).HostInputs({1, 2, 3});
  MovementOp("StridedSliceGrad", [](KernelContext& context) {
    FillZeros(context.output());
    WriteSelection(context);
  }).HostInputs({0, 1, 2, 3});
  MovementOp("TensorStridedSliceUpdate", [](KernelContext& context) {
    Gpu::Current().Copy(context.input(0), context.output());
    WriteSelection(context);
  }).HostInputs({1, 2, 3});
}

RF_GPU_OPS(Parts) {
  MovementOp("ConcatV2",
             [](KernelContext& context) {
               const int count = context.num_inputs() - 1;
               Join(context, count, context.input(count).IntAt(0));
             })
      .HostInputs({-1})
      .TakesEmptyInputs();
  MovementOp("Pack", [](KernelContext& context) {
    Join(context, context.num_inputs(), context.attr("axis").as_int());
  });
  MovementOp("Split", [](KernelContext& context) {
    Split(context, 1, context.input(0).IntAt(0));
  }).HostInputs({0});
  MovementOp("SplitV", [](KernelContext& context) {
    Split(context, 0, context.input(2).IntAt(0));
  }).HostInputs({1, 2});
  MovementOp("Unpack",
             [](KernelContext& context) { Split(context, 0, context.attr("axis").as_int()); });
}

}  // namespace
}  // namespace rillflow::cuda
