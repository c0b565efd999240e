// An input is a SequenceExample, whose context is laid out as an Example's features are.
#include <cstring>

#include "tensorflow/core/example/example.upb.h"
#include "tensorflow/core/example/feature.upb.h"
#include "tensorflow/core/formats/graphs/messages.h"
#include "tensorflow/core/runtime/apply.h"
#include "tensorflow/fuzzing/target.h"

namespace rillflow::fuzzing {
namespace {

using Texts = std::initializer_list<std::string_view>;

constexpr DType kTypes[] = {DType::kString, DType::kFloat32, DType::kInt64};

Value Strings(Texts texts) {
  Tensor tensor(DType::kString, {std::ssize(texts)});
  std::ranges::copy(texts, tensor.mutable_data<std::string>());
  return Value(tensor);
}

// What the calls have in common. Keys in lower case are sparse and ragged, and the others dense.
struct Wanted {
  const Value none = Strings({}), loose = Strings({"s", "f", "i"}),
              dense = Strings({"S", "F", "I"});
  const Value may_be_missing{Tensor::Zeros(DType::kBool, {3})};
  const Value defaults[3] = {Value(Tensor::String("none")), Value(Tensor::Zeros(kTypes[1], {2})),
                             Value(Tensor::Int(7, kTypes[2]))};
  const AttrValue types = AttrValue::ListOf(kTypes);
  const AttrValue splits = AttrValue::ListOf(std::array{kTypes[2], DType::kInt32, kTypes[2]});
  const Attrs example = {
      {"num_sparse", 3},
      {"sparse_types", types},
      {"ragged_value_types", types},
      {"ragged_split_types", splits},
      {"dense_shapes", AttrValue::ListOf(std::array{Shape(), Shape{2}, Shape{kUnknownDim, 2}})}};
  const Attrs sequence = {
      {"context_ragged_value_types", types},
      {"context_ragged_split_types", splits},
      {"Nfeature_list_sparse", 3},
      {"feature_list_sparse_types", types},
      {"feature_list_ragged_value_types", types},
      {"feature_list_ragged_split_types", splits},
      {"Nfeature_list_dense", 3},
      {"feature_list_dense_types", types},
      {"feature_list_dense_shapes", AttrValue::ListOf(std::array{Shape(), Shape{2}, Shape{1, 2}})}};
};

const Wanted& TheWanted() {
  static const Wanted& wanted = *new Wanted;
  return wanted;
}

// The ragged values of "s", "f" and "i" are outputs 12 to 14.
Values ParseExamples(const Value& serialized) {
  const Wanted& wanted = TheWanted();
  return Apply("ParseExampleV2",
               {serialized, wanted.none, wanted.loose, wanted.dense, wanted.loose,
                wanted.defaults[0], wanted.defaults[1], wanted.defaults[2]},
               wanted.example);
}

void ParseSequences(const Value& serialized) {
  const Wanted& wanted = TheWanted();
  std::ranges::copy(std::array{true, true, false},
                    wanted.may_be_missing.tensor().mutable_data<bool>());
  Apply("ParseSequenceExampleV2",
        {serialized, wanted.none, wanted.none, wanted.none, wanted.loose, wanted.loose,
         wanted.dense, wanted.loose, wanted.may_be_missing},
        wanted.sequence);
}

// The two differ in how they merge a field that is repeated, so ours reads what upb writes.
void CompareWithUpb(std::string_view input) {
  MessageArena arena;
  auto* example = tensorflow_Example_parse(input.data(), input.size(), arena.get());
  if (!example || !tensorflow_Example_has_features(example)) return;
  size_t size;
  const char* bytes =
      tensorflow_Example_serialize_ex(example, kUpb_EncodeOption_SkipUnknown, arena.get(), &size);
  const Values outputs = ParseExamples(Value(Tensor::String({bytes, size})));
  const auto compare = [&](const char* key, const Value& ours, auto list, auto values) {
    tensorflow_Feature* feature = nullptr;
    tensorflow_Features_feature_get(tensorflow_Example_features(example), ToField(key), &feature);
    const auto theirs = std::as_bytes(Items(feature ? list(feature) : nullptr, values));
    Expect(std::ranges::equal(theirs,
                              std::span(ours.tensor().data<std::byte>(), ours.tensor().bytes())),
           "upb finds the same numbers");
  };
  compare("f", outputs[13], tensorflow_Feature_float_list, tensorflow_FloatList_value);
  compare("i", outputs[14], tensorflow_Feature_int64_list, tensorflow_Int64List_value);
}

std::string Seed(std::string_view texts, std::string_view floats, std::string_view integers) {
  const std::string kinds[] = {Field(1, texts), Field(2, floats), Field(3, integers)};
  std::string context, lists;
  for (int i = 0; i < 6; ++i) {
    const std::string key = Field(1, {&"sfiSFI"[i], 1}), step = Field(1, kinds[i % 3]);
    context += Field(1, key + Field(2, kinds[i % 3]));
    lists += Field(1, key + Field(2, step + step));
  }
  return Field(1, context) + Field(2, lists);
}

// Numbers that are packed, and numbers one by one.
std::vector<std::string> Seeds() {
  return {Seed(Field(1, "text"), Field(1, "12345678"),
               Field(1, "\x81\x82\x03\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01")),
          Seed(Field(1, ""), "\x0dhalf\x0dhalf", "\x08\x01\x08\x82\x01")};
}

bool Run(std::string_view input) {
  static const std::string& neighbour = *new std::string(Seeds()[0]);
  const Value batch = Strings({input, neighbour});
  const bool is_example = Accepts([&] { ParseExamples(batch); });
  if (is_example) Accepts([&] { CompareWithUpb(input); });
  const Value sequences = input.size() % 2 ? batch : Value(Tensor::String(std::string(input)));
  return Accepts([&] { ParseSequences(sequences); }) && is_example;
}

const bool kRegistered = Register("example", {Seeds, Run, MutateMessage});

}  // namespace
}  // namespace rillflow::fuzzing
