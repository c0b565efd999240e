// Other spellings of the 2-D and 3-D convolutions and of their gradients.
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {
namespace {

// A vector's entries [begin, end), where an end of 0 stands for its length.
Value Part(const Value& vector, int64_t begin, int64_t end) {
  return Call("StridedSlice", {vector, Ints({begin}), Ints({end}), Ints({1})},
              {{"end_mask", end == 0 ? 1 : 0}});
}

void ExpandConv(ExpandContext& context) {
  const int rank = context.attr("strides").as_list().size();
  RF_REQUIRE(rank == 4 || rank == 5, "strides must have 4 or 5 entries, but is ",
             context.attr("strides"));
  const int64_t batch_axes = context.attr("batch_dims").as_int();
  Value input = context.input(0);
  const Value& filter = context.input(1);
  RF_REQUIRE(batch_axes >= 0 && batch_axes <= kMaxRank, "batch_dims cannot be ", batch_axes);
  const Shape shape = WithRank(input.shape(), batch_axes + rank - 1, "the input");
  const bool channels_first = context.attr("data_format").as_string() == "CHANNELS_FIRST";
  const int64_t groups = context.attr("groups").as_int();
  RF_REQUIRE(groups > 0, "groups must be positive, but is ", groups);
  MergeDims(shape.dim(channels_first ? batch_axes : -1),
            MultiplyDims(WithRank(filter.shape(), rank, "the filter").dim(-2), groups),
            "the input's channels and the filter's times groups");

  const Value sizes = ShapeOf(input);
  if (batch_axes != 1) input = Reshape(input, Concat({Ints({-1}), Part(sizes, 1 - rank, 0)}));
  const Dims rates = context.attr("dilations").as_ints();
  Attrs attrs = {{"strides", context.attr("strides")},
                 {"padding", context.attr("padding")},
                 {"dilations", rates.empty() ? Dims(rank, 1) : rates},
                 {"data_format", rank == 4 ? (channels_first ? "NCHW" : "NHWC")
                                           : (channels_first ? "NCDHW" : "NDHWC")}};
  const AttrValue& amounts = context.attr("explicit_paddings");
  if (rank == 4) {
    attrs.Set("explicit_paddings", amounts);
  } else if (context.attr("padding").as_string() != "EXPLICIT") {
    RF_REQUIRE(amounts.as_list().empty(),
               "explicit_paddings must be empty unless padding is EXPLICIT, but is ", amounts);
  } else {
    input = Call("Pad", {input, Reshape(Ints(amounts.as_ints()), Dims{rank, 2})});
    attrs.Set("padding", "VALID");
  }
  Value output = Call(rank == 4 ? "Conv2D" : "Conv3D", {input, filter}, attrs);
  if (batch_axes != 1) {
    output = Reshape(output, Concat({Part(sizes, 0, 1 - rank), Part(ShapeOf(output), 1, 0)}));
  }
  context.set_output(0, output);
}

// Input `computed` is given as a tensor, of which only the shape counts.
void BackpropFromTensor(std::string_view name, int computed) {
  Op(StrCat(name,
            "V2(input: T, filter: T, out_backprop: T; strides: list(int),"
            " padding: {'SAME', 'VALID', 'EXPLICIT'}, use_cudnn_on_gpu: bool = true,"
            " explicit_paddings: list(int) = [], data_format: {'NHWC', 'NCHW'} = 'NHWC',"
            " dilations: list(int) = [1, 1, 1, 1]) -> output: T"))
      .Types("T", kFloating | DType::kInt32)
      .Expand([name, computed](ExpandContext& context) {
        Values inputs(context.inputs());
        inputs[computed] = ShapeOf(inputs[computed]);
        context.set_output(0, Call(name, inputs, context.attrs()));
      });
}

RF_OP_FAMILY(GeneralConvolution) {
  Op("Conv(input: T, filter: T; strides: list(int), padding: {'SAME', 'VALID', 'EXPLICIT'},"
     " explicit_paddings: list(int) = [],"
     " data_format: {'CHANNELS_FIRST', 'CHANNELS_LAST'} = 'CHANNELS_LAST',"
     " dilations: list(int) = [], batch_dims: int = 1, groups: int = 1) -> output: T")
      .Types("T", kFloating | DType::kInt32)
      .Expand(ExpandConv);
  BackpropFromTensor("Conv2DBackpropInput", 0);
  BackpropFromTensor("Conv2DBackpropFilter", 1);
}

}  // namespace
}  // namespace rillflow
