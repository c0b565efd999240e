// Fourier transforms over the last one, two or three axes, or over axes that an input names.
#include <algorithm>
#include <cstring>

#include "tensorflow/core/batching/rules.h"
#include "tensorflow/core/kernels/cpu/fourier/fourier.h"
#include "tensorflow/core/platform/thread_pool.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {
namespace {

// The inputs are the data, then the lengths of a real or N-D transform, then the axes of an N-D.
struct Transform {
  std::string name() const {
    constexpr std::string_view kSuffixes[] = {"ND", "", "2D", "3D"};
    return StrCat(is_inverse ? "I" : "", is_real ? "R" : "", "FFT", kSuffixes[rank]);
  }
  bool has_lengths() const { return is_real || rank == 0; }

  // Zero for any.
  int rank;
  bool is_real;
  bool is_inverse;
};

// Empty if they are unknown.
Dims TransformedAxes(const Transform& transform, const ShapeContext& context) {
  const Shape& input = context.shape(0);
  RequireMinRank(input, std::max(transform.rank, 1), "the input");
  Dims axes;
  if (!input.has_rank()) return axes;
  for (int axis = input.rank() - transform.rank; axis < input.rank(); ++axis) axes.push_back(axis);
  if (transform.rank > 0 || !context.constant(2)) return axes;
  RF_REQUIRE(context.shape(2).rank() == 1 && context.shape(2)[0] > 0,
             "axes must be a vector that is not empty, but has shape ", context.shape(2));
  for (int64_t given : context.constant(2)->ToInts()) {
    const int axis = CanonicalAxis(given, input.rank());
    RF_REQUIRE(std::ranges::count(axes, axis) == 0, "the axis ", axis, " is repeated");
    axes.push_back(axis);
  }
  return axes;
}

int64_t BinsOf(int64_t length) { return length > 0 ? length / 2 + 1 : length; }

void TransformShape(const Transform& transform, ShapeContext& context) {
  RF_REQUIRE(RealDType(context.dtype(0)) == RealDType(context.output_dtype(0)), "an input of ",
             context.dtype(0), " cannot give ", context.output_dtype(0));
  const Dims axes = TransformedAxes(transform, context);
  if (!transform.has_lengths()) return SameShapeAsInput(context);
  Shape shape = context.shape(0);
  if (axes.empty()) {
    if (shape.has_rank()) context.set_output_shape(0, Shape::UnknownDims(shape.rank()));
    return;
  }
  RF_REQUIRE(Compatible(context.shape(1), {static_cast<int64_t>(axes.size())}),
             "fft_length must have shape [", axes.size(), "], but has shape ", context.shape(1));
  const Shape lengths = context.ShapeInput(1, "fft_length");
  for (int i = 0; i < axes.size(); ++i) shape[axes[i]] = lengths.dim(i);
  if (transform.is_real && !transform.is_inverse) shape[axes.back()] = BinsOf(lengths.dim(-1));
  context.set_output_shape(0, shape);
}

// Cut or padded with zeros to a length along one axis.
Tensor WithLength(const Tensor& tensor, int axis, int64_t length) {
  if (tensor.dim(axis) == length) return tensor;
  Shape shape = tensor.shape();
  shape[axis] = length;
  const Tensor result(tensor.dtype(), shape);
  const int64_t step = shape.Slice(axis + 1).num_elements() * DTypeSize(tensor.dtype());
  const int64_t kept = std::min(length, tensor.dim(axis)) * step, bytes = length * step;
  if (bytes == 0) return result;
  ParallelFor(result.bytes() / bytes, GrainForCost(bytes / 4), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      char* row = result.mutable_data<char>() + i * bytes;
      std::copy_n(tensor.data<char>() + i * tensor.dim(axis) * step, kept, row);
      std::memset(row + kept, 0, bytes - kept);
    }
  });
  return result;
}

void TransformCpu(const Transform& transform, KernelContext& context) {
  const Tensor& output = context.output();
  if (output.size() == 0) return;
  Dims axes = TransformedAxes(transform, context);
  Tensor input = context.input(0);
  for (int i = 0; transform.has_lengths() && i < axes.size(); ++i) {
    const int64_t length = context.input(1).IntAt(i);
    const bool is_bins = transform.is_real && transform.is_inverse && i + 1 == axes.size();
    input = WithLength(input, axes[i], is_bins ? BinsOf(length) : length);
  }
  const int last = axes.back();
  if (transform.is_real) axes.pop_back();
  if (transform.is_real && !transform.is_inverse) {
    cpu::RealFourier(input, last, output);
    input = output;
  }
  const bool ends_real = transform.is_real && transform.is_inverse;
  const Tensor target = ends_real && !axes.empty() ? Tensor(input.dtype(), input.shape()) : output;
  for (int64_t axis : axes) {
    cpu::Fourier(input, axis, transform.is_inverse, target);
    input = target;
  }
  if (ends_real) cpu::InverseRealFourier(input, last, output);
}

