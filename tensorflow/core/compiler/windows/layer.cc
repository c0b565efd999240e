#include "tensorflow/core/compiler/windows/layer.h"

#include "tensorflow/core/compiler/rewriting.h"
#include "tensorflow/core/compiler/windows/bound_layer.h"
#include "tensorflow/core/kernels/cpu/convolution/winograd.h"

namespace rillflow {
namespace {

constexpr std::string_view kLayerAttr = "_layer";

BoundLayer& LayerOf(const Attrs& attrs) {
  return static_cast<BoundLayer&>(attrs.Find(kLayerAttr)->as_object());
}

void LayerShape(ShapeContext& context) {
  context.set_output_shape(0, LayerOf(context.attrs()).output);
  context.output_shape(0)[0] = context.shape(0).dim(0);
}

void FilterGradientCpu(KernelContext& context) {
  const BoundLayer& layer = LayerOf(context.attrs());
  const float *input = context.input(0).data<float>(), *gradient = context.input(1).data<float>();
  float* result = context.output().mutable_data<float>();
  const ConvolutionShape shape = ConvolutionShapeOf(layer.windows, layer.filter.dims());
  if (!cpu::WinogradToFilter(shape, layer.tile, input, gradient, result)) {
    ConvolveToFilter(shape, input, gradient, result);
  }
}

const OpDef& LayerOp(const char* name) {
  return PlanOp(StrCat(name, "(operands: *Tin) -> output: float32"))
      .Shape(LayerShape)
      .Cpu([](KernelContext& context) { LayerOf(context.attrs()).Run(context); });
}

bool IsLayer(const Node& node) {
  return node.op->name.ends_with("Convolve") && node.attrs.Find(kLayerAttr);
}

}  // namespace

Value PackFilter(const Layer& layer, const Value& filter) {
  static const OpDef& op = PlanOp("_PackFilter(filter: float32; groups: int) -> packed: variant")
                               .Shape(ScalarOutputs)
                               .Cpu([](KernelContext& context) {
                                 const auto packed = MakeRef<PackedFilter>(
                                     context.input(0), context.attr("groups").as_int());
                                 context.set_output(0, Tensor::OfObject(DType::kVariant, packed));
                               });
  const int64_t groups = layer.windows.channels / layer.filter.dim(-2);
  return Apply(op, {filter}, {{"groups", groups}})[0];
}

Value ApplyLayer(const Layer& layer, const LayerOperands& operands, bool is_only_reader) {
  // They differ in name alone, for those who read plans and profiles.
  static const OpDef& direct = LayerOp("_Convolve");
  static const OpDef& winograd = LayerOp("_WinogradConvolve");
  static const OpDef& depthwise = LayerOp("_DepthwiseConvolve");
  static const OpDef& by_strips = LayerOp("_ConvolveAndDepthwiseConvolve");
  const auto bound = MakeRef<BoundLayer>(layer);
  const OpDef* op = layer.is_depthwise ? &depthwise : layer.tile ? &winograd : &direct;
  Values inputs = {operands.input};
  const Node& first = *operands.input.output().node;
  if (is_only_reader && first.op == &direct && first.inputs[1].info().dtype == DType::kVariant &&
      bound->GainsFromStrips(LayerOf(first.attrs))) {
    op = &by_strips;
    bound->before = Ref<BoundLayer>::Share(&LayerOf(first.attrs));
    inputs.clear();
    for (Output input : first.inputs) inputs.push_back(Value(operands.input.graph(), input));
  }
  const Value own[] = {operands.filter, operands.scale, operands.bias, operands.residual};
  for (int i = 0; i < BoundLayer::kOperands; ++i) {
    if (!own[i]) continue;
    bound->places[i] = inputs.size();
    inputs.push_back(own[i]);
  }
  return Apply(*op, inputs, {{kLayerAttr, bound}})[0];
}

bool IsLightLayer(const Node& node) {
  return IsLayer(node) && LayerOf(node.attrs).filter.num_elements() < kLargeFilter;
}

bool LayerInputHoldsImages(const Node& node, int input) {
  return input == 0 || input == LayerOf(node.attrs).places[BoundLayer::kResidual];
}

Value WinogradFilterGradient(const Layer& layer, const Value& input, const Value& gradient) {
  static const OpDef& op =
      PlanOp("_WinogradFilterGradient(input: float32, gradient: float32) -> output: float32")
          .Shape([](ShapeContext& context) {
            context.set_output_shape(0, LayerOf(context.attrs()).filter);
          })
          .Cpu(FilterGradientCpu);
  return Apply(op, {input, gradient}, {{kLayerAttr, MakeRef<BoundLayer>(layer)}})[0];
}

}  // namespace rillflow
