// Max and average pooling, and their gradients.
#include "tensorflow/core/kernels/cpu/nn/pooling.h"

#include <cmath>

#include "tensorflow/core/batching/rules.h"
#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/ops/window/staging.h"
#include "tensorflow/core/ops/window/window.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {
namespace {

constexpr DTypeSet kMaxPoolTypes =
    kFloating | kSignedIntegers | DType::kUInt8 | DType::kUInt16 | DType::kQInt8;
constexpr DTypeSet kMaxPoolKernelTypes = kFullFloats | DType::kInt64;
constexpr std::string_view kNamedPadding = "{'SAME', 'VALID'}";

// The data format names each axis with a letter.
int RankOfImages(const OpContext& context) {
  return context.attr("data_format").as_string().size();
}

// MaxPool may instead take the maximum of groups of channels. This is their size, or else 1.
int64_t ChannelGroup(const OpContext& context) {
  if (!context.op().name.starts_with("Max")) return 1;
  const Dims sizes = context.attr("ksize").as_ints();
  const int rank = RankOfImages(context), axis = IsChannelsFirst(context) ? 1 : rank - 1;
  if (sizes.size() != rank || sizes[axis] <= 1) return 1;
  Dims channels_only(rank, 1);
  channels_only[axis] = sizes[axis];
  if (sizes != channels_only || context.attr("strides").as_ints() != sizes ||
      context.attr("padding").as_string() == "EXPLICIT") {
    Throw(Code::kUnimplemented,
          "pooling across channels needs strides equal to ksize, both 1 along the other axes, and "
          "no explicit padding (ksize ",
          context.attr("ksize"), ", strides ", context.attr("strides"), ")");
  }
  return sizes[axis];
}

Shape PooledShape(const OpContext& context, const Shape& input_shape) {
  const int rank = RankOfImages(context);
  Shape input = WithRank(input_shape, rank, "the input");
  if (const int64_t group = ChannelGroup(context); group > 1) {
    int64_t& channels = input[IsChannelsFirst(context) ? 1 : rank - 1];
    if (channels > 0 && channels % group != 0) {
      Throw(Code::kUnimplemented, "the window of ", group, " must divide the ", channels,
            " channels");
    }
    if (channels > 0) channels /= group;
    return input;
  }
  const Window window(context, rank - 2);
  const Dims sizes = window.SpatialEntries(context, "ksize");
  for (int i = 0; i < sizes.size(); ++i) {
    const cpu::WindowAxis axis = window.Axis(i, input[window.spatial_axis(i)], sizes[i]);
    RF_REQUIRE(axis.pad_before < axis.size && axis.pad_after < axis.size &&
                   (axis.input != 0 || axis.output == 0),
               "a window must not hold only padding, but along spatial axis ", i, " it has length ",
               axis.size, " and the padding is [", axis.pad_before, ",", axis.pad_after,
               "] (input ", input, ")");
  }
  return window.OutputShape(input, sizes, input[window.channel_axis()]);
}

cpu::Windows PoolWindows(const OpContext& context, const Shape& input) {
  if (const int64_t group = ChannelGroup(context); group > 1) {
    return {.batch = input.num_elements() / group,
            .axes = {{}, {}, {.input = group, .size = group}}};
  }
  const Window window(context, input.rank() - 2);
  return window.Resolve(input, window.SpatialEntries(context, "ksize"));
}

// Calls kernel<T>(windows, output) to fill output 0. `input` is the shape of what is pooled.
template <DTypeSet kTypes, typename Function>
void RunPooling(KernelContext& context, const Shape& input, const Function& kernel) {
  if (context.output().size() == 0) return;
  const StagedOutput output(context, 0, IsChannelsFirst(context));
  VisitDType<kTypes>(output.tensor().dtype(),
                     [&]<typename T>() { kernel(PoolWindows(context, input), output.data<T>()); });
  output.Finish();
}

Tensor Images(const KernelContext& context, int i) {
  return StageInput(context.input(i), IsChannelsFirst(context));
}

// Applies the op of the same kind and rank whose name has `suffix` where this one's has any "Grad".
Value CallRelative(const OpContext& context, std::string_view suffix, ValueSpan inputs,
                   const Attrs& attrs) {
  const std::string_view name = context.op().name;
  return Call(std::string(name.substr(0, name.find("Grad"))).append(suffix), inputs, attrs);
}

void PoolShape(ShapeContext& context) {
  context.set_output_shape(0, PooledShape(context, context.shape(0)));
}

Shape CheckPooled(const ShapeContext& context, const Shape& input, int i) {
  const Shape pooled = PooledShape(context, input);
  RF_REQUIRE(Compatible(pooled, context.shape(i)), context.op().inputs[i].name,
             " must have the pooled shape ", pooled, ", but has ", context.shape(i));
  return MergeShapes(pooled, context.shape(i));
}

void MaxPoolCpu(KernelContext& context) {
  // Widening halves would take longer than pooling them.
  if (kHalves.contains(context.dtype(0)) && !IsChannelsFirst(context) &&
      context.output().size() > 0) {
    return cpu::MaxPoolHalves(PoolWindows(context, context.shape(0)),
                              *Tensor::Scalar(context.dtype(0), INFINITY).data<int16_t>(),
                              context.input(0).data<int16_t>(),
                              context.output().mutable_data<int16_t>());
  }
  RunPooling<kMaxPoolKernelTypes>(context, context.shape(0),
                                  [&]<typename T>(const cpu::Windows& windows, T* output) {
                                    cpu::MaxPool(windows, Images(context, 0).data<T>(), output);
                                  });
}

void MaxPoolGrad(GradContext& context) {
  context.set(0, CallRelative(context, "Grad", {context.input(0), context.output(), context.grad()},
                              context.attrs()));
}

void MaxPoolGradShape(ShapeContext& context) {
  RF_REQUIRE(context.dtype(0) == context.dtype(2), "grad must be ", context.dtype(0),
             " as orig_input is, but is ", context.dtype(2));
  CheckPooled(context, context.shape(0), 1);
  CheckPooled(context, context.shape(0), 2);
  context.set_output_shape(0, WithRank(context.shape(0), RankOfImages(context), "orig_input"));
}

void MaxPoolGradCpu(KernelContext& context) {
  RunPooling<kMaxPoolKernelTypes>(context, context.shape(0),
                                  [&]<typename T>(const cpu::Windows& windows, T* output) {
                                    cpu::MaxPoolGradient(windows, Images(context, 0).data<T>(),
                                                         Images(context, 2).data<T>(), output);
                                  });
}

// MaxPoolGrad and MaxPoolGradGrad are linear in `grad`, and each is the other's transpose.
void MaxPoolGradGrad(GradContext& context) {
  if (context.needs(0)) context.set(0, ZerosLike(context.input(0)));
  if (!context.needs(2)) return;
  Value input = context.input(0), gradient = context.grad();
  Attrs attrs = context.attrs();
  // MaxPoolGradGrad has no explicit padding.
  attrs.Remove("explicit_paddings").Remove("TInput");
  if (context.attr("padding").as_string() == "EXPLICIT") {
    const Dims amounts = context.attr("explicit_paddings").as_ints();
    const Value paddings = Constant(Tensor::Ints(amounts).Reshaped({amounts.size() / 2, 2}));
    input = Call("PadV2", {input, paddings, Scalar(input.dtype(), -INFINITY)});
    gradient = Call("Pad", {gradient, paddings});
    attrs.Set("padding", "VALID");
  }
  context.set(2, CallRelative(context, "GradGrad", {input, context.input(1), gradient}, attrs));
}

void MaxPoolGradGradShape(ShapeContext& context) {
  const Shape input =
      MergeShapes(context.shape(0), context.shape(2), "the shapes of orig_input and grad");
  context.set_output_shape(0, CheckPooled(context, input, 1));
}

void MaxPoolGradGradCpu(KernelContext& context) {
  RunPooling<kMaxPoolKernelTypes>(context, context.shape(0),
                                  [&]<typename T>(const cpu::Windows& windows, T* output) {
                                    cpu::MaxPoolSelect(windows, Images(context, 0).data<T>(),
                                                       Images(context, 2).data<T>(), output);
                                  });
}

void MaxPoolGradGradGrad(GradContext& context) {
  if (context.needs(0)) context.set(0, ZerosLike(context.input(0)));
  if (!context.needs(2)) return;
  context.set(2, CallRelative(context, "Grad", {context.input(0), context.input(1), context.grad()},
                              context.attrs()));
}

void AvgPoolCpu(KernelContext& context) {
  RunPooling<kFullFloats>(context, context.shape(0),
                          [&]<typename T>(const cpu::Windows& windows, T* output) {
                            cpu::AveragePool(windows, Images(context, 0).data<T>(), output);
                          });
}

void AvgPoolGrad(GradContext& context) {
  context.set(
      0, CallRelative(context, "Grad", {context.ShapeOfInput(0), context.grad()}, context.attrs()));
}

void AvgPoolGradShape(ShapeContext& context) {
  const Shape input = context.ShapeInput(0, "orig_input_shape");
  CheckPooled(context, input, 1);
  context.set_output_shape(0, WithRank(input, RankOfImages(context), "the input"));
}

void AvgPoolGradCpu(KernelContext& context) {
  RunPooling<kFullFloats>(context, context.output_shape(0),
                          [&]<typename T>(const cpu::Windows& windows, T* output) {
                            cpu::AveragePoolGradient(windows, Images(context, 1).data<T>(), output);
                          });
}

void AvgPoolGradGrad(GradContext& context) {
  context.set(1, CallRelative(context, "", {context.grad()}, context.attrs()));
}

// `suffix` tells the ops of one rank from those of another.
void DefinePoolings(std::string_view suffix, std::string_view formats, std::string_view max_padding,
                    std::string_view input_type) {
  const auto define = [&](std::string_view kind, std::string_view inputs, std::string_view padding,
                          DTypeSet types) -> OpDef& {
    return Op(StrCat(kind, "Pool", suffix, inputs,
                     "; ksize: list(int), strides: list(int), padding: ", padding,
                     ", data_format: ", formats, ") -> output: T"))
        .Types("T", types);
  };
  define("Max", "(input: T", max_padding, kMaxPoolTypes)
      .Shape(PoolShape)
      .Cpu(MaxPoolCpu)
      .Grad(MaxPoolGrad, SaveInput(0) | SaveOutput(0))
      .Batch(BatchByMerging(0, 1));
  define("Max", StrCat("Grad(orig_input: ", input_type, ", orig_output: ", input_type, ", grad: T"),
         max_padding, kMaxPoolTypes)
      .Shape(MaxPoolGradShape)
      .Cpu(MaxPoolGradCpu)
      .Grad(MaxPoolGradGrad, SaveInput(0) | SaveInput(1))
      .Batch(BatchByMerging(0, 3));
  define("Max", "GradGrad(orig_input: T, orig_output: T, grad: T", kNamedPadding, kMaxPoolTypes)
      .Shape(MaxPoolGradGradShape)
      .Cpu(MaxPoolGradGradCpu)
      .Grad(MaxPoolGradGradGrad, SaveInput(0) | SaveInput(1))
      .Batch(BatchByMerging(0, 3));
  define("Avg", suffix.empty() ? "(value: T" : "(input: T", kNamedPadding, kFloating)
      .Shape(PoolShape)
      .Cpu(AvgPoolCpu)
      .Grad(AvgPoolGrad)
      .Batch(BatchByMerging(0, 1));
  define("Avg", "Grad(orig_input_shape: int32, grad: T", kNamedPadding, kFloating)
      .Shape(AvgPoolGradShape)
      .Cpu(AvgPoolGradCpu)
      .Grad(AvgPoolGradGrad)
      .Batch(BatchByMerging(1, 2, /*sizes=*/0));
}

RF_OP_FAMILY(Pooling) {
  // MaxPool, MaxPoolGrad, MaxPoolGradGrad, AvgPool and AvgPoolGrad.
  DefinePoolings("", "{'NHWC', 'NCHW'} = 'NHWC'",
                 "{'SAME', 'VALID', 'EXPLICIT'}, explicit_paddings: list(int) = []", "T");
  // MaxPool3D, MaxPool3DGrad, MaxPool3DGradGrad, AvgPool3D and AvgPool3DGrad.
  DefinePoolings("3D", "{'NDHWC', 'NCDHW'} = 'NDHWC'", kNamedPadding, "TInput");
}

}  // namespace
}  // namespace rillflow
