#include "tensorflow/core/compiler/products/product_op.h"

namespace rillflow {
namespace {

constexpr std::string_view kSettingsAttr = "_settings";
// Packing costs little beside more rows than this, and a packed copy doubles the weights' memory.
constexpr int64_t kMostRowsToKeepPacked = 512;
// With fewer rows, B is read in place.
constexpr int64_t kFewestRowsToKeepPacked = 4;
constexpr int64_t kFewestElementsToKeepPacked = 4096;

struct Settings : Object {
  Settings(const gemm::LabeledProduct& layout, bool has_bias, bool has_residual, double limit,
           Shape shape)
      : layout(layout),
        has_bias(has_bias),
        has_residual(has_residual),
        limit(limit),
        shape(std::move(shape)) {}
  std::string Describe() const override { return "<product>"; }

  const gemm::LabeledProduct layout;
  const bool has_bias, has_residual;
  const double limit;
  const Shape shape;
};

const Settings& SettingsOf(const OpContext& context) {
  return static_cast<Settings&>(context.attrs().Find(kSettingsAttr)->as_object());
}

template <typename T>
struct PackedRight : Object {
  explicit PackedRight(const gemm::RightMatrix<T>& right) : matrix(right) {}
  std::string Describe() const override { return "<packed matrix>"; }

  const gemm::PackedMatrix<T> matrix;
};

template <typename T>
void Pack(KernelContext& context) {
  // The attributes hold only what packing reads, so that all batch sizes share the result.
  const Dims depth = context.attr("depth").as_ints();
  const gemm::RightMatrix<T> right = {context.input(0).data<T>(), gemm::Nest(depth[0], depth[1]),
                                      context.attr("columns").as_int(),
                                      context.attr("column_stride").as_int()};
  context.set_output(0, Tensor::OfObject(DType::kVariant, MakeRef<PackedRight<T>>(right)));
}

template <typename T>
void Multiply(KernelContext& context) {
  const Settings& settings = SettingsOf(context);
  const gemm::Epilogue<T> epilogue = {
      .bias = settings.has_bias ? context.input(2).data<T>() : nullptr,
      .residual = settings.has_residual ? context.input(2 + settings.has_bias).data<T>() : nullptr,
      .clamp = settings.limit > 0,
      .upper = static_cast<T>(settings.limit)};
  const Tensor& b = context.input(1);
  const gemm::PackedMatrix<T>* packed =
      b.dtype() == DType::kVariant ? &b.object<PackedRight<T>>("packed weights").matrix : nullptr;
  settings.layout.Run(context.input(0).data<T>(), b.data<T>(), context.output().mutable_data<T>(),
                      epilogue, packed);
}

Kernel ByDType(void (*for_float)(KernelContext&), void (*for_double)(KernelContext&)) {
  return [=](KernelContext& context) {
    (context.dtype(0) == DType::kFloat32 ? for_float : for_double)(context);
  };
}

const OpDef& PackOp() {
  static const OpDef& op =
      PlanOp(
          "_PackMatrix(matrix: T; depth: list(int), columns: int, column_stride: int) -> "
          "packed: variant")
          .Shape(ScalarOutputs)
          .Cpu(ByDType(Pack<float>, Pack<double>));
  return op;
}

Attrs PackAttrs(const gemm::RightMatrix<float>& right) {
  return {{"depth", Dims{right.depth.size(), right.depth.step()}},
          {"columns", right.columns},
          {"column_stride", right.column_stride}};
}

// The inputs are A and B, and then the bias and the residual if there are any.
Value ApplySettings(ValueSpan inputs, Ref<Settings> settings, std::string_view name = {}) {
  static const OpDef& op = PlanOp("_Product(a: T, others: *Tothers) -> output: T")
                               .Shape([](ShapeContext& context) {
                                 context.set_output_shape(0, SettingsOf(context).shape);
                               })
                               .Cpu(ByDType(Multiply<float>, Multiply<double>));
  return Apply(op, inputs, {{kSettingsAttr, settings}}, name)[0];
}

}  // namespace

bool PacksRight(Rewriter& rewriter, const FusedProduct& product, const Node& at) {
  const gemm::LabeledProduct& layout = product.layout;
  const Output right = product.operands[layout.right_operand()];
  return layout.shares_right() && layout.Right<float>(nullptr).depth.is_linear() &&
         layout.rows() >= kFewestRowsToKeepPacked && layout.rows() <= kMostRowsToKeepPacked &&
         right.info().shape.num_elements() >= kFewestElementsToKeepPacked &&
         rewriter.IsSteady(right, at);
}

Value ApplyProduct(Rewriter& rewriter, const FusedProduct& product, const Node& at,
                   Value residual) {
  const int right = product.layout.right_operand();
  Values inputs = {rewriter.Now(product.operands[1 - right]),
                   rewriter.Now(product.operands[right])};
  if (PacksRight(rewriter, product, at)) {
    inputs[1] = rewriter.Prepare({&product.operands[right], 1}, [&](ValueSpan sources) -> Values {
      return Apply(PackOp(), sources, PackAttrs(product.layout.Right<float>(nullptr)));
    })[0];
  }
  if (product.bias.node) inputs.push_back(rewriter.Now(product.bias));
  if (product.residual.node) residual = rewriter.Now(product.residual);
  if (residual) inputs.push_back(residual);
  const auto settings = MakeRef<Settings>(product.layout, bool(product.bias.node), bool(residual),
                                          product.limit, at.outputs[0].shape);
  return ApplySettings(inputs, settings, at.name);
}

Value PackMatrix(Simplifier& graph, const Value& matrix, bool is_transposed) {
  const int64_t height = matrix.shape()[0], width = matrix.shape()[1];
  return graph.Add(PackOp(), {matrix},
                   is_transposed ? PackAttrs({nullptr, gemm::Nest(width, 1), height, width})
                                 : PackAttrs({nullptr, gemm::Nest(height, width), width, 1}))[0];
}

Value MultiplyPacked(ValueSpan operands, int64_t columns) {
  const int64_t rows = operands[0].shape()[0], depth = operands[0].shape()[1];
  const Shape shape = {rows, columns};
  Value bias, residual;
  for (const Value& addend : operands.subspan(2)) {
    (addend.shape() == shape ? residual : bias) = addend;
  }
  Values inputs(operands.first(2));
  if (bias) inputs.push_back(bias);
  if (residual) inputs.push_back(residual);
  // Packing has hidden how B lay.
  const auto layout = gemm::LabeledProduct::Find(
      {{rows, depth}, {0, 1}}, {{depth, columns}, {1, 2}}, {{rows, columns}, {0, 2}});
  return ApplySettings(inputs,
                       MakeRef<Settings>(layout.value(), bool(bias), bool(residual), 0, shape));
}

}  // namespace rillflow
