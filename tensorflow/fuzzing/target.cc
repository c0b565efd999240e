#include "tensorflow/fuzzing/target.h"

#include <stdexcept>

#include "tensorflow/core/data/archive.h"
#include "tensorflow/core/formats/checkpoint/sorted_table.h"
#include "tensorflow/core/formats/wire.h"

namespace rillflow::fuzzing {
namespace {

std::string Serialize(const WireField& field) {
  std::string bytes;
  AppendTag(bytes, field.number, field.type);
  if (field.type == WireType::kBytes) {
    AppendVarint(bytes, field.bytes.size());
    bytes += field.bytes;
  } else {
    AppendWord(bytes, field.word, field.type);
  }
  return bytes;
}

// None if the bytes are no message.
std::vector<WireField> FieldsOf(std::string_view message) {
  std::vector<WireField> fields;
  try {
    WireField field = {};
    for (WireReader reader(message); reader.Next(field); fields.push_back(field)) {
      if (field.type == WireType::kGroup) return {};
    }
  } catch (const MalformedMessage&) {
    return {};
  }
  return fields;
}

}  // namespace

std::map<std::string, Target>& Targets() {
  static std::map<std::string, Target> targets;
  return targets;
}

bool Accepts(FunctionRef<void()> parse) {
  try {
    parse();
  } catch (const Error& error) {
    if (error.code() == Code::kInternal || error.code() == Code::kResourceExhausted) throw;
    return false;
  }
  return true;
}

void Expect(bool holds, const char* property) {
  if (!holds) throw std::logic_error(StrCat("it is false that ", property));
}

uint8_t TakeOptions(std::string_view& input) { return input.empty() ? 0 : TakeBytes(input, 1)[0]; }

bool ReadAll(data::Stage stage, Contents components, int64_t most_steps,
             FunctionRef<void(const data::Element&)> visit) {
  const auto dataset = MakeRef<data::Dataset>(std::move(stage), components,
                                              data::Recipe{.op = &GetOp("TFRecordDataset")});
  data::Input input(dataset);
  data::Element element;
  bool is_clean = true;
  for (int64_t step = 0; input.is_open(); ++step) {
    Expect(step < most_steps, "a reader ends");
    is_clean &= Accepts([&] {
      if (!input.Next(element)) return;
      visit(element);
      if (step > 0) return;
      data::Archive saved;
      input.Transfer(saved);
      data::Archive archive(saved.written());
      input = data::Input(dataset);
      input.Transfer(archive);
    });
  }
  return is_clean;
}

std::string Field(int number, std::string_view bytes) {
  return Serialize({static_cast<uint32_t>(number), WireType::kBytes, 0, bytes});
}

std::string MutateMessage(std::string_view message, Mutator& mutator) {
  std::vector<WireField> fields = FieldsOf(message);
  if (fields.empty() || mutator.OneIn(12)) return mutator.change_bytes(message);
  const auto chosen = fields.begin() + mutator.Below(fields.size());
  std::string inner;
  if (mutator.OneIn(16)) {
    fields.erase(chosen);
  } else if (mutator.OneIn(16)) {
    fields.insert(chosen, mutator.Pick(fields));
  } else if (mutator.OneIn(24)) {
    chosen->number = 1 + mutator.Below(8);
  } else if (chosen->type == WireType::kBytes) {
    chosen->bytes = inner = MutateMessage(chosen->bytes, mutator);
  } else {
    const uint64_t near[] = {chosen->word, 0, 16, uint64_t{1} << mutator.Below(64)};
    chosen->word = mutator.Pick(near) + mutator.Below(9) - 4;
  }
  std::string bytes;
  for (const WireField& field : fields) bytes += Serialize(field);
  return bytes;
}

}  // namespace rillflow::fuzzing
