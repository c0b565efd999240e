// Earlier versions of ops, in terms of today's. An op that is registered itself stays.
#include <algorithm>

#include "tensorflow/core/formats/graphs/upgrade/draft.h"

namespace rillflow::upgrade {
namespace {

// What a rule works on. The nodes that it adds come before its own.
struct Site {
  Edge Constant(const Tensor& value) { return workshop.AddConstant(node, nodes, value); }
  Edge Add(const char* op, std::vector<Edge> inputs) {
    return workshop.AddFor(node, nodes, op, std::move(inputs));
  }
  const AttrProto* Attr(const char* name) const {
    RF_REQUIRE(node.attr(name), "the ", node.op, " node '", node.name, "' lacks the attribute ",
               name);
    return node.attr(name);
  }
  Edge Number(double value) {
    return Constant(Tensor::Scalar(static_cast<DType>(TypeOf(node)), value));
  }
  Edge Flat(const Edge& tensor) {
    return Add("Reshape", {tensor, Constant(Tensor::Ints(Dims{-1}))});
  }
  Edge Read(const Edge& variable) {
    const Edge value = Add("ReadVariableOp", {variable});
    nodes.back().attrs["dtype"] = Attr("T");
    return value;
  }
  // Gives the variable that is input `input` the value that `next` makes of its old one.
  template <typename Next>
  Edge Update(int input, const Next& next) {
    const Edge value = next(Read(node.input(input)));
    Assign(node.input(input), value);
    return value;
  }
  // Moves a running average towards `fresh`.
  Edge Blend(const Edge& old, const Edge& fresh, const Edge& decay) {
    const Edge rest = Add("Sub", {Number(1), decay});
    return Add("AddV2", {old, Add("Mul", {Add("Sub", {fresh, old}), rest})});
  }
  Edge Average(int input, const Edge& fresh, const Edge& decay) {
    return Update(input, [&](const Edge& old) { return Blend(old, fresh, decay); });
  }
  Edge Root(const Edge& value, const Edge& epsilon) {
    return Add("Sqrt", {Add("AddV2", {value, epsilon})});
  }
  // Whatever waits for the node waits for this too.
  void Assign(const Edge& variable, const Edge& value) {
    node.controls.push_back(Add("AssignVariableOp", {variable, value}).node);
  }

