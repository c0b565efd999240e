// Moving square blocks of pixels into the channels, and back.
#include "tensorflow/core/batching/rules.h"
#include "tensorflow/core/kernels/cpu/movement/transpose.h"
#include "tensorflow/core/ops/array/family.h"

namespace rillflow {
namespace {

bool HasChannelsFirst(const OpContext& context) {
  return context.attr("data_format").as_string() == "NCHW";
}

template <bool kToSpace>
void BlockShape(ShapeContext& context) {
  const int64_t block = context.attr("block_size").as_int();
  RF_REQUIRE(block >= 2, "block_size must be at least 2, but is ", block);
  const Shape input = WithRank(context.shape(0), 4, "the input");
  const int channels = HasChannelsFirst(context) ? 1 : 3;
  Shape output = input;
  for (int axis : {1, 2, 3}) {
    const int64_t factor = axis == channels ? MultiplyDims(block, block) : block;
    if ((axis == channels) != kToSpace) {
      output[axis] = MultiplyDims(input[axis], factor);
    } else if (input[axis] != kUnknownDim) {
      RF_REQUIRE(input[axis] % factor == 0, "the size of axis ", axis, " must be a multiple of ",
                 factor, ", but the input has shape ", input);
      output[axis] /= factor;
    }
  }
  context.set_output_shape(0, std::move(output));
}

template <bool kToSpace>
void BlockCpu(KernelContext& context) {
  const Tensor &input = context.input(0), &output = context.output();
  if (output.size() == 0) return;
  const bool first = HasChannelsFirst(context);
  const Shape& deep = (kToSpace ? input : output).shape();
  const Shape& wide = (kToSpace ? output : input).shape();
  const int64_t block = context.attr("block_size").as_int();
  // Both sides have the same six axes, in different orders.
  enum { kBatch, kRow, kColumn, kBlockRow, kBlockColumn, kChannel };
  const int64_t sizes[] = {deep[0], deep[1 + first], deep[2 + first],
                           block,   block,           wide[first ? 1 : 3]};
  Dims from = first ? Dims{kBatch, kBlockRow, kBlockColumn, kChannel, kRow, kColumn}
                    : Dims{kBatch, kRow, kColumn, kBlockRow, kBlockColumn, kChannel};
  Dims to = first ? Dims{kBatch, kChannel, kRow, kBlockRow, kColumn, kBlockColumn}
                  : Dims{kBatch, kRow, kBlockRow, kColumn, kBlockColumn, kChannel};
  if (!kToSpace) std::swap(from, to);
  Dims split, places(6), permutation;
  for (int64_t axis : from) {
    places[axis] = split.size();
    split.push_back(sizes[axis]);
  }
  for (int64_t axis : to) permutation.push_back(places[axis]);
  TransposeInto(input.Reshaped(split), permutation, output);
}

template <bool kToSpace>
void BlockOp(std::string_view name, std::string_view inverse) {
  Op(StrCat(name, "(input: T; block_size: int, data_format: {'NHWC', 'NCHW'} = 'NHWC')",
            " -> output: T"))
      .Shape(BlockShape<kToSpace>)
      .Cpu(BlockCpu<kToSpace>)
      .Grad([inverse](GradContext& context) {
        context.set(0, Call(inverse, {context.grad()}, context.attrs()));
      })
      .Batch(BatchByMerging(0, 1));
}

RF_OP_FAMILY(Blocks) {
  BlockOp<true>("DepthToSpace", "SpaceToDepth");
  BlockOp<false>("SpaceToDepth", "DepthToSpace");
}

}  // namespace
}  // namespace rillflow
