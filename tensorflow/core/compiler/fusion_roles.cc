#include "tensorflow/core/compiler/fusion_roles.h"

#include <algorithm>
#include <unordered_map>

#include "tensorflow/core/compiler/nodes.h"
#include "tensorflow/core/compiler/slices.h"
#include "tensorflow/core/kernels/cpu/elementwise/cast.h"
#include "tensorflow/core/kernels/cpu/reduction/loops.h"
#include "tensorflow/core/kernels/cpu/reduction/reduce.h"

namespace rillflow {
namespace {

// Shorter runs are better copied.
constexpr int64_t kLeastBand = machine_code::kLanes;

bool IsStaticData(const TensorType& type) {
  return kPlainData.contains(type.dtype) && type.shape.num_elements() > 0;
}

// A fused program broadcasts as it reads, so it needs no broadcast copy of an operand.
Output BeforeBroadcast(Output value) {
  for (int side; (side = BroadcastSource(*value.node->op)) >= 0;) {
    const Output source = value.node->inputs[side], sizes = value.node->inputs[1 - side];
    if (!IsStaticData(source.info()) || !sizes.info().constant()) break;
    value = source;
  }
  return value;
}

bool MayFail(Loop loop, DType dtype) {
  using enum Formula;
  return kIntegers.contains(dtype) &&
         std::ranges::any_of(
             std::initializer_list{kDiv, kFloorDiv, kFloorMod, kTruncateDiv, kTruncateMod, kPow},
             [&](Formula formula) { return FormulaLoop(formula, dtype) == loop; });
}

FusedWork WorkOf(Loop loop, machine_code::Operation operation) {
  FusedWork work{.loop = loop};
  if (machine_code::CanApply(operation)) work.operation = operation;
  return work;
}

FusedWork WorkOf(Formula formula, DType dtype) {
  return WorkOf(FormulaLoop(formula, dtype), {formula, dtype});
}

FusedWork Copying(DType dtype) {
  return WorkOf(CastLoop(dtype, dtype), machine_code::Operation::Cast(dtype, dtype));
}

FusionRole Elementwise(const Node& node, FusedWork work, Tensor parameter = {}) {
  if (!work.loop) return {};
  FusionRole role{.kind = FusionRole::kComputes,
                  .work = work,
                  .may_fail = MayFail(work.loop, node.outputs[0].dtype),
                  .parameter = std::move(parameter)};
  for (Output input : node.inputs) {
    const std::optional<SliceSource> slice = FindSliceSource(input);
    if (slice && slice->band.length >= kLeastBand &&
        input.info().shape.num_elements() == node.outputs[0].shape.num_elements()) {
      role.bands.resize(node.inputs.size());
      role.bands[role.operands.size()] = slice->band;
      role.operands.push_back(slice->source);
    } else {
      role.operands.push_back(BeforeBroadcast(input));
    }
  }
  return role;
}

FusionRole WithOwnLoop(const Node& node) {
  const auto [loop, parameter] = ElementwiseLoop(node);
  if (!loop) return {};
  return Elementwise(node, {.loop = loop, .operation = machine_code::FindOperation(node, loop)},
                     parameter);
}

// Halves are summed in float32.
FusionRole SumOfList(const Node& node) {
  const DType dtype = node.outputs[0].dtype;
  if (node.inputs.size() <= 2 || kHalves.contains(dtype)) return WithOwnLoop(node);
  return Elementwise(node, WorkOf(Formula::kAdd, dtype));
}

FusionRole OnRows(const Node& node, FusedWork work, int64_t rows) {
  const ValueInfo& input = node.inputs[0].info();
  const int64_t width = input.shape.num_elements() / rows;
  if (!kFullFloats.contains(input.dtype) || width < 2 || !CanTile(rows, width)) return {};
  return {.kind = FusionRole::kComputes, .work = work, .rows = rows, .operands = {node.inputs[0]}};
}

FusionRole Reduction(const Node& node, Reducer reducer, const AxisSet& axes) {
  const Shape& shape = node.inputs[0].info().shape;
  std::vector<bool> runs;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] > 1 && (runs.empty() || runs.back() != axes[axis])) runs.push_back(axes[axis]);
  }
  if (runs.empty() || runs.size() > 2) return {};
  const int64_t results = node.outputs[0].shape.num_elements();
  if (runs.back())
    return OnRows(node, {.kind = FusedWork::kRowReduction, .reducer = reducer}, results);
  // Threads share columns by blocks of rows, so there must be several, and a tile has many rows.
  const int64_t rows = shape.num_elements() / results;
  if (rows < 2 * kColumnBlock || !CanTile(1, results)) return {};
  if (reducer != Reducer::kSum && reducer != Reducer::kMean) return {};
  return OnRows(node, {.kind = FusedWork::kColumnReduction, .reducer = reducer}, rows);
}

