// Dealing the pixels of each block out to separate images of a larger batch, and back.
#include <vector>

#include "tensorflow/core/ops/array/family.h"

namespace rillflow {
namespace {

template <bool kToBatch>
void SpaceBatchShape(ShapeContext& context) {
  constexpr std::string_view kMargins = kToBatch ? "paddings" : "crops";
  const PartialInts blocks = PartialInts::Vector(context, 1, "block_shape"), margins(context, 2);
  MergeShapes(context.shape(2), {blocks.size(), 2},
              StrCat("the shape of ", kMargins, " and [M,2]"));
  if (blocks.size() < 0 || !context.shape(0).has_rank()) {
    return context.set_output_shape(0, KeepOnlyRank(context.shape(0)));
  }
  RequireMinRank(context.shape(0), blocks.size() + 1, "the input");
  Shape shape = context.shape(0);
  int64_t copies = 1;
  for (int i = 0; i < blocks.size(); ++i) {
    const int64_t block = blocks.Size(i, "block_shape");
    RF_REQUIRE(block != 0, "block_shape must be positive, but is ", blocks);
    const int64_t margin =
        AddDims(margins.Size(2 * i, kMargins), margins.Size(2 * i + 1, kMargins));
    const int64_t whole =
        kToBatch ? AddDims(shape[i + 1], margin) : MultiplyDims(shape[i + 1], block);
    copies = MultiplyDims(copies, block);
    if (whole < 0 || block < 0 || margin < 0) {
      shape[i + 1] = kUnknownDim;
    } else if (kToBatch) {
      RF_REQUIRE(whole % block == 0, "axis ", i + 1, " has the padded size ", whole,
                 ", which is no multiple of its block size ", block);
      shape[i + 1] = whole / block;
    } else {
      RF_REQUIRE(margin <= whole, "the crops of axis ", i + 1, " exceed its size, ", whole);
      shape[i + 1] = whole - margin;
    }
  }
  if (kToBatch || copies < 0 || shape[0] < 0) {
    shape[0] = MultiplyDims(shape[0], copies);
  } else {
    RF_REQUIRE(shape[0] % copies == 0, "the batch size, ", shape[0],
               ", must be a multiple of the block's size, ", copies);
    shape[0] /= copies;
  }
  context.set_output_shape(0, std::move(shape));
}

// For each axis and coordinate of the output, what it adds to the number of the source pixel.
using Offsets = std::vector<std::vector<int64_t>>;

// Writes the sums of an offset from each axis in row-major order, or kNoRow if one is that.
int64_t* ListPixels(std::span<const std::vector<int64_t>> axes, int64_t base, int64_t* next) {
  for (int64_t offset : axes[0]) {
    const int64_t pixel = base == kNoRow || offset == kNoRow ? kNoRow : base + offset;
    if (axes.size() == 1) {
      *next++ = pixel;
    } else {
      next = ListPixels(axes.subspan(1), pixel, next);
    }
  }
  return next;
}

template <bool kToBatch>
void SpaceBatchCpu(KernelContext& context) {
  const Tensor &input = context.input(0), &output = context.output();
  if (output.size() == 0) return;
  const Dims blocks = context.input(1).ToInts(), margins = context.input(2).ToInts();
  const int axes = blocks.size() + 1;
  const Shape pixels = input.shape().Slice(0, axes);
  const Dims strides = Strides(pixels.dims()), block_strides = Strides(blocks);
  const int64_t batch = (kToBatch ? input : output).dim(0);
  const Tensor rows(DType::kInt64, output.shape().Slice(0, axes));
  int64_t* next = rows.mutable_data<int64_t>();
  Offsets offsets(axes);
  for (int64_t image = 0; image < batch; ++image) offsets[0].push_back(image * strides[0]);
  for (int64_t copy = 0; copy < output.dim(0) / batch; ++copy) {
    for (int i = 0; i < blocks.size(); ++i) {
      offsets[i + 1].resize(output.dim(i + 1));
      for (int64_t x = 0; int64_t& offset : offsets[i + 1]) {
        if (kToBatch) {
          const int64_t at = x++ * blocks[i] + copy / block_strides[i] % blocks[i] - margins[2 * i];
          offset = at >= 0 && at < pixels[i + 1] ? at * strides[i + 1] : kNoRow;
        } else {
          const int64_t at = x++ + margins[2 * i];
          offset = at % blocks[i] * block_strides[i] * batch * strides[0] +
                   at / blocks[i] * strides[i + 1];
        }
      }
    }
    next = ListPixels(offsets, 0, next);
  }
  GatherRows(input, {.limit = pixels.num_elements()}, rows, output);
}

template <bool kToBatch>
void SpaceBatchOps(std::string_view name, std::string_view inverse, std::string_view margins) {
  const std::string type = StrCat("T", margins), square_type = kToBatch ? type : "Tidx";
  Op(StrCat(name, "ND(input: T, block_shape: Tblock_shape, ", margins, ": ", type,
            ") -> output: T"))
      .Types("Tblock_shape", kIndices)
      .Types(type, kIndices)
      .Shape(SpaceBatchShape<kToBatch>)
      .Cpu(SpaceBatchCpu<kToBatch>)
      .Grad(
          [inverse](GradContext& context) {
            context.set(0, Call(inverse, {context.grad(), context.input(1), context.input(2)}));
          },
          SaveInput(1) | SaveInput(2));
  Op(StrCat(name, "(input: T, ", margins, ": ", square_type, "; block_size: int) -> output: T"))
      .Types(square_type, kIndices)
      .Expand([general = StrCat(name, "ND")](ExpandContext& context) {
        const Value blocks = Ints(Dims(2, context.attr("block_size").as_int()), DType::kInt64);
        context.set_output(0, Call(general, {context.input(0), blocks, context.input(1)}));
      });
}

RF_OP_FAMILY(SpaceAndBatch) {
  SpaceBatchOps<true>("SpaceToBatch", "BatchToSpaceND", "paddings");
  SpaceBatchOps<false>("BatchToSpace", "SpaceToBatchND", "crops");
}

}  // namespace
}  // namespace rillflow
