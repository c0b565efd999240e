// A sparse tensor as three strings or variants, so that it can be stacked like a dense one.
#include <algorithm>

#include "tensorflow/core/formats/tensor_proto.h"
#include "tensorflow/core/ops/checks/checks.h"
#include "tensorflow/core/ops/sparse/boxed_tensor.h"
#include "tensorflow/core/ops/sparse/family.h"

namespace rillflow::sparse {
namespace {

constexpr DTypeSet kEncodings = DType::kString | DType::kVariant;
// Freeing a box in a box recurses, so boxes hold no variants.
constexpr DTypeSet kBoxable = kPlainData | DType::kString;

void Encode(const Entries& entries, const Tensor& output, int64_t row) {
  int64_t next = 3 * row;
  for (const Tensor& part : {entries.indices, entries.values, AsVector(entries.shape)}) {
    if (output.dtype() == DType::kString) {
      output.mutable_data<std::string>()[next++] = SerializeTensor(part);
    } else {
      output.mutable_data<Ref<Object>>()[next++] = MakeRef<BoxedTensor>(part);
    }
  }
}

Tensor DecodePart(const Tensor& encoded, int64_t i, DType dtype, int rank) {
  const Tensor part = encoded.dtype() == DType::kString
                          ? ParseTensor(encoded.data<std::string>()[i])
                          : encoded.View(i, {}).object<BoxedTensor>("a serialized tensor").tensor;
  RF_REQUIRE(part.dtype() == dtype && part.rank() == rank, "part ", i % 3, " of sparse tensor ",
             i / 3, " must have dtype ", dtype, " and rank ", rank, ", but is ", part);
  return part;
}

Entries Decode(const Tensor& encoded, int64_t row, DType dtype) {
  const Entries entries{DecodePart(encoded, 3 * row, DType::kInt64, 2),
                        DecodePart(encoded, 3 * row + 1, dtype, 1),
                        ReadSizes(DecodePart(encoded, 3 * row + 2, DType::kInt64, 1))};
  RF_REQUIRE(entries.indices.shape() == Shape({entries.values.size(), entries.rank()}),
             "the parts of sparse tensor ", row, " do not fit together: indices ", entries.indices,
             ", values ", entries.values, " and dense shape ", Bracketed(entries.shape));
  return entries;
}

void SerializeManyShape(ShapeContext& context) {
  RF_REQUIRE(CheckParts(context).rank != 0, "the sparse tensor must have rows, but is a scalar");
  context.set_output_shape(0, {context.ShapeInput(2, "sparse_shape").dim(0), 3});
}

void SerializeManyCpu(KernelContext& context) {
  const Entries entries = ReadEntries(context).RequireInBounds();
  RequireRoom(entries.shape[0], 3 * kBytesPerHeldTensor);
  const Tensor& output = context.output();
  const Positions order = SortedOrder(entries.indices, FirstColumns(1));
  const Dims shape(IntSpan(entries.shape).subspan(1));
  for (int64_t row = 0, end = 0; row < entries.shape[0]; ++row) {
    const int64_t begin = end;
    while (end < entries.size() && entries[order[end]][0] == row) ++end;
    const IntSpan members = IntSpan(order).subspan(begin, end - begin);
    const Tensor indices(DType::kInt64, {end - begin, shape.size()});
    int64_t* next = indices.mutable_data<int64_t>();
    for (int64_t i : members) next = std::ranges::copy(entries[i].subspan(1), next).out;
    Encode({indices, TakeRows(entries.values, members), shape}, output, row);
  }
}

void DeserializeShape(ShapeContext& context) {
  RequireMinRank(context.shape(0), 1, "serialized_sparse");
  RF_REQUIRE(Compatible(context.shape(0).dim(-1), 3),
             "the last axis of serialized_sparse must have size 3, but its shape is ",
             context.shape(0));
  SetPartShapes(context, {});
}

// Stacks the tensors along the leading axes of the input, in a shape that holds the largest.
void DeserializeCpu(KernelContext& context) {
  const Tensor& encoded = context.input(0);
  RF_REQUIRE(encoded.size() > 0, "there must be at least one serialized tensor");
  Dims shape = encoded.shape().Slice(0, -1).dims();
  const Dims strides = Strides(shape);
  const int added = shape.size();
  std::vector<Entries> parts;
  std::vector<Tensor> values;
  for (int64_t row = 0; row < encoded.size() / 3; ++row) {
    const Entries& part = parts.emplace_back(Decode(encoded, row, context.output_dtype(1)));
    if (row == 0) shape.append(part.shape);
    RF_REQUIRE(added + part.rank() == shape.size(), "the ranks must be equal, but sparse tensor ",
               row, " has rank ", part.rank(), " and the first ", parts[0].rank());
    for (int axis = 0; axis < part.rank(); ++axis) {
      shape[added + axis] = std::max(shape[added + axis], part.shape[axis]);
    }
    values.push_back(part.values);
  }
  if (added == 0) return WriteEntries(context, parts[0]);
  const Tensor joined = JoinRows(values), indices(DType::kInt64, {joined.size(), shape.size()});
  int64_t* next = indices.mutable_data<int64_t>();
  for (size_t row = 0; row < parts.size(); ++row) {
    Dims prefix(added);
    for (int axis = 0; axis < added; ++axis) prefix[axis] = row / strides[axis] % shape[axis];
    for (int64_t i = 0; i < parts[row].size(); ++i) {
      next = std::ranges::copy(parts[row][i], std::ranges::copy(prefix, next).out).out;
    }
  }
  WriteEntries(context, {indices, joined, shape});
}

OpDef& Serializer(std::string_view name) {
  return Op(StrCat(name,
                   "(sparse_indices: int64, sparse_values: T, sparse_shape: int64;"
                   " out_type: type = string) -> serialized_sparse: out_type"))
      .Types("T", kBoxable)
      .Types("out_type", kEncodings);
}

OpDef& Deserializer(std::string_view name, std::string_view encoding) {
  return Op(StrCat(name, "(serialized_sparse: ", encoding,
                   "; dtype: type) -> sparse_indices: int64, sparse_values: dtype,"
                   " sparse_shape: int64"))
      .Cpu(DeserializeCpu);
}

RF_OP_FAMILY(SparseSerialization) {
  Serializer("SerializeSparse")
      .Shape([](ShapeContext& context) {
        CheckParts(context);
        context.set_output_shape(0, {3});
      })
      .Cpu([](KernelContext& context) { Encode(ReadEntries(context), context.output(), 0); });
  Serializer("SerializeManySparse").Shape(SerializeManyShape).Cpu(SerializeManyCpu);
  Deserializer("DeserializeSparse", "Tserialized")
      .Types("Tserialized", kEncodings)
      .Shape(DeserializeShape);
  Deserializer("DeserializeManySparse", "string").Shape([](ShapeContext& context) {
    WithRank(context.shape(0), 2, "serialized_sparse");
    DeserializeShape(context);
  });
}

}  // namespace
}  // namespace rillflow::sparse
