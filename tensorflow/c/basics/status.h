// TF_Status, and the guard that keeps exceptions from crossing the C boundary.
#pragma once

#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "tensorflow/c/tf_status.h"
#include "tensorflow/core/platform/errors.h"

struct TSL_Status {
  bool ok() const { return code == TF_OK; }
  // For the status that a plugin's function has set.
  void ThrowIfFailed() const {
    if (!ok()) throw rillflow::Error(static_cast<rillflow::Code>(code), message);
  }

  TF_Code code = TF_OK;
  std::string message;
  std::vector<std::pair<std::string, std::string>> payloads;
};

namespace rillflow::c {

// Call it inside a catch block. A null status hears nothing.
void SetStatusFromException(TF_Status* status) noexcept;

// Runs `body` and sets the status. After an exception it returns `failed`.
template <typename Body, typename Result>
auto Guard(TF_Status* status, Result failed, const Body& body) -> decltype(body()) {
  try {
    if (status && !status->ok()) *status = {};
    return body();
  } catch (...) {
    SetStatusFromException(status);
    return static_cast<decltype(body())>(failed);
  }
}

// The same, returning null, zero or nothing after an exception.
template <typename Body>
auto Guard(TF_Status* status, const Body& body) -> decltype(body()) {
  if constexpr (std::is_void_v<decltype(body())>) {
    return Guard(status, 0, body);
  } else {
    return Guard(status, decltype(body()){}, body);
  }
}

// For a call without a status: keeps the first error in `first`, for a later call to report.
template <typename Body>
void GuardForLater(TF_Status& first, const Body& body) {
  try {
    body();
  } catch (...) {
    if (first.ok()) SetStatusFromException(&first);
  }
}

// What a caller's pointer refers to. Throws if it is null, naming `what`.
template <typename T>
T& Required(T* pointer, std::string_view what) {
  RF_REQUIRE(pointer, what, " must not be null");
  return *pointer;
}

inline std::string_view RequiredText(const char* text, std::string_view what) {
  return &Required(text, what);
}

// A caller's array. Throws if the count is negative, or if there are items and no pointer.
template <typename T>
std::span<T> ArrayOf(T* items, int64_t count, std::string_view what) {
  RF_REQUIRE(count >= 0, "the number of ", what, " must not be negative, but is ", count);
  RF_REQUIRE(items || count == 0, "the ", count, " ", what, " must not be null");
  return {items, static_cast<size_t>(count)};
}

inline std::string_view BytesOf(const void* data, size_t length) {
  return {ArrayOf(static_cast<const char*>(data), length, "bytes").data(), length};
}

}  // namespace rillflow::c
