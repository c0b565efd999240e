// Sets that lie along the last axis of dense or sparse tensors.
#include <algorithm>
#include <numeric>

#include "tensorflow/core/ops/sparse/family.h"

namespace rillflow::sparse {
namespace {

constexpr DTypeSet kMembers = kSignedIntegers | DType::kUInt8 | DType::kUInt16 | DType::kString;

// Checks the operand at input `first`, and returns its rank if that is known.
int64_t CheckSets(const ShapeContext& context, int first, bool is_sparse) {
  const int64_t rank = is_sparse ? CheckParts(context, {first}).rank : context.shape(first).rank();
  RF_REQUIRE(rank < 0 || rank >= 2, "a tensor of sets must have at least 2 axes, but has ", rank);
  return rank;
}

Entries ReadSets(const KernelContext& context, int first, bool is_sparse) {
  if (is_sparse) {
    const Entries entries = ReadEntries(context, {first}).RequireInBounds();
    return context.attr("validate_indices").as_bool() ? entries.RequireOrdered() : entries;
  }
  const Tensor& dense = context.input(first);
  const Tensor everywhere =
      Compute("Fill", {AsVector(dense.shape().dims()), Tensor::Scalar(DType::kBool, 1)});
  return {Compute("Where", {everywhere}), dense.Reshaped({dense.size()}), dense.shape().dims()};
}

// Numbers that compare as the values do.
Tensor Codes(const Tensor& values) {
  if (values.dtype() != DType::kString) return Converted(values, DType::kInt64);
  const std::string* texts = values.data<std::string>();
  Positions order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](int64_t a, int64_t b) { return texts[a] < texts[b]; });
  Tensor codes(DType::kInt64, values.shape());
  for (int64_t i = 0, code = 0; i < values.size(); ++i) {
    code += i > 0 && texts[order[i - 1]] != texts[order[i]];
    codes.mutable_data<int64_t>()[order[i]] = code;
  }
  return codes;
}

// Groups the entries that are the same member of the same set.
Groups Members(const Entries& entries) {
  const Tensor keys = entries.indices.Clone(), codes = Codes(entries.values);
  for (int64_t i = 0; i < entries.size(); ++i) {
    keys.mutable_data<int64_t>()[(i + 1) * entries.rank() - 1] = codes.data<int64_t>()[i];
  }
  return Groups(keys, FirstColumns(entries.rank()));
}

// Whether the result has a member of the first set alone, of the second alone, or of both.
struct Keeps {
  explicit Keeps(const OpContext& context) {
    std::string name = context.attr("set_operation").as_string();
    for (char& letter : name)
      letter = letter >= 'A' && letter <= 'Z' ? letter + ('a' - 'A') : letter;
    first = name == "a-b" || name == "union";
    second = name == "b-a" || name == "union";
    both = name == "intersection" || name == "union";
    RF_REQUIRE(first || second || both,
               "set_operation must be a-b, b-a, intersection or union, but is ", name);
  }
  bool first, second, both;
};

Entries Combine(const Entries& a, const Entries& b, Keeps keeps) {
  const int last = a.rank() - 1;
  RF_REQUIRE(std::ranges::equal(IntSpan(a.shape).first(last), IntSpan(b.shape).first(last)),
             "the shapes must be equal except along the last axis, but are ", Bracketed(a.shape),
             " and ", Bracketed(b.shape));
  const Entries all{JoinRows(a.indices, b.indices), JoinRows(a.values, b.values), a.shape};
  const Groups members = Members(all);
  Positions kept;
  for (int64_t i = 0; i < members.size(); ++i) {
    const bool in_a = members[i].front() < a.size(), in_b = members[i].back() >= a.size();
    if (in_a && in_b ? keeps.both : in_a ? keeps.first : keeps.second)
      kept.push_back(members[i][0]);
  }
  Entries result = all.Take(kept);
  result.shape[last] = 0;
  for (int64_t i = 0, place = 0; i < result.size(); ++i, ++place) {
    if (i > 0 && !std::ranges::equal(result[i - 1].first(last), result[i].first(last))) place = 0;
    result.indices.mutable_data<int64_t>()[i * result.rank() + last] = place;
    result.shape[last] = std::max(result.shape[last], place + 1);
  }
  return result;
}

