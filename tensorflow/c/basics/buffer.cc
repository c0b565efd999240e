#include "tensorflow/c/basics/buffer.h"

#include <cstdlib>
#include <memory>

#include "tensorflow/core/formats/wire.h"

namespace rillflow::c {

std::string_view BytesOf(const TF_Buffer* buffer) {
  Required(buffer, "the buffer");
  return BytesOf(buffer->data, buffer->length);
}

void FillBuffer(TF_Buffer* buffer, std::string_view bytes) {
  RF_REQUIRE(!Required(buffer, "the output buffer").data, "the output buffer must be empty");
  char* copy = static_cast<char*>(std::malloc(bytes.size() + 1));
  if (!copy) throw std::bad_alloc();
  copy[bytes.copy(copy, bytes.size())] = 0;
  *buffer = {copy, bytes.size(), [](void* data, size_t) { std::free(data); }};
}

TF_Buffer* NewBuffer(std::string_view bytes) {
  auto buffer = std::make_unique<TF_Buffer>();
  FillBuffer(buffer.get(), bytes);
  return buffer.release();
}

void AppendField(std::string& message, int number, std::string_view bytes) {
  AppendTag(message, number, WireType::kBytes);
  AppendVarint(message, bytes.size());
  message += bytes;
}

void AppendNumber(std::string& message, int number, int64_t value) {
  AppendTag(message, number, WireType::kVarint);
  AppendVarint(message, value);
}

void AppendEntry(std::string& message, int number, std::string_view key, std::string_view value) {
  std::string entry;
  AppendField(entry, 1, key);
  AppendField(entry, 2, value);
  AppendField(message, number, entry);
}

}  // namespace rillflow::c

using namespace rillflow::c;

TF_Buffer* TF_NewBuffer() { return new (std::nothrow) TF_Buffer{}; }

TF_Buffer* TF_NewBufferFromString(const void* bytes, size_t length) {
  return Guard(nullptr, [&] { return NewBuffer(BytesOf(bytes, length)); });
}

void TF_DeleteBuffer(TF_Buffer* buffer) {
  if (buffer && buffer->data_deallocator) {
    buffer->data_deallocator(const_cast<void*>(buffer->data), buffer->length);
  }
  delete buffer;
}

TF_Buffer TF_GetBuffer(TF_Buffer* buffer) { return *buffer; }
