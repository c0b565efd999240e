// Memory for protocol buffer messages, and checks on the results of upb's C functions.
#pragma once

#include <string_view>

#include "tensorflow/core/platform/errors.h"
#include "upb/base/string_view.h"
#include "upb/mem/arena.h"

namespace rillflow {

// upb reports a failed allocation as a null pointer or as false.
template <typename Result>
Result Allocated(Result result) {
  if (!result) Throw(Code::kResourceExhausted, "out of memory for a protocol buffer");
  return result;
}

// Messages made in an arena live as long as it does.
class MessageArena {
 public:
  MessageArena() : arena_(Allocated(upb_Arena_New())) {}
  MessageArena(const MessageArena&) = delete;
  MessageArena& operator=(const MessageArena&) = delete;
  ~MessageArena() { upb_Arena_Free(arena_); }

  upb_Arena* get() const { return arena_; }

 private:
  upb_Arena* arena_;
};

inline std::string_view FromField(upb_StringView field) { return {field.data, field.size}; }
// The message refers to `text`, and does not copy it.
inline upb_StringView ToField(std::string_view text) { return {text.data(), text.size()}; }

}  // namespace rillflow
