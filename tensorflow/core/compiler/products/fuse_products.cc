// Folds into each matrix product the transposes of its operands and of its result, and the bias,
// residual and ReLU that follow it, in the order in which they were written.
#include <algorithm>
#include <limits>
#include <unordered_set>

#include "tensorflow/core/compiler/nodes.h"
#include "tensorflow/core/compiler/products/product_op.h"
#include "tensorflow/core/ops/linalg/equation.h"

namespace rillflow {
namespace {

// The einsum that a node computes, if it is a product of two tensors.
std::string EquationOf(const Node& node) {
  if (IsOp(&node, "Einsum") && node.inputs.size() == 2) return AttrOf(node, "equation").as_string();
  const bool is_plain = IsOp(&node, "MatMul");
  if (!is_plain && !node.op->name.starts_with("BatchMatMul")) return "";
  return StrCat(AttrOf(node, is_plain ? "transpose_a" : "adj_x").as_bool() ? "...ki," : "...ik,",
                AttrOf(node, is_plain ? "transpose_b" : "adj_y").as_bool() ? "...jk" : "...kj",
                "->...ij");
}

// For each of a transpose's axes, which of its input's it is. Nothing for any other node.
std::optional<Dims> PermutationOf(const Node* node) {
  const Tensor* order = IsOp(node, "Transpose") ? node->inputs[1].info().constant() : nullptr;
  if (!order) return std::nullopt;
  Dims axes = order->ToInts();
  for (int64_t& axis : axes) axis = CanonicalAxis(axis, axes.size());
  return axes;
}

bool IsStaticLike(Output value, Output result) {
  return value.info().dtype == result.info().dtype && value.info().shape.num_elements() > 0;
}

// Whether `bias` has an element for each of the last `columns` of `shape`, and no others.
bool SpansColumns(const Shape& bias, const Shape& shape, int64_t columns) {
  if (bias.num_elements() != columns || bias.rank() > shape.rank()) return false;
  for (int axis = -1; columns > 1; columns /= bias.dim(axis--)) {
    if (bias.dim(axis) != shape.dim(axis)) return false;
  }
  return true;
}

class ProductFuser {
 public:
  explicit ProductFuser(Ref<Function> function) : rewriter_(std::move(function)) {}

  Ref<Function> Run() {
    for (const Node* node : rewriter_.function().nodes()) {
      if (IsOp(node, "AddN") && node->inputs.size() > 2) ChainTerms(*node);
      if (const std::string equation = EquationOf(*node); !equation.empty()) Fuse(*node, equation);
    }
    return rewriter_.Finish();
  }

 private:
  // A product with the nodes up to `last`.
  struct Match : FusedProduct {
    // Of the operands, and then of the product.
    gemm::LabeledShape shapes[3];
    const Node* last;
    bool saves_work = false;
  };

  void Fuse(const Node& node, const std::string& text) {
    const Output result = ResultOf(node);
    if (!(DTypeSet(DType::kFloat32) | DType::kFloat64).contains(result.info().dtype) ||
        !IsStaticLike(node.inputs[0], result) || !IsStaticLike(node.inputs[1], result) ||
        !IsStaticLike(result, result)) {
      return;
    }
    const Equation equation(text, 2);
    auto labeled = [](Output value, const Subscripts& subscripts) {
      const Shape& shape = value.info().shape;
      return gemm::LabeledShape{shape.dims(), subscripts.Labels(shape.rank())};
    };
    Match match = {{.operands = {node.inputs[0], node.inputs[1]}},
                   {labeled(node.inputs[0], equation.inputs[0]),
                    labeled(node.inputs[1], equation.inputs[1]), labeled(result, equation.output)},
                   &node};
    if (!Accept(match, match)) return;
    match.saves_work = IsOp(&node, "Einsum");
    for (int i : {0, 1}) {
      while (AbsorbOperandTranspose(match, i)) match.saves_work = true;
    }
    while (AbsorbResultTranspose(match)) match.saves_work = true;
    while (AbsorbFollower(match)) {
    }
    matches_.emplace(match.last, match);
    if (!match.saves_work && !PacksRight(rewriter_, match, *match.last)) return;
    rewriter_.Replace(*match.last, [this, match]() -> Values {
      return {ApplyProduct(rewriter_, match, *match.last)};
    });
  }

