#include <algorithm>
#include <bit>

#include "tensorflow/core/kernels/cpu/elementwise/broadcast.h"
#include "tensorflow/core/kernels/cpu/elementwise/cast.h"
#include "tensorflow/core/ops/math/formula_op.h"

namespace rillflow {
namespace {

// What is known of a vector of sizes survives a cast between index types.
void CastShape(ShapeContext& context) {
  SameShapeAsInput(context);
  if (!context.is_tracing() || context.constant(0) || context.shape(0).rank() != 1) return;
  if (!kIndices.contains(context.dtype(0)) || !kIndices.contains(context.output_dtype(0))) return;
  const std::optional<Dims> known = context.PartialIntsInput(0);
  if (!known || std::ranges::count(*known, kUnknownValue) == known->size()) return;
  if (std::ranges::all_of(*known,
                          [](int64_t size) { return size == static_cast<int32_t>(size); })) {
    context.set_output_value(0, Tensor::Ints(*known, context.output_dtype(0)), /*is_partial=*/true);
  }
}

int MantissaBits(DType dtype) {
  if (kHalves.contains(dtype)) return dtype == DType::kFloat16 ? 10 : 7;
  return RealDType(dtype) == DType::kFloat32 ? 23 : 52;
}

// How many of the input's last bits are to be dropped, and not rounded.
int DroppedBits(const ShapeContext& context) {
  const DType from = context.dtype(0), to = context.output_dtype(0);
  if (!kInexact.contains(from) || !kInexact.contains(to) || kHalves.contains(from)) return 0;
  if (!context.attr("Truncate").as_bool()) return 0;
  return std::max(MantissaBits(from) - MantissaBits(to), 0);
}

template <typename T, typename Bits>
void DropBits(const Tensor& tensor, int count) {
  T* numbers = tensor.mutable_data<T>();
  for (int64_t i = 0; i < tensor.bytes() / sizeof(T); ++i) {
    if (numbers[i] != numbers[i]) continue;
    numbers[i] = std::bit_cast<T>(std::bit_cast<Bits>(numbers[i]) >> count << count);
  }
}

LoopStep FindCastLoop(const ShapeContext& context) {
  return {DroppedBits(context) ? nullptr : CastLoop(context.dtype(0), context.output_dtype(0))};
}

void CastCpu(KernelContext& context) {
  const DType from = context.dtype(0), to = context.output_dtype(0);
  if (from == to) return context.set_output(0, context.input(0));
  const Loop loop = CastLoop(from, to);
  if (!loop) Throw(Code::kUnimplemented, "Cast ", from, " to ", to, " is not supported");
  const int dropped = DroppedBits(context);
  if (dropped == 0) return RunLoop(loop, {&context.input(0)}, context.output());
  const Tensor shortened = context.input(0).Clone();
  (MantissaBits(from) == 23 ? DropBits<float, uint32_t> : DropBits<double, uint64_t>)(shortened,
                                                                                      dropped);
  RunLoop(loop, {&shortened}, context.output());
}

void CastGrad(GradContext& context) {
  if (kInexact.contains(context.input_dtype(0)) && kInexact.contains(context.output_dtype())) {
    context.set(0, Cast(context.grad(), context.input_dtype(0)));
  }
}

RF_OP_FAMILY(Casting) {
  Op("Cast(x: SrcT; DstT: type, Truncate: bool = false) -> y: DstT")
      .Shape(CastShape)
      .Cpu(CastCpu)
      .Fusible(FindCastLoop)
      .Grad(CastGrad);
}

}  // namespace
}  // namespace rillflow
