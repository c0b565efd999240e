// Ragged tensors boxed in variants, so that tensor lists and datasets can hold them.
#include "tensorflow/core/data/archive.h"
#include "tensorflow/core/ops/checks/checks.h"
#include "tensorflow/core/ops/list/summable.h"
#include "tensorflow/core/ops/ragged/splits.h"

namespace rillflow::ragged {
namespace {

// Without splits, it is the dense tensor `values`.
class Boxed final : public Summable {
 public:
  Boxed(NestedSplits splits, Tensor values)
      : splits(std::move(splits)),
        values(std::move(values)),
        nesting_(NestingAround(this->values)) {}

  Ref<Object> Zeros() const override { return MakeRef<Boxed>(splits, ZerosLikeTensor(values)); }
  Ref<Object> Plus(const Summable& other) const override {
    return MakeRef<Boxed>(splits, AddTensors(values, static_cast<const Boxed&>(other).values));
  }
  int nesting() const override { return nesting_; }
  Contents contents() const override { return {}; }
  std::string Describe() const override {
    return StrCat("RaggedTensor of ", values, " with ", splits.size(), " ragged axes");
  }

  const NestedSplits splits;
  const Tensor values;

 private:
  int nesting_;
};

// Saved as the splits, and then the values.
bool SplitBox(const Object& object, data::Element& parts) {
  const auto* box = dynamic_cast<const Boxed*>(&object);
  if (!box) return false;
  for (const Splits& level : box->splits) parts.push_back(IntVector(level, DType::kInt64));
  parts.push_back(box->values);
  return true;
}

Ref<Object> JoinBox(data::Element parts) {
  RF_REQUIRE(parts.size() == 1 || (parts.size() > 1 && parts.back().rank() > 0),
             "a saved ragged tensor lacks its values");
  NestedSplits splits;
  for (size_t i = 0; i + 1 < parts.size(); ++i) {
    RF_REQUIRE(parts[i].dtype() == DType::kInt64, "saved row splits must be int64");
    splits.push_back(ReadSplits(parts[i]));
  }
  if (!splits.empty()) RequireConsistent(splits, parts.back().dim(0));
  return MakeRef<Boxed>(std::move(splits), parts.back());
}

const bool kHasCodec = data::RegisterVariantCodec({"ragged", SplitBox, JoinBox});

const Boxed& BoxAt(const Tensor& variants, int64_t i, DType dtype) {
  const auto* box = dynamic_cast<const Boxed*>(variants.data<Ref<Object>>()[i].get());
  RF_REQUIRE(box, "the variant at ", i, " does not hold a ragged tensor");
  RF_REQUIRE(box->values.dtype() == dtype, "expected values of ", dtype, ", but the variant at ", i,
             " holds ", box->values);
  return *box;
}

void ToVariantShape(ShapeContext& context) {
  const int depth = context.num_inputs() - 1;
  RequireRaggedShapes(context, depth);
  if (!context.attr("batched_input").as_bool()) return context.set_output_shape(0, {});
  RequireMinRank(context.shape(depth), 1, "a batch of values");
  const int64_t size = context.shape(0).dim(0);
  RF_REQUIRE(depth == 0 || size != 0, "row splits must not be empty");
  context.set_output_shape(0, {size > 0 && depth > 0 ? size - 1 : size});
}

void ToVariantCpu(KernelContext& context) {
  const int depth = context.num_inputs() - 1;
  NestedSplits splits = ReadNestedSplits(context, depth);
  RequireRoom(context.output_shape(0).num_elements(), kBytesPerHeldTensor);
  const Tensor &values = context.input(depth), &output = context.output();
  Ref<Object>* boxes = output.mutable_data<Ref<Object>>();
  // The values are copied, since a compiled plan reuses their memory.
  if (output.rank() == 0) {
    boxes[0] = MakeRef<Boxed>(std::move(splits), values.Clone());
    return;
  }
  const Shape inner = values.shape().Slice(1);
  for (int64_t row = 0; row < output.size(); ++row) {
    NestedSplits own;
    int64_t begin = row, end = row + 1;
    for (int level = 0; level < depth; ++level) {
      if (level > 0) AppendRows(splits[level], begin, end, own.emplace_back(1, 0));
      begin = splits[level][begin], end = splits[level][end];
    }
    const Shape shape = depth > 0 ? Concatenate({end - begin}, inner) : inner;
    boxes[row] =
        MakeRef<Boxed>(std::move(own), values.View(begin * inner.num_elements(), shape).Clone());
  }
}

void ToVariantGrad(GradContext& context) {
  const int depth = context.num_inputs() - 1;
  // Where each outermost row begins among the flat values.
  Value splits = depth > 0 ? context.input(0) : Int(0, DType::kInt64);
  for (int i = 1; i < depth; ++i) splits = Call("GatherV2", {context.input(i), splits, Int(0)});
  context.set(depth, Call("RaggedTensorToVariantGradient",
                          {context.grad(), splits, context.ShapeOfInput(depth)},
                          {{"Tvalues", context.input_dtype(depth)}}));
}

void ToVariantGradientCpu(KernelContext& context) {
  const Tensor &boxes = context.input(0), &splits = context.input(1);
  const Tensor output = Tensor::Zeros(context.output_dtype(0), context.output_shape(0));
  const int64_t width = output.rank() > 0 ? output.shape().Slice(1).num_elements() : 1;
  const bool has_splits = boxes.rank() == 1 && splits.size() == boxes.size() + 1;
  const Splits starts = has_splits ? ReadSplits(splits) : Splits{};
  int64_t offset = 0;
  for (int64_t i = 0; i < boxes.size(); ++i) {
    // An empty variant stands for zeros.
    int64_t size =
        has_splits ? MultiplyDims(starts[i + 1] - starts[i], width) : output.size() / boxes.size();
    const bool is_given = static_cast<bool>(boxes.data<Ref<Object>>()[i]);
    const Tensor part = is_given ? BoxAt(boxes, i, output.dtype()).values : Tensor();
    if (is_given) size = part.size();
    RF_REQUIRE(size <= output.size() - offset, "the gradients do not fit in ", output);
    if (is_given) CopyRows(part, 0, output, offset, size, 1);
    offset += size;
  }
  RF_REQUIRE(offset == output.size(), "the gradients have ", offset, " elements, not ", output);
  context.set_output(0, output);
}

// The ragged rank of each box, or -1 while it is unknown.
int64_t BoxDepth(const OpContext& context, const Shape& boxes) {
  const int64_t given = context.attr("input_ragged_rank").as_int();
  const int64_t depth = context.attr("output_ragged_rank").as_int();
  RF_REQUIRE(given >= -1, "input_ragged_rank must be at least -1, but is ", given);
  // Dense tensors of one shape can be stacked without a partition.
  if (depth == 0 && given <= 0) return 0;
  if (!boxes.has_rank()) return given;
  const int64_t found = depth - boxes.rank();
  RF_REQUIRE(found >= 0 && (given == -1 || given == found), "output_ragged_rank (", depth,
             ") must be input_ragged_rank (", given, ") plus the rank of the variants ", boxes);
  return found;
}

void FromVariantShape(ShapeContext& context) {
  const Shape& boxes = context.shape(0);
  BoxDepth(context, boxes);
  const int depth = context.num_outputs() - 1;
  for (int i = 0; i < depth; ++i) context.set_output_shape(i, {kUnknownDim});
  if (depth > 0 && boxes.rank() > 0) context.set_output_shape(0, {AddDims(boxes[0], 1)});
}

void FromVariantCpu(KernelContext& context) {
  const Tensor& variants = context.input(0);
  const int depth = context.num_outputs() - 1;
  const size_t box_depth = BoxDepth(context, variants.shape());
  std::vector<const Boxed*> boxes;
  for (int64_t i = 0; i < variants.size(); ++i) {
    boxes.push_back(&BoxAt(variants, i, context.output_dtype(depth)));
    RF_REQUIRE(boxes[i]->splits.size() == box_depth, "expected ragged rank ", box_depth,
               ", but the variant at ", i, " has ", boxes[i]->splits.size());
  }
  if (variants.rank() == 0) {
    WriteNestedSplits(context, boxes[0]->splits);
    return context.set_output(depth, boxes[0]->values);
  }
  NestedSplits splits = depth > 0 ? SplitsOfAxes(variants.shape()) : NestedSplits{};
  const size_t outer = splits.size();
  splits.resize(depth, Splits{0});
  Shape inner = Shape::UnknownRank();
  int64_t count = 0;
  for (const Boxed* box : boxes) {
    const Shape& shape = box->values.shape();
    RequireMinRank(shape, depth > 0, "a row");
    inner = MergeShapes(inner, shape.Slice(depth > 0), "the shapes of the rows' values");
    if (depth == 0) continue;
    count = AddDims(count, shape[0]);
    splits[outer].push_back(box_depth ? splits[outer].back() + RowCount(box->splits[0]) : count);
    for (size_t level = 0; level < box_depth; ++level) {
      AppendRows(box->splits[level], 0, RowCount(box->splits[level]), splits[outer + 1 + level]);
    }
  }
  WriteNestedSplits(context, splits);
  const Shape leading = depth > 0 ? Shape{count} : variants.shape();
  const Tensor& values =
      context.AllocateOutput(depth, boxes.empty() ? leading : Concatenate(leading, inner));
  int64_t offset = 0;
  for (const Boxed* box : boxes) {
    CopyRows(box->values, 0, values, offset, box->values.size(), 1);
    offset += box->values.size();
  }
}

void FromVariantGrad(GradContext& context) {
  const int depth = context.num_outputs() - 1;
  int rank = context.input_shape(0).rank();
  if (rank < 0) {
    const int64_t box_depth = BoxDepth(context, context.input_shape(0));
    RF_REQUIRE(box_depth >= 0, "the gradient needs input_ragged_rank or the variants' rank");
    rank = depth - box_depth;
  }
  RF_REQUIRE(depth > 0 || rank <= 1, "the gradient of dense rows needs a vector of variants");
  Values inputs;
  for (int i = std::max(rank - 1, 0); i < depth; ++i) inputs.push_back(context.output(i));
  inputs.push_back(context.grad(depth));
  const Value boxes = Call("RaggedTensorToVariant", inputs, {{"batched_input", rank > 0}});
  context.set(0, rank > 1 ? Reshape(boxes, context.ShapeOfInput(0)) : boxes);
}

RF_OP_FAMILY(RaggedVariants) {
  Op("RaggedTensorToVariant(rt_nested_splits: RAGGED_RANK * Tsplits, rt_dense_values: Tvalues;"
     " batched_input: bool) -> encoded_ragged: variant")
      .Types("Tsplits", kIndices)
      .Shape(ToVariantShape)
      .Cpu(ToVariantCpu)
      .Grad(ToVariantGrad, kSaveInputs);
  Op("RaggedTensorToVariantGradient(encoded_ragged_grad: variant, row_splits: Tsplits,"
     " dense_values_shape: int32; Tvalues: type) -> dense_values_grad: Tvalues")
      .Types("Tsplits", kIndices)
      .Shape([](ShapeContext& context) { context.set_output_shape(0, context.ShapeInput(2)); })
      .Cpu(ToVariantGradientCpu);
  Op("RaggedTensorFromVariant(encoded_ragged: variant; input_ragged_rank: int,"
     " output_ragged_rank: int, Tvalues: type, Tsplits: type = int64)"
     " -> output_nested_splits: output_ragged_rank * Tsplits, output_dense_values: Tvalues")
      .Types("Tsplits", kIndices)
      .Shape(FromVariantShape)
      .Cpu(FromVariantCpu)
      .Grad(FromVariantGrad, kSaveOutputs);
}

}  // namespace
}  // namespace rillflow::ragged
