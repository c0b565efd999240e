// From the JSON form of tf.train.Example to the binary one.
#include "tensorflow/core/formats/message_arena.h"
#include "tensorflow/core/ops/parsing/descriptors.h"
#include "tensorflow/core/ops/strings/each_string.h"
#include "upb/json/decode.h"
#include "upb/wire/encode.h"

namespace rillflow {
namespace {

std::string ExampleFromJson(const std::string& json) {
  static upb_DefPool* const pool = LoadDescriptors("local://").release();
  static const upb_MessageDef* const type =
      upb_DefPool_FindMessageByName(pool, "tensorflow.Example");
  const upb_MiniTable* layout = upb_MessageDef_MiniTable(type);
  MessageArena arena;
  upb_Message* example = Allocated(upb_Message_New(layout, arena.get()));
  upb_Status status;
  upb_Status_Clear(&status);
  RF_REQUIRE(!json.empty(), "Error while parsing JSON: the string is empty");
  RF_REQUIRE(upb_JsonDecode(json.data(), json.size(), example, type, pool, 0, arena.get(), &status),
             "Error while parsing JSON ", Quoted(json), ": ",
             Quoted(upb_Status_ErrorMessage(&status)));
  char* bytes;
  size_t size;
  Allocated(upb_Encode(example, layout, kUpb_EncodeOption_Deterministic, arena.get(), &bytes,
                       &size) == kUpb_EncodeStatus_Ok);
  return {bytes, size};
}

RF_OP_FAMILY(JsonExamples) {
  EachStringOp("DecodeJSONExample(json_examples: string) -> binary_examples: string",
               [](KernelContext& context) { ConvertEach<std::string>(context, ExampleFromJson); });
}

}  // namespace
}  // namespace rillflow
