// Ops that need to know which element of each window is the largest: max pooling that reports it,
// and greyscale dilation, which adds a filter first.
#include <algorithm>
#include <limits>

#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/ops/array/family.h"
#include "tensorflow/core/ops/nested/run_kernel.h"
#include "tensorflow/core/ops/window/staging.h"
#include "tensorflow/core/ops/window/window.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {
namespace {

// Which position a search reports: the winner's in the input, or its tap's in the filter.
enum class Report { kNothing, kSource, kWeight };

template <typename T>
T WrappingSum(T a, T b) {
  if constexpr (std::is_integral_v<T>) return static_cast<uint64_t>(a) + b;
  return a + b;
}

// The winner is the first NaN, or else the first maximum.
template <typename T, bool kHasFilter, bool kReports>
void Challenge(const T* input, const T* filter, int64_t channels, bool is_first, int64_t origin,
               T* __restrict best, int64_t* __restrict positions) {
  for (int64_t c = 0; c < channels; ++c) {
    const T value = kHasFilter ? WrappingSum(input[c], filter[c]) : input[c], old = best[c];
    const bool wins = is_first | (!(value <= old) & (old == old));
    best[c] = wins ? value : old;
    if constexpr (kReports) positions[c] ^= (positions[c] ^ (origin + c)) & -int64_t{wins};
  }
}

// A window of padding alone has no winner.
template <typename T>
void SearchRun(const cpu::PixelRun& run, const T* input, const T* filter, Report report, T* maxima,
               int64_t* positions) {
  const auto challenge = !filter     ? Challenge<T, false, true>
                         : positions ? Challenge<T, true, true>
                                     : Challenge<T, true, false>;
  for (int64_t pixel = 0; pixel < run.pixels; ++pixel) {
    const int64_t target = run.target + pixel * run.target_step;
    std::fill_n(maxima + target, run.channels, std::numeric_limits<T>::lowest());
    if (positions) std::fill_n(positions + target, run.channels, -1);
    for (const cpu::Tap& tap : run.taps) {
      const int64_t source = tap.source + pixel * run.source_step;
      challenge(input + source, filter ? filter + tap.weight : nullptr, run.channels,
                &tap == run.taps.data(), report == Report::kSource ? source : tap.weight,
                maxima + target, positions ? positions + target : nullptr);
    }
  }
}

struct Winners {
  Tensor maxima, positions;
};

Winners Search(const cpu::Windows& windows, const Tensor& input, const Tensor& filter,
               const Shape& shape, Report report) {
  const Tensor images = StageInput(input), weights = filter ? StageInput(filter) : Tensor();
  Winners winners{Tensor(images.dtype(), shape)};
  if (report != Report::kNothing) winners.positions = Tensor(DType::kInt64, shape);
  if (winners.maxima.size() > 0) {
    VisitDType<kFullFloats | DType::kInt64>(images.dtype(), [&]<typename T>() {
      cpu::WindowWalk(windows, cpu::WindowWalk::kForward)
          .VisitInParallel([&](const cpu::PixelRun& run) {
            SearchRun(run, images.data<T>(), weights.data<T>(), report,
                      winners.maxima.mutable_data<T>(), winners.positions.mutable_data<int64_t>());
          });
    });
  }
  winners.maxima = nested::Converted(winners.maxima, input.dtype());
  return winners;
}

Shape PooledShape(const ShapeContext& context) {
  const Window window(context, 2);
  const Shape input = WithRank(context.shape(0), 4, "the input");
  return window.OutputShape(input, window.SpatialEntries(context, "ksize"), input[3]);
}

void ArgmaxShape(ShapeContext& context) {
  const Shape &input = context.shape(0), output = PooledShape(context);
  RF_REQUIRE(context.output_dtype(1) == DType::kInt64 || input.num_elements() <= INT32_MAX,
             "int32 cannot hold the positions in an input of shape ", input);
  for (int i : {0, 1}) context.set_output_shape(i, output);
}

void ArgmaxCpu(KernelContext& context) {
  const Window window(context, 2);
  const Tensor& input = context.input(0);
  const auto [maxima, positions] =
      Search(window.Resolve(input.shape(), window.SpatialEntries(context, "ksize")), input, {},
             context.output_shape(0), Report::kSource);
  if (!context.attr("include_batch_in_index").as_bool()) {
    int64_t* next = positions.mutable_data<int64_t>();
    for (int64_t image = 0; positions.size() > 0 && image < input.dim(0); ++image) {
      const int64_t start = image * (input.size() / input.dim(0));
      for (int64_t i = positions.size() / input.dim(0); i > 0; --i) *next++ -= start;
    }
  }
  context.set_output(0, maxima);
  context.set_output(1, nested::Converted(positions, context.output_dtype(1)));
}

void ArgmaxGrad(GradContext& context) {
  const Attrs attrs = CopyAttrs(context, {"ksize", "strides", "padding", "include_batch_in_index"});
  context.set(0, Call("MaxPoolGradWithArgmax",
                      {context.input(0), context.grad(), context.output(1)}, attrs));
}

// The positions in input 2, counted through the whole of input 0.
Value FlatWinners(const ExpandContext& context) {
  const Value &input = context.input(0), positions = Cast(context.input(2), kSizeType);
  if (context.attr("include_batch_in_index").as_bool()) return positions;
  const auto image_size = [](const Value& x) {
    return SizeOf(x, 1, kSizeType) * SizeOf(x, 2, kSizeType) * SizeOf(x, 3, kSizeType);
  };
  // Numbering the positions, and not the images, costs nothing for a large batch of empty ones.
  const Value images =
      Call("FloorDiv", {Numbered(ShapeOf(positions, kSizeType)),
                        Call("Maximum", {image_size(positions), Int(1, kSizeType)})});
  return positions + images * image_size(input);
}

OpDef& ArgmaxGradOp(std::string_view name, int like) {
  return Op(StrCat(
                name,
                "(input: T, grad: T, argmax: Targmax; ksize: list(int), strides: list(int),"
                " padding: {'SAME', 'VALID'}, include_batch_in_index: bool = false) -> output: T"))
      .Types("T", kReal)
      .Types("Targmax", kIndices)
      .Shape([like](ShapeContext& context) {
        MergeShapes(PooledShape(context), context.shape(2), "the pooled shape and that of argmax");
        MergeShapes(context.shape(1), context.shape(2 - like), "the shapes of grad and its values");
        context.set_output_shape(0, context.shape(like));
      });
}

// A dilation's window is a convolution's, under another name for the rates.
Window DilationWindow(const OpContext& context) {
  const Attrs attrs = {{"strides", context.attr("strides")},
                       {"padding", context.attr("padding")},
                       {"dilations", context.attr("rates")}};
  return Window(OpContext(GetOp("Conv2D"), attrs), 2);
}

Shape DilatedShape(const ShapeContext& context) {
  const Shape input = WithRank(context.shape(0), 4, "the input");
  const Shape filter = WithRank(context.shape(1), 3, "the filter");
  return DilationWindow(context).OutputShape(
      input, filter.dims(),
      MergeDims(input[3], filter[2], "the channels of the input and the filter"));
}

Winners Dilate(const KernelContext& context, Report report) {
  return Search(DilationWindow(context).Resolve(context.shape(0), context.shape(1).dims()),
                context.input(0), context.input(1), DilatedShape(context), report);
}

OpDef& DilationOp(std::string_view name, std::string_view more, std::string_view output) {
  return Op(StrCat(name, "(input: T, filter: T", more,
                   "; strides: list(int), rates: list(int), padding: {'SAME', 'VALID'}) -> ",
                   output, ": T"))
      .Types("T", kReal);
}

// Sends each window's gradient to its winner in input `operand`.
void DilationBackprop(std::string_view name, std::string_view output, int operand) {
  DilationOp(name, ", out_backprop: T", output)
      .Shape([operand](ShapeContext& context) {
        MergeShapes(DilatedShape(context), context.shape(2),
                    "the shapes of the output and out_backprop");
        context.set_output_shape(0, context.shape(operand));
      })
      .Cpu([operand](KernelContext& context) {
        const Tensor ids =
            Dilate(context, operand == 0 ? Report::kSource : Report::kWeight).positions;
        const Tensor count = Tensor::Int(context.input(operand).size(), DType::kInt64);
        context.set_output(0, nested::Compute("UnsortedSegmentSum", {context.input(2), ids, count})
                                  .Reshaped(context.shape(operand)));
      });
}

void DilationGrad(GradContext& context) {
  for (int i : {0, 1}) {
    if (!context.needs(i)) continue;
    context.set(i, Call(i == 0 ? "Dilation2DBackpropInput" : "Dilation2DBackpropFilter",
                        {context.input(0), context.input(1), context.grad()}, context.attrs()));
  }
}

RF_OP_FAMILY(WindowWinners) {
  Op("MaxPoolWithArgmax(input: T; ksize: list(int), strides: list(int), padding: {'SAME', 'VALID'},"
     " Targmax: type = int64, include_batch_in_index: bool = false) -> output: T, argmax: Targmax")
      .Types("T", kReal)
      .Types("Targmax", kIndices)
      .Shape(ArgmaxShape)
      .Cpu(ArgmaxCpu)
      .Grad(ArgmaxGrad, SaveInput(0) | SaveOutput(1));
  ArgmaxGradOp("MaxPoolGradWithArgmax", 0).Expand([](ExpandContext& context) {
    const Value size = CountOf(context.input(0));
    const Value sums = Call("UnsortedSegmentSum", {context.input(1), FlatWinners(context), size});
    context.set_output(0, Reshape(sums, ShapeOf(context.input(0), DType::kInt64)));
  });
  ArgmaxGradOp("MaxPoolGradGradWithArgmax", 2).Expand([](ExpandContext& context) {
    context.set_output(
        0, Call("GatherV2", {Reshape(context.input(1), Dims{-1}), FlatWinners(context), Int(0)}));
  });

  DilationOp("Dilation2D", "", "output")
      .Shape([](ShapeContext& context) { context.set_output_shape(0, DilatedShape(context)); })
      .Cpu([](KernelContext& context) {
        context.set_output(0, Dilate(context, Report::kNothing).maxima);
      })
      .Grad(DilationGrad, kSaveInputs);
  DilationBackprop("Dilation2DBackpropInput", "in_backprop", 0);
  DilationBackprop("Dilation2DBackpropFilter", "filter_backprop", 1);
}

}  // namespace
}  // namespace rillflow
