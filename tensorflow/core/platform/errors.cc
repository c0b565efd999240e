#include "tensorflow/core/platform/errors.h"

#include <utility>

namespace rillflow {

Error::Error(Code code, std::string message, Mistake mistake)
    : code_(code), mistake_(mistake), message_(std::move(message)) {}

Error::~Error() = default;

void Error::Blame(std::string_view op_name) {
  if (!std::exchange(blamed_, true)) message_ = StrCat(op_name, ": ", message_);
}

void ThrowPieces(Code code, Mistake mistake, std::initializer_list<Piece> pieces) {
  throw Error(code, JoinPieces(pieces), mistake);
}

}  // namespace rillflow
