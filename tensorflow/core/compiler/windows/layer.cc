#include "tensorflow/core/compiler/windows/layer.h"

#include <memory>
#include <optional>
#include <vector>

#include "tensorflow/core/compiler/rewriting.h"
#include "tensorflow/core/kernels/cpu/convolution/winograd.h"
#include "tensorflow/core/kernels/cpu/elementwise/broadcast.h"
#include "tensorflow/core/kernels/cpu/elementwise/formula.h"
#include "tensorflow/core/kernels/cpu/nn/depthwise.h"

namespace rillflow {
namespace {

constexpr std::string_view kLayerAttr = "_layer";

struct PackedFilter : Object {
  PackedFilter(const Tensor& filter, int64_t group_count, int tile) {
    const int64_t inputs = filter.dim(-2), outputs = filter.dim(-1);
    const ConvolutionAxis all_taps = {.taps = filter.size() / (inputs * outputs)};
    const ConvolutionShape shape = {0, {all_taps}, inputs * group_count, outputs, group_count};
    if (tile) {
      winograd.emplace(shape, tile, filter.data<float>(), /*transposed=*/false);
      return;
    }
    for (int64_t group = 0; group < group_count; ++group) {
      owned.push_back(std::make_unique<gemm::PackedMatrix<float>>(
          FilterMatrix(shape, filter.data<float>(), group)));
      groups.push_back(owned.back().get());
    }
  }

  std::string Describe() const override { return "<packed filter>"; }

  std::optional<cpu::WinogradFilter> winograd;
  std::vector<std::unique_ptr<gemm::PackedMatrix<float>>> owned;
  std::vector<const gemm::PackedMatrix<float>*> groups;
};

// The optional operands, in the order of the op's inputs.
enum Operand { kFilter, kScale, kPacked, kBias, kResidual, kOperands };

struct BoundLayer : Object, Layer {
  explicit BoundLayer(const Layer& layer)
      : Layer(layer), shape(ConvolutionShapeOf(windows, filter.dims())) {}

  std::string Describe() const override { return "<layer>"; }

  // Null if it is absent.
  const Tensor* Find(const KernelContext& context, Operand operand) const {
    return places[operand] ? &context.input(places[operand]) : nullptr;
  }

  Tensor ScaledFilter(const KernelContext& context) const {
    const Tensor *weights = Find(context, kFilter), *scale = Find(context, kScale);
    if (!scale) return *weights;
    const Tensor scaled(DType::kFloat32, weights->shape());
    RunLoop(FormulaLoop(Formula::kMul, DType::kFloat32), {weights, scale}, scaled);
    return scaled;
  }

