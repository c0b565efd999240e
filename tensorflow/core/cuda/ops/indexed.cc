// Gathering, scattering and sums of segments. Indices are not checked: see kernels/cuda/indexed.h.
#include <algorithm>

#include "tensorflow/core/cuda/ops/copies.h"
#include "tensorflow/core/cuda/ops/registry.h"
#include "tensorflow/core/cuda/ops/variables.h"
#include "tensorflow/core/cuda/programs/launch.h"
#include "tensorflow/core/framework/variable.h"

namespace rillflow::cuda {
namespace {

// Indices into the leading axes of a tensor, which make its rows.
struct Rows {
  bool is_supported() const {
    return kIndices.contains(indices.dtype()) && sizes.rank() > 0 &&
           sizes.rank() <= Coordinates::kMostDepth;
  }
  int64_t count() const { return indices.size() / sizes.rank(); }

  Coordinates OnGpu() {
    indices = Gpu::Current().Fetch(indices);
    Coordinates coordinates{.data = indices.data(), .depth = sizes.rank()};
    std::ranges::copy(sizes.dims(), coordinates.sizes);
    return coordinates;
  }

  Tensor indices;
  Shape sizes;
};

Rows AtCoordinates(const Tensor& indices, const Shape& shape) {
  return {indices, shape.Slice(0, indices.dim(-1))};
}

// Input 0, or its value if it is a variable. None if that is in host memory, where it may be
// because it is too large for the GPU, or if its shape was not known to the shape function.
Tensor Params(const KernelContext& context) {
  if (!kPlainData.contains(context.output_dtype(0))) return {};
  if (context.dtype(0) != DType::kResource) return Input(context, 0);
  const Tensor stored = StoredValue(context.input(0), context.output_dtype(0));
  const bool is_usable = HomeOf(stored) && context.output_shape(0).num_elements() > 0;
  return is_usable ? Gpu::Current().Fetch(stored) : Tensor();
}

bool Gather(const Tensor& params, Rows rows, int64_t batches, int64_t outer, const Tensor& output) {
  if (!rows.is_supported()) return false;
  const int64_t limit = rows.sizes.num_elements();
  const int64_t bytes = params.bytes() / (batches * outer * limit);
  const int64_t unit = AlignmentOf(params.data(), AlignmentOf(bytes, 16));
  const GatherArguments arguments{
      params.data(), output.mutable_data(),  rows.OnGpu(), batches, outer,
      limit,         rows.count() / batches, bytes / unit};
  Launch(arguments, BlocksFor(output.bytes() / unit), "indexed.h", "Gather", BytesTypeName(unit),
         rows.indices.dtype());
  return true;
}

bool GatherGpu(KernelContext& context) {
  const Tensor params = Params(context), &indices = context.input(1);
  if (!params) return false;
  const int64_t given = context.attr("batch_dims").as_int();
  const int batch = given < 0 ? given + indices.rank() : given;
  const int axis =
      context.num_inputs() > 2 ? CanonicalAxis(context.input(2).IntAt(0), params.rank()) : batch;
  const Shape& shape = params.shape();
  return Gather(params, {indices, {shape[axis]}}, shape.Slice(0, batch).num_elements(),
                shape.Slice(batch, axis).num_elements(), context.output());
}

bool GatherNdGpu(KernelContext& context) {
  const Tensor params = Params(context);
  return params &&
         Gather(params, AtCoordinates(context.input(1), params.shape()), 1, 1, context.output());
}

// How an update meets the value in its place. None overwrites it.
using Combiner = std::optional<Formula>;

bool CanScatter(const Rows& rows, DType dtype, Combiner combiner) {
  if (!rows.is_supported()) return false;
  if (!combiner) return kPlainData.contains(dtype);
  const DTypeSet atomic = *combiner == Formula::kDiv ? kFullFloats : kFullFloats | kIndices;
  return atomic.contains(dtype) && !GpuSettings::Get().is_deterministic;
}

// `updates` has a row for each index, or is a scalar.
void Scatter(const Tensor& updates, Rows rows, Combiner combiner, const Tensor& target) {
  const int64_t limit = rows.sizes.num_elements(), width = target.size() / limit;
  const Tensor dense =
      ReadBox(Gpu::Current().Fetch(updates), {0, {updates.rank() > 0}}, {rows.count() * width});
  ScatterArguments a{dense.data(), target.mutable_data(), nullptr,
                     rows.OnGpu(), rows.count(),          width};
  const DType index = rows.indices.dtype();
  if (combiner) {
    return Launch(a, BlocksFor(dense.size()), "indexed.h", "Accumulate", target.dtype(), index,
                  StrCat("Formula(", static_cast<int>(*combiner), ")"));
  }
  const Tensor writers = NewTensor(DType::kUInt64, {limit});
  FillZeros(writers);
  a.writers = writers.mutable_data<unsigned long long>();
  Launch(a, BlocksFor(a.count), "indexed.h", "FindWriters", index);
  Launch(a, BlocksFor(dense.size()), "indexed.h", "Overwrite",
         BytesTypeName(DTypeSize(target.dtype())), index);
}

// Halves are summed in float32.
bool SumRows(KernelContext& context, const Tensor& updates, const Rows& rows) {
  const DType dtype = updates.dtype(), wide = kHalves.contains(dtype) ? DType::kFloat32 : dtype;
  if (!CanScatter(rows, wide, Formula::kAdd)) return false;
  const Tensor sums = NewTensor(wide, context.output_shape(0));
  FillZeros(sums);
  Scatter(Converted(updates, wide), rows, Formula::kAdd, sums);
  context.set_output(0, Converted(sums, dtype));
  return true;
}

bool ScatterIntoTensor(KernelContext& context, Combiner combiner) {
  const Rows rows = AtCoordinates(context.input(1), context.shape(0));
  if (!CanScatter(rows, context.dtype(0), combiner)) return false;
  Gpu::Current().Copy(context.input(0), context.output());
  Scatter(context.input(2), rows, combiner, context.output());
  return true;
}

bool ScatterIntoVariable(KernelContext& context, Combiner combiner, bool has_coordinates) {
  const Tensor &indices = context.input(1), &updates = context.input(2);
  // The shape function has checked only the declared shape.
  const Shape& shape = Variable::From(context.input(0)).type().shape;
  const Rows rows = has_coordinates && indices.rank() > 1 ? AtCoordinates(indices, shape)
                                                          : Rows{indices, shape.Slice(0, 1)};
  return shape.is_fully_defined() && CanScatter(rows, updates.dtype(), combiner) &&
         RewriteVariable(context.input(0), updates.dtype(),
                         [&](const Tensor& from, const Tensor& to) {
                           Gpu::Current().Copy(from, to);
                           Scatter(updates, rows, combiner, to);
                         });
}

RF_GPU_OPS(Indexed) {
  GpuOp("GatherV2", GatherGpu).HostInputs({2});
  GpuOp("ResourceGather", GatherGpu);
  for (const char* name : {"GatherNd", "ResourceGatherNd"}) GpuOp(name, GatherNdGpu);
  GpuOp("ScatterNd", [](KernelContext& context) {
    return SumRows(context, context.input(1),
                   AtCoordinates(context.input(0), context.output_shape(0)));
  }).HostInputs({2});
  GpuOp("UnsortedSegmentSum", [](KernelContext& context) {
    return SumRows(context, context.input(0), {context.input(1), {context.output_shape(0)[0]}});
  }).HostInputs({2});

  using enum Formula;
  const std::pair<const char*, Combiner> combiners[] = {
      {"Update", std::nullopt}, {"Add", kAdd}, {"Sub", kSub}, {"Min", kMinimum},
      {"Max", kMaximum},        {"Mul", kMul}, {"Div", kDiv}};
  for (const auto& [name, combiner] : combiners) {
    using std::placeholders::_1;
    GpuOp(StrCat("ResourceScatter", name), std::bind(ScatterIntoVariable, _1, combiner, false));
    if (combiner == kMul || combiner == kDiv) continue;
    GpuOp(StrCat("ResourceScatterNd", name), std::bind(ScatterIntoVariable, _1, combiner, true));
    GpuOp(StrCat("TensorScatter", name), std::bind(ScatterIntoTensor, _1, combiner));
  }
}

}  // namespace
}  // namespace rillflow::cuda