  // Takes `changed` for the match, if the engine can compute it.
  static bool Accept(const Match& changed, Match& match) {
    const auto layout =
        gemm::LabeledProduct::Find(changed.shapes[0], changed.shapes[1], changed.shapes[2]);
    if (layout) (match = changed).layout = *layout;
    return layout.has_value();
  }

  bool AbsorbOperandTranspose(Match& match, int i) {
    const std::optional<Dims> axes = PermutationOf(match.operands[i].node);
    // If an earlier product has taken the transpose, its input is never computed.
    if (!axes || matches_.contains(match.operands[i].node)) return false;
    Match changed = match;
    changed.operands[i] = match.operands[i].node->inputs[0];
    for (int axis = 0; axis < axes->size(); ++axis) {
      changed.shapes[i].sizes[(*axes)[axis]] = match.shapes[i].sizes[axis];
      changed.shapes[i].labels[(*axes)[axis]] = match.shapes[i].labels[axis];
    }
    return Accept(changed, match);
  }

  bool AbsorbResultTranspose(Match& match) {
    Match changed = match;
    changed.last = rewriter_.OnlyUser(ResultOf(*match.last));
    const std::optional<Dims> axes = PermutationOf(changed.last);
    if (!axes) return false;
    for (int axis = 0; axis < axes->size(); ++axis) {
      changed.shapes[2].sizes[axis] = match.shapes[2].sizes[(*axes)[axis]];
      changed.shapes[2].labels[axis] = match.shapes[2].labels[(*axes)[axis]];
    }
    return Accept(changed, match);
  }

  bool AbsorbFollower(Match& match) {
    const Output value = ResultOf(*match.last);
    const Node* next = rewriter_.OnlyUser(value);
    if (!next || match.limit > 0 || claimed_.contains(next)) return false;
    const bool is_reshape = IsOp(next, "Reshape") && next->inputs[1].info().constant();
    if (IsOp(next, "Relu") || IsOp(next, "Relu6")) {
      match.limit = IsOp(next, "Relu") ? std::numeric_limits<double>::infinity() : 6;
    } else if (!is_reshape && !AbsorbSum(match, *next)) {
      return false;
    }
    claimed_.insert(next);
    match.last = next;
    match.saves_work |= !is_reshape;
    return true;
  }

  static bool AbsorbSum(Match& match, const Node& sum) {
    const bool is_bias = IsOp(&sum, "BiasAdd") && AttrOf(sum, "data_format").as_string() == "NHWC";
    if (!is_bias && !IsAddition(sum)) return false;
    const Output value = ResultOf(*match.last);
    const Shape& shape = value.info().shape;
    if (match.residual.node || sum.outputs[0].shape != shape) return false;
    const Output other = sum.inputs[sum.inputs[0] == value];
    if (!match.bias.node && SpansColumns(other.info().shape, shape, match.layout.columns())) {
      match.bias = other;
    } else if (other.info().shape == shape) {
      match.residual = other;
    } else {
      return false;
    }
    return true;
  }

  // A gradient often sums several products. Each then takes the sum so far as its residual.
  void ChainTerms(const Node& sum) {
    auto match_of = [this](Output term) -> const Match* {
      const auto found = matches_.find(term.node);
      const bool is_open = found != matches_.end() && rewriter_.OnlyUser(term) &&
                           !found->second.residual.node && found->second.limit == 0;
      return is_open ? &found->second : nullptr;
    };
    if (std::none_of(sum.inputs.begin() + 1, sum.inputs.end(), match_of)) return;
    rewriter_.Replace(sum, [this, &sum, match_of]() -> Values {
      Values terms;
      auto total = [&] { return terms.size() == 1 ? terms[0] : Call("AddN", terms); };
      for (Output term : sum.inputs) {
        if (const Match* match = terms.empty() ? nullptr : match_of(term)) {
          terms = {ApplyProduct(rewriter_, *match, sum, total())};
        } else {
          terms.push_back(rewriter_.Now(term));
        }
      }
      return {total()};
    });
  }

  Rewriter rewriter_;
  // By their last nodes.
  std::unordered_map<const Node*, Match> matches_;
  // Two products may meet in one sum, which only the first takes.
  std::unordered_set<const Node*> claimed_;
};

const bool kIsRegistered =
    RegisterRewrite(RewriteStage::kProducts, "products",
                    [](Ref<Function> function) { return ProductFuser(std::move(function)).Run(); });

}  // namespace
}  // namespace rillflow
