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
  const Edge places = site.Add("Where", {site.node.input(1)});
  return {site.node.input(0), site.Add("Reshape", {places, site.Constant(Tensor::Ints(Dims{-1}))})};
}

// The inputs are the data, the mean, the variance, the offset and the scale.
Inputs Normalized(Site& site) {
  const DraftNode& node = site.node;
  const Edge epsilon = site.Number(tensorflow_AttrValue_f(site.Attr("variance_epsilon")));
  Edge scale = site.Add("Rsqrt", {site.Add("AddV2", {node.input(2), epsilon})});
  if (node.flag("scale_after_normalization")) scale = site.Add("Mul", {scale, node.input(4)});
  return {site.Add("Mul", {site.Add("Sub", {node.input(0), node.input(1)}), scale}), node.input(3)};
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
    {"Concat", "ConcatV2", AxisLast},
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
    {"ParallelDynamicStitch", "DynamicStitch"},
    {"Reverse", "ReverseV2", MaskedAxes},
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
