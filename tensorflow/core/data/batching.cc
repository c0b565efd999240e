// Stages that stack elements, and take stacks apart.
#include <algorithm>
#include <cstring>

#include "tensorflow/core/data/archive.h"
#include "tensorflow/core/data/stages.h"

namespace rillflow::data {
namespace {

// Like CopyElements, but it takes the strings of a tensor that nobody else holds.
void MoveElements(const Tensor& from, int64_t first, int64_t count, const Tensor& to,
                  int64_t offset) {
  const DType dtype = from.dtype();
  const int64_t size = DTypeSize(dtype);
  char* source = from.mutable_data<char>() + first * size;
  char* target = to.mutable_data<char>() + offset * size;
  if (kPlainData.contains(dtype)) {
    std::memcpy(target, source, count * size);
  } else if (dtype == DType::kString && from.is_unshared()) {
    auto* strings = reinterpret_cast<std::string*>(source);
    std::move(strings, strings + count, reinterpret_cast<std::string*>(target));
  } else {
    CopyElements(dtype, source, target, count);
  }
}

// Gives each tensor room for `rows`, keeping the first `kept`.
void Reallocate(Element& stack, int64_t kept, int64_t rows) {
  for (Tensor& tensor : stack) {
    Shape shape = tensor.shape();
    shape[0] = rows;
    Tensor resized(tensor.dtype(), std::move(shape));
    MoveElements(tensor, 0, tensor.size() / tensor.dim(0) * kept, resized, 0);
    tensor = std::move(resized);
  }
}

// Rows are copied as they arrive, while they are in the cache, and their memory is used again.
struct Batcher {
  bool Next(Element& batch) {
    const int64_t size = sizes[turn];
    int64_t count = 0, room = 0;
    std::string mismatch;
    for (; count < size && input.Next(row); ++count) {
      if (count == 0) room = Allocate(batch, size);
      if (count == room) Reallocate(batch, count, room = room > size / 2 ? size : 2 * room);
      RF_REQUIRE(row.size() == batch.size(), "elements differ in their number of components");
      for (int i = 0; i < row.size(); ++i) {
        if (Fits(row[i], batch[i])) [[likely]] {
          MoveElements(row[i], 0, row[i].size(), batch[i], count * row[i].size());
        } else if (mismatch.empty()) {
          mismatch =
              StrCat("Cannot batch tensors with different shapes in component ", i,
                     ". First element had shape ", batch[i].shape().Slice(1), " and element ",
                     count, " had shape ", row[i].shape(), ". Use padded_batch or ragged_batch");
        }
      }
    }
    row.clear();
    turn = (turn + 1) % sizes.size();
    if (count == 0 || (count < size && drops_remainder)) return false;
    RF_REQUIRE(mismatch.empty(), mismatch);
    if (count < room) Reallocate(batch, count, count);
    return true;
  }

  void Transfer(Archive& archive) {
    archive.Number(turn, 0, sizes.size() - 1);
    input.Transfer(archive);
  }

  static bool Fits(const Tensor& row, const Tensor& stack) {
    return row.dtype() == stack.dtype() &&
           std::ranges::equal(row.shape().dims(), IntSpan(stack.shape().dims()).subspan(1));
  }

  // A size far beyond the data is a common way to ask for all of it, so a large batch grows.
  int64_t Allocate(Element& batch, int64_t size) const {
    int64_t bytes = 1;
    for (const Tensor& tensor : row) bytes += tensor.bytes();
    const int64_t known = input.dataset()->cardinality();
    const int64_t likely = known > 0 ? known : std::max<int64_t>((64 << 20) / bytes, 256);
    const int64_t room = std::min(size, likely);
    batch.clear();
    for (const Tensor& tensor : row)
      batch.emplace_back(tensor.dtype(), Concatenate({room}, tensor.shape()));
    return room;
  }