  DraftNode& node;
  std::vector<DraftNode>& nodes;
  Workshop& workshop;
};

// Each rule gives the new op's inputs.
using Inputs = std::vector<Edge>;

Inputs Same(Site& site) { return site.node.inputs; }

Inputs AxisLast(Site& site) {
  Inputs inputs = site.node.inputs;
  inputs.push_back(site.node.input(0));
  inputs.erase(inputs.begin());
  return inputs;
}

Inputs ThenZero(Site& site) {
  return {site.node.input(0), site.node.input(1), site.Constant(Tensor::Int(0))};
}

Inputs ThenK(Site& site) {
  Inputs inputs = site.node.inputs;
  inputs.push_back(site.Constant(Tensor::Int(tensorflow_AttrValue_i(site.Attr("k")))));
  return inputs;
}

Inputs MainDiagonal(Site& site) {
  const Edge any_size = site.Constant(Tensor::Int(-1));
  return {site.node.input(0), site.Constant(Tensor::Int(0)), any_size, any_size, site.Number(0)};
}

Inputs MainDiagonalPart(Site& site) {
  return {site.node.input(0), site.Constant(Tensor::Int(0)), site.Number(0)};
}

Inputs AlignedLeft(Site& site) {
  site.node.attrs["align"] = site.workshop.Attr("LEFT_LEFT");
  return site.node.inputs;
}

// The axes were a mask.
Inputs MaskedAxes(Site& site) {
  return {site.node.input(0), site.Flat(site.Add("Where", {site.node.input(1)}))};
}

// The inputs are the data, the mean, the variance, the offset and the scale.
Inputs Normalized(Site& site) {
  const DraftNode& node = site.node;
  const Edge epsilon = site.Number(tensorflow_AttrValue_f(site.Attr("variance_epsilon")));
  Edge scale = site.Add("Rsqrt", {site.Add("AddV2", {node.input(2), epsilon})});
  if (node.flag("scale_after_normalization")) scale = site.Add("Mul", {scale, node.input(4)});
  return {site.Add("Mul", {site.Add("Sub", {node.input(0), node.input(1)}), scale}), node.input(3)};
}

Inputs FlatCounts(Site& site) {
  return {site.Flat(site.node.input(0)), site.node.input(1), site.Flat(site.node.input(2))};
}

Inputs ThenOverlap(Site& site) {
  const AttrProto* given = site.node.attr("iou_threshold");
  const double overlap = given ? tensorflow_AttrValue_f(given) : 0.5;
  Inputs inputs = site.node.inputs;
  inputs.push_back(site.Constant(Tensor::Scalar(DType::kFloat32, overlap)));
  return inputs;
}

Inputs ThenNoColors(Site& site) {
  const Edge none = site.Constant(Tensor::Zeros(DType::kFloat32, {0, 0}));
  return {site.node.input(0), site.node.input(1), none};
}

// These two are what a graph's optimization for inference leaves.
Inputs Mirrored(Site& site, const Edge& images, int paddings) {
  const Edge padded = site.Add("MirrorPad", {images, site.node.input(paddings)});
  site.nodes.back().attrs["mode"] = site.Attr("mode");
  return {padded, site.node.input(paddings + 1)};
}

Inputs Padded(Site& site) { return Mirrored(site, site.node.input(0), 1); }

Inputs ResizedAndPadded(Site& site) {
  const Edge resized = site.Add("ResizeBilinear", {site.node.input(0), site.node.input(1)});
  site.nodes.back().attrs["align_corners"] =
      site.workshop.Attr(site.node.flag("resize_align_corners"));
  return Mirrored(site, resized, 2);
}

// A seed was always for Philox, which is algorithm 1.
Inputs Algorithm(Site& site) { return {site.Constant(Tensor::Int(1))}; }

Inputs StreamOf(Site& site, const Edge& seed) {
  const Edge key = site.Add("StatelessRandomGetKeyCounter", {seed});
  return {key, Edge{key.node, 1, ""}, Algorithm(site)[0]};
}

Inputs Stream(Site& site) { return StreamOf(site, site.node.input(0)); }

Inputs SeedAsStream(Site& site) {
  const Inputs stream = StreamOf(site, site.node.input(1));
  Inputs inputs = site.node.inputs;
  inputs.insert(inputs.erase(inputs.begin() + 1), stream.begin(), stream.end());
  return inputs;
}

// The steps of Keras 2's optimizers give the variable and what to take from it.
Inputs DescentStep(Site& site) {
  return {site.node.input(0), site.Add("Mul", {site.node.input(1), site.node.input(2)})};
}

// The inputs are the variable, its velocity, the rate, the gradient and the momentum.
Inputs MomentumStep(Site& site) {
  const DraftNode& node = site.node;
  const Edge descent = site.Add("Mul", {node.input(2), node.input(3)});
  const auto advanced = [&](const Edge& velocity) {
    return site.Add("Sub", {site.Add("Mul", {velocity, node.input(4)}), descent});
  };
  const Edge velocity = advanced(site.Read(node.input(1)));
  site.Assign(node.input(1), velocity);
  return {node.input(0),
          site.Add("Neg", {node.flag("use_nesterov") ? advanced(velocity) : velocity})};
}

// The inputs are the variable, its two moments, the powers of the two decays, the rate, the decays,
// epsilon and the gradient.
Inputs AdamStep(Site& site) {
  const DraftNode& node = site.node;
  const Edge gradient = node.input(9);
  const auto rest = [&](int input) { return site.Add("Sub", {site.Number(1), node.input(input)}); };
  Edge mean = site.Average(1, gradient, node.input(6));
  const Edge square = site.Average(2, site.Add("Square", {gradient}), node.input(7));
  if (node.flag("use_nesterov")) mean = site.Blend(mean, gradient, node.input(6));
  const Edge correction = site.Add("RealDiv", {site.Add("Sqrt", {rest(4)}), rest(3)});
  const Edge scaled = site.Add("Mul", {mean, site.Add("Mul", {node.input(5), correction})});
  const Edge spread = site.Add("AddV2", {site.Add("Sqrt", {square}), node.input(8)});
  return {node.input(0), site.Add("RealDiv", {scaled, spread})};
}

// As MomentumStep, but the velocity is not scaled by the rate.
Inputs PlainMomentumStep(Site& site) {
  const DraftNode& node = site.node;
  const auto advanced = [&](const Edge& velocity) {
    return site.Add("AddV2", {site.Add("Mul", {velocity, node.input(4)}), node.input(3)});
  };
  Edge velocity = site.Update(1, advanced);
  if (node.flag("use_nesterov")) velocity = advanced(velocity);
  return {node.input(0), site.Add("Mul", {velocity, node.input(2)})};
}

// The inputs are the variable, its sum of squares, the rate, in V2 epsilon, and the gradient.
Inputs AdagradStep(Site& site) {
  const DraftNode& node = site.node;
  const bool has_epsilon = node.op == "ResourceApplyAdagradV2";
  const Edge gradient = node.input(has_epsilon ? 4 : 3);
  const auto grown = [&](const Edge& sum) {
    return site.Add("AddV2", {sum, site.Add("Square", {gradient})});
  };
  const bool is_frozen = node.attr("update_slots") && !node.flag("update_slots");
  Edge spread = site.Add("Sqrt", {is_frozen ? site.Read(node.input(1)) : site.Update(1, grown)});
  if (has_epsilon) spread = site.Add("AddV2", {spread, node.input(3)});
  return {node.input(0), site.Add("RealDiv", {site.Add("Mul", {gradient, node.input(2)}), spread})};
}

// The inputs are the variable, the mean squares of its gradients and of its steps, the rate, the
// decay, epsilon and the gradient.
Inputs AdadeltaStep(Site& site) {
  const DraftNode& node = site.node;
  const Edge decay = node.input(4), epsilon = node.input(5), gradient = node.input(6);
  const Edge spread = site.Root(site.Average(1, site.Add("Square", {gradient}), decay), epsilon);
  Edge step;
  site.Update(2, [&](const Edge& old) {
    step = site.Add("Mul", {site.Add("RealDiv", {site.Root(old, epsilon), spread}), gradient});
    return site.Blend(old, site.Add("Square", {step}), decay);
  });
  return {node.input(0), site.Add("Mul", {step, node.input(3)})};
}

// The inputs are the variable, its mean gradient if it is centered, its mean square, its velocity,
// the rate, the decay, the momentum, epsilon and the gradient.
Inputs RmsPropStep(Site& site) {
  const DraftNode& node = site.node;
  const int shift = node.op == "ResourceApplyCenteredRMSProp";
  const Edge decay = node.input(shift + 4), gradient = node.input(shift + 7);
  Edge square = site.Average(shift + 1, site.Add("Square", {gradient}), decay);
  if (shift)
    square = site.Add("Sub", {square, site.Add("Square", {site.Average(1, gradient, decay)})});
  const Edge push = site.Add("RealDiv", {site.Add("Mul", {gradient, node.input(shift + 3)}),
                                         site.Root(square, node.input(shift + 6))});
  const auto advanced = [&](const Edge& velocity) {
    return site.Add("AddV2", {site.Add("Mul", {velocity, node.input(shift + 5)}), push});
  };
  return {node.input(0), site.Update(shift + 2, advanced)};
}

// The inputs are the variable, its mean and largest gradients, the power of the first decay, the
// rate, the decays, epsilon and the gradient.
Inputs AdaMaxStep(Site& site) {
  const DraftNode& node = site.node;
  const Edge gradient = node.input(8);
  const Edge mean = site.Average(1, gradient, node.input(5));
  const Edge largest = site.Update(2, [&](const Edge& old) {
    return site.Add("Maximum",
                    {site.Add("Mul", {old, node.input(6)}), site.Add("Abs", {gradient})});
  });
  const Edge rate =
      site.Add("RealDiv", {node.input(4), site.Add("Sub", {site.Number(1), node.input(3)})});
  const Edge spread = site.Add("AddV2", {largest, node.input(7)});
  return {node.input(0), site.Add("Mul", {rate, site.Add("RealDiv", {mean, spread})})};
}

struct Rule {
  std::string_view old_op;
  const char* new_op;
  Inputs (*inputs)(Site&) = Same;
};

constexpr Rule kRules[] = {
    {"AccumulateNV2", "AddN"},
    {"BatchNormWithGlobalNormalization", "AddV2", Normalized},
    {"BiasAddV1", "BiasAdd"},
    {"Bincount", "DenseBincount", FlatCounts},
    {"Concat", "ConcatV2", AxisLast},
    {"DrawBoundingBoxes", "DrawBoundingBoxesV2", ThenNoColors},
    {"FusedPadConv2D", "Conv2D", Padded},
    {"FusedResizeAndPadConv2D", "Conv2D", ResizedAndPadded},
    {"Gather", "GatherV2", ThenZero},
    {"HashTable", "HashTableV2"},
    {"InTopK", "InTopKV2", ThenK},
    {"InitializeTable", "InitializeTableV2"},
    {"InitializeTableFromTextFile", "InitializeTableFromTextFileV2"},
    {"LookupTableExport", "LookupTableExportV2"},
    {"LookupTableFind", "LookupTableFindV2"},
    {"LookupTableImport", "LookupTableImportV2"},
    {"LookupTableInsert", "LookupTableInsertV2"},
    {"LookupTableSize", "LookupTableSizeV2"},
    {"MatrixDiag", "MatrixDiagV3", MainDiagonal},
    {"MatrixDiagPart", "MatrixDiagPartV3", MainDiagonalPart},
    {"MatrixDiagPartV2", "MatrixDiagPartV3", AlignedLeft},
    {"MatrixDiagV2", "MatrixDiagV3", AlignedLeft},
    {"MatrixSetDiag", "MatrixSetDiagV3", ThenZero},
    {"MatrixSetDiagV2", "MatrixSetDiagV3", AlignedLeft},
    {"MutableDenseHashTable", "MutableDenseHashTableV2"},
    {"MutableHashTable", "MutableHashTableV2"},
    {"MutableHashTableOfTensors", "MutableHashTableOfTensorsV2"},
    {"NonMaxSuppression", "NonMaxSuppressionV2", ThenOverlap},
    {"ParallelDynamicStitch", "DynamicStitch"},
    {"ResourceApplyAdaMax", "AssignSubVariableOp", AdaMaxStep},
    {"ResourceApplyAdadelta", "AssignSubVariableOp", AdadeltaStep},
    {"ResourceApplyAdagrad", "AssignSubVariableOp", AdagradStep},
    {"ResourceApplyAdagradV2", "AssignSubVariableOp", AdagradStep},
    {"ResourceApplyAdam", "AssignSubVariableOp", AdamStep},
    {"ResourceApplyCenteredRMSProp", "AssignSubVariableOp", RmsPropStep},
    {"ResourceApplyGradientDescent", "AssignSubVariableOp", DescentStep},
    {"ResourceApplyKerasMomentum", "AssignSubVariableOp", MomentumStep},
    {"ResourceApplyMomentum", "AssignSubVariableOp", PlainMomentumStep},
    {"ResourceApplyRMSProp", "AssignSubVariableOp", RmsPropStep},
    {"Reverse", "ReverseV2", MaskedAxes},
    {"ScatterNdNonAliasingAdd", "TensorScatterAdd"},
    {"StatelessRandomGetAlg", "Identity", Algorithm},
    {"StatelessRandomGetKeyCounterAlg", "IdentityN", Stream},
    {"StatelessRandomNormal", "StatelessRandomNormalV2", SeedAsStream},
    {"StatelessRandomUniform", "StatelessRandomUniformV2", SeedAsStream},
    {"StatelessRandomUniformFullInt", "StatelessRandomUniformFullIntV2", SeedAsStream},
    {"StatelessRandomUniformInt", "StatelessRandomUniformIntV2", SeedAsStream},
    {"StatelessTruncatedNormal", "StatelessTruncatedNormalV2", SeedAsStream},
    {"TopK", "TopKV2", ThenK},
};

const Rule* FindRule(std::string_view op) {
  const Rule* found = std::ranges::find(kRules, op, &Rule::old_op);
  return found == std::end(kRules) || FindOp(op) ? nullptr : found;
}

}  // namespace

bool IsOlderOp(std::string_view op) { return FindRule(op); }

void ReplaceOlderOps(Body& body, Workshop& workshop) {
  std::vector<DraftNode> nodes;
  for (DraftNode& node : body.nodes) {
    if (const Rule* rule = FindRule(node.op)) {
      Site site = {node, nodes, workshop};
      node.Become(rule->new_op, rule->inputs(site));
    }
    nodes.push_back(std::move(node));
  }
  body.nodes = std::move(nodes);
}

}  // namespace rillflow::upgrade