  ConvolutionShape shape;
  int places[kOperands] = {};
};

const BoundLayer& LayerOf(const Attrs& attrs) {
  return static_cast<const BoundLayer&>(attrs.Find(kLayerAttr)->as_object());
}

void LayerShape(ShapeContext& context) {
  context.set_output_shape(0, LayerOf(context.attrs()).output);
  context.output_shape(0)[0] = context.shape(0).dim(0);
}

void LayerCpu(KernelContext& context) {
  const BoundLayer& layer = LayerOf(context.attrs());
  const float* input = context.input(0).data<float>();
  float* output = context.output().mutable_data<float>();
  gemm::Epilogue<float> epilogue = layer.epilogue;
  if (const Tensor* bias = layer.Find(context, kBias)) epilogue.bias = bias->data<float>();
  if (const Tensor* added = layer.Find(context, kResidual))
    epilogue.residual = added->data<float>();

  if (layer.is_depthwise) {
    cpu::Windows windows = layer.windows;
    windows.batch = context.input(0).dim(0);
    return cpu::DepthwiseConvolve(windows, layer.filter.dim(-1), input,
                                  layer.ScaledFilter(context).data<float>(), output, epilogue);
  }
  ConvolutionShape shape = layer.shape;
  shape.batch = context.input(0).dim(0);
  if (const Tensor* operand = layer.Find(context, kPacked)) {
    const auto& packed = static_cast<const PackedFilter&>(*operand->object_or_null());
    if (!packed.winograd) {
      return Convolve<float>(shape, input, nullptr, output, epilogue, packed.groups.data());
    }
    if (packed.winograd->Convolve(shape, input, output, epilogue)) return;
  } else if (layer.tile) {
    const cpu::WinogradFilter filter(shape, layer.tile, layer.ScaledFilter(context).data<float>(),
                                     /*transposed=*/false);
    if (filter.Convolve(shape, input, output, epilogue)) return;
  }
  Convolve(shape, input, layer.ScaledFilter(context).data<float>(), output, epilogue);
}

void InputGradientCpu(KernelContext& context) {
  const BoundLayer& layer = LayerOf(context.attrs());
  const float *filter = context.input(0).data<float>(), *gradient = context.input(1).data<float>();
  float* result = context.output().mutable_data<float>();
  const ConvolutionShape transposed = cpu::TransposedShape(layer.shape);
  if (!cpu::WinogradFilter(transposed, layer.tile, filter, /*transposed=*/true)
           .Convolve(transposed, gradient, result, {})) {
    ConvolveToInput(layer.shape, gradient, filter, result);
  }
}

void FilterGradientCpu(KernelContext& context) {
  const BoundLayer& layer = LayerOf(context.attrs());
  const float *input = context.input(0).data<float>(), *gradient = context.input(1).data<float>();
  float* result = context.output().mutable_data<float>();
  if (!cpu::WinogradToFilter(layer.shape, layer.tile, input, gradient, result)) {
    ConvolveToFilter(layer.shape, input, gradient, result);
  }
}

const OpDef& LayerOp(const char* name) {
  return PlanOp(StrCat(name, "(operands: *Tin) -> output: float32"))
      .Shape(LayerShape)
      .Cpu(LayerCpu);
}

const OpDef& GradientOp(const char* name, void (*kernel)(KernelContext&)) {
  return PlanOp(
             StrCat(name, "(operand: float32, gradient: float32; shape: shape) -> output: float32"))
      .Shape(ShapeFromAttribute)
      .Cpu(kernel);
}

}  // namespace

Value PackFilter(const Layer& layer, const Value& filter) {
  static const OpDef& op =
      PlanOp("_PackFilter(filter: float32; groups: int, tile: int) -> packed: variant")
          .Shape(ScalarOutputs)
          .Cpu([](KernelContext& context) {
            const auto packed = MakeRef<PackedFilter>(
                context.input(0), context.attr("groups").as_int(), context.attr("tile").as_int());
            context.set_output(0, Tensor::OfObject(DType::kVariant, packed));
          });
  const int64_t groups = layer.windows.channels / layer.filter.dim(-2);
  return Apply(op, {filter}, {{"groups", groups}, {"tile", layer.tile}})[0];
}

Value ApplyLayer(const Layer& layer, const LayerOperands& operands) {
  // They differ in name alone, for those who read plans and profiles.
  static const OpDef& direct = LayerOp("_Convolve");
  static const OpDef& winograd = LayerOp("_WinogradConvolve");
  static const OpDef& depthwise = LayerOp("_DepthwiseConvolve");
  const auto bound = MakeRef<BoundLayer>(layer);
  const Value optional[kOperands] = {operands.filter, operands.scale, operands.packed,
                                     operands.bias, operands.residual};
  Values inputs = {operands.input};
  for (int i = 0; i < kOperands; ++i) {
    if (!optional[i]) continue;
    bound->places[i] = inputs.size();
    inputs.push_back(optional[i]);
  }
  const OpDef& dense = layer.tile ? winograd : direct;
  return Apply(layer.is_depthwise ? depthwise : dense, inputs, {{kLayerAttr, bound}})[0];
}

bool IsLightLayer(const Node& node) {
  if (!node.attrs.Find(kLayerAttr)) return false;
  const BoundLayer& layer = LayerOf(node.attrs);
  return layer.filter.num_elements() < kLargeFilter && (!layer.tile || layer.places[kPacked]);
}

bool LayerInputHoldsImages(const Node& node, int input) {
  return input == 0 || input == LayerOf(node.attrs).places[kResidual];
}

void ShapeFromAttribute(ShapeContext& context) {
  context.set_output_shape(0, context.attr("shape").as_shape());
}

Value WinogradInputGradient(const Layer& layer, const Value& filter, const Value& gradient) {
  static const OpDef& op = GradientOp("_WinogradInputGradient", InputGradientCpu);
  const cpu::Windows& windows = layer.windows;
  const Shape input = {windows.batch, windows.axes[1].input, windows.axes[2].input,
                       windows.channels};
  return Apply(op, {filter, gradient},
               {{"shape", input}, {kLayerAttr, MakeRef<BoundLayer>(layer)}})[0];
}

Value WinogradFilterGradient(const Layer& layer, const Value& input, const Value& gradient) {
  static const OpDef& op = GradientOp("_WinogradFilterGradient", FilterGradientCpu);
  return Apply(op, {input, gradient},
               {{"shape", layer.filter}, {kLayerAttr, MakeRef<BoundLayer>(layer)}})[0];
}

}  // namespace rillflow
