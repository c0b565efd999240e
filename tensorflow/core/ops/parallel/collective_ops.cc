// Ops that several devices of one process run together. Each computes the result for itself.
#include "tensorflow/core/ops/nested/run_kernel.h"
#include "tensorflow/core/ops/parallel/rendezvous.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {
namespace {

using nested::Compute;

constexpr std::string_view kKeys[] = {"group_size", "group_key", "instance_key"};

// The keys are attributes, or in a V2 op three inputs. -1 for the former.
int FirstKeyInput(const OpDef& op) {
  if (op.FindAttr(kKeys[0]) >= 0) return -1;
  return op.inputs[0].name == kKeys[0] ? 0 : 1;
}

void CheckKeys(const ShapeContext& context) {
  const int first = FirstKeyInput(context.op());
  for (int i = 0; first >= 0 && i < 3; ++i) context.IntInput(first + i, kKeys[i]);
}

std::vector<Tensor> Exchange(const KernelContext& context, std::string purpose, Tensor offer) {
  const int first = FirstKeyInput(context.op());
  const auto key = [&](int i) {
    return first < 0 ? context.attr(kKeys[i]).as_int() : context.input(first + i).IntAt(0);
  };
  return Meet(
      {key(0), key(1), key(2), std::move(purpose), context.attr("timeout_seconds").as_float()},
      std::move(offer));
}

void ShapeOfData(ShapeContext& context) {
  CheckKeys(context);
  SameShapeAsInput(context);
}

void ReduceCpu(KernelContext& context) {
  const std::string& merge = context.attr("merge_op").as_string();
  const bool averages = context.attr("final_op").as_string() == "Div";
  const std::vector<Tensor> parts =
      Exchange(context, StrCat(merge, averages ? " and Div of " : " of ", context.input(0)),
               context.input(0));
  const char* op = merge == "Add"   ? "AddV2"
                   : merge == "Mul" ? "Mul"
                   : merge == "Min" ? "Minimum"
                                    : "Maximum";
  Tensor total = parts[0];
  for (size_t i = 1; i < parts.size(); ++i) total = Compute(op, {total, parts[i]});
  if (averages) total = Compute("Div", {total, Tensor::Scalar(total.dtype(), parts.size())});
  context.set_output(0, std::move(total));
}

// Every participant's sum depends on this input, so its gradient is the sum of theirs.
void ReduceGrad(GradContext& context) {
  const std::string& merge = context.attr("merge_op").as_string();
  if (merge != "Add") Throw(Mistake::kLookup, "only Add has a gradient, but merge_op is ", merge);
  Values inputs = {context.grad()};
  for (int i = 1; i < context.num_inputs(); ++i) inputs.push_back(context.input(i));
  context.set(0, Apply(context.op(), inputs, context.attrs())[0]);
}

void GatherShape(ShapeContext& context) {
  CheckKeys(context);
  RequireMinRank(context.shape(0), 1, "input");
  Shape shape = context.shape(0);
  if (shape.has_rank()) shape[0] = kUnknownDim;
  context.set_output_shape(0, shape);
}

void GatherCpu(KernelContext& context) {
  const Tensor& input = context.input(0);
  std::vector<Tensor> parts = Exchange(
      context, StrCat("a gather of ", input.dtype(), " rows of shape ", input.shape().Slice(1)),
      input);
  if (parts.size() == 1) return context.set_output(0, input);
  parts.push_back(Tensor::Int(0));
  context.set_output(0, Compute("ConcatV2", parts));
}

void SendShape(ShapeContext& context) {
  ShapeOfData(context);
  if (const AttrValue* declared = context.attrs().Find("shape")) {
    MergeShapes(declared->as_shape(), context.shape(0), "shape and the input's shape");
  }
}

void ReceiveShape(ShapeContext& context) {
  CheckKeys(context);
  context.set_output_shape(
      0, context.num_inputs() ? context.ShapeInput(3) : context.attr("shape").as_shape());
}

// A receiver offers no tensor.
void Broadcast(KernelContext& context, const Tensor& offer) {
  std::vector<Tensor> sent =
      Exchange(context, StrCat("a broadcast of ", context.output_dtype(0)), offer);
  std::erase_if(sent, [](const Tensor& tensor) { return !tensor; });
  RF_REQUIRE(sent.size() == 1, "a broadcast needs one sender, but has ", sent.size());
  MergeShapes(sent[0].shape(), context.output_shape(0), "the sent and the expected shape");
  context.set_output(0, sent[0]);
}

// `head` ends where the attributes that all collectives have begin.
OpDef& Collective(std::string_view head, std::string_view later_attrs = "") {
  return Op(StrCat(head, " communication_hint: string = 'auto', timeout_seconds: float = 0",
                   later_attrs, ") -> data: T"))
      .Types("T", kReal | DType::kBool)
      .Traits(kStateful | kMayBlock);
}

RF_OP_FAMILY(Collectives) {
  const std::string attrs = "group_size: int, group_key: int, instance_key: int, ";
  const std::string keys = "group_size: int32, group_key: int32, instance_key: int32";
  const std::string ordered = keys + ", ordering_token: Nordering_token * resource;";
  const std::string merging = " merge_op: {'Min', 'Max', 'Mul', 'Add'}, final_op: {'Id', 'Div'},";
  const std::string stateless = ", is_stateless: bool = false";
  for (OpDef* op : {&Collective("CollectiveReduce(input: T; " + attrs + merging +
                                " subdiv_offsets: list(int), wait_for: list(int) = [],"),
                    &Collective("CollectiveReduceV2(input: T, " + ordered + merging,
                                stateless + ", max_subdivs_per_device: int = -1")}) {
    op->Types("T", kReal).Shape(ShapeOfData).Cpu(ReduceCpu).Grad(ReduceGrad, kSaveInputs);
  }
  for (OpDef* op : {&Collective("CollectiveGather(input: T; " + attrs + "shape: shape,"),
                    &Collective("CollectiveGatherV2(input: T, " + ordered, stateless)}) {
    op->Shape(GatherShape).Cpu(GatherCpu);
  }
  for (OpDef* op : {&Collective("CollectiveBcastSend(input: T; " + attrs + "shape: shape,"),
                    &Collective("CollectiveBcastSendV2(input: T, " + keys + ";")}) {
    op->Shape(SendShape).Cpu([](KernelContext& context) { Broadcast(context, context.input(0)); });
  }
  for (OpDef* op : {&Collective("CollectiveBcastRecv(; T: type, " + attrs + "shape: shape,"),
                    &Collective("CollectiveBcastRecvV2(" + keys + ", shape: Tshape; T: type,")
                         .Types("Tshape", kIndices)}) {
    op->Shape(ReceiveShape).Cpu([](KernelContext& context) { Broadcast(context, {}); }).NoGrad();
  }
}

}  // namespace
}  // namespace rillflow
