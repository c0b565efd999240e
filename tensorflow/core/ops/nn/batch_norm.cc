// Batch normalization in one op. reserve_space_1 and reserve_space_2 are the mean and the biased
// variance that it used. The other reserve spaces hold nothing.
#include "tensorflow/core/kernels/cpu/nn/batch_norm.h"

#include <algorithm>

#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/ops/window/staging.h"
#include "tensorflow/core/ops/window/window.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {
namespace {

struct Settings {
  explicit Settings(const OpContext& context)
      : rank(context.attr("data_format").as_string().size()),
        channels_first(IsChannelsFirst(context)),
        is_training(context.attr("is_training").as_bool()),
        epsilon(context.attr("epsilon").as_float()) {}

  int channel_axis() const { return channels_first ? 1 : rank - 1; }

  Dims other_axes() const {
    Dims axes;
    for (int axis = 0; axis < rank; ++axis) {
      if (axis != channel_axis()) axes.push_back(axis);
    }
    return axes;
  }

  // Makes a vector of channels broadcast against the images.
  Value Align(const Value& vector) const {
    if (!channels_first) return vector;
    Dims shape(rank - 1, 1);
    shape[0] = -1;
    return Reshape(vector, Ints(shape));
  }

  int rank;
  bool channels_first;
  bool is_training;
  double epsilon;
};

// The share of the batch's moments in the running ones that the op returns.
double BatchWeight(const OpContext& context) {
  return context.attr("is_training").as_bool() ? context.attr("exponential_avg_factor").as_float()
                                               : 0;
}

// Checks that the inputs [first, end) have an element per channel, and gives the images' shape to
// output 0. Returns the shape of those inputs.
Shape CheckChannels(ShapeContext& context, const Shape& images, int first, int end) {
  const Settings settings(context);
  RF_REQUIRE(ComputeDType(context.dtype(0)) == ComputeDType(context.dtype(first)),
             "the scale must be ", ComputeDType(context.dtype(0)), " when x is ", context.dtype(0),
             ", but is ", context.dtype(first));
  Shape shape = WithRank(images, settings.rank, "x");
  int64_t& channels = shape[settings.channel_axis()];
  for (int i = first; i < end; ++i) {
    const std::string_view name = context.op().inputs[i].name;
    const int64_t size = WithRank(context.shape(i), 1, name)[0];
    RF_REQUIRE(Compatible(size, channels), name, " has ", size, " elements but x has ", channels,
               " channels (x ", shape, ")");
    channels = MergeDims(channels, size);
  }
  context.set_output_shape(0, shape);
  return {channels};
}

void BatchNormShape(ShapeContext& context) {
  const Shape vector =
      CheckChannels(context, context.shape(0), 1, BatchWeight(context) == 1 ? 3 : 5);
  for (int i = 1; i < 5; ++i) context.set_output_shape(i, vector);
  context.set_output_shape(5, {});
}

template <typename T>
cpu::BatchNorm<T> Problem(const Settings& settings, const Tensor& x, const Tensor& scale,
                          const Tensor& mean, const Tensor& variance) {
  return {.rows = x.size() / scale.size(),
          .channels = scale.size(),
          .epsilon = settings.epsilon,
          .x = x.data<T>(),
          .scale = scale.data<T>(),
          .mean = mean.data<T>(),
          .variance = variance.data<T>()};
}

// Writes outputs `moment` + 1 and `moment` + 3, where moment 0 is the mean and 1 the variance.
template <typename T>
void WriteMoment(KernelContext& context, int moment, const Tensor& used, double correction) {
  const double weight = BatchWeight(context);
  const Tensor before = StageInput(context.input(3 + moment));
  const StagedOutput running(context, 1 + moment), reserve(context, 3 + moment);
  for (int64_t i = 0; i < used.size(); ++i) {
    const double kept = weight == 1 ? 0 : (1 - weight) * before.data<T>()[i];
    running.data<T>()[i] = weight == 0 ? kept : kept + weight * correction * used.data<T>()[i];
    reserve.data<T>()[i] = used.data<T>()[i];
  }
  running.Finish();
  reserve.Finish();
}

void BatchNormCpu(KernelContext& context) {
  context.set_output(5, Tensor::Zeros(context.output_dtype(5), {}));
  if (context.input(1).size() == 0) return;
  const Settings settings(context);
  const Tensor x = StageInput(context.input(0), settings.channels_first);
  const Tensor scale = StageInput(context.input(1)), offset = StageInput(context.input(2));
  const auto moment = [&](int i) {
    return settings.is_training ? Tensor(x.dtype(), scale.shape()) : StageInput(context.input(i));
  };
  const Tensor mean = moment(3), variance = moment(4);
  const StagedOutput y(context, 0, settings.channels_first);
  VisitDType<kFullFloats>(x.dtype(), [&]<typename T>() {
    const auto norm = Problem<T>(settings, x, scale, mean, variance);
    if (settings.is_training) norm.Moments(mean.mutable_data<T>(), variance.mutable_data<T>());
    norm.Normalize(offset.data<T>(), y.data<T>());
    WriteMoment<T>(context, 0, mean, 1);
    WriteMoment<T>(context, 1, variance, norm.rows / std::max(norm.rows - 1.0, 1.0));
  });
  y.Finish();
}

void Accumulate(Value& sum, const Value& term) { sum = sum ? sum + term : term; }

// The gradient with respect to x that comes through the moments which the op returns.
Value ThroughBatchMoments(const GradContext& context, const Settings& settings) {
  const DType dtype = context.output_dtype(3);
  const auto size = [&](int i) {
    return Cast(Call("Size", {context.input(i)}, {{"out_type", DType::kInt64}}), dtype);
  };
  const double weight = BatchWeight(context);
  const Value rows = size(0) / size(1);
  Value by_mean = context.grad(3), by_variance = context.grad(4);
  if (context.raw_grad(1)) by_mean = by_mean + weight * context.grad(1);
  if (context.raw_grad(2)) {
    const Value correction = rows / Call("Maximum", {rows - 1, Scalar(dtype, 1)});
    by_variance = by_variance + weight * correction * context.grad(2);
  }
  const Value centered = Cast(context.input(0), dtype) - settings.Align(context.output(3));
  return Cast(settings.Align(by_mean / rows) + centered * settings.Align(2 * by_variance / rows),
              context.input_dtype(0));
}

void BatchNormGrad(GradContext& context) {
  const Settings settings(context);
  const Value &scale = context.input(1), &variance = context.output(4);
  Attrs attrs = context.attrs();
  const Values gradients = Apply(
      "FusedBatchNormGradV3",
      {context.grad(), context.input(0), scale, context.output(3), variance, context.output(5)},
      attrs.Remove("exponential_avg_factor"));
  for (int i = 0; i < 3; ++i) context.set(i, gradients[i]);
  if (settings.is_training && context.needs(0) &&
      (context.raw_grad(1) || context.raw_grad(2) || context.raw_grad(3) || context.raw_grad(4))) {
    context.set(0, gradients[0] + ThroughBatchMoments(context, settings));
  }
  const double weight = BatchWeight(context);
  for (int moment = 0; moment < 2; ++moment) {
    if (!context.needs(3 + moment) || weight == 1) continue;
    Value sum;
    if (context.raw_grad(1 + moment)) sum = (1 - weight) * context.grad(1 + moment);
    if (!settings.is_training) {
      const Value padded = variance + settings.epsilon;
      Accumulate(sum, moment == 0 ? -gradients[2] * scale * Call("Rsqrt", {padded})
                                  : -0.5 * gradients[1] * scale / padded);
      if (context.raw_grad(3 + moment)) Accumulate(sum, context.grad(3 + moment));
    }
    context.set(3 + moment, sum);
  }
}

void BatchNormGradShape(ShapeContext& context) {
  const Shape images =
      MergeShapes(context.shape(0), context.shape(1), "the shapes of y_backprop and x");
  const Shape vector = CheckChannels(context, images, 2, 5);
  for (int i = 1; i < 5; ++i) context.set_output_shape(i, i < 3 ? vector : Shape{0});
}

void BatchNormGradCpu(KernelContext& context) {
  if (context.input(2).size() == 0) return;
  const Settings settings(context);
  const Tensor y_gradient = StageInput(context.input(0), settings.channels_first);
  const Tensor x = StageInput(context.input(1), settings.channels_first);
  const StagedOutput outputs[] = {
      {context, 0, settings.channels_first}, {context, 1}, {context, 2}};
  VisitDType<kFullFloats>(x.dtype(), [&]<typename T>() {
    Problem<T>(settings, x, StageInput(context.input(2)), StageInput(context.input(3)),
               StageInput(context.input(4)))
        .Gradient(y_gradient.data<T>(), settings.is_training, outputs[0].data<T>(),
                  outputs[1].data<T>(), outputs[2].data<T>());
  });
  for (const StagedOutput& output : outputs) output.Finish();
}

// It serves for derivatives of the second order and above.
void BatchNormGradExpansion(ExpandContext& context) {
  const Settings settings(context);
  const DType dtype = context.input(2).dtype();
  const Value y_gradient = Cast(context.input(0), dtype);
  const Value inverse = settings.Align(Call("Rsqrt", {context.input(4) + settings.epsilon}));
  const Value normal = (Cast(context.input(1), dtype) - settings.Align(context.input(3))) * inverse;
  const Value product = y_gradient * normal;
  Value unscaled = y_gradient;
  if (settings.is_training) {
    const auto mean = [&](const Value& images) {
      return Call("Mean", {images, Ints(settings.other_axes())}, {{"keep_dims", true}});
    };
    unscaled = y_gradient - mean(y_gradient) - normal * mean(product);
  }
  context.set_output(
      0, Cast(unscaled * (settings.Align(context.input(2)) * inverse), context.input(1).dtype()));
  context.set_output(1, Sum(product, settings.other_axes()));
  context.set_output(2, Sum(y_gradient, settings.other_axes()));
  for (int i : {3, 4}) context.set_output(i, Constant(Tensor(dtype, {0})));
}

// The older versions lack the last output. In the oldest, the statistics have the images' dtype.
OpDef& OlderBatchNormOp(std::string_view name, std::string_view type) {
  return Op(StrCat(name, "(x: T, scale: ", type, ", offset: ", type, ", mean: ", type,
                   ", variance: ", type,
                   "; epsilon: float = 0.0001, exponential_avg_factor: float = 1.0, "
                   "data_format: {'NHWC', 'NCHW'} = 'NHWC', is_training: bool = true) -> y: T, "
                   "batch_mean: ",
                   type, ", batch_variance: ", type, ", reserve_space_1: ", type,
                   ", reserve_space_2: ", type))
      .Types("T", kFloating)
      .Expand([](ExpandContext& context) {
        const Attrs attrs = {{"epsilon", context.attr("epsilon")},
                             {"exponential_avg_factor", context.attr("exponential_avg_factor")},
                             {"data_format", context.attr("data_format")},
                             {"is_training", context.attr("is_training")}};
        const Values results = Apply("FusedBatchNormV3", context.inputs(), attrs);
        for (int i = 0; i < 5; ++i) context.set_output(i, results[i]);
      });
}

RF_OP_FAMILY(BatchNorm) {
  constexpr DTypeSet kStatistics = kFullFloats | DType::kBFloat16;
  OlderBatchNormOp("FusedBatchNorm", "T");
  OlderBatchNormOp("FusedBatchNormV2", "U").Types("U", kStatistics);
  Op("FusedBatchNormV3(x: T, scale: U, offset: U, mean: U, variance: U; epsilon: float = 0.0001, "
     "exponential_avg_factor: float = 1.0, "
     "data_format: {'NHWC', 'NCHW', 'NDHWC', 'NCDHW'} = 'NHWC', is_training: bool = true) -> "
     "y: T, batch_mean: U, batch_variance: U, reserve_space_1: U, reserve_space_2: U, "
     "reserve_space_3: U")
      .Types("T", kFloating)
      .Types("U", kStatistics)
      .Shape(BatchNormShape)
      .Cpu(BatchNormCpu)
      .Grad(BatchNormGrad,
            SaveInput(0) | SaveInput(1) | SaveOutput(3) | SaveOutput(4) | SaveOutput(5));
  Op("FusedBatchNormGradV3(y_backprop: T, x: T, scale: U, reserve_space_1: U, reserve_space_2: U, "
     "reserve_space_3: U; epsilon: float = 0.0001, "
     "data_format: {'NHWC', 'NCHW', 'NDHWC', 'NCDHW'} = 'NHWC', is_training: bool = true) -> "
     "x_backprop: T, scale_backprop: U, offset_backprop: U, reserve_space_4: U, reserve_space_5: U")
      .Types("T", kFloating)
      .Types("U", kStatistics)
      .Shape(BatchNormGradShape)
      .Cpu(BatchNormGradCpu)
      .Expand(BatchNormGradExpansion);
}

}  // namespace
}  // namespace rillflow
