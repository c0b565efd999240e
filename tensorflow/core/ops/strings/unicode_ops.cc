// Decoding, encoding and transcoding Unicode text.
#include "tensorflow/core/ops/strings/each_string.h"
#include "tensorflow/core/ops/strings/encodings.h"

namespace rillflow {
namespace {

// What becomes of malformed input.
class ErrorPolicy {
 public:
  explicit ErrorPolicy(const OpContext& context)
      : is_strict_(context.attr("errors").as_string() == "strict"),
        drops_(context.attr("errors").as_string() == "ignore"),
        replacement_(context.attr("replacement_char").as_int()),
        first_kept_(context.op().FindAttr("replace_control_characters") >= 0 &&
                            context.attr("replace_control_characters").as_bool()
                        ? ' '
                        : 0) {
    RF_REQUIRE(replacement_ >= 0 && replacement_ <= kLastCodePoint,
               "replacement_char must be a code point, but is ", replacement_);
  }

  // Returns whether the character stays, perhaps replaced.
  bool Mend(Character& character, int64_t row) const {
    if (character.code >= first_kept_) return true;
    RF_REQUIRE(!is_strict_ || character.code != kMalformed, "Invalid formatting on input string ",
               row, ", at offset ", character.offset);
    character.code = replacement_;
    return !drops_;
  }

 private:
  bool is_strict_, drops_;
  int64_t replacement_;
  int32_t first_kept_;
};

// Decodes the strings of input 0.
class Reader {
 public:
  explicit Reader(const KernelContext& context)
      : texts_(context.input(0).data<std::string>()),
        policy_(context),
        decoder_(context.attr("input_encoding").as_string()) {}

  void Append(int64_t row, std::vector<Character>& characters) {
    size_t kept = characters.size();
    decoder_.Append(texts_[row], characters);
    for (size_t i = kept; i < characters.size(); ++i) {
      if (policy_.Mend(characters[i], row)) characters[kept++] = characters[i];
    }
    characters.resize(kept);
  }

 private:
  const std::string* texts_;
  ErrorPolicy policy_;
  Decoder decoder_;
};

int OutputUnit(const OpContext& context) {
  const std::string& encoding = context.attr("output_encoding").as_string();
  return encoding == "UTF-8" ? 1 : encoding == "UTF-16-BE" ? 2 : 4;
}

void DecodeShape(ShapeContext& context) {
  context.set_output_shape(0, {AddDims(context.shape(0).num_elements(), 1)});
  for (int i = 1; i < context.num_outputs(); ++i) context.set_output_shape(i, {kUnknownDim});
}

void DecodeCpu(KernelContext& context) {
  Reader reader(context);
  std::vector<Character> characters;
  Dims splits = {0};
  for (int64_t row = 0; row < context.input(0).size(); ++row) {
    reader.Append(row, characters);
    splits.push_back(characters.size());
  }
  context.set_output(0, Tensor::Ints(splits, context.output_dtype(0)));
  auto* codes = context.AllocateOutput(1, {splits.back()}).mutable_data<int32_t>();
  for (const Character& character : characters) *codes++ = character.code;
  if (context.num_outputs() < 3) return;
  auto* offsets = context.AllocateOutput(2, {splits.back()}).mutable_data<int64_t>();
  for (const Character& character : characters) *offsets++ = character.offset;
}

void TranscodeCpu(KernelContext& context) {
  Reader reader(context);
  const int unit = OutputUnit(context);
  auto* results = context.output().mutable_data<std::string>();
  std::vector<Character> characters;
  for (int64_t row = 0; row < context.input(0).size(); ++row) {
    characters.clear();
    reader.Append(row, characters);
    results[row].clear();
    for (const Character& character : characters) AppendEncoded(character.code, unit, results[row]);
  }
}

void EncodeShape(ShapeContext& context) {
  WithRank(context.shape(0), 1, "input_values");
  const int64_t splits = WithRank(context.shape(1), 1, "input_splits")[0];
  RF_REQUIRE(splits != 0, "input_splits must not be empty");
  context.set_output_shape(0, {splits < 0 ? kUnknownDim : splits - 1});
}

bool IsCharacter(int32_t code) { return code >= 0 && code <= kLastCodePoint && !IsSurrogate(code); }

void EncodeCpu(KernelContext& context) {
  const ErrorPolicy policy(context);
  const int unit = OutputUnit(context);
  const Dims splits = CheckedRowSplits(context.input(1), context.input(0).size());
  const auto* codes = context.input(0).data<int32_t>();
  auto* results = context.output().mutable_data<std::string>();
  ParallelFor(splits.size() - 1, kStringGrain, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      results[row].clear();
      for (int64_t i = splits[row]; i < splits[row + 1]; ++i) {
        Character character = {IsCharacter(codes[i]) ? codes[i] : kMalformed, i - splits[row]};
        if (policy.Mend(character, row)) AppendEncoded(character.code, unit, results[row]);
      }
    }
  });
}

RF_OP_FAMILY(UnicodeForms) {
  const char* errors =
      "errors: {'strict', 'replace', 'ignore'} = 'replace', replacement_char: int = 65533";
  const char* controls = ", replace_control_characters: bool = false";
  const char* form = "output_encoding: {'UTF-8', 'UTF-16-BE', 'UTF-32-BE'}, ";
  for (bool offsets : {false, true}) {
    Op(StrCat("UnicodeDecode", offsets ? "WithOffsets" : "",
              "(input: string; input_encoding: string, ", errors, controls,
              ", Tsplits: type = int64) -> row_splits: Tsplits, char_values: int32",
              offsets ? ", char_to_byte_starts: int64" : ""))
        .Types("Tsplits", kIndices)
        .Shape(DecodeShape)
        .Cpu(DecodeCpu)
        .NoGrad();
  }
  EachStringOp(StrCat("UnicodeTranscode(input: string; input_encoding: string, ", form, errors,
                      controls, ") -> output: string"),
               TranscodeCpu);
  Op(StrCat("UnicodeEncode(input_values: int32, input_splits: Tsplits; ", form, errors,
            ") -> output: string"))
      .Types("Tsplits", kIndices)
      .Shape(EncodeShape)
      .Cpu(EncodeCpu)
      .NoGrad();
}

}  // namespace
}  // namespace rillflow
