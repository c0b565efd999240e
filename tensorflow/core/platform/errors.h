// The one exception type of the core. The Python bindings and the C API translate it.
#pragma once

#include <exception>
#include <string>

#include "tensorflow/core/platform/str_cat.h"

namespace rillflow {

// The numbers are those of TF_Code.
enum class Code {
  kOk = 0,
  kCancelled = 1,
  kUnknown = 2,
  kInvalidArgument = 3,
  kDeadlineExceeded = 4,
  kNotFound = 5,
  kAlreadyExists = 6,
  kPermissionDenied = 7,
  kResourceExhausted = 8,
  kFailedPrecondition = 9,
  kAborted = 10,
  kOutOfRange = 11,
  kUnimplemented = 12,
  kInternal = 13,
  kUnavailable = 14,
  kDataLoss = 15,
  kUnauthenticated = 16,
};

// Mistakes found while building a computation, which Python reports with a built-in exception
// class rather than one from tf.errors. C callers see only the Code.
enum class Mistake { kNone, kValue, kType, kLookup, kRuntime };

class Error : public std::exception {
 public:
  Error(Code code, std::string message, Mistake mistake = Mistake::kNone);
  ~Error() override;

  Code code() const { return code_; }
  Mistake mistake() const { return mistake_; }
  const std::string& message() const { return message_; }
  const char* what() const noexcept override { return message_.c_str(); }

  // Puts "Op: " before the message, unless an inner op has already claimed the error.
  void Blame(std::string_view op_name);
  void Append(std::string_view text) { message_ += text; }
  void set_mistake(Mistake mistake) { mistake_ = mistake; }

 private:
  Code code_;
  Mistake mistake_;
  bool blamed_ = false;
  std::string message_;
};

[[noreturn]] void ThrowPieces(Code code, Mistake mistake, std::initializer_list<Piece> pieces);

template <typename... Args>
[[noreturn, gnu::cold, gnu::noinline]] void Throw(Code code, const Args&... message) {
  ThrowPieces(code, Mistake::kNone, {Piece(message)...});
}

template <typename... Args>
[[noreturn, gnu::cold, gnu::noinline]] void Throw(Mistake mistake, const Args&... message) {
  ThrowPieces(Code::kInvalidArgument, mistake, {Piece(message)...});
}

// Throws an invalid-argument error. The runtime adds the op's name. The message's arguments are
// evaluated only on failure.
#define RF_REQUIRE(condition, ...)                                        \
  do {                                                                    \
    if (!(condition)) [[unlikely]]                                        \
      ::rillflow::Throw(::rillflow::Code::kInvalidArgument, __VA_ARGS__); \
  } while (false)

}  // namespace rillflow
