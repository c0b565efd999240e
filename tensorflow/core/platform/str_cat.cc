#include "tensorflow/core/platform/str_cat.h"

#include <cstdio>
#include <mutex>
#include <set>

namespace rillflow {

Piece::Piece(double number) {
  char digits[32];
  std::snprintf(digits, sizeof digits, "%g", number);
  text_ = owned_ = digits;
}
Piece::Piece(long long number) : owned_(std::to_string(number)), text_(owned_) {}
Piece::Piece(unsigned long long number) : owned_(std::to_string(number)), text_(owned_) {}
Piece::~Piece() = default;

std::string JoinPieces(std::initializer_list<Piece> pieces) {
  std::string joined;
  for (const Piece& piece : pieces) joined += piece.text();
  return joined;
}

std::string_view Intern(std::string_view text) {
  static std::mutex mutex;
  static auto& known = *new std::set<std::string, std::less<>>;
  std::lock_guard lock(mutex);
  auto found = known.find(text);
  return found != known.end() ? *found : *known.emplace(text).first;
}

}  // namespace rillflow
