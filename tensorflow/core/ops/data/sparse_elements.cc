// Sparse elements, which are three boxed tensors: making them of dense rows, and saving them.
#include "tensorflow/core/data/archive.h"
#include "tensorflow/core/ops/data/family.h"
#include "tensorflow/core/ops/sparse/boxed_tensor.h"

namespace rillflow::data {
namespace {

bool Split(const Object& object, Element& parts) {
  const auto* boxed = dynamic_cast<const BoxedTensor*>(&object);
  if (boxed) parts = {boxed->tensor};
  return boxed;
}

Ref<Object> Join(Element parts) {
  RF_REQUIRE(parts.size() == 1, "a saved sparse tensor is malformed");
  return MakeRef<BoxedTensor>(std::move(parts[0]));
}

const bool kIsRegistered = RegisterVariantCodec({"tensor", Split, Join});

struct SparseBatcher {
  bool Next(Element& batch) {
    Element rows;
    for (Element row; rows.size() < size && input.Next(row);) {
      CheckElement(row, input.components(), "an element");
      rows.push_back(std::move(row[0]));
    }
    if (rows.empty()) return false;
    const int rank = limits.rank();
    Shape shape = Concatenate({std::ssize(rows)}, limits);
    int64_t count = 0;
    for (const Tensor& row : rows) {
      RF_REQUIRE(row.rank() == rank, "an element is ", row, ", but row_shape is ", limits);
      for (int axis = 0; axis < rank; ++axis) {
        if (limits[axis] >= 0 && row.dim(axis) > limits[axis])
          Throw(Code::kDataLoss, "the element ", row, " does not fit in the row_shape ", limits);
        shape[axis + 1] = std::max(shape[axis + 1], row.dim(axis));
      }
      count += row.size();
    }
    const Tensor indices(DType::kInt64, {count, rank + 1}), values(rows[0].dtype(), {count});
    int64_t* index = indices.mutable_data<int64_t>();
    char* value = values.mutable_data<char>();
    for (int64_t number = 0; const Tensor& row : rows) {
      CopyElements(row.dtype(), row.data(), value, row.size());
      value += row.bytes();
      for (int64_t i = 0; i < row.size(); ++i, index += rank + 1) {
        index[0] = number;
        for (int64_t axis = rank, rest = i; axis > 0; rest /= row.dim(--axis))
          index[axis] = rest % row.dim(axis - 1);
      }
      ++number;
    }
    batch = {Tensor(DType::kVariant, {3})};
    Ref<Object>* box = batch[0].mutable_data<Ref<Object>>();
    for (const Tensor& part : {indices, values, Tensor::Ints(shape.dims(), DType::kInt64)})
      *box++ = MakeRef<BoxedTensor>(part);
    return true;
  }
  void Transfer(Archive& archive) { input.Transfer(archive); }

  Input input;
  int64_t size;
  const Shape& limits;
};

Stage SparseBatchOf(Given a) {
  const DatasetRef input = a.Input();
  const int64_t size = a.Int("batch_size");
  const Shape limits = a.Get("row_shape").ToInts();
  RF_REQUIRE(input->components().size() == 1, "an element must be one tensor");
  for (int64_t limit : limits.dims())
    RF_REQUIRE(limit >= -1, "row_shape must hold sizes or -1, but holds ", limit);
  return {Batch(input, {size}, false).cardinality, [=](const Settings& settings) {
            return Box(SparseBatcher{{input, settings}, size, limits});
          }};
}

RF_OP_FAMILY(SparseElements) {
  DatasetOp(
      "DenseToSparseBatchDataset(input_dataset: variant, batch_size: int64, row_shape: int64; "
      "output_types: list(type), output_shapes: list(shape)",
      SparseBatchOf);
}

}  // namespace
}  // namespace rillflow::data
