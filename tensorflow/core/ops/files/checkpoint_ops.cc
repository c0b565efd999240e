// Saving tensors to checkpoints, and reading them back.
#include <algorithm>

#include "tensorflow/core/formats/checkpoint/bundle_reader.h"
#include "tensorflow/core/formats/checkpoint/bundle_writer.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/variable.h"

namespace rillflow {
namespace {

std::span<const std::string> Strings(const Tensor& tensor) {
  return {tensor.data<std::string>(), static_cast<size_t>(tensor.size())};
}

const std::string& Prefix(KernelContext& context) { return Strings(context.input(0))[0]; }

void RequireOneForEach(ShapeContext& context, int input, int count, std::string_view what) {
  const int64_t size = WithRank(context.shape(input), 1, what)[0];
  RF_REQUIRE(size == kUnknownDim || size == count, what, " must have one element for each of the ",
             count, " tensors, but has ", size);
}

void RequireNames(ShapeContext& context, int count) {
  WithRank(context.shape(0), 0, "prefix");
  RequireOneForEach(context, 1, count, "tensor_names");
}

void RequireNamesAndSlices(ShapeContext& context, int count) {
  RequireNames(context, count);
  RequireOneForEach(context, 2, count, "shape_and_slices");
}

void SaveShape(ShapeContext& context) { RequireNamesAndSlices(context, context.num_inputs() - 3); }

void SaveCpu(KernelContext& context) {
  BundleWriter writer(Prefix(context));
  for (int i = 0; i + 3 < context.num_inputs(); ++i) {
    writer.Add(Strings(context.input(1))[i], context.input(i + 3),
               TensorSlice::Parse(Strings(context.input(2))[i]));
  }
  writer.Finish();
}

void RestoreShape(ShapeContext& context) {
  RequireNamesAndSlices(context, context.num_outputs());
  const Tensor* slices = context.constant(2);
  for (int i = 0; slices && i < context.num_outputs(); ++i) {
    if (const auto slice = TensorSlice::Parse(Strings(*slices)[i])) {
      context.set_output_shape(i, slice->shape());
    }
  }
}

void RequireDType(const BundleReader& reader, const std::string& name, DType wanted) {
  RF_REQUIRE(reader.dtype(name) == wanted, "'", name, "' is ", reader.dtype(name),
             " in the checkpoint, but ", wanted, " is expected");
}

void RestoreCpu(KernelContext& context) {
  BundleReader reader(Prefix(context));
  for (int i = 0; i < context.num_outputs(); ++i) {
    const std::string& name = Strings(context.input(1))[i];
    RequireDType(reader, name, context.output_dtype(i));
    const auto slice = TensorSlice::Parse(Strings(context.input(2))[i]);
    context.set_output(i, slice ? reader.Read(name, *slice) : reader.Read(name));
  }
}

void RestoreVariablesShape(ShapeContext& context) {
  RequireNames(context, context.num_inputs() - 2);
}

// The first pass checks everything, and the second writes. So a failure changes no variable, and
// yet no more than a few megabytes are held twice.
void RestoreVariablesCpu(KernelContext& context) {
  BundleReader reader(Prefix(context));
  const std::span<const std::string> names = Strings(context.input(1));
  const bool assigns = context.attr("assign").as_bool();
  std::vector<Tensor> held(names.size());
  int64_t room = 16 << 20;
  for (size_t i = 0; i < names.size(); ++i) {
    const Variable& variable = Variable::From(context.input(i + 2));
    const BundleEntry& entry = reader.Find(names[i]);
    RequireDType(reader, names[i], variable.type().dtype);
    RF_REQUIRE(Compatible(variable.type().shape, entry.shape), "'", names[i], "' has the shape ",
               entry.shape, " in the checkpoint, but its variable has ", variable.type().shape);
    if (!context.attr("verify").as_bool()) continue;
    if (assigns && (!variable.is_initialized() || (entry.slices.empty() && entry.size <= room))) {
      held[i] = reader.Read(names[i]);
      room -= entry.size;
    } else {
      reader.Verify(names[i]);
    }
  }
  for (size_t i = 0; assigns && i < names.size(); ++i) {
    Variable& variable = Variable::From(context.input(i + 2));
    if (held[i]) {
      variable.Assign(std::exchange(held[i], {}));
    } else if (variable.is_initialized() && variable.type().shape.is_fully_defined() &&
               reader.CanReadInPlace(names[i])) {
      variable.Rewrite([&](const Tensor&, const Tensor& to) { reader.ReadInto(names[i], to); });
    } else {
      variable.Assign(reader.Read(names[i]));
    }
  }
}

void ListShape(ShapeContext& context) {
  WithRank(context.shape(0), 0, "prefix");
  for (int i = 0; i < 2; ++i) context.set_output_shape(i, {kUnknownDim});
}

void ListCpu(KernelContext& context) {
  const BundleIndex index = BundleIndex::Read(Prefix(context));
  std::vector<std::string> names;
  Dims types;
  for (const auto& [name, entry] : index.entries) {
    if (name[0] == '\0') continue;
    names.push_back(name);
    types.push_back(entry.dtype_number);
    types.push_back(entry.shape.rank());
    for (const int64_t size : entry.shape.dims()) types.push_back(size);
  }
  std::ranges::move(names,
                    context.AllocateOutput(0, {std::ssize(names)}).mutable_data<std::string>());
  context.set_output(1, Tensor::Ints(types, DType::kInt64));
}

void MergeShape(ShapeContext& context) {
  WithRank(context.shape(0), 1, "checkpoint_prefixes");
  WithRank(context.shape(1), 0, "destination_prefix");
}

void MergeCpu(KernelContext& context) {
  std::vector<std::string> parts;
  for (const std::string& part : Strings(context.input(0))) {
    if (!context.attr("allow_missing_files").as_bool() || files::Exists(IndexPath(part))) {
      parts.push_back(part);
    }
  }
  RF_REQUIRE(!parts.empty(), "there are no checkpoints to merge");
  MergeBundles(parts, Strings(context.input(1))[0]);
  if (!context.attr("delete_old_dirs").as_bool()) return;
  for (const std::string& part : parts) {
    const std::string directory = files::DirectoryOf(part);
    if (files::IsDirectory(directory) && files::List(directory).empty())
      files::RemoveTree(directory);
  }
}

void ShardNameShape(ShapeContext& context) {
  for (int i = 0; i < context.num_inputs(); ++i) WithRank(context.shape(i), 0, "each input");
  ScalarOutputs(context);
}

void ShardNameCpu(KernelContext& context) {
  const bool is_pattern = context.num_inputs() == 2;
  std::string suffix = ShardSuffix(is_pattern ? 0 : context.input(1).IntAt(0),
                                   context.input(context.num_inputs() - 1).IntAt(0));
  if (is_pattern) suffix.replace(1, 5, "?????");
  *context.output().mutable_data<std::string>() = Prefix(context) + suffix;
}

RF_OP_FAMILY(Checkpoints) {
  constexpr uint32_t kWrites = kStateful | kDoesIo | kMayBlock;
  Op("SaveV2(prefix: string, tensor_names: string, shape_and_slices: string, tensors: *dtypes)")
      .Traits(kWrites)
      .Shape(SaveShape)
      .Cpu(SaveCpu)
      .NoGrad();
  Op("RestoreV2(prefix: string, tensor_names: string, shape_and_slices: string; "
     "dtypes: list(type)) -> tensors: *dtypes")
      .Traits(kWrites | kOnlyReads)
      .Shape(RestoreShape)
      .Cpu(RestoreCpu)
      .NoGrad();
  Op("MergeV2Checkpoints(checkpoint_prefixes: string, destination_prefix: string; "
     "delete_old_dirs: bool = true, allow_missing_files: bool = false)")
      .Traits(kWrites)
      .Shape(MergeShape)
      .Cpu(MergeCpu)
      .NoGrad();
  Op("ShardedFilename(basename: string, shard: int32, num_shards: int32) -> filename: string")
      .Shape(ShardNameShape)
      .Cpu(ShardNameCpu)
      .NoGrad();
  Op("ShardedFilespec(basename: string, num_shards: int32) -> filename: string")
      .Shape(ShardNameShape)
      .Cpu(ShardNameCpu)
      .NoGrad();
  Op("_RestoreVariables(prefix: string, tensor_names: string, variables: N * resource; "
     "verify: bool = true, assign: bool = true)")
      .Traits(kWrites)
      .Shape(RestoreVariablesShape)
      .Cpu(RestoreVariablesCpu)
      .NoGrad();
  // `types` holds each tensor's dtype number, rank and sizes.
  Op("_ListCheckpoint(prefix: string) -> names: string, types: int64")
      .Traits(kWrites | kOnlyReads)
      .Shape(ListShape)
      .Cpu(ListCpu)
      .NoGrad();
}

}  // namespace
}  // namespace rillflow