  Input input;
  const Dims& sizes;
  bool drops_remainder;
  int64_t turn = 0;
  Element row;
};

// Copies `from` into the corner of the block of shape `block` at `offset`, from `axis` on.
void CopyCorner(const Tensor& from, int64_t first, const Tensor& to, int64_t offset,
                const Dims& from_strides, const Dims& to_strides, int axis) {
  if (axis == from.rank()) return MoveElements(from, first, 1, to, offset);
  if (from_strides[axis] == to_strides[axis])
    return MoveElements(from, first, from.dim(axis) * from_strides[axis], to, offset);
  for (int64_t i = 0; i < from.dim(axis); ++i) {
    CopyCorner(from, first + i * from_strides[axis], to, offset + i * to_strides[axis],
               from_strides, to_strides, axis + 1);
  }
}

Tensor PadAndStack(const std::vector<Element>& rows, int component, const Shape& wanted,
                   const Tensor& padding) {
  Shape shape = wanted;
  for (int64_t& size : shape.dims()) size = std::max<int64_t>(size, 0);
  for (const Element& row : rows) {
    const Tensor& tensor = row[component];
    RF_REQUIRE(tensor.dtype() == padding.dtype() && tensor.rank() == wanted.rank(), "component ",
               component, " is ", tensor, ", but is padded to ", padding.dtype(), wanted);
    for (int axis = 0; axis < tensor.rank(); ++axis) {
      if (wanted[axis] >= 0 && tensor.dim(axis) > wanted[axis]) {
        Throw(Code::kDataLoss,
              "Attempted to pad to a smaller size than the input element: ", tensor.shape(),
              " does not fit in ", wanted);
      }
      shape[axis] = std::max(shape[axis], tensor.dim(axis));
    }
  }
  const Tensor stack(padding.dtype(), Concatenate({std::ssize(rows)}, shape));
  if (stack.size() == 0) return stack;
  CopyElements(stack.dtype(), padding.data(), stack.mutable_data(), 1);
  for (int64_t done = 1; done < stack.size(); done *= 2) {
    CopyElements(stack.dtype(), stack.data(),
                 stack.mutable_data<char>() + done * DTypeSize(stack.dtype()),
                 std::min(done, stack.size() - done));
  }
  const Dims strides = Strides(shape.dims());
  for (int64_t offset = 0; const Element& row : rows) {
    const Tensor& tensor = row[component];
    if (tensor.size() > 0)
      CopyCorner(tensor, 0, stack, offset, Strides(tensor.shape().dims()), strides, 0);
    offset += shape.num_elements();
  }
  return stack;
}

struct Padder {
  bool Next(Element& batch) {
    std::vector<Element> rows;
    for (Element row; rows.size() < size && input.Next(row);) {
      RF_REQUIRE(row.size() == shapes.size(), "an element has ", row.size(),
                 " components, but there are ", shapes.size(), " padded shapes");
      rows.push_back(std::exchange(row, {}));
    }
    if (rows.empty() || (rows.size() < size && drops_remainder)) return false;
    batch.clear();
    for (int i = 0; i < shapes.size(); ++i)
      batch.push_back(PadAndStack(rows, i, shapes[i], paddings[i]));
    return true;
  }
  void Transfer(Archive& archive) { input.Transfer(archive); }

  Input input;
  int64_t size;
  bool drops_remainder;
  const std::vector<Shape>& shapes;
  const Element& paddings;
};

struct Unbatcher {
  bool Next(Element& row) {
    while (index == count) {
      index = count = 0;
      if (!input.Next(batch)) return false;
      count = CountRows(batch);
    }
    ViewRow(batch, index++, row);
    return true;
  }
  void Transfer(Archive& archive) {
    input.Transfer(archive);
    if (!archive.Flag(index < count)) return;
    archive.Tensors(batch, input.components());
    count = CountRows(batch);
    archive.Number(index, 0, count);
  }

  Input input;
  Element batch;
  int64_t index = 0, count = 0;
};

int64_t CountBatches(const Dataset& input, IntSpan sizes, bool drops_remainder) {
  RF_REQUIRE(!sizes.empty() && std::ranges::min(sizes) > 0,
             "Batch size must be greater than zero, but is ", StrJoin(sizes));
  const int64_t n = input.cardinality();
  if (n < 0) return n;
  if (sizes.size() > 1) return kUnknownCount;
  return drops_remainder ? n / sizes[0] : CeilingOfRatio(n, sizes[0]);
}

}  // namespace

Stage Batch(DatasetRef input, Dims sizes, bool drops_remainder) {
  return {CountBatches(*input, sizes, drops_remainder), [=](const Settings& settings) {
            return Box(Batcher{{input, settings}, sizes, drops_remainder});
          }};
}

Stage PaddedBatch(DatasetRef input, int64_t size, bool drops_remainder, std::vector<Shape> shapes,
                  Element paddings) {
  RF_REQUIRE(shapes.size() == paddings.size(), "there are ", shapes.size(), " padded shapes, but ",
             paddings.size(), " padding values");
  for (const Tensor& padding : paddings)
    RF_REQUIRE(padding.rank() == 0, "a padding value must be a scalar, but is ", padding);
  return {CountBatches(*input, {&size, 1}, drops_remainder), [=](const Settings& settings) {
            return Box(Padder{{input, settings}, size, drops_remainder, shapes, paddings});
          }};
}

Stage Unbatch(DatasetRef input) {
  int64_t rows = kUnknownDim;
  for (const TensorType& component : input->components()) {
    if (component.shape.rank() > 0) rows = std::max(rows, component.shape[0]);
  }
  int64_t n = input->cardinality();
  if (n > 0 && (rows < 0 || __builtin_mul_overflow(n, rows, &n))) n = kUnknownCount;
  return {n, [=](const Settings& settings) { return Box(Unbatcher{{input, settings}}); }};
}

}  // namespace rillflow::data
