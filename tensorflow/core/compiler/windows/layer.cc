#include "tensorflow/core/compiler/windows/layer.h"

#include <memory>

#include <vector>

#include "tensorflow/core/compiler/rewriting.h"
#include "tensorflow/core/kernels/cpu/convolution/winograd.h"

#include "tensorflow/core/kernels/cpu/nn/depthwise.h"

namespace rillflow {
namespace {

constexpr std::string_view kLayerAttr = "_layer";

struct PackedFilter : Object {
  PackedFilter(const Tensor& filter, int64_t group_count) {
    const int64_t inputs = filter.dim(-2), outputs = filter.dim(-1);
    const ConvolutionAxis all_taps = {.taps = filter.size() / (inputs * outputs)};
    const ConvolutionShape shape = {0, {all_taps}, inputs * group_count, outputs, group_count};

    for (int64_t group = 0; group < group_count; ++group) {
      owned.push_back(std::make_unique<gemm::PackedMatrix<float>>(
          FilterMatrix(shape, filter.data<float>(), group)));
      groups.push_back(owned.back().get());
    }
  }

  std::string Describe() const override { return "<packed filter>"; }

  std::vector<std::unique_ptr<gemm::PackedMatrix<float>>> owned;
  std::vector<const gemm::PackedMatrix<float>*> groups;
};

// The optional operands, in the order of the op's inputs after the images and the filter.
enum Operand { kScale, kBias, kResidual, kOperands };

struct BoundLayer : Object, Layer {
  explicit BoundLayer(const Layer& layer)
      : Layer(layer), shape(ConvolutionShapeOf(windows, filter.dims())) {}

  std::string Describe() const override { return "<layer>"; }

  // Null if it is absent.
  const float* Find(const KernelContext& context, Operand operand) const {
    return places[operand] ? context.input(places[operand]).data<float>() : nullptr;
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
  epilogue.scale = layer.Find(context, kScale);
  epilogue.bias = layer.Find(context, kBias);
  epilogue.residual = layer.Find(context, kResidual);
  const Tensor& filter = context.input(1);
  if (layer.is_depthwise) {
    cpu::Windows windows = layer.windows;
    windows.batch = context.input(0).dim(0);
    return cpu::DepthwiseConvolve(windows, filter.dim(-1), input, filter.data<float>(), output,
                                  epilogue);
  }
  ConvolutionShape shape = layer.shape;
  shape.batch = context.input(0).dim(0);
  if (filter.dtype() == DType::kVariant) {
    const auto& packed = static_cast<const PackedFilter&>(*filter.object_or_null());
    Convolve<float>(shape, input, nullptr, output, epilogue, packed.groups.data());
  } else if (!layer.tile || !cpu::WinogradConvolve(shape, layer.tile, input, filter.data<float>(),
                                                   output, epilogue)) {
    Convolve(shape, input, filter.data<float>(), output, epilogue);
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

Value ApplyLayer(const Layer& layer, const LayerOperands& operands) {
  // They differ in name alone, for those who read plans and profiles.
  static const OpDef& direct = LayerOp("_Convolve");
  static const OpDef& winograd = LayerOp("_WinogradConvolve");
  static const OpDef& depthwise = LayerOp("_DepthwiseConvolve");
  const auto bound = MakeRef<BoundLayer>(layer);
  const Value optional[kOperands] = {operands.scale, operands.bias, operands.residual};
  Values inputs = {operands.input, operands.filter};
  for (int i = 0; i < kOperands; ++i) {
    if (!optional[i]) continue;
    bound->places[i] = inputs.size();
    inputs.push_back(optional[i]);
  }
  const OpDef& dense = layer.tile ? winograd : direct;
  return Apply(layer.is_depthwise ? depthwise : dense, inputs, {{kLayerAttr, bound}})[0];
}

bool IsLightLayer(const Node& node) {
  return node.op->name.ends_with("Convolve") && node.attrs.Find(kLayerAttr) &&
         LayerOf(node.attrs).filter.num_elements() < kLargeFilter;
}

bool LayerInputHoldsImages(const Node& node, int input) {
  return input == 0 || input == LayerOf(node.attrs).places[kResidual];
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
