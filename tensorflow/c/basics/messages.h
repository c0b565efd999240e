// Parsing and serializing the messages that cross the C boundary.
#pragma once

#include "tensorflow/c/basics/buffer.h"
#include "tensorflow/core/formats/graphs/messages.h"

namespace rillflow::c {

// The message refers to `bytes`. Throws if they are not a serialized `what`.
template <typename Message>
Message* Parse(std::string_view bytes, const upb_MiniTable& table, std::string_view what,
               MessageArena& arena) {
  upb_Message* message = Allocated(upb_Message_New(&table, arena.get()));
  RF_REQUIRE(bytes.size() <= INT32_MAX &&
                 upb_Decode(bytes.data(), bytes.size(), message, &table, nullptr,
                            kUpb_DecodeOption_AliasString, arena.get()) == kUpb_DecodeStatus_Ok,
             "the ", bytes.size(), " bytes given are not a serialized ", what);
  return reinterpret_cast<Message*>(message);
}

}  // namespace rillflow::c

// `Type` is a message's name without its package, such as GraphDef.
#define RF_PARSE(Type, bytes, arena) \
  ::rillflow::c::Parse<tensorflow_##Type>(bytes, tensorflow__##Type##_msg_init, #Type, arena)
#define RF_SERIALIZE(Type, message) \
  ::rillflow::SerializeMessage(message, tensorflow__##Type##_msg_init)