// Cut or padded with zeros to a shape.
Value WithShape(const Value& x, const Value& shape) {
  const Value kept = Call("Minimum", {ShapeOf(x), shape}), zeros = ZerosLike(shape);
  const Value paddings = Call("Pack", {zeros, shape - kept}, {{"axis", 1}});
  return Call("Pad", {Call("Slice", {x, zeros, kept}), paddings});
}

Value Range(const Value& begin, const Value& end) { return Call("Range", {begin, end, Int(1)}); }
Value Take(const Value& vector, const Value& at) { return Call("GatherV2", {vector, at, Int(0)}); }

// How often each bin stands in the whole spectrum, shaped to broadcast along `axis`.
Value Multiplicities(const Value& length, const Value& axis, const Value& rank, DType dtype) {
  const Value bins = Range(Int(0), Call("FloorDiv", {length, Int(2)}) + 1);
  const Value is_paired = Call("NotEqual", {Call("FloorMod", {bins * 2, length}), Int(0)});
  const Value is_axis = Call("Equal", {Range(Int(0), rank), axis});
  return Reshape(Cast(is_paired, dtype) + 1, Call("SelectV2", {is_axis, Int(-1), Int(1)}));
}

void TransformGrad(const Transform& transform, GradContext& context) {
  const Value input_shape = context.ShapeOfInput(0), rank = RankOf(context.grad());
  const Value axes = transform.rank ? Range(rank - transform.rank, rank)
                                    : Call("FloorMod", {context.input(2), rank});
  const Value lengths = transform.has_lengths() ? context.input(1) : Take(input_shape, axes);
  const DType dtype = context.input_dtype(0);
  const Value count = Cast(Call("Prod", {Cast(lengths, DType::kFloat64), Int(0)}), dtype);
  // The adjoint of a real forward transform is the real part of a complex one.
  const Transform adjoint = {transform.rank, transform.is_real && transform.is_inverse,
                             !transform.is_inverse};
  Values inputs = {context.grad()};
  if (adjoint.has_lengths()) inputs.push_back(lengths);
  if (transform.rank == 0) inputs.push_back(axes);
  if (transform.has_lengths() && !adjoint.has_lengths()) {
    const Value batch = Take(input_shape, Range(Int(0), rank - transform.rank));
    inputs[0] = WithShape(inputs[0], Concat({batch, lengths}));
  }
  Value result =
      Call(adjoint.name(), inputs, adjoint.is_real ? Attrs{{"Tcomplex", dtype}} : Attrs{});
  if (adjoint.is_real) {
    const Value last = SizeOf(axes, 0) - 1;
    result = result * Multiplicities(Take(lengths, last), Take(axes, last), rank, dtype);
  } else if (transform.is_real) {
    result = Call("Real", {result}, {{"Tout", dtype}});
  }
  result = transform.is_inverse ? result / count : result * count;
  const bool fits = result.shape().is_fully_defined() && result.shape() == context.input_shape(0);
  context.set(0, fits || !transform.has_lengths() ? result : WithShape(result, input_shape));
}

void Define(const Transform& transform) {
  const bool takes_real = transform.is_real && !transform.is_inverse;
  const bool gives_real = transform.is_real && transform.is_inverse;
  OpDef& op = Op(StrCat(transform.name(), "(input: ", takes_real ? "Treal" : "Tcomplex",
                        transform.has_lengths() ? ", fft_length: int32" : "",
                        transform.rank ? "" : ", axes: int32",
                        takes_real   ? "; Tcomplex: type = complex64"
                        : gives_real ? "; Treal: type = float32"
                                     : "",
                        ") -> output: ", gives_real ? "Treal" : "Tcomplex"));
  if (transform.is_real) op.Types("Treal", kFullFloats);
  if (transform.rank) op.Batch(BatchLeadingAxes());
  op.Types("Tcomplex", kComplex)
      .Shape([transform](ShapeContext& context) { TransformShape(transform, context); })
      .Cpu([transform](KernelContext& context) { TransformCpu(transform, context); })
      .Grad([transform](GradContext& context) { TransformGrad(transform, context); },
            SaveInput(1) | SaveInput(2));
}

RF_OP_FAMILY(Fourier) {
  for (int rank = 0; rank <= 3; ++rank) {
    for (bool is_real : {false, true}) {
      for (bool is_inverse : {false, true}) Define({rank, is_real, is_inverse});
    }
  }
}

}  // namespace
}  // namespace rillflow
