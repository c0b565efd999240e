#include "tensorflow/core/ops/array/family.h"

namespace rillflow {
namespace {

Value SliceAt(const Value& sizes, const Value& count, std::string_view open_side) {
  const Value bound = Reshape(Cast(count, kSizeType), {1});
  return Call("StridedSlice", {sizes, bound, bound, Ints({1}, kSizeType)}, {{open_side, 1}});
}

}  // namespace

PartialInts PartialInts::Vector(const ShapeContext& context, int input, std::string_view what) {
  if (context.shape(input).rank() != 1) WithRank(context.shape(input), 1, what);
  return PartialInts(context, input);
}

int64_t PartialInts::Size(int i, std::string_view what) const {
  const std::optional<int64_t> size = (*this)[i];
  RF_REQUIRE(size.value_or(0) >= 0, what, " must not be negative, but are ", *this);
  return size.value_or(kUnknownDim);
}

std::string ToString(const PartialInts& ints) {
  std::string text = "[";
  for (int i = 0; i < ints.size(); ++i) {
    text += StrCat(i > 0 ? "," : "", ints[i] ? StrCat(*ints[i]) : "?");
  }
  return text + "]";
}

std::optional<int> AxisInput(const ShapeContext& context, int input, int rank,
                             std::string_view what) {
  const std::optional<int64_t> axis = context.IntInput(input, what);
  if (!axis || rank < 0) return std::nullopt;
  return CanonicalAxis(*axis, rank, what);
}

Shape KeepOnlyRank(const Shape& shape) {
  return shape.has_rank() ? Shape::UnknownDims(shape.rank()) : shape;
}

Shape WithAxisPerEntry(const Shape& shape, int64_t count, std::string_view what) {
  RF_REQUIRE(Compatible(shape.rank(), count) && count <= kMaxRank, what,
             " must have an entry for each axis of the shape ", shape, ", but has ", count);
  return shape.has_rank() || count < 0 ? shape : Shape::UnknownDims(count);
}

Shape VariableShape(const ShapeContext& context, DType dtype) {
  const Contents contents = context.contents(0);
  if (contents.size() != 1) return Shape::UnknownRank();
  RF_REQUIRE(contents[0].dtype == dtype, "a variable of dtype ", contents[0].dtype,
             " cannot be used with dtype ", dtype);
  return contents[0].shape;
}

Shape ShapeAtCoordinates(const Shape& shape, const Shape& indices) {
  RequireMinRank(indices, 1, "indices");
  const int64_t depth = indices.dim(-1);
  if (depth < 0 || !shape.has_rank()) return Shape::UnknownRank();
  RF_REQUIRE(depth <= shape.rank(), "the last axis of indices, of shape ", indices,
             ", holds more coordinates than the shape ", shape, " has axes");
  return Concatenate(indices.Slice(0, -1), shape.Slice(depth));
}

BadIndices BadIndicesPolicy(const OpContext& context) {
  const std::string& policy = context.attr("bad_indices_policy").as_string();
  if (policy == "IGNORE") return BadIndices::kIgnore;
  if (policy.empty() || policy == "DEFAULT" || policy == "ERROR") return BadIndices::kError;
  Throw(Code::kNotFound, "bad_indices_policy must be '', 'DEFAULT', 'ERROR' or 'IGNORE', but is '",
        policy, "'");
}

Attrs CopyAttrs(const OpContext& context, std::initializer_list<std::string_view> names) {
  Attrs attrs;
  for (std::string_view name : names) {
    if (const AttrValue* given = context.attrs().Find(name)) attrs.Set(name, *given);
  }
  return attrs;
}

Value WidenIndices(const Value& indices) {
  return kIndices.contains(indices.dtype()) ? indices : Cast(indices, DType::kInt32);
}

Value CountOf(const Value& x) {
  const int64_t count = x.shape().num_elements();
  return count >= 0 ? Int(count, kSizeType) : Call("Size", {x}, {{"out_type", kSizeType}});
}

Value ProductOf(const Value& sizes) { return Call("Prod", {sizes, Ints({0})}); }
Value Head(const Value& sizes, const Value& count) { return SliceAt(sizes, count, "begin_mask"); }
Value Tail(const Value& sizes, const Value& count) { return SliceAt(sizes, count, "end_mask"); }

Value Numbered(const Value& shape) {
  return Reshape(Call("Range", {Int(0, kSizeType), ProductOf(shape), Int(1, kSizeType)}), shape);
}

}  // namespace rillflow
