#include "tensorflow/core/formats/graphs/lowering.h"

#include <algorithm>

#include "tensorflow/core/runtime/expressions.h"
#include "tensorflow/core/runtime/tracer.h"

namespace rillflow {
namespace {

bool AllOnes(const AttrValue& list) {
  return std::ranges::all_of(list.as_ints(), [](int64_t number) { return number == 1; });
}

// TensorFlow's CPU kernels for these refuse dilations.
bool HasUnsupportedDilation(const Node& node) {
  if (node.op->name != "DepthwiseConv2dNative" && node.op->name != "Conv3D") return false;
  const OpContext context(*node.op, node.attrs);
  return !AllOnes(context.attr("dilations")) && AllOnes(context.attr("strides")) &&
         context.attr("data_format").as_string().ends_with('C');
}

// Each phase of the dilation becomes an image of its own, for an ordinary convolution.
Value ConvolveByPhases(const Node& node, const Value& input, const Value& filter) {
  const OpContext context(*node.op, node.attrs);
  const Dims dilations = context.attr("dilations").as_ints();
  const Dims rates(IntSpan(dilations).subspan(1, dilations.size() - 2));
  const std::string& padding = context.attr("padding").as_string();
  Values paddings, crops;
  for (int axis = 0; axis < rates.size(); ++axis) {
    Value before = Int(0), after = before;
    if (padding == "SAME") {
      const Value total = (SizeOf(filter, axis) - 1) * rates[axis];
      before = Call("FloorDiv", {total, Int(2)});
      after = total - before;
    } else if (padding == "EXPLICIT") {
      const Dims given = context.attr("explicit_paddings").as_ints();
      before = Int(given[2 * axis + 2]), after = Int(given[2 * axis + 3]);
    }
    const Value extra =
        Call("FloorMod", {-(SizeOf(input, axis + 1) + before + after), Int(rates[axis])});
    paddings.push_back(Call("Pack", {before, after + extra}));
    crops.push_back(Call("Pack", {Int(0), extra}));
  }
  Attrs attrs = node.attrs;
  attrs.Remove("dilations").Remove("explicit_paddings").Set("padding", "VALID");
  const Value phases = Call("SpaceToBatchND", {input, Ints(rates), Call("Pack", paddings)});
  return Call("BatchToSpaceND",
              {Apply(*node.op, {phases, filter}, attrs)[0], Ints(rates), Call("Pack", crops)});
}

bool IsGrouped(const Node& node) {
  if (node.op->name != "Conv2D") return false;
  const bool is_last = OpContext(*node.op, node.attrs).attr("data_format").as_string() == "NHWC";
  const int64_t per_group = node.inputs[1].info().shape.dim(2);
  return per_group > 0 && node.inputs[0].info().shape.dim(is_last ? 3 : 1) > per_group;
}

// TensorFlow would fuse the convolution with the bias after it, and the fused kernel refuses
// groups. A check of the shape keeps the two apart. The input has no shape, so this is not lowered
// again.
Ref<Function> UnfusedConvolution(const Node& node) {
  const std::string name = "GroupedConv2D";
  const auto tracer = MakeRef<Tracer>(MakeRef<Graph>(name));
  const TraceScope scope(tracer);
  tracer->AddInput(TensorType{node.outputs[0].dtype, Shape::UnknownDims(4)});
  tracer->AddInput(node.inputs[1].info());
  const Value result = Apply(*node.op, tracer->inputs(), node.attrs)[0];
  return tracer->Finish(name, {Call("EnsureShape", {result}, {{"shape", node.outputs[0].shape}})});
}

}  // namespace

Ref<Function> Lower(const Node& node) {
  if (IsGrouped(node)) return UnfusedConvolution(node);
  const bool is_private = node.op->name.starts_with('_');
  if (!is_private && !HasUnsupportedDilation(node)) return nullptr;
  if (is_private && !node.op->expansion) {
    Error error(Code::kUnimplemented,
                StrCat("the op ", node.op->name, " is Rillflow's own, and cannot be saved"));
    AppendOrigin(error, node);
    throw error;
  }
  const std::string name(node.op->name.substr(is_private));
  const auto tracer = MakeRef<Tracer>(MakeRef<Graph>(name));
  const TraceScope scope(tracer);
  for (Output input : node.inputs) tracer->AddInput(input.info());
  const std::vector<Value> inputs = tracer->inputs();
  if (is_private) return tracer->Finish(name, Expand(*node.op, inputs, node.attrs));
  return tracer->Finish(name, {ConvolveByPhases(node, inputs[0], inputs[1])});
}

}  // namespace rillflow