std::string Operand(std::string_view name, bool is_sparse) {
  return is_sparse ? StrCat(name, "_indices: int64, ", name, "_values: T, ", name, "_shape: int64")
                   : StrCat(name, ": T");
}

void SetOperation(std::string_view name, bool a_is_sparse, bool b_is_sparse) {
  const int second = a_is_sparse ? 3 : 1;
  Op(StrCat(name, "SetOperation(", Operand("set1", a_is_sparse), ", ", Operand("set2", b_is_sparse),
            "; set_operation: string, validate_indices: bool = true)"
            " -> result_indices: int64, result_values: T, result_shape: int64"))
      .Types("T", kMembers)
      .Shape([=](ShapeContext& context) {
        const int64_t rank = MergeDims(CheckSets(context, 0, a_is_sparse),
                                       CheckSets(context, second, b_is_sparse), "the ranks");
        SetPartShapes(context, {.rank = rank});
      })
      .Cpu([=](KernelContext& context) {
        WriteEntries(context, Combine(ReadSets(context, 0, a_is_sparse),
                                      ReadSets(context, second, b_is_sparse), Keeps(context)));
      })
      .NoGrad();
}

void SizeShape(ShapeContext& context) {
  CheckSets(context, 0, true);
  const Shape shape = context.ShapeInput(2, "set_shape");
  if (shape.has_rank()) context.set_output_shape(0, shape.Slice(0, -1));
}

void SizeCpu(KernelContext& context) {
  const Entries entries = ReadSets(context, 0, true);
  const Tensor& output = context.output();
  const Dims strides = Strides(output.shape().dims());
  std::fill_n(output.mutable_data<int32_t>(), output.size(), 0);
  for (int64_t i : Members(entries).Leaders()) {
    ++output.mutable_data<int32_t>()[FlatPosition(entries[i], strides)];
  }
}

void ListDiffCpu(KernelContext& context) {
  const Tensor &x = context.input(0), &y = context.input(1);
  // Values are numbered as they first appear, so those of y have the lowest numbers.
  const Tensor numbers = Compute("Unique", {JoinRows(y, x)}, {{"out_idx", DType::kInt64}}, 1);
  const IntSpan in_y = AsSpan(numbers).first(y.size()), in_x = AsSpan(numbers).last(x.size());
  const int64_t last_in_y = in_y.empty() ? -1 : std::ranges::max(in_y);
  Positions kept;
  for (int64_t i = 0; i < x.size(); ++i) {
    if (in_x[i] > last_in_y) kept.push_back(i);
  }
  context.set_output(0, TakeRows(x, kept));
  context.set_output(1, Tensor::Ints(kept, context.output_dtype(1)));
}

RF_OP_FAMILY(Sets) {
  Op("ListDiff(x: T, y: T; out_idx: type = int32) -> out: T, idx: out_idx")
      .Types("T", kReal | DType::kString)
      .Types("out_idx", kIndices)
      .Shape([](ShapeContext& context) {
        for (int i : {0, 1}) {
          WithRank(context.shape(i), 1, i == 0 ? "x" : "y");
          context.set_output_shape(i, {kUnknownDim});
        }
      })
      .Cpu(ListDiffCpu)
      .NoGrad();
  SetOperation("DenseToDense", false, false);
  SetOperation("DenseToSparse", false, true);
  SetOperation("SparseToSparse", true, true);
  Op(StrCat("SetSize(", Operand("set", true), "; validate_indices: bool = true) -> size: int32"))
      .Types("T", kMembers)
      .Shape(SizeShape)
      .Cpu(SizeCpu)
      .NoGrad();
}

}  // namespace
}  // namespace rillflow::sparse
