// Serialized messages on their way in and out.
#pragma once

#include "tensorflow/c/basics/status.h"
#include "tensorflow/c/tf_buffer.h"

namespace rillflow::c {

// Throws if the buffer is null.
std::string_view BytesOf(const TF_Buffer* buffer);
// Copies the bytes into a caller's buffer. Throws unless that is empty.
void FillBuffer(TF_Buffer* buffer, std::string_view bytes);
TF_Buffer* NewBuffer(std::string_view bytes);

// Appends a string or a serialized message to a serialized message, as its field `number`. Large
// parts are thus joined without being parsed.
void AppendField(std::string& message, int number, std::string_view bytes);
// The same for an integer, and for an entry of a map with string keys.
void AppendNumber(std::string& message, int number, int64_t value);
void AppendEntry(std::string& message, int number, std::string_view key, std::string_view value);

}  // namespace rillflow::c
