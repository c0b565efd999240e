#include "tensorflow/core/compiler/loops/turn_product.h"

#include <algorithm>

#include "tensorflow/core/kernels/cpu/gemm/engine.h"

namespace rillflow::loops {
namespace {

template <typename T>
struct PackedWeights : Object {
  PackedWeights(Tensor weights, bool is_transposed)
      : tensor(std::move(weights)),
        matrix{tensor.data<T>(),
               gemm::Nest(tensor.dim(is_transposed), is_transposed ? 1 : tensor.dim(1)),
               tensor.dim(!is_transposed), is_transposed ? tensor.dim(1) : 1},
        packed(matrix) {}
  std::string Describe() const override { return "<packed weights>"; }

  const Tensor tensor;
  const gemm::RightMatrix<T> matrix;
  const gemm::PackedMatrix<T> packed;
};

void PackCpu(KernelContext& context) {
  const bool is_transposed = context.attr("transpose").as_bool();
  Ref<Object> packed;
  if (context.dtype(0) == DType::kFloat32) {
    packed = MakeRef<PackedWeights<float>>(context.input(0), is_transposed);
  } else {
    packed = MakeRef<PackedWeights<double>>(context.input(0), is_transposed);
  }
  context.set_output(0, Tensor::OfObject(DType::kVariant, std::move(packed)));
}

template <typename T>
void Multiply(KernelContext& context) {
  const Tensor &a = context.input(0), &c = context.output();
  const auto& weights = static_cast<const PackedWeights<T>&>(*context.input(1).object_or_null());
  gemm::Product<T> product{{a.data<T>(), {a.dim(0), a.dim(1)}, {a.dim(1), 1}},
                           weights.matrix,
                           {c.mutable_data<T>(), {c.dim(0), c.dim(1)}}};
  product.packed_b = &weights.packed;
  for (int i = 2; i < context.num_inputs(); ++i) {
    const Tensor& addend = context.input(i);
    const bool is_matrix = addend.shape() == c.shape();
    (is_matrix ? product.epilogue.residual : product.epilogue.bias) = addend.data<T>();
  }
  gemm::Multiply(product);
}

const OpDef& TurnProductOp() {
  static const OpDef& op =
      PlanOp("_TurnProduct(a: T, packed: variant, addends: *Tadded; columns: int) -> product: T")
          .Shape([](ShapeContext& context) {
            context.set_output_shape(0, {context.shape(0)[0], context.attr("columns").as_int()});
          })
          .Cpu([](KernelContext& context) {
            context.dtype(0) == DType::kFloat32 ? Multiply<float>(context)
                                                : Multiply<double>(context);
          });
  return op;
}

// What `sum` adds to `value`, if that is all it does.
std::optional<Output> Addend(const Node* sum, Output value) {
  const bool adds =
      IsOp(sum, "AddV2") || IsOp(sum, "Add") || IsOp(sum, "AddN") || IsOp(sum, "BiasAdd");
  if (!adds || sum->inputs.size() != 2 || sum->outputs[0].shape != value.info().shape) return {};
  return sum->inputs[sum->inputs[0] == value];
}

}  // namespace

bool CanUsePackedWeights(const Node& node) {
  return IsOp(&node, "MatMul") && kFullFloats.contains(node.outputs[0].dtype) &&
         !AttrOf(node, "transpose_a").as_bool() &&
         std::ranges::all_of(node.inputs,
                             [](Output input) { return input.info().shape.num_elements() > 0; });
}

Value PackWeights(Simplifier& graph, const Node& product, const Value& weights) {
  static const OpDef& op = PlanOp("_PackForTurns(weights: T; transpose: bool) -> packed: variant")
                               .Shape(ScalarOutputs)
                               .Cpu(PackCpu);
  return graph.Add(op, {weights}, {{"transpose", AttrOf(product, "transpose_b")}})[0];
}

Ref<Function> UsePackedWeights(Ref<Function> body,
                               const std::unordered_map<const Node*, Output>& packed) {
  Rewriter rewriter(body);
  std::vector<const Node*> absorbed;
  for (const Node* node : body->nodes()) {
    const auto weights = packed.find(node);
    if (weights == packed.end()) continue;
    const Shape& shape = node->outputs[0].shape;
    std::vector<Output> operands = {node->inputs[0], weights->second};
    const Node* last = node;
    for (bool has_matrix = false, has_bias = false;;) {
      const Node* sum = rewriter.OnlyUser(ResultOf(*last));
      const std::optional<Output> addend = Addend(sum, ResultOf(*last));
      if (!addend || std::ranges::count(absorbed, sum)) break;
      const Shape& added = addend->info().shape;
      const bool is_matrix = added == shape;
      if (!is_matrix && added != Shape{shape[1]} && added != Shape{1, shape[1]}) break;
      if (std::exchange(is_matrix ? has_matrix : has_bias, true)) break;
      operands.push_back(*addend);
      absorbed.push_back(last = sum);
    }
    rewriter.Replace(*last, [&rewriter, operands, columns = shape[1]] {
      Values inputs;
      for (Output operand : operands) inputs.push_back(rewriter.Now(operand));
      return Apply(TurnProductOp(), inputs, {{"columns", columns}});
    });
  }
  return rewriter.Finish();
}

}  // namespace rillflow::loops
