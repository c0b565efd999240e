#include "tensorflow/core/ops/convolution/family.h"

#include <algorithm>
#include <cstring>

#include "tensorflow/core/batching/rules.h"
#include "tensorflow/core/ops/nested/run_kernel.h"
#include "tensorflow/core/ops/window/staging.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {
namespace {

// Faces as positions among an op's inputs.
constexpr int kInput = 0, kFilter = 1, kOutput = 2;
constexpr std::string_view kSuffixes[] = {"BackpropInput", "BackpropFilter", ""};
constexpr std::string_view kArguments[] = {"input_sizes: int32, filter: T, out_backprop: T",
                                           "input: T, filter_sizes: int32, out_backprop: T",
                                           "input: T, filter: T"};

// input_sizes may hold the spatial sizes alone, and then the other inputs tell the rest.
Shape ShapeFromInputSizes(const ShapeContext& context, const Window& window) {
  const Shape sizes = context.ShapeInput(kInput, "input_sizes");
  if (sizes.rank() != window.spatial_rank()) return sizes;
  Shape input = WithRank(context.shape(kOutput), window.rank(), "out_backprop");
  for (int i = 0; i < sizes.rank(); ++i) input[window.spatial_axis(i)] = sizes[i];
  input[window.channel_axis()] =
      WithRank(context.shape(kFilter), window.rank(), "the filter").dim(-2);
  return input;
}

void FaceShape(const ConvolutionFamily& family, int computed, ShapeContext& context) {
  const Window window(context, family.spatial_rank);
  const Shape input =
      WithRank(computed == kInput ? ShapeFromInputSizes(context, window) : context.shape(kInput),
               window.rank(), "the input");
  const Shape filter = WithRank(
      computed == kFilter ? context.ShapeInput(kFilter, "filter_sizes") : context.shape(kFilter),
      window.rank(), "the filter");
  const Shape output = window.OutputShape(
      input, filter.dims(), family.output_channels(input[window.channel_axis()], input, filter));
  if (computed == kOutput) return context.set_output_shape(0, output);
  RF_REQUIRE(Compatible(output, context.shape(kOutput)), "out_backprop must have shape ", output,
             ", but has ", context.shape(kOutput), " (input ", input, ", filter ", filter, ")");
  context.set_output_shape(0, computed == kInput ? input : filter);
}

// Computes the input or the output for halves. Widened a few images at a time, they stay in the
// cache from one conversion to the next.
void ComputeByGroups(const ConvolutionFamily& family, int computed, cpu::Windows windows,
                     const Tensor& source, const Tensor& filter, const Tensor& result) {
  const int64_t batch = windows.batch, group_size = std::max<int64_t>(1 << 18, 4 * filter.size());
  const int64_t group = std::max<int64_t>(group_size / (source.size() / batch), 1);
  for (int64_t first = 0; first < batch; first += group) {
    windows.batch = std::min(group, batch - first);
    const auto images_of = [&](const Tensor& all) {
      Shape shape = all.shape();
      shape[0] = windows.batch;
      return all.View(all.size() / batch * first, shape);
    };
    const Tensor from = StageInput(images_of(source)), narrow = images_of(result);
    const Tensor to(from.dtype(), narrow.shape());
    family.compute(static_cast<Face>(computed), windows,
                   {computed == kInput ? to : from, filter, computed == kInput ? from : to});
    nested::ConvertInto(to, narrow);
  }
}

void FaceCpu(const ConvolutionFamily& family, int computed, KernelContext& context) {
  const Tensor& result = context.output();
  if (result.size() == 0) return;
  const Window window(context, family.spatial_rank);
  const auto is_transposed = [&](int face) { return face != kFilter && window.channels_first(); };
  const auto shape = [&](int face) -> const Shape& {
    return face == computed ? result.shape() : context.shape(face);
  };
  for (int face : {kInput, kFilter, kOutput}) {
    if (shape(face).num_elements() > 0) continue;
    std::memset(result.mutable_data(), 0, result.bytes());
    return;
  }
  const cpu::Windows windows = window.Resolve(shape(kInput), shape(kFilter).dims());
  if (kHalves.contains(result.dtype()) && computed != kFilter && !window.channels_first()) {
    return ComputeByGroups(family, computed, windows, context.input(kOutput - computed),
                           StageInput(context.input(kFilter)), result);
  }
  Tensor staged[3];
  for (int face : {kInput, kFilter, kOutput}) {
    if (face != computed) staged[face] = StageInput(context.input(face), is_transposed(face));
  }
  const StagedOutput output(context, 0, is_transposed(computed));
  staged[computed] = output.tensor();
  family.compute(static_cast<Face>(computed), windows,
                 {staged[kInput], staged[kFilter], staged[kOutput]});
  output.Finish();
}

void FaceGrad(const OpDef* const* ops, int computed, GradContext& context) {
  for (int wanted : {kInput, kFilter, kOutput}) {
    if (wanted == computed || !context.needs(wanted)) continue;
    Values inputs;
    for (int face : {kInput, kFilter, kOutput}) {
      if (face != wanted) {
        inputs.push_back(face == computed ? context.grad() : context.input(face));
      } else if (face != kOutput) {
        inputs.push_back(context.ShapeOfInput(face));
      }
    }
    context.set(wanted, Apply(*ops[wanted], inputs, context.attrs())[0]);
  }
}

}  // namespace

void DefineConvolutionOps(const ConvolutionFamily& family) {
  SmallVector<OpDef*, 3> ops;
  for (int face : {kInput, kFilter, kOutput}) {
    const bool is_revised = family.spatial_rank == 3 && face != kOutput;
    const bool has_any_sizes = is_revised && face == kInput;
    const std::string_view arguments =
        has_any_sizes ? "input_sizes: Tshape, filter: T, out_backprop: T" : kArguments[face];
    ops.push_back(&Op(StrCat(family.name, kSuffixes[face], is_revised ? "V2(" : "(", arguments,
                             "; ", family.attributes, ") -> output: T")));
    if (has_any_sizes) ops.back()->Types("Tshape", kIndices);
  }
  for (int face : {kInput, kFilter, kOutput}) {
    ops[face]
        ->Types("T", family.dtypes)
        .Shape([&family, face](ShapeContext& context) { FaceShape(family, face, context); })
        .Cpu([&family, face](KernelContext& context) { FaceCpu(family, face, context); })
        .Grad([ops, face](GradContext& context) { FaceGrad(ops.data(), face, context); },
              kSaveInputs);
  }
  ops[kOutput]->Batch(BatchByMerging(kInput, kInput + 1));
  ops[kInput]->Batch(BatchByMerging(kOutput, kOutput + 1, /*sizes=*/kInput));
  // Each example has a filter gradient of its own, which is a large product already.
  ops[kFilter]->Batch([](BatchContext& context) { context.Decline(); });
}

}  // namespace rillflow
