// Building messages without streams.
#pragma once

#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>

namespace rillflow {

// One argument of StrCat: text, a number, or any type with a free `ToString`.
class Piece {
 public:
  Piece(std::string_view text) : text_(text) {}
  Piece(const std::string& text) : text_(text) {}
  Piece(const char* text) : text_(text) {}
  Piece(char letter) : owned_(1, letter), text_(owned_) {}
  Piece(bool truth) : text_(truth ? "true" : "false") {}
  Piece(double number);
  Piece(long long number);
  Piece(unsigned long long number);
  Piece(int number) : Piece(static_cast<long long>(number)) {}
  Piece(long number) : Piece(static_cast<long long>(number)) {}
  Piece(unsigned number) : Piece(static_cast<unsigned long long>(number)) {}
  Piece(unsigned long number) : Piece(static_cast<unsigned long long>(number)) {}
  template <typename T>
    requires requires(const T& value) {
      { ToString(value) } -> std::same_as<std::string>;
    }
  Piece(const T& value) : owned_(ToString(value)), text_(owned_) {}
  Piece(const Piece&) = delete;
  ~Piece();

  std::string_view text() const { return text_; }

 private:
  std::string owned_;
  std::string_view text_;
};

std::string JoinPieces(std::initializer_list<Piece> pieces);

template <typename... Args>
[[gnu::cold]] std::string StrCat(const Args&... args) {
  return JoinPieces({Piece(args)...});
}

template <typename Range>
[[gnu::cold]] std::string StrJoin(const Range& items, std::string_view separator = ", ") {
  std::string joined;
  bool first = true;
  for (const auto& item : items) {
    if (!first) joined += separator;
    joined += Piece(item).text();
    first = false;
  }
  return joined;
}

// A copy of `text` that lives as long as the process. Meant for names, of which there are few.
std::string_view Intern(std::string_view text);

}  // namespace rillflow