template <Reducer kReducer>
FusionRole AlongAxes(const Node& node) {
  const Tensor* given = node.inputs[1].info().constant();
  if (!given) return {};
  AxisSet axes;
  for (int64_t axis : given->ToInts()) {
    axes.set(CanonicalAxis(axis, node.inputs[0].info().shape.rank()));
  }
  return Reduction(node, kReducer, axes);
}

FusionRole BiasGradient(const Node& node) {
  const bool is_last = OpContext(*node.op, node.attrs).attr("data_format").as_string() == "NHWC";
  const int channels = is_last ? node.inputs[0].info().shape.rank() - 1 : 1;
  return Reduction(node, Reducer::kSum, AxisSet().set().reset(channels));
}

template <FusedWork::Kind kKind>
FusionRole OverClasses(const Node& node) {
  const Shape& shape = node.outputs[0].shape;
  return OnRows(node, {.kind = kKind}, shape.num_elements() / shape.dim(-1));
}

// The parts must be of one size, so that one loop can make them all.
FusionRole Concatenation(const Node& node) {
  constexpr int kMostParts = 16;
  const Tensor* given = node.inputs.back().info().constant();
  const Shape &whole = node.outputs[0].shape, &part = node.inputs[0].info().shape;
  if (!given || node.inputs.size() - 1 > kMostParts || whole.rank() == 0) return {};
  const int axis = CanonicalAxis(given->IntAt(0), whole.rank());
  FusionRole role{.kind = FusionRole::kJoins, .work = Copying(node.outputs[0].dtype)};
  for (int i = 0; i + 1 < node.inputs.size(); ++i) {
    if (node.inputs[i].info().shape != part) return {};
    role.operands.push_back(node.inputs[i]);
    role.bands.push_back(Band::Of(whole, axis, i * part[axis], part[axis]));
  }
  return role.bands[0].length >= kLeastBand ? role : FusionRole();
}

FusionRole View(const Node& node) {
  const bool is_fixed = std::all_of(node.inputs.begin() + 1, node.inputs.end(),
                                    [](Output input) { return input.info().constant(); });
  if (!is_fixed || node.outputs[0].dtype != node.inputs[0].info().dtype) return {};
  return {.kind = FusionRole::kViews, .operands = {node.inputs[0]}};
}

FusionRole OnData(const Node& node) {
  static const std::unordered_map<const OpDef*, FusionRole (*)(const Node&)> kSpecial = {
      {FindOp("AddN"), SumOfList},
      {FindOp("ConcatV2"), Concatenation},
      {FindOp("Sum"), AlongAxes<Reducer::kSum>},
      {FindOp("Mean"), AlongAxes<Reducer::kMean>},
      {FindOp("Max"), AlongAxes<Reducer::kMax>},
      {FindOp("Min"), AlongAxes<Reducer::kMin>},
      {FindOp("BiasAddGrad"), BiasGradient},
      {FindOp("Softmax"), OverClasses<FusedWork::kSoftmax>},
      {FindOp("LogSoftmax"), OverClasses<FusedWork::kLogSoftmax>}};
  const auto is_static = [](Output input) { return IsStaticData(input.info()); };
  if (node.outputs.size() != 1 || !IsStaticData(node.outputs[0]) ||
      !std::ranges::all_of(node.inputs, is_static) || node.op->has(kStateful)) {
    return {};
  }
  if (const auto entry = kSpecial.find(node.op); entry != kSpecial.end())
    return entry->second(node);
  return node.op->has(kView) ? View(node) : WithOwnLoop(node);
}

FusionRole OnVariable(const Node& node) {
  const Contents& contents = node.inputs[0].info().contents;
  const std::string_view name = node.op->name;
  if (contents.size() != 1) return {};
  if (name == "ReadVariableOp") return {.kind = FusionRole::kReadsVariable};
  if (node.inputs.size() != 2 || !IsStaticData(contents[0]) ||
      contents[0] != node.inputs[1].info()) {
    return {};
  }
  const DType dtype = contents[0].dtype;
  FusionRole role{.kind = FusionRole::kWritesVariable, .operands = {node.inputs[1]}};
  role.reads_old_value = name != "AssignVariableOp";
  if (!role.reads_old_value) {
    role.work = Copying(dtype);
  } else if (name == "AssignAddVariableOp" || name == "AssignSubVariableOp") {
    role.work = WorkOf(name == "AssignAddVariableOp" ? Formula::kAdd : Formula::kSub, dtype);
  }
  return role.work.loop ? role : FusionRole();
}

}  // namespace

FusionRole FindFusionRole(const Node& node, bool has_machine_code) {
  if (node.inputs.empty()) return {};
  FusionRole role =
      node.inputs[0].info().dtype == DType::kResource ? OnVariable(node) : OnData(node);
  if (!has_machine_code) role.work.operation.reset();
  return role.kind != FusionRole::kJoins || role.work.operation ? role : FusionRole();
}

}  // namespace rillflow
