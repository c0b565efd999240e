// Parts of strings: splitting, substrings, stripping and lengths.
#include <algorithm>

#include "tensorflow/core/ops/strings/each_string.h"

namespace rillflow {
namespace {

using Pieces = std::vector<std::string_view>;

void SplitShape(ShapeContext& context) {
  WithRank(context.shape(0), 1, "input");
  WithRank(context.shape(1), 0, "the separator");
  context.set_output_shape(0, {kUnknownDim, 2});
  context.set_output_shape(1, {kUnknownDim});
  context.set_output_shape(2, {2});
}

// Gives the pieces that `split` appends for each string as the rows of a sparse matrix.
void SplitEach(KernelContext& context, FunctionRef<void(std::string_view, Pieces&)> split) {
  const Tensor& input = context.input(0);
  Pieces pieces;
  std::vector<int64_t> starts = {0};
  int64_t widest = 0;
  for (int64_t row = 0; row < input.size(); ++row) {
    split(input.data<std::string>()[row], pieces);
    widest = std::max<int64_t>(widest, pieces.size() - starts.back());
    starts.push_back(pieces.size());
  }
  auto* indices = context.AllocateOutput(0, {starts.back(), 2}).mutable_data<int64_t>();
  auto* values = context.AllocateOutput(1, {starts.back()}).mutable_data<std::string>();
  ParallelFor(input.size(), kStringGrain / 4, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      for (int64_t i = starts[row]; i < starts[row + 1]; ++i) {
        indices[2 * i] = row;
        indices[2 * i + 1] = i - starts[row];
        values[i] = pieces[i];
      }
    }
  });
  context.set_output(2, Tensor::Ints(Dims{input.size(), widest}, DType::kInt64));
}

// At any of the delimiter's bytes, or between all bytes if it has none.
void SplitAtBytesCpu(KernelContext& context) {
  const std::string& delimiters = *context.input(1).data<std::string>();
  const bool skips_empty = context.attr("skip_empty").as_bool();
  SplitEach(context, [&](std::string_view text, Pieces& pieces) {
    if (delimiters.empty() || text.empty()) {
      for (const char& byte : text) pieces.emplace_back(&byte, 1);
      return;
    }
    for (size_t start = 0, end; start <= text.size(); start = end + 1) {
      end = std::min(text.find_first_of(delimiters, start), text.size());
      if (end > start || !skips_empty) pieces.push_back(text.substr(start, end - start));
    }
  });
}

// `limit` counts down to zero, or away from it. As in TensorFlow, the rest is then a piece even if
// it is empty.
void SplitAtSpace(std::string_view text, int64_t limit, Pieces& pieces) {
  for (text = StripLeft(text); !text.empty();) {
    const size_t end = std::ranges::find_if(text, IsSpace) - text.begin();
    pieces.push_back(text.substr(0, end));
    text = StripLeft(text.substr(end));
    if (--limit == 0) return pieces.push_back(text);
  }
}

void SplitAtSeparatorCpu(KernelContext& context) {
  const std::string& separator = *context.input(1).data<std::string>();
  const int64_t limit = std::max<int64_t>(context.attr("maxsplit").as_int(), -1);
  SplitEach(context, [&](std::string_view text, Pieces& pieces) {
    if (separator.empty() && limit != 0) return SplitAtSpace(text, limit, pieces);
    size_t end;
    for (int64_t left = limit; left != 0 && (end = text.find(separator)) != text.npos; --left) {
      pieces.push_back(text.substr(0, end));
      text.remove_prefix(end + separator.size());
    }
    pieces.push_back(text);
  });
}

bool CountsCharacters(const OpContext& context) {
  return context.attr("unit").as_string() == "UTF8_CHAR";
}

bool StartsCharacter(char byte) { return (byte & 0xC0) != 0x80; }

int64_t Length(std::string_view text, bool in_characters) {
  return in_characters ? std::ranges::count_if(text, StartsCharacter) : text.size();
}

// The bytes in the first `count` units, or in all if there are fewer.
size_t Skip(std::string_view text, uint64_t count, bool in_characters) {
  if (!in_characters) return std::min(count, text.size());
  size_t at = 0;
  for (; count > 0 && at < text.size(); --count) {
    for (++at; at < text.size() && !StartsCharacter(text[at]);) ++at;
  }
  return at;
}

void LengthCpu(KernelContext& context) {
  const bool in_characters = CountsCharacters(context);
  ConvertEach<int32_t>(context, [&](std::string_view text) { return Length(text, in_characters); });
}

void SubstrShape(ShapeContext& context) {
  const Shape places = MergeShapes(context.shape(1), context.shape(2), "the shapes of pos and len");
  context.set_output_shape(0, BroadcastShapes(context.shape(0), places));
}

// The element of `operand` that broadcasts to element `index` of `whole`.
int64_t BroadcastSource(const Tensor& operand, const Tensor& whole, int64_t index) {
  if (operand.size() == whole.size()) return index;
  int64_t source = 0, stride = 1;
  for (int axis = -1; axis >= -operand.rank(); --axis) {
    source += index % whole.dim(axis) % operand.dim(axis) * stride;
    index /= whole.dim(axis);
    stride *= operand.dim(axis);
  }
  return source;
}

void SubstrCpu(KernelContext& context) {
  const Tensor &input = context.input(0), &output = context.output();
  const Dims positions = context.input(1).ToInts(), counts = context.input(2).ToInts();
  const bool in_characters = CountsCharacters(context);
  ParallelFor(output.size(), kStringGrain, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      std::string_view text = input.data<std::string>()[BroadcastSource(input, output, i)];
      const int64_t place = BroadcastSource(context.input(1), output, i);
      const int64_t position = positions[place], length = Length(text, in_characters);
      RF_REQUIRE(position >= -length && position <= length, "pos ", position,
                 " is out of range for the string ", Quoted(text), " at index ", i);
      text.remove_prefix(Skip(text, position < 0 ? position + length : position, in_characters));
      // A negative count, read as unsigned, takes all the rest.
      output.mutable_data<std::string>()[i] =
          text.substr(0, Skip(text, counts[place], in_characters));
    }
  });
}

void SplitOp(std::string_view signature, Kernel kernel) {
  Op(StrCat(signature, " -> indices: int64, values: string, shape: int64"))
      .Shape(SplitShape)
      .Cpu(std::move(kernel))
      .NoGrad();
}

RF_OP_FAMILY(StringParts) {
  SplitOp("StringSplit(input: string, delimiter: string; skip_empty: bool = true)",
          SplitAtBytesCpu);
  SplitOp("StringSplitV2(input: string, sep: string; maxsplit: int = -1)", SplitAtSeparatorCpu);
  EachStringOp("StringStrip(input: string) -> output: string",
               [](KernelContext& context) { ConvertEach<std::string>(context, Strip); });
  EachStringOp("StringLength(input: string; unit: {'BYTE', 'UTF8_CHAR'} = 'BYTE') -> output: int32",
               LengthCpu);
  EachStringOp(
      "Substr(input: string, pos: T, len: T; unit: {'BYTE', 'UTF8_CHAR'} = 'BYTE') "
      "-> output: string",
      SubstrCpu)
      .Types("T", kIndices)
      .Shape(SubstrShape);
}

}  // namespace
}  // namespace rillflow
