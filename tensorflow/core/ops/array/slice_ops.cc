// Ops that read or write a box of a tensor.
#include "tensorflow/core/framework/variable.h"
#include "tensorflow/core/kernels/cpu/movement/rearrange.h"
#include "tensorflow/core/ops/array/batching.h"
#include "tensorflow/core/ops/array/family.h"
#include "tensorflow/core/ops/array/strided_selection.h"

namespace rillflow {
namespace {

// A view keeps the whole buffer alive, and makes a variable copy it at the next write.
constexpr int64_t kBytesWorthViewing = 1024;

bool IsContiguous(IntSpan box, IntSpan strides) {
  int64_t expected = 1;
  for (int axis = box.size() - 1; axis >= 0; expected *= box[axis--]) {
    if (box[axis] != 1 && strides[axis] != expected) return false;
  }
  return true;
}

void ReadBox(KernelContext& context, const Layout& layout) {
  const Tensor& input = context.input(0);
  const Shape& shape = context.output_shape(0);
  if (shape.num_elements() * DTypeSize(input.dtype()) >= kBytesWorthViewing &&
      IsContiguous(shape.dims(), layout.strides)) {
    context.set_output(0, input.View(layout.offset, shape));
  } else {
    StridedCopy(shape.dims(), input, layout, context.output(), Dense(shape.dims()));
  }
}

void SliceShape(ShapeContext& context) {
  const PartialInts begins = PartialInts::Vector(context, 1, "begin");
  const PartialInts sizes = PartialInts::Vector(context, 2, "size");
  const Shape input =
      WithAxisPerEntry(WithAxisPerEntry(context.shape(0), context.shape(1).dim(0), "begin"),
                       context.shape(2).dim(0), "size");
  Shape& output = context.output_shape(0) = KeepOnlyRank(input);
  for (int axis = 0; axis < input.rank(); ++axis) {
    const int64_t begin = begins[axis].value_or(0), size = sizes[axis].value_or(-1);
    const int64_t room = (input[axis] < 0 ? INT64_MAX : input[axis]) - std::max<int64_t>(begin, 0);
    RF_REQUIRE(begin >= 0 && size >= -1 && room >= 0 && size <= room, "the slice with begin ",
               begins, " and size ", sizes, " does not fit in the shape ", input);
    output[axis] = sizes[axis] == -1 && begins[axis] && input[axis] >= 0 ? room : size;
  }
}

void SliceGrad(GradContext& context) {
  const Value before = Cast(context.input(1), kSizeType);
  const Value after =
      context.ShapeOfInput(0, kSizeType) - context.ShapeOfOutput(0, kSizeType) - before;
  context.set(0, Call("Pad", {context.grad(), Call("Pack", {before, after}, {{"axis", 1}})}));
}

// Each of these ops has the subscript as its inputs 1 to 3.
OpDef& StridedOp(std::string_view head, std::string_view tail, std::string_view outputs) {
  return Op(StrCat(head, ", begin: Index, end: Index, strides: Index", tail,
                   "; begin_mask: int = 0, end_mask: int = 0, ellipsis_mask: int = 0,"
                   " new_axis_mask: int = 0, shrink_axis_mask: int = 0)",
                   outputs))
      .Types("Index", kIndices);
}

constexpr Saved kSaveSubscript = SaveInput(1) | SaveInput(2) | SaveInput(3);

// Applies another strided op with the subscript of the one being differentiated.
Value WithSameSubscript(const GradContext& context, std::string_view op, const Value& first,
                        const Value& last = {}) {
  const DType dtype = op == "StridedSliceGrad" ? first.dtype() : context.input_dtype(1);
  Values inputs{first};
  for (int i = 1; i <= 3; ++i) inputs.push_back(Cast(context.input(i), dtype));
  if (last) inputs.push_back(last);
  return Call(op, inputs,
              CopyAttrs(context, {"begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask",
                                  "shrink_axis_mask"}));
}

void StridedSliceGrad(GradContext& context) {
  const bool narrow =
      context.input_dtype(1) == DType::kInt32 && context.input_shape(0).num_elements() <= INT32_MAX;
  const Value shape = context.ShapeOfInput(0, narrow ? DType::kInt32 : DType::kInt64);
  context.set(0, WithSameSubscript(context, "StridedSliceGrad", shape, context.grad()));
}

void SpreadShape(ShapeContext& context) {
  context.set_output_shape(0, context.ShapeInput(0));
  MergeShapes(SelectStrided(context, context.output_shape(0)).shape, context.shape(4),
              "the shapes of the slice and of dy");
}

// Checks that input 4 broadcasts to the selected part of `shape`. It may have further leading
// axes of size 1.
Selection SelectForWriting(const ShapeContext& context, const Shape& shape) {
  Selection selection = SelectStrided(context, shape);
  const Shape &value = context.shape(4), &part = selection.shape;
  for (int from_end = 1; part.has_rank() && from_end <= value.rank(); ++from_end) {
    const int64_t size = value.dim(-from_end);
    RF_REQUIRE(size == 1 || Compatible(size, from_end <= part.rank() ? part.dim(-from_end) : 1),
               "a value of shape ", value, " cannot be broadcast to a slice of shape ", part);
  }
  return selection;
}

void WriteSelection(const KernelContext& context, const Tensor& target) {
  const auto [shape, layout] = SelectForWriting(context, target.shape());
  const Tensor& value = context.input(4);
  StridedCopy(shape.dims(), value, Stretched(value.shape().dims(), shape.rank()), target, layout);
}

void SpreadCpu(KernelContext& context) {
  FillZeros(context.output());
  WriteSelection(context, context.output());
}

void UpdateCpu(KernelContext& context) {
  const Tensor& input = context.input(0);
  CopyElements(input.dtype(), input.data(), context.output().mutable_data(), input.size());
  WriteSelection(context, context.output());
}

void UpdateGrad(GradContext& context) {
  const Value grad = context.grad();
  if (context.needs(0)) {
    context.set(
        0, WithSameSubscript(context, "TensorStridedSliceUpdate", grad, Scalar(grad.dtype(), 0)));
  }
  if (!context.needs(4)) return;
  const Value part = WithSameSubscript(context, "StridedSlice", grad);
  const Value shape = context.ShapeOfInput(4, kSizeType);
  const Value wide = Call("BroadcastArgs", {shape, ShapeOf(part, kSizeType)});
  const Value axes = Apply("BroadcastGradientArgs", {shape, wide})[0];
  context.set(4, Reshape(Call("Sum", {Reshape(part, wide), axes}), shape));
}

void AssignCpu(KernelContext& context) {
  Variable::From(context.input(0)).Update([&](const Tensor& value) {
    WriteSelection(context, value);
  });
}

}  // namespace

RF_OP_FAMILY(SliceOps) {
  Op("Slice(input: T, begin: Index, size: Index) -> output: T")
      .Types("Index", kIndices)
      .Traits(kRearranges)
      .Shape(SliceShape)
      .Cpu([](KernelContext& context) {
        ReadBox(context, BoxAt(context.shape(0).dims(), context.input(1).ToInts()));
      })
      .Grad(SliceGrad, SaveInput(1))
      .Batch(BatchSlice);

  StridedOp("StridedSlice(input: T", "", " -> output: T")
      .Types("Index", kIndices | DType::kInt16)
      .Traits(kRearranges)
      .Shape([](ShapeContext& context) {
        context.set_output_shape(0, SelectStrided(context, context.shape(0)).shape);
      })
      .Cpu([](KernelContext& context) {
        ReadBox(context, SelectStrided(context, context.shape(0)).layout);
      })
      .Grad(StridedSliceGrad, kSaveSubscript)
      .Batch(BatchStridedSlice);

  StridedOp("StridedSliceGrad(shape: Index", ", dy: T", " -> output: T")
      .Types("T", kPlainData | DType::kString)
      .Shape(SpreadShape)
      .Cpu(SpreadCpu)
      .Grad(
          [](GradContext& context) {
            context.set(4, WithSameSubscript(context, "StridedSlice", context.grad()));
          },
          kSaveSubscript)
      .Batch(BatchStridedSliceGrad);

  StridedOp("TensorStridedSliceUpdate(input: T", ", value: T", " -> output: T")
      .Shape([](ShapeContext& context) {
        SelectForWriting(context, context.shape(0));
        SameShapeAsInput(context);
      })
      .Cpu(UpdateCpu)
      .Grad(UpdateGrad, kSaveSubscript);

  StridedOp("ResourceStridedSliceAssign(ref: resource", ", value: T", "")
      .Traits(kStateful)
      .Shape([](ShapeContext& context) {
        SelectForWriting(context, VariableShape(context, context.dtype(4)));
      })
      .Cpu(AssignCpu)
      .NoGrad();
}

}  // namespace rillflow
